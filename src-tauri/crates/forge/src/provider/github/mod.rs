//! GitHub, and GitHub Enterprise Server.

mod ci;
mod pull_requests;
mod rules;

use countersign_model::{
    Code, Error, Result, Time,
    account::ProviderKind,
    pull_request::{PullRequest, PullRequestText},
    repository::Hosted,
    text,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

use super::{
    Login, Provider, Pull, PullRoute, PullState, RepositoryInfo,
    api::{Access, Api, escaped, escaped_path},
    mail_domain,
    pull_requests::Author,
    response::Response,
};
use crate::push_rule::PushRule;

pub const TOKEN_PAGE: (&str, &[&str]) =
    ("/settings/tokens/new?description=Countersign&scopes=repo,workflow", &["repo", "workflow"]);

pub struct Github {
    url: String,
    api: Api,
    is_fine_grained: bool,
}

#[derive(Deserialize)]
struct User {
    id: i64,
    login: String,
}

#[derive(Deserialize)]
struct Repo {
    id: i64,
    full_name: String,
    private: bool,
    archived: bool,
    has_pull_requests: Option<bool>,
    default_branch: Option<String>,
    #[serde(default)]
    permissions: Permissions,
    parent: Option<Id>,
}

#[derive(Deserialize)]
struct Id {
    id: i64,
}

#[derive(Default, Deserialize)]
struct Permissions {
    push: bool,
}

#[derive(Deserialize)]
struct ApiPull {
    number: u32,
    state: String,
    #[serde(default)]
    draft: bool,
    /// Lists have this, and no `merged`.
    merged_at: Option<String>,
    merge_commit_sha: Option<String>,
    head: Side,
    base: Side,
    title: String,
    user: Option<Author>,
    created_at: Time,
    updated_at: Time,
    node_id: String,
}

#[derive(Deserialize)]
struct Side {
    #[serde(rename = "ref")]
    branch: String,
    sha: String,
    /// Null once a fork is deleted.
    repo: Option<Id>,
}

impl Github {
    pub fn new(access: &Access) -> Result<Self> {
        Ok(Self {
            url: access.url.to_owned(),
            api: Api::new(ProviderKind::Github, api_address(access.url), access)?,
            is_fine_grained: access.token.expose().starts_with("github_pat_"),
        })
    }

    fn to_pull(&self, on: &Hosted, found: ApiPull) -> Pull {
        let url = format!("{}/{}/pull/{}", self.url, escaped_path(&on.path), found.number);
        let state = match (found.state.as_str(), found.merged_at) {
            ("open", _) => PullState::Open,
            (_, Some(_)) => PullState::Merged(found.merge_commit_sha.and_then(|hex| hex.parse().ok())),
            (_, None) => PullState::Closed,
        };
        Pull {
            request: PullRequest { number: found.number, url, draft: found.draft },
            state,
            head: found.head.sha.parse().ok(),
            branch: found.head.branch,
            head_repository: found.head.repo.map(|repo| repo.id.to_string()),
            target: found.base.branch,
            title: found.title,
            author: found.user.unwrap_or_default().login,
            created_at: found.created_at,
            updated_at: found.updated_at,
            node: found.node_id,
        }
    }
}

impl Provider for Github {
    fn login(&self) -> Result<Login> {
        let response = self.api.get("/user")?;
        if lacks_scope(&response, "repo") && lacks_scope(&response, "public_repo") {
            return Err(no_repo_scope("pushing and pull requests need"));
        }
        let User { id, login } = response.read()?;
        Ok(Login {
            private_email: Some(format!("{id}+{login}@users.noreply.{}", mail_domain(&self.url))),
            name: login,
        })
    }

    fn repository_at(&self, path: &str) -> Result<Option<RepositoryInfo>> {
        let response = self.api.get(&repo(path))?;
        if response.is_missing() && lacks_scope(&response, "repo") {
            return Err(no_repo_scope(&format!(
                "it needs to see {} if that is private",
                text::one_line(path)
            )));
        }
        Ok(response.found::<Repo>()?.map(Into::into))
    }

    /// Looks up a repository by id, at the address to which GitHub redirects a renamed repository.
    fn repository(&self, id: &str) -> Result<Option<RepositoryInfo>> {
        Ok(self.api.get(&format!("/repositories/{}", escaped(id)))?.found::<Repo>()?.map(Into::into))
    }

    fn rules(&self, route: &PullRoute) -> Result<Vec<PushRule>> {
        self.push_rules(route)
    }

    fn is_protected(&self, on: &Hosted, branch: &str) -> Result<bool> {
        self.has_protecting_rule(on, branch)
    }

    fn ensure_reaches_upstream(&self, fork: &Hosted, upstream: &Hosted) -> Result<()> {
        let [fork_owner, upstream_owner] =
            [fork, upstream].map(|it| it.path.split('/').next().map(str::to_lowercase));
        if !self.is_fine_grained || fork_owner == upstream_owner {
            return Ok(());
        }
        Err(Code::AuthFailed
            .because(format!("A fine-grained token covers one owner, so it cannot both push to {} and open pull requests in {}.", fork.path, upstream.path))
            .hint("Sign in with gh, or give a classic token for this repository."))
    }

    fn lacks_workflow_scope(&self) -> Result<bool> {
        Ok(lacks_scope(&self.api.get("/user")?, "workflow"))
    }

    fn pulls(&self, route: &PullRoute) -> Result<Vec<Pull>> {
        // Without the owner's name in it, the filter is ignored.
        let path = format!(
            "{}/pulls?state=all&head={}&per_page=",
            repo(&route.into.path),
            escaped(&route.qualified_head())
        );
        let is_from_route = |found: &ApiPull| {
            found.head.branch == route.branch
                && found.head.repo.as_ref().is_some_and(|repo| repo.id.to_string() == route.from.id)
        };
        Ok(self
            .api
            .pages::<ApiPull>(&path)?
            .into_iter()
            .filter(is_from_route)
            .map(|found| self.to_pull(route.into, found))
            .collect())
    }

    fn pull(&self, on: &Hosted, number: u32) -> Result<Option<Pull>> {
        Ok(self
            .api
            .get(&format!("{}/pulls/{number}", repo(&on.path)))?
            .found()?
            .map(|found| self.to_pull(on, found)))
    }

    fn open_pull(&self, route: &PullRoute, text: &PullRequestText, draft: bool) -> Result<Pull> {
        let mut request = json!({ "head": route.head(), "base": route.target, "title": text.title, "body": text.body, "draft": draft });
        if route.from.id != route.into.id {
            request["head_repo"] = route.from.path.as_str().into();
        }
        let response = self.api.post(&format!("{}/pulls", repo(&route.into.path)), &request)?;
        if response.explanation().contains("Draft pull requests are not supported") {
            return Err(Code::DraftRefused.because("This repository does not take draft pull requests."));
        }
        Ok(self.to_pull(route.into, response.accepted()?))
    }

    fn point_pull(&self, route: &PullRoute, number: u32) -> Result<Pull> {
        let path = format!("{}/pulls/{number}", repo(&route.into.path));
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
            can_push: repo.permissions.push,
            archived: repo.archived,
            takes_pulls: repo.has_pull_requests != Some(false),
            default_branch: repo.default_branch,
            parent: repo.parent.map(|parent| parent.id.to_string()),
        }
    }
}

/// Returns whether the token is known to lack a scope. Only a classic token lists its scopes. An app's
/// token has an empty list, and a fine-grained one has none.
fn lacks_scope(response: &Response, scope: &str) -> bool {
    let listed = response.header("x-oauth-scopes").filter(|listed| !listed.trim().is_empty());
    listed.is_some_and(|listed| listed.split(',').all(|has| has.trim() != scope))
}

fn no_repo_scope(which: &str) -> Error {
    Code::AuthFailed
        .because(format!("This token lacks the repo scope, which {which}."))
        .hint("Add that scope on GitHub's token page, then try again.")
}

fn repo(path: &str) -> String {
    format!("/repos/{}", escaped_path(path))
}

fn api_address(url: &str) -> String {
    match url.strip_prefix("https://") {
        Some(host) if host == "github.com" || host.ends_with(".ghe.com") => format!("https://api.{host}"),
        _ => format!("{url}/api/v3"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_githubs_own_hosts_have_the_api_on_another_name() {
        assert_eq!(api_address("https://github.com"), "https://api.github.com");
        assert_eq!(api_address("https://acme.ghe.com"), "https://api.acme.ghe.com");
        assert_eq!(api_address("https://github.example.org"), "https://github.example.org/api/v3");
    }
}
