//! What the owner chooses for a link.

use std::path::PathBuf;

use countersign_model::{
    account::ProviderKind,
    repository::{Destination, Repository},
};
use serde::Deserialize;
use specta::Type;

/// What the owner confirmed. Whatever is left out is as it was linked before, or as [`inspect`] suggests.
#[derive(Clone, Debug, Default, Deserialize, Type)]
pub struct LinkChoice {
    pub path: PathBuf,
    pub remote: Option<String>,
    pub provider: Option<ProviderKind>,
    /// The provider's web address.
    pub url: Option<String>,
    pub login: Option<String>,
    /// The repository's path on the provider.
    pub repository: Option<String>,
    /// The path of the repository that it is a fork of, to open pull requests there.
    pub upstream: Option<String>,
    pub target: Option<String>,
    pub branch_template: Option<String>,
}

impl LinkChoice {
    /// Fills in what the owner chose for the same remote before, unless this choice says where to publish.
    pub(super) fn with_defaults_from(&self, linked: Option<&Repository>) -> Self {
        let is_unspecified = self.provider.is_none() && self.url.is_none() && self.repository.is_none();
        let Some(destination) = linked.map(|linked| &linked.destination).filter(|_| is_unspecified) else {
            return self.clone();
        };
        let url = destination.account().map(|account| account.url.clone());
        match destination {
            Destination::Provider { account, repository, upstream } => Self {
                provider: Some(account.provider),
                url,
                repository: Some(repository.path.clone()),
                upstream: self.upstream.clone().or(upstream.as_ref().map(|upstream| upstream.path.clone())),
                ..self.clone()
            },
            Destination::Git { .. } | Destination::Local { .. } => {
                Self { provider: Some(ProviderKind::Git), url, ..self.clone() }
            }
        }
    }
}
