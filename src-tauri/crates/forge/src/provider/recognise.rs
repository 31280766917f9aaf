//! A guess at which provider runs at an address, for the owner to confirm.

use std::time::Duration;

use countersign_journal::Home;
use countersign_model::account::ProviderKind;
use serde_json::Value;

use crate::network::Network;

/// The timeout of the version request, which is short because the link dialog waits for it.
const TIMEOUT: Duration = Duration::from_secs(2);

const NAMES: [(&str, ProviderKind); 6] = [
    ("github", ProviderKind::Github),
    ("ghe", ProviderKind::Github),
    ("gitlab", ProviderKind::Gitlab),
    ("codeberg", ProviderKind::Forgejo),
    ("forgejo", ProviderKind::Forgejo),
    ("gitea", ProviderKind::Gitea),
];

/// Guesses the provider from the host's name, or else by asking for Gitea's version, with no token.
pub fn recognise(home: &Home, host: &str, web_address: &str) -> ProviderKind {
    let named = NAMES.into_iter().find(|(name, _)| host.split(['.', '-']).any(|part| part == *name));
    named.map(|(_, kind)| kind).or_else(|| by_version(home, web_address)).unwrap_or(ProviderKind::Git)
}

fn by_version(home: &Home, web_address: &str) -> Option<ProviderKind> {
    let client = Network::to(home, web_address).ok()?.client().ok()?;
    let reply: Value =
        client.get(format!("{web_address}/api/v1/version")).timeout(TIMEOUT).send().ok()?.json().ok()?;
    Some(if reply["version"].as_str()?.contains("+gitea") {
        ProviderKind::Forgejo
    } else {
        ProviderKind::Gitea
    })
}
