//! Searches a version for the owner's own tokens, which never leave this crate.

use countersign_git::{scan::secrets, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Code, Result,
    account::Credential,
    finding::{Finding, Rule},
    proposal_context::ProposalContext,
    record::Record,
};

use crate::{connection::Connection, keychain};

/// Searches for every token, since a token for one host is as bad to publish on another.
pub fn findings(home: &Home, connection: &Connection, context: &ProposalContext) -> Result<Vec<Finding>> {
    let mut tokens = Vec::new();
    let mut found = Vec::new();
    for credential in home.journal.all::<Credential>()? {
        let name = format!("the owner's own token for {}", credential.key());
        let open = connection.login.as_ref().filter(|(open, _)| open.key() == credential.key());
        match open.map_or_else(|| keychain::token(&credential), |(_, token)| Ok(token.clone())) {
            Ok(token) => tokens.push((name, token)),
            Err(error) if error.code == Code::KeychainUnavailable => {
                let message =
                    format!("The keychain is locked or not running, so this was not searched for {name}.");
                found.push(Finding::new(Rule::Unscanned, "", Some(context.version.composition), message));
            }
            // The keychain holds none.
            Err(_) => {}
        }
    }
    let tokens: Vec<_> = tokens.iter().map(|(name, token)| (name.as_str(), token.expose())).collect();
    found.extend(secrets::own_tokens(&Store::of(home, context.repository.id)?, &context.version, &tokens)?);
    Ok(found)
}
