//! Chooses among an account's tokens, and renews one that came from a tool.

use std::{
    collections::BTreeMap,
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    account::{Account, Credential, ProviderKind, SignInTool},
    record::Record,
    text,
};

use crate::{account, keychain, provider::Priority, sign_in, token::Token};

/// How long background work trusts a tool's token without trying it.
const TRUSTED_FOR: Duration = Duration::from_secs(2 * 60);

/// Returns the account's tokens, oldest first.
pub fn all_of(home: &Home, account: &Account) -> Result<Vec<Credential>> {
    Ok(home.journal.all::<Credential>()?.into_iter().filter(|it| it.belongs_to(account)).collect())
}

/// Returns the token that covers a repository most narrowly.
pub fn for_repository(home: &Home, account: &Account, path: Option<&str>) -> Result<Credential> {
    let covering = all_of(home, account)?.into_iter().filter(|it| it.is_for(path));
    covering.max_by_key(|it| it.covers.as_ref().map(String::len)).ok_or_else(|| {
        let purpose = path.map(|path| format!(" that covers {}", text::one_line(path))).unwrap_or_default();
        Code::AuthFailed.because(format!("The keychain holds no token for {}{purpose}.", account.key()))
    })
}

/// Reads a token. If it came from a tool and has stopped working, the tool's present one takes its place.
pub fn token(home: &Home, account: &Account, credential: &Credential, priority: Priority) -> Result<Token> {
    static TRIED: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());
    let tried = || TRIED.lock().unwrap_or_else(PoisonError::into_inner);
    let stored = keychain::token(credential)?;
    let Some(tool) = credential.tool else { return Ok(stored) };
    if priority == Priority::Background
        && tried().get(&credential.key()).is_some_and(|at| at.elapsed() < TRUSTED_FOR)
    {
        return Ok(stored);
    }
    let token = match account::verify(home, account.provider, &account.url, &stored, priority) {
        // A plain remote cannot be asked about a token, so its helper is asked each time.
        Ok(_) if account.provider == ProviderKind::Git => {
            renewed(home, account, credential, tool).unwrap_or(stored)
        }
        Err(why) if why.code == Code::AuthFailed => renewed(home, account, credential, tool)?,
        _ => stored,
    };
    tried().insert(credential.key(), Instant::now());
    Ok(token)
}

fn renewed(home: &Home, account: &Account, credential: &Credential, tool: SignInTool) -> Result<Token> {
    let token = sign_in::token_from(tool, &account.url)?;
    let login = account::verify(home, account.provider, &account.url, &token, Priority::Click)
        .map_err(|why| {
            why.hint(format!("It came from {}. Log in there again, or replace the token.", tool.name()))
        })?
        .login;
    if login != account.login {
        return Err(Code::AuthFailed
            .because(format!("The token has expired, and {} is now logged in as {login}.", tool.name()))
            .hint(format!("Switch it back to {}, or replace the token.", account.login)));
    }
    keychain::replace(credential, token.clone())?;
    Ok(token)
}
