//! `owner account` and `owner host`.

use std::{
    io,
    io::{IsTerminal, Read},
    path::Path,
};

use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    account::{Account, Credential, SignInTool},
    record::Record,
    text,
};
use countersign_owner as owner;
use countersign_owner::{AddedAccount, Keep, NewToken, TokenScope};
use serde_json::json;

use super::{arguments::AccountCommand, file};
use crate::{layout::row, output::Output};

/// The most that is read from standard input. It is far longer than any provider's token, and small enough
/// that an endless pipe is refused at once.
const MAX_INPUT_BYTES: u64 = 16 * 1024;

pub fn run(home: &Home, command: AccountCommand) -> Result<Output> {
    match command {
        AccountCommand::Add { provider, url, from_gh, from_glab, from_git, covers, login } => {
            let tools =
                [(from_gh, SignInTool::Gh), (from_glab, SignInTool::Glab), (from_git, SignInTool::Git)];
            let token = match tools.into_iter().find_map(|(is_chosen, tool)| is_chosen.then_some(tool)) {
                Some(tool) => NewToken::from_tool(tool, &url, Keep::InKeychain)?,
                None => NewToken::pasted(read_token_from_stdin()?, Keep::InKeychain)?,
            };
            let AddedAccount { account, kept_for } =
                owner::add_account(home, provider, &url, token, TokenScope { covers, login })?;
            let mut lines =
                vec![format!("Added {}. The token is in the system keychain.", display_name(&account))];
            lines.extend(
                kept_for
                    .iter()
                    .map(|path| format!("It cannot push to {path}, which keeps the earlier token.")),
            );
            lines.push("Next: countersign owner link PATH".to_owned());
            Ok(Output { json: json!(account), text: lines.join("\n") })
        }
        AccountCommand::List => {
            let accounts = home.journal.all::<Account>()?;
            let tokens = home.journal.all::<Credential>()?;
            let mut lines = Vec::new();
            for account in &accounts {
                lines.push(format!("{} ({})", display_name(account), account.provider.name()));
                lines.extend(tokens.iter().filter(|token| token.belongs_to(account)).map(describe_token));
            }
            if accounts.is_empty() {
                lines.push(
                    "No accounts. To add one: countersign owner account add --provider KIND --url URL"
                        .to_owned(),
                );
            }
            Ok(Output { json: json!({ "accounts": accounts, "tokens": tokens }), text: lines.join("\n") })
        }
        AccountCommand::Remove { url, login, covers } => {
            let account = find_account(home, &url, login.as_deref())?;
            let name = display_name(&account);
            let text = match covers {
                Some(covers) => owner::remove_token(home, &account, Some(&covers))
                    .map(|()| format!("Removed that token of {name}.")),
                None => {
                    owner::remove_account(home, &account).map(|()| format!("Removed {name} and its tokens."))
                }
            }?;
            Ok(Output { json: json!(account), text })
        }
    }
}

fn describe_token(Credential { covers, tool, .. }: &Credential) -> String {
    let source = tool.map(|tool| format!(", from {}", tool.name())).unwrap_or_default();
    format!("  A token for {}{source}", covers.as_deref().unwrap_or("any repository"))
}

/// Sets how a host is reached: an extra certificate authority, and whether plain HTTP is allowed.
pub fn host(home: &Home, url: &str, ca: Option<&Path>, allow_http: bool) -> Result<Output> {
    let ca = ca.map(|ca| file::read(ca, "certificate", Code::InvalidArgument)).transpose()?;
    let host = owner::set_host(home, url, ca.as_deref(), allow_http)?;
    let rows =
        [row("Host", &host.name), row("Extra CA", host.ca.is_some()), row("Plain http", host.plain_http)];
    Ok(Output { json: json!(host), text: rows.join("\n") })
}

fn display_name(account: &Account) -> String {
    text::one_line(&account.key())
}

fn read_token_from_stdin() -> Result<String> {
    let invalid = |reason: &str| {
        Code::InvalidArgument.because(reason).hint(
            r#"Pipe the token in: read -rs token; printf %s "$token" | countersign owner account add …"#,
        )
    };
    if io::stdin().is_terminal() {
        return Err(invalid("Standard input is a terminal, which would show the token."));
    }
    let mut input = io::stdin().take(MAX_INPUT_BYTES);
    let pasted = io::read_to_string(&mut input).map_err(|_| invalid("Standard input is not UTF-8 text."))?;
    if input.limit() == 0 {
        return Err(invalid("Standard input is too long to be a token."));
    }
    Ok(pasted)
}

fn find_account(home: &Home, url: &str, login: Option<&str>) -> Result<Account> {
    let mut accounts = home.journal.all::<Account>()?;
    accounts.retain(|account| {
        account.url.eq_ignore_ascii_case(url.trim_end_matches('/'))
            && login.is_none_or(|login| account.login.eq_ignore_ascii_case(login))
    });
    match &accounts[..] {
        [only] => Ok(only.clone()),
        [] => Err(Code::NotFound
            .because("There is no such account.")
            .hint("`countersign owner account list` names them.")),
        _ => Err(Code::InvalidArgument
            .because("There are several accounts at that address.")
            .hint("Choose one with --login.")),
    }
}
