//! `owner account` and `owner host`.

use std::{
    io,
    io::{IsTerminal, Read},
    path::Path,
};

use countersign_journal::Home;
use countersign_model::{Code, Result, account::Account, record::Record, text};
use countersign_owner as owner;
use countersign_owner::{Keep, Token};
use serde_json::json;

use super::{arguments::AccountCommand, file};
use crate::{layout::row, output::Output};

/// The most that is read from standard input. It is far longer than any provider's token, and small enough
/// that an endless pipe is refused at once.
const MAX_INPUT_BYTES: u64 = 16 * 1024;

pub fn run(home: &Home, command: AccountCommand) -> Result<Output> {
    match command {
        AccountCommand::Add { provider, url, from_gh } => {
            let token = if from_gh { owner::gh_token(&url) } else { read_token_from_stdin() };
            let account = owner::add_account(home, provider, &url, token?, Keep::InKeychain)?;
            let text = format!(
                "Added {}. The token is in the system keychain.\nNext: countersign owner link PATH",
                display_name(&account)
            );
            Ok(Output { json: json!(account), text })
        }
        AccountCommand::List => {
            let accounts = home.journal.all::<Account>()?;
            let text = if accounts.is_empty() {
                "No accounts. To add one: countersign owner account add --provider KIND --url URL".to_owned()
            } else {
                accounts
                    .iter()
                    .map(|account| format!("{} ({})\n", display_name(account), account.provider.name()))
                    .collect()
            };
            Ok(Output { json: json!({ "accounts": accounts }), text })
        }
        AccountCommand::Remove { url, login } => {
            let account = find_account(home, &url, login.as_deref())?;
            owner::remove_account(home, &account)?;
            Ok(Output {
                json: json!(account),
                text: format!("Removed {} and its token.", display_name(&account)),
            })
        }
    }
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

fn read_token_from_stdin() -> Result<Token> {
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
    Token::new(pasted)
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
