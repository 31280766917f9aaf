//! GitLab, hosted and self-managed. Its merge requests are pull requests here.

mod ci;
mod pull_requests;

use std::{thread, time::Duration};

use countersign_model::{
    Code, Result, Time,
    account::ProviderKind,
    pull_request::{PullRequest, PullRequestText},
    repository::Hosted,
};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Login, Provider, Pull, PullRoute, PullState, RepositoryInfo,
    api::{Access, Api, escaped, escaped_path},
    mail_domain,
    response::if_readable,
    title,
};
use crate::push_rule::{PushField, PushRule, singles_out};

pub const TOKEN_PAGE: (&str, &[&str]) =
    ("/-/user_settings/personal_access_tokens?name=Countersign&scopes=api", &["api"]);

/// The lowest access level that may push.
const DEVELOPER: u32 = 30;
/// The seconds between attempts to open a merge request. GitLab denies that a branch exists until it has processed
/// the push, which has been seen to take 37 seconds.
const PUSH_DELAYS: [u64; 8] = [1, 1, 2, 4, 8, 12, 16, 16];

pub struct Gitlab {
    url: String,
    api: Api,
}

#[derive(Deserialize)]
struct User {
    id: i64,
    username: String,
}

#[derive(Deserialize)]
struct Email {
    email: String,
}

#[derive(Deserialize)]
struct Project {
    id: i64,
    path_with_namespace: String,
    visibility: String,
    archived: bool,
    merge_requests_access_level: Option<String>,
    default_branch: Option<String>,
    #[serde(default)]
    permissions: Permissions,
    forked_from_project: Option<Id>,
}

#[derive(Deserialize)]
struct Id {
    id: i64,
}

#[derive(Default, Deserialize)]
struct Permissions {
    project_access: Option<Member>,
    group_access: Option<Member>,
}

#[derive(Deserialize)]
struct Member {
    access_level: u32,
}

#[derive(Deserialize)]
struct MergeRequest {
    iid: u32,
    state: String,
    #[serde(default)]
    draft: bool,
    sha: Option<String>,
    merge_commit_sha: Option<String>,
    squash_commit_sha: Option<String>,
    source_branch: String,
    source_project_id: Option<i64>,
    target_branch: String,
    title: String,
    author: Option<User>,
    created_at: Time,
    updated_at: Time,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ProjectRules {
    commit_message_regex: Option<String>,
    commit_message_negative_regex: Option<String>,
    branch_name_regex: Option<String>,
    author_email_regex: Option<String>,
    file_name_regex: Option<String>,
    max_file_size: Option<u32>,
    member_check: Option<bool>,
    commit_committer_check: Option<bool>,
    reject_unsigned_commits: Option<bool>,
    reject_non_dco_commits: Option<bool>,
}

impl Gitlab {
    pub fn new(access: &Access) -> Result<Self> {
        let api = Api::new(ProviderKind::Gitlab, format!("{}/api/v4", access.url), access)?;
        Ok(Self { url: access.url.to_owned(), api })
    }

    /// Returns whether the user may push. `permissions` leaves out access that comes through a group that the
    /// project is shared with.
    fn may_push(&self, project: &Project) -> Result<bool> {
        let enough = |member: &Member| member.access_level >= DEVELOPER;
        if [&project.permissions.project_access, &project.permissions.group_access]
            .into_iter()
            .flatten()
            .any(enough)
        {
            return Ok(true);
        }
        let user: User = self.api.get("/user")?.read()?;
        let member = self.api.get(&format!("/projects/{}/members/all/{}", project.id, user.id))?.found()?;
        Ok(member.as_ref().is_some_and(enough))
    }

    /// Returns the user's email addresses: the primary one, which older releases leave out of the list, the
    /// others, and the private one.
    fn own_addresses(&self) -> Result<Vec<String>> {
        let mut all: Vec<Email> = self.api.pages("/user/emails?per_page=")?;
        all.push(self.api.get("/user")?.read()?);
        Ok(all.into_iter().map(|found| found.email).chain(self.login()?.private_email).collect())
    }

    fn to_pull(&self, on: &Hosted, found: MergeRequest) -> Pull {
        let url = format!("{}/{}/-/merge_requests/{}", self.url, escaped_path(&on.path), found.iid);
        let commit = |hex: Option<String>| hex.and_then(|hex| hex.parse().ok());
        let state = match found.state.as_str() {
            "merged" => PullState::Merged(commit(found.merge_commit_sha.or(found.squash_commit_sha))),
            "closed" => PullState::Closed,
            // "locked" lasts for the moment of a merge, which can still fail.
            _ => PullState::Open,
        };
        Pull {
            request: PullRequest { number: found.iid, url, draft: found.draft },
            state,
            head: commit(found.sha),
            branch: found.source_branch,
            head_repository: found.source_project_id.map(|id| id.to_string()),
            target: found.target_branch,
            title: found.title,
            author: found.author.map(|user| user.username).unwrap_or_default(),
            created_at: found.created_at,
            updated_at: found.updated_at,
            node: String::new(),
        }
    }
}

impl Provider for Gitlab {
    fn login(&self) -> Result<Login> {
        // Only a personal access token can be asked about itself. That takes no scope, so it comes first.
        let token: Value = if_readable(self.api.get("/personal_access_tokens/self"))?;
        // A fine-grained token has permissions in place of scopes.
        let may_write = |scope: &Value| scope == "api" || scope == "granular";
        if token["scopes"].as_array().is_some_and(|scopes| !scopes.iter().any(may_write)) {
            return Err(Code::AuthFailed
                .because("This token lacks the api scope, which merge requests need.")
                .hint("Make one with that scope on GitLab's token page."));
        }
        let User { id, username } = self.api.get("/user")?.read()?;
        Ok(Login {
            private_email: Some(format!("{id}-{username}@users.noreply.{}", mail_domain(&self.url))),
            name: username,
        })
    }

    fn repository_at(&self, path: &str) -> Result<Option<RepositoryInfo>> {
        let Some(project) = self.api.get(&project(path))?.found::<Project>()? else { return Ok(None) };
        Ok(Some(RepositoryInfo {
            can_push: self.may_push(&project)?,
            hosted: Hosted {
                id: project.id.to_string(),
                path: project.path_with_namespace,
                private: project.visibility != "public",
            },
            archived: project.archived,
            takes_pulls: project.merge_requests_access_level.as_deref() != Some("disabled"),
            default_branch: project.default_branch,
            parent: project.forked_from_project.map(|parent| parent.id.to_string()),
        }))
    }

    fn repository(&self, id: &str) -> Result<Option<RepositoryInfo>> {
        self.repository_at(id)
    }

    fn rules(&self, route: &PullRoute) -> Result<Vec<PushRule>> {
        let rule: ProjectRules =
            if_readable(self.api.get(&format!("{}/push_rule", project(&route.from.id))))?;
        let pattern = |field, regex: &Option<String>, wanted| {
            PushRule::pattern(
                field,
                &format!("(?m){}", regex.as_ref().filter(|regex| !regex.is_empty())?),
                wanted,
            )
        };
        let flag = |set: Option<bool>, rule| (set == Some(true)).then_some(rule);
        let own = (rule.commit_committer_check == Some(true)).then(|| self.own_addresses()).transpose()?;
        let rules = [
            own.map(PushRule::CommitterAmong),
            pattern(PushField::Message, &rule.commit_message_regex, true),
            pattern(PushField::Message, &rule.commit_message_negative_regex, false),
            pattern(PushField::Branch, &rule.branch_name_regex, true),
            pattern(PushField::AuthorEmail, &rule.author_email_regex, true),
            pattern(PushField::CommitterEmail, &rule.author_email_regex, true),
            pattern(PushField::Path, &rule.file_name_regex, false),
            rule.max_file_size.filter(|size| *size > 0).map(PushRule::MaxMegabytes),
            flag(rule.member_check, PushRule::KnownAuthor),
            flag(rule.reject_unsigned_commits, PushRule::Signed),
            flag(rule.reject_non_dco_commits, PushRule::SignedOff),
        ];
        Ok(rules.into_iter().flatten().collect())
    }

    fn is_protected(&self, on: &Hosted, branch: &str) -> Result<bool> {
        let path = format!("{}/protected_branches?per_page=100", project(&on.id));
        let all: Vec<Value> = if_readable(self.api.get(&path))?;
        // In these patterns a star goes past a slash.
        Ok(all
            .iter()
            .filter_map(|rule| rule["name"].as_str())
            .any(|name| singles_out(&name.replace('*', "**"), branch)))
    }

    fn pulls(&self, route: &PullRoute) -> Result<Vec<Pull>> {
        let path = format!(
            "{}/merge_requests?state=all&source_branch={}&per_page=",
            project(&route.into.id),
            escaped(route.branch)
        );
        let is_from_route = |found: &MergeRequest| {
            found.source_branch == route.branch
                && found.source_project_id.is_some_and(|id| id.to_string() == route.from.id)
        };
        Ok(self
            .api
            .pages::<MergeRequest>(&path)?
            .into_iter()
            .filter(is_from_route)
            .map(|found| self.to_pull(route.into, found))
            .collect())
    }

    fn pull(&self, on: &Hosted, number: u32) -> Result<Option<Pull>> {
        Ok(self
            .api
            .get(&format!("{}/merge_requests/{number}", project(&on.id)))?
            .found()?
            .map(|found| self.to_pull(on, found)))
    }

    fn open_pull(&self, route: &PullRoute, text: &PullRequestText, draft: bool) -> Result<Pull> {
        // The API does not apply the project's default.
        let settings: Value = if_readable(self.api.get(&project(&route.into.id)))?;
        let request = json!({
            "remove_source_branch": settings["remove_source_branch_after_merge"] == true,
            "source_branch": route.branch,
            "target_branch": route.target,
            "target_project_id": route.into.id.parse::<i64>().ok(),
            "title": title(ProviderKind::Gitlab, text, draft),
            "description": text.body,
        });
        for seconds in [0].into_iter().chain(PUSH_DELAYS) {
            thread::sleep(Duration::from_secs(seconds));
            let response = self.api.post(&format!("{}/merge_requests", project(&route.from.id)), &request)?;
            if !response.explanation().contains("source_branch does not exist") {
                return Ok(self.to_pull(route.into, response.accepted()?));
            }
        }
        Err(Code::Busy.because("GitLab has not processed the push yet.").hint("Countersign keeps trying."))
    }

    fn point_pull(&self, route: &PullRoute, number: u32) -> Result<Pull> {
        let path = format!("{}/merge_requests/{number}", project(&route.into.id));
        let response = self.api.write(Method::PUT, &path, &json!({ "target_branch": route.target }))?;
        Ok(self.to_pull(route.into, response.accepted()?))
    }

    fn compare_url(&self, route: &PullRoute) -> String {
        let [path, target, branch] = [&route.from.path, route.target, route.branch].map(escaped_path);
        let fork = if route.from.id == route.into.id {
            String::new()
        } else {
            format!("?from_project_id={}", route.into.id)
        };
        format!("{}/{path}/-/compare/{target}...{branch}{fork}", self.url)
    }
}

/// Returns a project's API path, by its id, or by its whole path as one segment.
fn project(id_or_path: &str) -> String {
    format!("/projects/{}", escaped(id_or_path))
}

fn merge_request_path(on: &Hosted, number: u32) -> String {
    format!("{}/merge_requests/{number}", project(&on.id))
}
