//! Linked repositories, their destinations, and who may use them.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Error, ObjectId, RepositoryId, Time,
    account::{Account, ProviderKind},
    branch::BranchTemplate,
    commit::{CommitSettings, CommitStyle, GitConfig},
    pull_request::PullRequestOptions,
    record::record,
};

/// A clone that the owner has linked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Repository {
    pub id: RepositoryId,
    pub name: String,
    pub path: PathBuf,
    /// The git directory that all of the clone's worktrees share.
    pub git_dir: PathBuf,
    /// The clone's name for the destination. A clone that publishes to itself has none.
    pub remote: Option<CloneRemote>,
    /// The clone's remote that has the target, which for a fork is another one.
    pub target_remote: Option<String>,
    pub destination: Destination,
    /// The default target. Each change set has its own.
    pub target: String,
    pub branch_template: BranchTemplate,
    pub commits: CommitSettings,
    pub git_config: GitConfig,
    /// What a new pull request gets, unless the owner changes it on the card.
    pub pull_requests: PullRequestOptions,
    /// TOML, as the owner wrote it.
    pub policy: String,
    /// The clean filters that may run, as they stood when the owner pinned them.
    pub filters: Vec<Filter>,
    /// The owner's `XDG_CONFIG_HOME`. Agent clients drop this variable, and with it the global ignore rules.
    pub xdg_config_home: Option<PathBuf>,
}

record!(Repository, "repositories", "repository", |repository| -> RepositoryId { repository.id });

impl Repository {
    /// Returns how commits are to be made: by the owner's settings, and otherwise by the clone's git configuration.
    pub fn commit_style(&self) -> CommitStyle {
        self.commit_style_on(None)
    }

    /// Returns how commits are to be made of work from this branch of the clone, or else from the default target.
    pub fn commit_style_on(&self, local_branch: Option<&str>) -> CommitStyle {
        let CommitSettings { committer, author, sign_off, signed } = self.commits.clone();
        CommitStyle {
            committer: committer.unwrap_or_else(|| self.git_config.identity_on(local_branch)),
            author: Some(author),
            sign_off,
            signed: signed.unwrap_or_else(|| self.git_config.signs_on(local_branch)),
        }
    }

    /// Returns the account's login or, with no provider, the start of the committer's address.
    pub fn login(&self) -> String {
        match &self.destination {
            Destination::Provider { account, .. } => account.login.clone(),
            Destination::Git { .. } | Destination::Local { .. } => {
                self.commit_style().committer.email.split('@').next().unwrap_or_default().to_owned()
            }
        }
    }

    /// Returns the ref in which the clone keeps its own view of the target.
    pub fn tracking_ref(&self) -> Option<String> {
        match (&self.destination, &self.target_remote) {
            (Destination::Local { .. }, _) => Some(format!("refs/heads/{}", self.target)),
            (_, remote) => remote.as_ref().map(|remote| format!("refs/remotes/{remote}/{}", self.target)),
        }
    }

    /// Returns what an agent's own machine needs to read a checkout: no path, account or policy of the owner's.
    #[must_use]
    pub fn without_private_settings(&self) -> Self {
        let destination = match self.destination {
            Destination::Local { .. } => Destination::Local { git_dir: PathBuf::new() },
            Destination::Provider { .. } | Destination::Git { .. } => {
                Destination::Git { url: String::new(), account: None }
            }
        };
        Self {
            path: PathBuf::new(),
            git_dir: PathBuf::new(),
            remote: None,
            destination,
            policy: String::new(),
            xdg_config_home: None,
            ..self.clone()
        }
    }

    /// Returns this repository with another branch in place of its default target.
    #[must_use]
    pub fn targeting(&self, target: &str) -> Self {
        Self { target: target.to_owned(), ..self.clone() }
    }

    /// Returns this repository with the destination that such a publication goes to.
    #[must_use]
    pub fn publishing_to(self, to: PublishTo) -> Self {
        match to {
            PublishTo::Remote => self,
            PublishTo::Clone => Self {
                destination: Destination::Local { git_dir: self.git_dir.clone() },
                remote: None,
                ..self
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct CloneRemote {
    pub name: String,
    /// The URL as it was when the clone was linked, without credentials.
    pub url: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Destination {
    Provider {
        account: Account,
        repository: Hosted,
        /// Where a fork's target is, and where its pull requests are opened.
        upstream: Option<Hosted>,
    },
    Git {
        url: String,
        account: Option<Account>,
    },
    /// The owner's clone itself.
    Local {
        git_dir: PathBuf,
    },
}

/// Where a publication puts its branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PublishTo {
    Remote,
    /// The owner's clone. Nothing leaves the machine.
    Clone,
}

/// A clean filter, as git's configuration defines it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Filter {
    pub name: String,
    pub command: String,
    /// Whether the command speaks git's long-running protocol: it is `filter.NAME.process`, not `.clean`.
    pub process: bool,
}

/// A repository on a provider. The id is what is pinned; the path is where it was last seen.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Hosted {
    pub id: String,
    pub path: String,
    pub private: bool,
}

impl Destination {
    pub fn account(&self) -> Option<&Account> {
        match self {
            Self::Provider { account, .. } => Some(account),
            Self::Git { account, .. } => account.as_ref(),
            Self::Local { .. } => None,
        }
    }

    /// Returns the provider, which is plain git for a destination with no pull requests.
    pub fn provider(&self) -> ProviderKind {
        match self {
            Self::Provider { account, .. } => account.provider,
            Self::Git { .. } | Self::Local { .. } => ProviderKind::Git,
        }
    }

    /// Returns the path on the provider of the repository that is pushed to.
    pub fn path(&self) -> Option<&str> {
        match self {
            Self::Provider { repository, .. } => Some(&repository.path),
            Self::Git { .. } | Self::Local { .. } => None,
        }
    }

    /// Returns where a publication goes unless the agent asks otherwise.
    pub fn publish_to(&self) -> PublishTo {
        match self {
            Self::Local { .. } => PublishTo::Clone,
            Self::Provider { .. } | Self::Git { .. } => PublishTo::Remote,
        }
    }

    /// Returns an identifier that stays the same when the repository is renamed or the account is changed.
    pub fn pin(&self) -> String {
        match self {
            Self::Provider { account, repository, upstream } => {
                format!("{}#{}>{}", account.url, repository.id, upstream.as_ref().unwrap_or(repository).id)
            }
            Self::Git { .. } | Self::Local { .. } => self.git_url(),
        }
    }

    /// Returns a key for a pull request that is the same from every clone, and after a rename.
    pub fn thread(&self, number: u32) -> Option<String> {
        let Self::Provider { account, repository, upstream } = self else { return None };
        Some(format!("{}#{}/{number}", account.url, upstream.as_ref().unwrap_or(repository).id))
    }

    pub fn git_url(&self) -> String {
        match self {
            Self::Provider { account, repository, .. } => format!("{}/{}.git", account.url, repository.path),
            Self::Git { url, .. } => url.clone(),
            Self::Local { git_dir } => git_dir.display().to_string(),
        }
    }

    /// Returns the repository that has the target, if that is another one.
    pub fn upstream(&self) -> Option<Self> {
        let Self::Provider { account, upstream: Some(upstream), .. } = self else { return None };
        Some(Self::Provider { account: account.clone(), repository: upstream.clone(), upstream: None })
    }

    /// Returns the name shown on cards. Agents read cards, so only the last component of a local path is
    /// shown.
    pub fn label(&self) -> String {
        let without_scheme = |url: &str| url.split_once("://").map_or(url, |(_, rest)| rest).to_owned();
        match self {
            Self::Local { .. } => "your clone".to_owned(),
            Self::Provider { account, repository, .. } => {
                format!("{}/{}", without_scheme(&account.url), repository.path)
            }
            Self::Git { url, .. } if url.starts_with('/') => url.rsplit('/').next().unwrap_or(url).to_owned(),
            Self::Git { url, .. } => without_scheme(url),
        }
    }
}

/// What the owner's side last saw of a repository's destination.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Observation {
    pub repository_id: RepositoryId,
    /// Why the owner could not push there, if they could not.
    pub obstacle: Option<Error>,
    /// Whether the obstacle is that the pinned repository has another name now.
    pub renamed: bool,
    pub at: Time,
    /// The tip of the default target.
    pub target_tip: ObjectId,
    /// Whether the default target was the destination's own default branch when it was linked. Only then is a new
    /// default branch taken for its new name.
    pub follows_default_branch: bool,
    /// The tips of the other branches that open change sets go into. `None` marks a branch that is gone.
    pub other_targets: BTreeMap<String, Option<ObjectId>>,
    /// When the tips were last read. That can be after `at`, since it takes no request to the provider's API.
    pub target_at: Time,
}

record!(Observation, "observations", "observation", |observation| -> RepositoryId {
    observation.repository_id
});

impl Observation {
    /// Returns the tip of one of the repository's targets, if it has been seen.
    pub fn tip_of(&self, repository: &Repository, target: &str) -> Option<ObjectId> {
        if target == repository.target { Some(self.target_tip) } else { *self.other_targets.get(target)? }
    }

    /// Whether the destination is known to have no such branch.
    pub fn is_gone(&self, target: &str) -> bool {
        self.other_targets.get(target) == Some(&None)
    }
}

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    PartialOrd,
    Serialize,
    Deserialize,
    Type,
    strum::Display,
    strum::EnumString,
    strum::VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub enum Access {
    None,
    Read,
    Propose,
}

/// The owner's decision on one agent in one repository. Without one, the default applies.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct AgentAccess {
    pub repository_id: RepositoryId,
    pub agent: String,
    pub access: Access,
}

impl AgentAccess {
    pub fn key_for(repository: RepositoryId, agent: &str) -> String {
        format!("{repository}/{}", agent.to_lowercase())
    }
}

record!(AgentAccess, "access", "access", |row| -> String {
    AgentAccess::key_for(row.repository_id, &row.agent)
});
