//! What Countersign asks of a provider's API.

mod api;
mod ci;
mod etag;
mod gitea;
mod github;
mod gitlab;
mod issues;
mod pull_requests;
mod rate_limit;
mod recognise;
mod response;

use std::time::Duration;

use countersign_model::{
    ObjectId, Result, Time,
    account::ProviderKind,
    change_set::ChangeSetState,
    pull_request::{PullRequest, PullRequestText},
    repository::Hosted,
};
use serde::Serialize;
use specta::Type;

pub use self::{
    ci::{CiApi, CiSubject},
    issues::{Issue, IssueApi},
    pull_requests::{Author, PullRequestApi, RemoteComment},
    rate_limit::Priority,
    recognise::recognise,
};
use crate::{network, network::Network, push_rule::PushRule, token::Token};

pub trait Provider: PullRequestApi + CiApi + IssueApi + Sync {
    /// Returns the token's user. Refuses a token that is known to lack a scope.
    fn login(&self) -> Result<Login>;
    /// Looks up a repository by path. Returns `None` if the token sees nothing there.
    fn repository_at(&self, path: &str) -> Result<Option<RepositoryInfo>>;
    fn repository(&self, id: &str) -> Result<Option<RepositoryInfo>>;
    /// Returns the rules for pushing the route's branch, as far as the token may read them.
    fn rules(&self, route: &PullRoute) -> Result<Vec<PushRule>>;
    /// Returns whether a protection singles out branches of this name, as far as the token may read them.
    fn is_protected(&self, on: &Hosted, branch: &str) -> Result<bool>;
    /// Lists every pull request from the route's branch.
    fn pulls(&self, route: &PullRoute) -> Result<Vec<Pull>>;
    fn pull(&self, on: &Hosted, number: u32) -> Result<Option<Pull>>;
    fn open_pull(&self, route: &PullRoute, text: &PullRequestText, draft: bool) -> Result<Pull>;
    /// Makes an open pull request go into the route's target.
    fn point_pull(&self, route: &PullRoute, number: u32) -> Result<Pull>;
    fn compare_url(&self, route: &PullRoute) -> String;

    /// Returns whether the token is known to be unable to push GitHub's workflow files.
    fn lacks_workflow_scope(&self) -> Result<bool> {
        Ok(false)
    }

    /// Fails if the token is known to be unable to open pull requests from this fork.
    fn ensure_reaches_upstream(&self, _fork: &Hosted, _upstream: &Hosted) -> Result<()> {
        Ok(())
    }

    /// Finds the route's open pull request, else its newest. `None` only once every page has been read. One that
    /// was made before the branch got its name belongs to an earlier branch of that name.
    fn find_pull(&self, route: &PullRoute) -> Result<Option<Pull>> {
        const CLOCK_SKEW: Duration = Duration::from_secs(5 * 60);
        let is_earlier = |pull: &Pull| route.named_at.is_some_and(|at| pull.created_at.plus(CLOCK_SKEW) < at);
        Ok(self
            .pulls(route)?
            .into_iter()
            .filter(|pull| pull.state == PullState::Open || !is_earlier(pull))
            .max_by_key(|pull| (pull.state == PullState::Open, pull.request.number)))
    }
}

pub struct Login {
    pub name: String,
    pub private_email: Option<String>,
}

/// A repository, as the provider describes it now.
pub struct RepositoryInfo {
    pub hosted: Hosted,
    pub can_push: bool,
    pub archived: bool,
    pub takes_pulls: bool,
    pub default_branch: Option<String>,
    /// The id of the repository that it is a fork of.
    pub parent: Option<String>,
}

/// What a pull request leads from and to. The two repositories differ for a fork.
pub struct PullRoute<'a> {
    pub from: &'a Hosted,
    pub branch: &'a str,
    pub into: &'a Hosted,
    pub target: &'a str,
    /// When the branch got its name, unless that is unique.
    pub named_at: Option<Time>,
}

impl PullRoute<'_> {
    /// Returns the branch as `into` names it: prefixed with its owner if it is in a fork.
    fn head(&self) -> String {
        if self.from.id == self.into.id { self.branch.to_owned() } else { self.qualified_head() }
    }

    fn qualified_head(&self) -> String {
        format!("{}:{}", self.from.path.split('/').next().unwrap_or_default(), self.branch)
    }

    /// Returns the comparison page's address, which has the same form on GitHub and Gitea.
    fn compare_url(&self, web_address: &str) -> String {
        let [path, target, head] = [&self.into.path, self.target, &self.head()].map(api::escaped_path);
        format!("{web_address}/{path}/compare/{target}...{}", head.replace("%3A", ":"))
    }
}

#[derive(Clone, Debug)]
pub struct Pull {
    pub request: PullRequest,
    pub state: PullState,
    pub head: Option<ObjectId>,
    pub branch: String,
    /// The id of the repository that has the branch. `None` once that is deleted.
    pub head_repository: Option<String>,
    pub target: String,
    pub title: String,
    pub author: String,
    pub created_at: Time,
    pub updated_at: Time,
    /// The pull request's id in GitHub's GraphQL API.
    node: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PullState {
    Open,
    /// With the commit that took it into the target, where the provider names one.
    Merged(Option<ObjectId>),
    Closed,
}

impl PullState {
    /// Returns the state that the change set ends in, or `None` while the pull request is open.
    pub fn ending(self) -> Option<ChangeSetState> {
        match self {
            Self::Open => None,
            Self::Merged(_) => Some(ChangeSetState::Merged),
            Self::Closed => Some(ChangeSetState::Closed),
        }
    }
}

/// Opens the provider's API. Returns `None` for a plain git remote, which has no API.
pub fn open(
    kind: ProviderKind,
    url: &str,
    network: &Network,
    token: &Token,
    priority: Priority,
) -> Result<Option<Box<dyn Provider>>> {
    let access = &api::Access { url, network, token, priority };
    Ok(match kind {
        ProviderKind::Gitea | ProviderKind::Forgejo => Some(Box::new(gitea::Gitea::new(kind, access)?)),
        ProviderKind::Github => Some(Box::new(github::Github::new(access)?)),
        ProviderKind::Gitlab => Some(Box::new(gitlab::Gitlab::new(access)?)),
        ProviderKind::Git => None,
    })
}

/// Where the owner makes a token, and what it must be allowed to do.
#[derive(Clone, Debug, Serialize, Type)]
pub struct TokenPage {
    pub url: String,
    pub scopes: Vec<String>,
}

pub fn token_page(provider: ProviderKind, url: &str) -> Option<TokenPage> {
    let (path, scopes) = match provider {
        ProviderKind::Gitea | ProviderKind::Forgejo => gitea::TOKEN_PAGE,
        ProviderKind::Github => github::TOKEN_PAGE,
        ProviderKind::Gitlab => gitlab::TOKEN_PAGE,
        ProviderKind::Git => return None,
    };
    let url = format!("{}{path}", network::web_address(url).ok()?);
    Some(TokenPage { url, scopes: scopes.iter().map(|&scope| scope.to_owned()).collect() })
}

/// Returns the domain of a provider's private addresses, unless its administrator has chosen another.
fn mail_domain(web_address: &str) -> String {
    url::Url::parse(web_address).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default()
}

/// Returns the title, marked as a draft for a provider that knows drafts by their titles.
fn title(kind: ProviderKind, text: &PullRequestText, draft: bool) -> String {
    format!("{}{}", if draft { kind.draft_prefix() } else { "" }, text.title)
}
