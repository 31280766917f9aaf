use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Account, ChangeSet, Effect, record};
use crate::{
    Error, Home, ObjectId, RepositoryId, Result, Time,
    checkout::{Checkout, Filter},
};

/// The committer's address where git has none.
pub const NO_IDENTITY: &str = "owner@countersign.invalid";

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
    pub target: String,
    pub branch_prefix: String,
    pub commits: CommitStyle,
    /// TOML, as the owner wrote it.
    pub policy: String,
    /// The clean filters that may run, as they stood when the owner pinned them.
    pub filters: Vec<Filter>,
    /// Agent clients drop this variable, and with it the owner's global ignore rules.
    pub xdg_config_home: Option<PathBuf>,
}

record!(Repository, "repositories", "repository", |repository| -> RepositoryId { repository.id });

impl Repository {
    /// The clone's main checkout, if a clone is still where it was linked.
    pub fn checkout(&self) -> Result<Option<Checkout>> {
        Ok(Checkout::around(&self.path)?.filter(|found| found.git_dir == self.git_dir))
    }

    /// Whether `checkout` is of the same project: it has the target as that was last seen, or the target has
    /// its first commit. A refused proposal can leave a stranger's commits in the store, so those prove nothing.
    pub fn shares_history_with(&self, home: &Home, checkout: &Checkout) -> Result<bool> {
        let target = home.journal.get::<Observation>(&self.id)?.target_tip;
        if checkout.commit(&target.to_string())?.is_some() {
            return Ok(true);
        }
        let Ok(store) = home.store(self.id) else { return Ok(false) };
        let roots = checkout.ask().args(["rev-list", "--max-parents=0", "HEAD", "--"]).answer()?;
        Ok(roots
            .unwrap_or_default()
            .lines()
            .flat_map(str::parse)
            .any(|root| store.contains(target, root).unwrap_or(false)))
    }

    /// Where the clone keeps its own view of the target.
    pub fn tracking_ref(&self) -> Option<String> {
        match (&self.destination, &self.target_remote) {
            (Destination::Local { .. }, _) => Some(format!("refs/heads/{}", self.target)),
            (_, remote) => remote.as_ref().map(|remote| format!("refs/remotes/{remote}/{}", self.target)),
        }
    }

    pub fn thread_of(&self, change_set: &ChangeSet) -> Option<String> {
        self.destination.thread(change_set.pull_request.as_ref()?.number)
    }

    /// With the destination that this effect publishes to.
    #[must_use]
    pub fn for_effect(self, effect: Effect) -> Self {
        match effect {
            Effect::ProviderPublication | Effect::Import | Effect::Reply | Effect::Delivery => self,
            Effect::NativePublication => Self {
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
    /// As it was when the clone was linked, without credentials.
    pub url: String,
}

/// What the owner puts on each commit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct CommitStyle {
    pub committer: Identity,
    /// A `Signed-off-by` line that names the committer.
    pub sign_off: bool,
    /// A signature, made with the owner's own git set-up.
    pub signed: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct Identity {
    pub name: String,
    pub email: String,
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

    /// The effect that publishes here.
    pub fn effect(&self) -> Effect {
        match self {
            Self::Local { .. } => Effect::NativePublication,
            Self::Provider { .. } | Self::Git { .. } => Effect::ProviderPublication,
        }
    }

    /// What stays the same when the repository is renamed or the account is changed.
    pub fn pin(&self) -> String {
        match self {
            Self::Provider { account, repository, upstream } => {
                format!("{}#{}>{}", account.url, repository.id, upstream.as_ref().unwrap_or(repository).id)
            }
            Self::Git { .. } | Self::Local { .. } => self.git_url(),
        }
    }

    /// A name for a pull request that is the same from every clone, and after a rename.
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

    /// The repository that has the target, if that is another one.
    pub fn upstream(&self) -> Option<Self> {
        let Self::Provider { account, upstream: Some(upstream), .. } = self else { return None };
        Some(Self::Provider { account: account.clone(), repository: upstream.clone(), upstream: None })
    }

    /// How a card names it. Agents read cards, so a folder on this machine goes by its last name.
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
    /// The obstacle is that the pinned repository has another name now.
    pub renamed: bool,
    pub at: Time,
    pub target_tip: ObjectId,
    pub target_at: Time,
}

record!(Observation, "observations", "observation", |seen| -> RepositoryId { seen.repository_id });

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
