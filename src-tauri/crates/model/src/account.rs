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

/// A login on a provider. It has a [`Credential`] for each of its tokens.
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

/// One of an account's tokens. The token itself is in the keychain.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Credential {
    pub url: String,
    pub login: String,
    /// The owner, group or repository that it is for, in lower case. With none, it is for all the others.
    pub covers: Option<String>,
    /// The tool that it came from, and that renews it.
    pub tool: Option<SignInTool>,
}

record!(Credential, "credentials", "token", |credential| -> String {
    format!("{} at {}", credential.name(), credential.url)
});

impl Credential {
    /// Returns its name among the tokens of one host.
    pub fn name(&self) -> String {
        self.covers.as_ref().map_or(self.login.clone(), |covers| format!("{} for {covers}", self.login))
    }

    pub fn belongs_to(&self, account: &Account) -> bool {
        self.url == account.url && self.login == account.login
    }

    /// Whether it may be used for the repository with this path.
    pub fn is_for(&self, path: Option<&str>) -> bool {
        let path = format!("{}/", path.unwrap_or_default().to_lowercase());
        self.covers.as_ref().is_none_or(|covers| path.starts_with(&format!("{covers}/")))
    }
}

/// A program that holds a login of the owner's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum SignInTool {
    Gh,
    Glab,
    /// Git's credential helper.
    Git,
}

impl SignInTool {
    pub fn name(self) -> &'static str {
        match self {
            Self::Gh => "gh",
            Self::Glab => "glab",
            Self::Git => "git's credential helper",
        }
    }
}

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
