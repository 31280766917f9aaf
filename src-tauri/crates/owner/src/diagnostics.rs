//! The checks behind `doctor`. They record nothing, and each success is a sentence for the owner.

pub use countersign_forge::keychain::answers as keychain;
use countersign_forge::{credential, provider::Priority};
use countersign_journal::Home;
use countersign_model::{
    Result,
    account::{Account, ProviderKind},
    repository::Repository,
    run::Runner,
};
use countersign_sandbox::{NetworkAccess, Toolchains};

use crate::account::identify;
pub use crate::repository::check_push_access as repository;

/// Checks that the account's tokens work and still belong to its login.
pub fn account(home: &Home, account: &Account) -> Result<String> {
    for credential in credential::all_of(home, account)? {
        let token = credential::token(home, account, &credential, Priority::Click)?;
        let covers = credential.covers.as_deref();
        identify(home, (account.provider, &account.url), &token, Some(&account.login), covers).map_err(
            |why| why.prefixed(&covers.map(|covers| format!("For {covers}: ")).unwrap_or_default()),
        )?;
    }
    Ok(match account.provider {
        ProviderKind::Git => "It has a token, which only a repository can try.".to_owned(),
        provider => format!("{} accepts its token.", provider.name()),
    })
}

/// Checks that the repository's store is intact.
pub fn store(home: &Home, repository: &Repository) -> Result<String> {
    crate::store::verify(home, repository.id)?;
    Ok("It holds all that the cards name.".to_owned())
}

/// Probes the sandbox for checks or, if an agent is configured, the one for runs, which needs more from the
/// system.
pub fn sandbox(home: &Home) -> Result<String> {
    let has_agents = !home.journal.all::<Runner>()?.is_empty();
    let network = if has_agents { NetworkAccess::InternetAndSockets } else { NetworkAccess::Off };
    countersign_sandbox::probe(home, &Toolchains::find(home)?, network)
}

/// Tries the ways out of `countersign sandbox`.
pub fn ways_out(home: &Home) -> Result<String> {
    let toolchains = Toolchains::inherited()?;
    countersign_sandbox::probe(home, &toolchains, NetworkAccess::InternetAndSockets)?;
    crate::confine::try_to_escape(home, toolchains)
}
