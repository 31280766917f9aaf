//! Gitea, and Forgejo, which keeps its API.

mod ci;
mod pull_requests;

use countersign_model::{
    Result, Time,
    account::ProviderKind,
    pull_request::{PullRequest, PullRequestText},
    repository::Hosted,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::{
    Login, Provider, Pull, PullRoute, PullState, RepositoryInfo,
    api::{Access, Api, escaped, escaped_path},
    mail_domain,
    pull_requests::Author,
    response::if_readable,
    title,
};
use crate::push_rule::{PushRule, glob, singles_out};

pub const TOKEN_PAGE: (&str, &[&str]) =
    ("/user/settings/applications", &["write:repository", "write:issue", "read:user"]);

pub struct Gitea {
    kind: ProviderKind,
    url: String,
    api: Api,
}

#[derive(Deserialize)]
struct User {
    login: String,
}

#[derive(Deserialize)]
struct Repo {
    id: i64,
    full_name: String,
    private: bool,
    archived: bool,
    mirror: bool,
    has_pull_requests: bool,
    default_branch: Option<String>,
    permissions: Permissions,
    parent: Option<Box<Repo>>,
}

#[derive(Deserialize)]
struct Protection {
    rule_name: String,
    enable_push: bool,
    require_signed_commits: bool,
}

#[derive(Deserialize)]
struct Permissions {
    push: bool,
}

#[derive(Deserialize)]
struct ApiPull {
    number: u32,
    state: String,
    #[serde(default)]
    draft: bool,
    merged: bool,
    merge_commit_sha: Option<String>,
    head: Side,
    base: Side,
    title: String,
    user: Option<Author>,
    created_at: Time,
    updated_at: Time,
}

#[derive(Deserialize)]
struct Side {
    /// Keeps the branch's name after the branch is deleted, which `ref` does not.
    label: String,
    sha: String,
    repo_id: i64,
}

impl Gitea {
    pub fn new(kind: ProviderKind, access: &Access) -> Result<Self> {
        let api = Api::new(kind, format!("{}/api/v1", access.url), access)?;
        Ok(Self { kind, url: access.url.to_owned(), api })
    }

    /// Returns the branch protections, which only an administrator may read.
    fn protections(&self, on: &Hosted) -> Result<Vec<Protection>> {
        if_readable(self.api.get(&format!("{}/branch_protections", repo(on))))
    }

    fn to_pull(&self, on: &Hosted, found: ApiPull) -> Pull {
        let url = format!("{}/{}/pulls/{}", self.url, escaped_path(&on.path), found.number);
        let state = match found.state.as_str() {
            _ if found.merged => PullState::Merged(found.merge_commit_sha.and_then(|hex| hex.parse().ok())),
            "open" => PullState::Open,
            _ => PullState::Closed,
        };
        let request = PullRequest { number: found.number, url, draft: found.draft };
        Pull {
            request,
            state,
            head: found.head.sha.parse().ok(),
            branch: found.head.label,
            head_repository: (found.head.repo_id > 0).then(|| found.head.repo_id.to_string()),
            target: found.base.label,
            title: found.title,
            author: found.user.unwrap_or_default().login,
            created_at: found.created_at,
            updated_at: found.updated_at,
            node: String::new(),
        }
    }
}

impl Provider for Gitea {
    fn login(&self) -> Result<Login> {
        let name = self.api.get("/user")?.read::<User>()?.login;
        Ok(Login {
            private_email: Some(format!("{}@noreply.{}", name.to_lowercase(), mail_domain(&self.url))),
            name,
        })
    }

    fn repository_at(&self, path: &str) -> Result<Option<RepositoryInfo>> {
        Ok(self.api.get(&format!("/repos/{}", escaped_path(path)))?.found::<Repo>()?.map(Into::into))
    }

    fn repository(&self, id: &str) -> Result<Option<RepositoryInfo>> {
        Ok(self.api.get(&format!("/repositories/{}", escaped(id)))?.found::<Repo>()?.map(Into::into))
    }

    fn rules(&self, route: &PullRoute) -> Result<Vec<PushRule>> {
        let of = |on, branch| -> Result<_> {
            let applies = |rule: &Protection| glob(&rule.rule_name).is_some_and(|glob| glob.is_match(branch));
            Ok(self.protections(on)?.into_iter().find(applies))
        };
        let (own, target) = (of(route.from, route.branch)?, of(route.into, route.target)?);
        let rules = [
            own.as_ref().filter(|rule| !rule.enable_push).map(|_| PushRule::NoPush),
            own.filter(|rule| rule.require_signed_commits).map(|_| PushRule::Signed),
            target.filter(|rule| rule.require_signed_commits).map(|_| PushRule::SignedToMerge),
        ];
        Ok(rules.into_iter().flatten().collect())
    }

    fn is_protected(&self, on: &Hosted, branch: &str) -> Result<bool> {
        Ok(self.protections(on)?.iter().any(|rule| singles_out(&rule.rule_name, branch)))
    }

    /// Gitea ignores a filter by head, and its look-up by branch can miss the open one, so this reads them all.
    /// Forgejo has the filter from version 16.
    fn pulls(&self, route: &PullRoute) -> Result<Vec<Pull>> {
        let path = format!("{}?state=all&head={}&limit=", pulls(route.into), escaped(route.branch));
        let all: Vec<ApiPull> = self.api.pages(&path)?;
        let is_from_route = |found: &ApiPull| {
            found.head.label == route.branch && found.head.repo_id.to_string() == route.from.id
        };
        Ok(all.into_iter().filter(is_from_route).map(|found| self.to_pull(route.into, found)).collect())
    }

    fn pull(&self, on: &Hosted, number: u32) -> Result<Option<Pull>> {
        Ok(self.api.get(&format!("{}/{number}", pulls(on)))?.found()?.map(|found| self.to_pull(on, found)))
    }

    fn open_pull(&self, route: &PullRoute, text: &PullRequestText, draft: bool) -> Result<Pull> {
        let title = title(self.kind, text, draft);
        let request =
            json!({ "head": route.head(), "base": route.target, "title": title, "body": text.body });
        let reply = self.api.post(&pulls(route.into), &request)?;
        Ok(self.to_pull(route.into, reply.accepted()?))
    }

    fn point_pull(&self, route: &PullRoute, number: u32) -> Result<Pull> {
        let path = format!("{}/{number}", pulls(route.into));
        let response = self.api.write(Method::PATCH, &path, &json!({ "base": route.target }))?;
        Ok(self.to_pull(route.into, response.accepted()?))
    }

    fn compare_url(&self, route: &PullRoute) -> String {
        route.compare_url(&self.url)
    }
}

impl From<Repo> for RepositoryInfo {
    fn from(repo: Repo) -> Self {
        Self {
            hosted: Hosted { id: repo.id.to_string(), path: repo.full_name, private: repo.private },
            can_push: repo.permissions.push && !repo.mirror,
            archived: repo.archived,
            takes_pulls: repo.has_pull_requests,
            default_branch: repo.default_branch,
            parent: repo.parent.map(|parent| parent.id.to_string()),
        }
    }
}

fn repo(on: &Hosted) -> String {
    format!("/repos/{}", escaped_path(&on.path))
}

fn pulls(on: &Hosted) -> String {
    format!("{}/pulls", repo(on))
}
