//! Adds and removes the owner's accounts, and sets how their hosts are reached.

use countersign_forge::{
    account, credential, keychain, keychain::Keep, network, provider::Priority, remote::Remote, sign_in,
};
use countersign_journal::Home;
use countersign_model::{
    Code, Error, Result,
    account::{Account, Credential, Host, ProviderKind, SignInTool},
    event::{Actor, Event, EventKind},
    proposal::ProposalState,
    record::Record,
    repository::{Observation, Repository},
    text,
};
use serde::Deserialize;
use specta::Type;

use crate::{Token, journal::OwnerJournal};

/// A token on its way in.
pub struct NewToken {
    token: Token,
    tool: Option<SignInTool>,
    keep: Keep,
}

impl NewToken {
    pub fn pasted(token: String, keep: Keep) -> Result<Self> {
        Ok(Self { token: Token::new(token)?, tool: None, keep })
    }

    pub fn from_tool(tool: SignInTool, url: &str, keep: Keep) -> Result<Self> {
        Ok(Self { token: sign_in::token_from(tool, url)?, tool: Some(tool), keep })
    }
}

/// What the owner says of a token.
#[derive(Deserialize, Type)]
pub struct TokenScope {
    /// The owner, group or repository that it is for.
    pub covers: Option<String>,
    /// Its login, for a token that may not ask.
    pub login: Option<String>,
}

pub struct AddedAccount {
    pub account: Account,
    /// The linked repositories that keep the earlier token, because the new one cannot push to them.
    pub kept_for: Vec<String>,
}

/// Verifies the token and stores it, in place of the login's token with the same scope.
pub fn add_account(
    home: &Home,
    provider: ProviderKind,
    url: &str,
    new: NewToken,
    scope: TokenScope,
) -> Result<AddedAccount> {
    let covers = scope.covers.as_deref().map(parse_scope).transpose()?;
    let account = identify(home, (provider, url), &new.token, scope.login.as_deref(), covers.as_deref()).map_err(|why| {
        match new.tool {
            Some(SignInTool::Git) if why.code == Code::AuthFailed => {
                why.hint("Git's credential helper may hold a password, or a token for git alone. Paste a token instead.")
            }
            _ => why,
        }
    })?;
    let credential =
        Credential { url: account.url.clone(), login: account.login.clone(), covers, tool: new.tool };
    let kept_for = keep_where_needed(home, &account, &credential, &new)?;
    store(home, &account, &credential, new)?;
    Ok(AddedAccount { account, kept_for })
}

/// Replaces the token that is used for a repository, or with no `path` the general one. The new one must belong to
/// the same login. The account's cards are kept.
pub fn replace_token(home: &Home, account: &Account, path: Option<&str>, new: NewToken) -> Result<()> {
    let covers = credential::for_repository(home, account, path).ok().and_then(|old| old.covers);
    let verified = identify(
        home,
        (account.provider, &account.url),
        &new.token,
        Some(&account.login),
        covers.as_deref(),
    )?;
    let credential =
        Credential { url: verified.url.clone(), login: verified.login.clone(), covers, tool: new.tool };
    store(home, &verified, &credential, new)
}

/// Returns the account that a token belongs to. Fails if that is not `login`.
pub(crate) fn identify(
    home: &Home,
    (provider, url): (ProviderKind, &str),
    token: &Token,
    login: Option<&str>,
    covers: Option<&str>,
) -> Result<Account> {
    let may_not_ask = |why: &Error| why.code == Code::AuthFailed && why.message.contains("read:user");
    match (account::verify(home, provider, url, token, Priority::Click), login, covers) {
        (Ok(account), Some(login), _) if !account.login.eq_ignore_ascii_case(login) => Err(Code::AuthFailed
            .because(format!("This token belongs to {}, not to {login}.", account.login))
            .hint("Make one while logged in as that user, or link the clone again with the other account.")),
        (Err(why), Some(login), Some(path)) if may_not_ask(&why) => account::verify_in(home, (provider, url, login.trim()), token, path),
        (Err(why), ..) if may_not_ask(&why) => Err(why.hint(
            "Make a token with that scope. For one that is limited to a repository, give your login too (--login, with --for).",
        )),
        (verified, ..) => verified,
    }
}

fn parse_scope(written: &str) -> Result<String> {
    let scope = written.trim().trim_matches('/').to_lowercase();
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c));
    if scope.len() > 255 || !scope.split('/').all(is_name) {
        return Err(Code::InvalidArgument
            .because(format!("{} names no owner, group or repository.", text::quoted(written)))
            .hint("Give it as the provider's addresses have it, such as acme or acme/payments."));
    }
    Ok(scope)
}

/// Keeps the token that is about to be replaced for each linked repository that it can push to, and the new one
/// cannot. Returns their paths.
fn keep_where_needed(
    home: &Home,
    account: &Account,
    replacing: &Credential,
    new: &NewToken,
) -> Result<Vec<String>> {
    let Some(old) = home.journal.find::<Credential>(&replacing.key())? else { return Ok(Vec::new()) };
    let Ok(old_token) = keychain::token(&old) else { return Ok(Vec::new()) };
    let mut kept_for = Vec::new();
    for repository in repositories_of(home, account)? {
        let Repository { id, path: clone, destination, branch_template, .. } = &repository;
        let can_push = |token| {
            Remote::new(home, *id, clone, destination, Some(token))
                .and_then(|remote| {
                    remote.dry_run_push(home.journal.target_tip(*id)?, branch_template.prefix())
                })
                .is_ok()
        };
        if let Some(path) = destination.path().filter(|path| old.covers != Some(path.to_lowercase()))
            && credential::for_repository(home, account, Some(path)).as_ref() == Ok(&old)
            && !can_push(&new.token)
            && can_push(&old_token)
        {
            let narrower = Credential { covers: Some(path.to_lowercase()), ..old.clone() };
            store(
                home,
                account,
                &narrower,
                NewToken { token: old_token.clone(), tool: old.tool, keep: new.keep },
            )?;
            kept_for.push(path.to_owned());
        }
    }
    Ok(kept_for)
}

fn repositories_of(home: &Home, account: &Account) -> Result<Vec<Repository>> {
    let mut all: Vec<Repository> = home.journal.all()?;
    all.retain(|repository| repository.destination.account().is_some_and(|used| used.key() == account.key()));
    Ok(all)
}

/// Stores the token, and clears the authentication errors that the account's old token caused.
fn store(home: &Home, account: &Account, credential: &Credential, new: NewToken) -> Result<()> {
    keychain::store(credential, new.token, new.keep)?;
    let is_auth_error = |why: &Option<Error>| {
        why.as_ref().is_some_and(|why| matches!(why.code, Code::AuthFailed | Code::KeychainUnavailable))
    };
    home.journal.write(&Actor::Owner, |tx| {
        let event =
            tx.append(Event::new(EventKind::AccountAdded, format!("Took a token for {}", credential.key())))?;
        for repository in repositories_of(home, account)? {
            let observation: Observation = tx.get(&repository.id)?;
            if is_auth_error(&observation.obstacle) {
                event.put(&Observation { obstacle: None, ..observation })?;
            }
            for waiting in tx.unfinished_of(repository.id)? {
                if matches!(waiting.state(), ProposalState::Pending | ProposalState::Pushed)
                    && is_auth_error(&waiting.last_refusal)
                {
                    event.put(&waiting.without_refusal())?;
                }
            }
        }
        let known = tx.find::<Account>(&account.key())?.and_then(|known| known.private_email);
        event.put(&Account { private_email: account.private_email.clone().or(known), ..account.clone() })?;
        event.put(credential)
    })
}

/// Removes the account and its tokens. Its repositories stay linked, and work again once it is added again.
pub fn remove_account(home: &Home, account: &Account) -> Result<()> {
    let account: Account = home.journal.get(&account.key())?;
    credential::all_of(home, &account)?
        .iter()
        .try_for_each(|it| remove_token(home, &account, it.covers.as_deref()))
}

/// Removes the token with this scope. The account goes with its last token.
pub fn remove_token(home: &Home, account: &Account, covers: Option<&str>) -> Result<()> {
    let covers = covers.map(parse_scope).transpose()?;
    let all = credential::all_of(home, account)?;
    let credential = all.iter().find(|it| it.covers == covers).ok_or_else(|| {
        Code::NotFound
            .because("The account has no such token.")
            .hint("`countersign owner account list` names them.")
    })?;
    keychain::remove(credential)?;
    let event = Event::new(EventKind::AccountRemoved, format!("Removed the token for {}", credential.key()));
    home.journal.write(&Actor::Owner, |tx| {
        let event = tx.append(event)?;
        event.delete::<Credential>(&credential.key())?;
        if all.len() == 1 { event.delete::<Account>(&account.key()) } else { Ok(()) }
    })
}

/// Replaces the connection settings for the host of `url`. `ca` is an extra certificate authority, in PEM.
pub fn set_host(home: &Home, url: &str, ca: Option<&str>, plain_http: bool) -> Result<Host> {
    let ca = ca.map(network::certificates_in).transpose()?;
    let host = Host { name: network::host_name(&network::web_address(url)?)?, ca, plain_http };
    let event = Event::new(EventKind::HostSet, format!("Set how {} is reached", host.name));
    let data = serde_json::json!({ "extra_ca": host.ca.is_some(), "plain_http": plain_http });
    home.journal.write(&Actor::Owner, |tx| tx.append(event.with(data))?.put(&host))?;
    Ok(host)
}
