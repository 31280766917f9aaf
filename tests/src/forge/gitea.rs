use std::{
    fs,
    path::Path,
    sync::atomic::{AtomicU32, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::Method;
use serde_json::{Value, json};

use super::{
    Forge, PullRequest, Relay, User, gitea_runner,
    gitea_server::{ADMIN, PAGE_SIZE, SERVER},
};
use crate::eventually;

const TOKEN_NAME: &str = "countersign";
const SCOPES: &[&str] = &["write:repository", "write:issue", "read:user"];

/// One test's repository and user, on the real Gitea that the process shares.
#[derive(Clone)]
pub struct Gitea {
    url: String,
    name: String,
    repository: String,
    login: String,
    token: String,
}

impl Gitea {
    pub fn create() -> Self {
        static CREATED: AtomicU32 = AtomicU32::new(0);
        let suffix = match CREATED.fetch_add(1, Ordering::Relaxed) {
            0 => String::new(),
            earlier => format!("-{}", earlier + 1),
        };
        let name = format!("payments{suffix}");
        let login = format!("owner{suffix}");
        let token = add_user(&login);

        let gitea =
            Self { url: SERVER.url.clone(), repository: format!("{ADMIN}/{name}"), name, login, token };
        gitea.create_repository();
        gitea
    }

    /// Like [`Self::create`], but behind a relay that lets the test intercept Countersign's requests.
    pub fn behind_relay() -> (Self, Relay) {
        let gitea = Self::create();
        let relay = Relay::start(&gitea);
        (gitea.at(relay.url()), relay)
    }

    /// Returns the same repository, reached through a proxy at `url`.
    #[must_use]
    pub fn at(self, url: &str) -> Self {
        Self { url: url.to_owned(), ..self }
    }

    /// Creates another repository that the same token can write to.
    #[must_use]
    pub fn sibling(&self, name: &str) -> Self {
        let name = format!("{}-{name}", self.name);
        let sibling = Self { repository: format!("{ADMIN}/{name}"), name, ..self.clone() };
        sibling.create_repository();
        sibling
    }

    /// Creates the repository with a first commit, because Gitea is slow to notice a push to an empty one.
    fn create_repository(&self) {
        let repository = json!({
            "name": self.name, "private": true, "default_branch": "main", "auto_init": true, "readme": "Default",
        });
        SERVER.api(Method::POST, "/user/repos", repository);
        self.set_write_access(true);
    }

    /// Makes the owner an administrator, because Gitea shows a repository's rules only to those.
    #[must_use]
    pub fn administered_by_the_owner(self) -> Self {
        self.api(Method::PUT, &format!("/collaborators/{}", self.login), json!({ "permission": "admin" }));
        self
    }

    /// Moves the repository into an organisation of its own.
    #[must_use]
    pub fn in_organisation(self) -> Self {
        let organisation = format!("org-{}", self.name);
        SERVER.api(Method::POST, "/orgs", json!({ "username": organisation }));
        self.api(Method::POST, "/transfer", json!({ "new_owner": organisation }));
        Self { repository: format!("{organisation}/{}", self.name), ..self }
    }

    /// Adds a user who has `role` through a team of the repository's organisation. Returns their login.
    pub fn add_team_member(&self, role: &str) -> String {
        let login = format!("{role}-team-{}", self.name);
        add_user(&login);
        let units = json!({ "repo.code": role, "repo.pulls": role, "repo.issues": role });
        let team = json!({ "name": role, "permission": role, "units_map": units, "includes_all_repositories": true });
        let team = SERVER.api(Method::POST, &format!("/orgs/org-{}/teams", self.name), team);
        SERVER.api(Method::PUT, &format!("/teams/{}/members/{login}", team["id"]), Value::Null);
        login
    }

    fn add_visible_rule(&self, branches: &str, needs_signatures: bool) {
        let rule =
            json!({ "rule_name": branches, "enable_push": true, "require_signed_commits": needs_signatures });
        self.clone().administered_by_the_owner().api(Method::POST, "/branch_protections", rule);
    }

    /// Returns a commit as Gitea shows it, with its author's account and its signature's state.
    pub fn commit(&self, oid: &str) -> Value {
        self.api(Method::GET, &format!("/git/commits/{oid}"), Value::Null)
    }

    /// Adds a verified SSH key to the owner's account.
    pub fn add_signing_key(&self, key: &Path) {
        let public = fs::read_to_string(key.with_extension("pub")).unwrap();
        let added = SERVER.api(
            Method::POST,
            &format!("/admin/users/{}/keys", self.login),
            json!({ "title": "signing", "key": public }),
        );
        SERVER.mark_key_verified(added["id"].as_i64().unwrap());
    }

    /// Returns the HTML of a pull request's page, after making the repository public.
    pub fn page_of(&self, number: u64) -> String {
        self.api(Method::PATCH, "", json!({ "private": false }));
        super::client()
            .get(format!("{}/{}/pulls/{number}", SERVER.url, self.repository))
            .send()
            .unwrap()
            .text()
            .unwrap()
    }

    pub fn delete_fork(&self) {
        SERVER.api(Method::DELETE, &format!("/repos/{}/{}", self.login, self.name), Value::Null);
    }

    fn open(&self, head: &str, base: &str) -> u64 {
        let request = json!({ "head": head, "base": base, "title": "By hand" });
        self.api(Method::POST, "/pulls", request)["number"].as_u64().unwrap()
    }

    fn merge_with(&self, number: u64, options: &Value) {
        let path = format!("/pulls/{number}");
        let title = text(&self.api(Method::GET, &path, Value::Null)["title"]);
        self.api(Method::PATCH, &path, json!({ "title": title.trim_start_matches("WIP: ") }));
        eventually("Gitea to find the pull request mergeable", || {
            let merge = SERVER.request(Method::POST, &format!("/repos/{}{path}/merge", self.repository));
            merge.json(options).send().unwrap().error_for_status().ok()
        });
    }

    fn api(&self, method: Method, path: &str, body: Value) -> Value {
        SERVER.api(method, &format!("/repos/{}{path}", self.repository), body)
    }
}

impl Forge for Gitea {
    fn provider(&self) -> &'static str {
        "gitea"
    }

    fn url(&self) -> &str {
        &self.url
    }

    fn repository(&self) -> &str {
        &self.repository
    }

    fn login(&self) -> &str {
        &self.login
    }

    /// Returns the address that Gitea shows to anonymous visitors.
    fn private_email(&self) -> String {
        let profile = super::client().get(format!("{}/api/v1/users/{}", SERVER.url, self.login));
        text(&profile.send().unwrap().json::<Value>().unwrap()["email"])
    }

    fn token(&self) -> &str {
        &self.token
    }

    fn colleague_authorization(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{ADMIN}:{}", SERVER.password)))
    }

    fn pull_requests(&self) -> Vec<PullRequest> {
        let page = |page| {
            let path = format!("/pulls?state=all&sort=oldest&page={page}");
            self.api(Method::GET, &path, Value::Null).as_array().unwrap().clone()
        };
        let listed: Vec<Value> = (1..).map(page).take_while(|page| !page.is_empty()).flatten().collect();
        let parse = |found: &Value| PullRequest {
            number: found["number"].as_u64().unwrap(),
            url: text(&found["html_url"]),
            title: text(&found["title"]),
            body: text(&found["body"]),
            author: text(&found["user"]["login"]),
            head: text(&found["head"]["label"]),
            base: text(&found["base"]["ref"]),
            draft: found["draft"] == true,
            open: found["state"] == "open",
            reviewers: each(&found["requested_reviewers"], "login"),
            labels: each(&found["labels"], "name"),
        };
        let mut all: Vec<_> = listed.iter().map(parse).collect();
        all.sort_by_key(|pull| pull.number);
        all
    }

    fn mentions(&self, login: &str) -> bool {
        self.api(Method::GET, &format!("/issues?state=all&type=pulls&mentioned_by={login}"), Value::Null)
            != json!([])
    }

    fn open_by_hand(&self, branch: &str) -> u64 {
        self.open(branch, "main")
    }

    /// Gitea has no filter by branch, so any pull requests will do.
    fn push_off_first_page(&self, number: u64) {
        let branch = text(&self.api(Method::GET, &format!("/pulls/{number}"), Value::Null)["head"]["ref"]);
        for _ in 0..PAGE_SIZE {
            self.close(self.open("main", &branch));
        }
    }

    fn merge(&self, number: u64) {
        self.merge_with(number, &json!({ "Do": "squash" }));
    }

    fn merge_and_delete_branch(&self, number: u64) {
        self.merge_with(number, &json!({ "Do": "merge", "delete_branch_after_merge": true }));
    }

    fn close(&self, number: u64) {
        self.api(Method::PATCH, &format!("/pulls/{number}"), json!({ "state": "closed" }));
    }

    fn comment(&self, login: &str, number: u64, body: &str) {
        self.api(Method::POST, &format!("/issues/{number}/comments?sudo={login}"), json!({ "body": body }));
    }

    fn open_issue(&self, login: &str, title: &str, body: &str) -> u64 {
        let issue =
            self.api(Method::POST, &format!("/issues?sudo={login}"), json!({ "title": title, "body": body }));
        issue["number"].as_u64().unwrap()
    }

    fn review(&self, login: &str, number: u64, body: &str, (path, remark): (&str, &str)) {
        let comments = json!([{ "path": path, "body": remark, "new_position": 1 }]);
        let review = json!({ "event": "REQUEST_CHANGES", "body": body, "comments": comments });
        self.api(Method::POST, &format!("/pulls/{number}/reviews?sudo={login}"), review);
    }

    fn approve(&self, login: &str, number: u64, is_dismissed: bool) {
        let reviews = format!("/pulls/{number}/reviews");
        let review =
            self.api(Method::POST, &format!("{reviews}?sudo={login}"), json!({ "event": "APPROVED" }));
        if is_dismissed {
            self.api(Method::POST, &format!("{reviews}/{}/dismissals", review["id"]), json!({}));
        }
    }

    fn comments(&self, number: u64) -> Vec<(String, String)> {
        let all = self.api(Method::GET, &format!("/issues/{number}/comments"), Value::Null);
        all.as_array().unwrap().iter().map(|it| (text(&it["user"]["login"]), text(&it["body"]))).collect()
    }

    fn report(&self, commit: &str, name: &str, passed: bool) {
        let status = json!({ "context": name, "state": if passed { "success" } else { "failure" } });
        self.api(Method::POST, &format!("/statuses/{commit}"), status);
    }

    /// The owner becomes an administrator of the site, since Gitea lists runs only to those and to a repository's owners.
    fn enable_ci(&self) {
        SERVER.api(
            Method::PATCH,
            &format!("/admin/users/{}", self.login),
            json!({ "admin": true, "login_name": self.login }),
        );
        self.api(Method::PATCH, "", json!({ "has_actions": true }));
        let file = json!({ "content": BASE64_STANDARD.encode(gitea_runner::WORKFLOW), "branch": "main" });
        self.api(Method::POST, "/contents/.gitea/workflows/ci.yml", file);
    }

    fn finish_job(&self, commit: &str, passed: bool, log: &str) {
        gitea_runner::finish_job(&self.repository, commit, passed, log);
    }

    fn add_label(&self, name: &str) {
        self.api(Method::POST, "/labels", json!({ "name": name, "color": "#00aabb" }));
    }

    fn results_on_a_page(&self) -> usize {
        PAGE_SIZE as usize
    }

    fn add_member(&self, name: &str, role: &str) -> User {
        let login = format!("{name}-{}", self.name);
        let token = add_user(&login);
        self.api(Method::PUT, &format!("/collaborators/{login}"), json!({ "permission": role }));
        User { login, token }
    }

    fn set_write_access(&self, allowed: bool) {
        let permission = json!({ "permission": if allowed { "write" } else { "read" } });
        self.api(Method::PUT, &format!("/collaborators/{}", self.login), permission);
    }

    fn new_token(&self) -> String {
        add_token(&self.login, "new", SCOPES)
    }

    fn underscoped_token(&self) -> String {
        add_token(&self.login, "underscoped", &["read:user"])
    }

    fn revoke_token(&self) {
        SERVER.api(Method::DELETE, &format!("/users/{}/tokens/{TOKEN_NAME}", self.login), Value::Null);
    }

    fn archive(&self) {
        self.api(Method::PATCH, "", json!({ "archived": true }));
    }

    fn allow_pull_requests(&self, allowed: bool) {
        self.api(Method::PATCH, "", json!({ "has_pull_requests": allowed }));
    }

    fn set_default_branch(&self, branch: &str) {
        // Gitea answers 500 while its search for the last push's licence is still queued.
        let change = || SERVER.request(Method::PATCH, &format!("/repos/{}", self.repository));
        eventually("the default branch", || {
            change().json(&json!({ "default_branch": branch })).send().unwrap().error_for_status().ok()
        });
    }

    fn rename_default_branch(&self, name: &str) {
        let rename = || SERVER.request(Method::PATCH, &format!("/repos/{}/branches/main", self.repository));
        eventually("the rename", || {
            rename().json(&json!({ "name": name })).send().unwrap().error_for_status().ok()
        });
    }

    fn base_changes(&self, number: u64) -> usize {
        let timeline = self.api(Method::GET, &format!("/issues/{number}/timeline"), Value::Null);
        timeline
            .as_array()
            .into_iter()
            .flatten()
            .filter(|event| event["type"] == "change_target_branch")
            .count()
    }

    fn fork(&self) -> String {
        text(&self.api(Method::POST, &format!("/forks?sudo={}", self.login), json!({}))["clone_url"])
    }

    fn rename(&self) -> String {
        text(&self.api(Method::PATCH, "", json!({ "name": format!("{}-renamed", self.name) }))["clone_url"])
    }

    fn reuse_name(&self) {
        self.create_repository();
    }

    fn protect(&self, branches: &str) {
        self.api(Method::POST, "/branch_protections", json!({ "rule_name": branches, "enable_push": false }));
    }

    fn protect_visibly(&self, branches: &str) {
        self.add_visible_rule(branches, false);
    }

    fn require_signatures_on_main(&self) -> bool {
        self.add_visible_rule("main", true);
        true
    }

    fn require_signatures(&self) {
        self.add_visible_rule("**", true);
    }

    fn replace_repository(&self) {
        self.api(Method::DELETE, "", Value::Null);
        self.create_repository();
    }
}

/// Creates a user and returns their token.
fn add_user(login: &str) -> String {
    let user = json!({
        "username": login,
        "email": format!("{login}@example.invalid"),
        "password": SERVER.password,
        "must_change_password": false,
    });
    SERVER.api(Method::POST, "/admin/users", user);
    add_token(login, TOKEN_NAME, SCOPES)
}

fn add_token(login: &str, name: &str, scopes: &[&str]) -> String {
    let token = json!({ "name": name, "scopes": scopes });
    text(&SERVER.api(Method::POST, &format!("/users/{login}/tokens"), token)["sha1"])
}

fn each(list: &Value, field: &str) -> Vec<String> {
    list.as_array().into_iter().flatten().map(|item| text(&item[field])).collect()
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
