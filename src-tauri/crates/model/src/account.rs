//! Accounts on providers, and what the owner allows for their hosts.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::record::record;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::EnumString, strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum ProviderKind {
    Github,
    Gitlab,
    Gitea,
    Forgejo,
    /// A plain git remote, with no API and no pull requests.
    Git,
}

impl ProviderKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Github => "GitHub",
            Self::Gitlab => "GitLab",
            Self::Gitea => "Gitea",
            Self::Forgejo => "Forgejo",
            Self::Git => "the git remote",
        }
    }

    /// Returns the title prefix that marks a draft, on providers that recognise drafts by their titles.
    pub fn draft_prefix(self) -> &'static str {
        match self {
            Self::Gitea | Self::Forgejo => "WIP: ",
            Self::Gitlab => "Draft: ",
            Self::Github | Self::Git => "",
        }
    }
}

/// A login on a provider. Its token is in the keychain, under the same address and login.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Account {
    pub provider: ProviderKind,
    /// The provider's web address, with no slash at the end.
    pub url: String,
    pub login: String,
    /// The address under which the provider credits commits to this login without showing a real one.
    pub private_email: Option<String>,
}

record!(Account, "accounts", "account", |account| -> String {
    format!("{} at {}", account.login, account.url)
});

/// What the owner allows for one host, beyond HTTPS with the system's trust store.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Type)]
pub struct Host {
    /// The host name, with the port unless that is the default.
    pub name: String,
    /// The certificates of an additional certificate authority, as PEM.
    pub ca: Option<String>,
    pub plain_http: bool,
}

record!(Host, "hosts", "host", |host| -> String { host.name.clone() });
