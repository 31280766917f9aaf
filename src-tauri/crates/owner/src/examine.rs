//! Asks what the click would ask, and records nothing. Each success is a sentence for the owner.

pub use countersign_forge::keychain::answers as keychain;
use countersign_forge::{
    account,
    connection::{Connection, ensure_clone_matches},
    keychain,
};
use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    account::{Account, ProviderKind},
    repository::{Destination, Observation, Repository},
    run::Runner,
};
use countersign_sandbox::{NetworkAccess, Toolchains};

pub fn account(home: &Home, account: &Account) -> Result<String> {
    let bearer = account::verify(home, account.provider, &account.url, &keychain::token(account)?)?;
    if bearer.login != account.login {
        return Err(Code::AuthFailed.because(format!("Its token now belongs to {}.", bearer.login)));
    }
    Ok(match account.provider {
        ProviderKind::Git => "It has a token, which only a repository can try.".to_owned(),
        provider => format!("{} accepts its token.", provider.name()),
    })
}

pub fn store(home: &Home, repository: &Repository) -> Result<String> {
    crate::store::verify(home, repository.id)?;
    Ok("It holds all that the cards name.".to_owned())
}

pub fn repository(home: &Home, repository: &Repository) -> Result<String> {
    let Repository { id, destination, target, branch_prefix, .. } = repository;
    ensure_clone_matches(repository)?;
    let connection = Connection::open(home, *id, destination)?;
    if let Some(standing) = connection.repositories()? {
        standing.writable()?;
    }
    let label = destination.label();
    if !connection.with_target().has_branch(target)? {
        return Err(Code::BaseNotOnTarget
            .because(format!("The target {target} is gone from {label}."))
            .hint("Restore that branch, or link the clone again with another target."));
    }
    if matches!(destination, Destination::Local { .. }) {
        return Ok(format!("It publishes to the clone itself, and {target} exists."));
    }
    connection.remote.rehearse_push(home.journal.get::<Observation>(id)?.target_tip, branch_prefix)?;
    Ok(format!("{label} answers, lets you push, and has {target}."))
}

/// Tries a check's sandbox or, once an agent can be started, a run's, which asks more of the system.
pub fn sandbox(home: &Home) -> Result<String> {
    let has_agents = !home.journal.all::<Runner>()?.is_empty();
    let network = if has_agents { NetworkAccess::InternetAndSockets } else { NetworkAccess::Off };
    countersign_sandbox::probe(home, &Toolchains::find(home)?, network)
}
