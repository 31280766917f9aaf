//! Fake GitHub and GitLab servers, run from `tests/stand-ins`, because the real ones cannot run here.

mod control;
mod gateway;

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};

use self::control::Control;
pub use self::gateway::Gateway;
use crate::forge::{Forge, PullRequest, User};

const OWNER: &str = "owner";
const COLLEAGUE: &str = "colleague";

/// One test's fake server. Give a clone to the world, and keep one for the methods that [`Forge`] lacks.
#[derive(Clone)]
pub struct StandIn {
    provider: &'static str,
    site: Arc<Control>,
    path: String,
    id: Arc<AtomicU64>,
    user_id: u64,
    token: String,
    colleague_token: String,
}

impl StandIn {
    pub fn github() -> Self {
        Self::start("github", "acme/payments")
    }

    pub fn gitlab() -> Self {
        Self::start("gitlab", "acme/back-office/payments")
    }

    fn start(provider: &'static str, path: &str) -> Self {
        let site = Arc::new(Control::start(provider, &Value::Null));
        let [(user_id, token), (_, colleague_token)] = [OWNER, COLLEAGUE].map(|login| {
            let user = json!({ "login": login });
            (site.call("addUser", &user).as_u64().unwrap(), text(&site.call("addToken", &user)))
        });
        let stand_in = Self {
            provider,
            site,
            path: path.to_owned(),
            id: Arc::default(),
            user_id,
            token,
            colleague_token,
        };
        stand_in.id.store(stand_in.add_repository(path, None), Ordering::Relaxed);
        stand_in
    }

    fn add_repository(&self, path: &str, parent: Option<u64>) -> u64 {
        let roles = json!({ OWNER: "write", COLLEAGUE: "admin" });
        self.site
            .call("addRepository", &json!({ "path": path, "parent": parent, "roles": roles }))
            .as_u64()
            .unwrap()
    }

    /// Creates an empty repository on the same site.
    #[must_use]
    pub fn sibling(&self, path: &str) -> Self {
        Self { path: path.to_owned(), id: Arc::new(self.add_repository(path, None).into()), ..self.clone() }
    }

    /// Calls a method of `site.js` on this repository.
    fn call(&self, method: &str, mut options: Value) -> Value {
        options["id"] = self.id.load(Ordering::Relaxed).into();
        self.site.call(method, &options)
    }

    /// Returns whichever value matches this provider.
    pub fn either<T>(&self, on_github: T, on_gitlab: T) -> T {
        if self.provider == "github" { on_github } else { on_gitlab }
    }

    /// Creates another token for the owner, with the traits that the provider's `access.js` lists.
    pub fn token_with(&self, mut traits: Value) -> String {
        traits["login"] = OWNER.into();
        text(&self.site.call("addToken", &traits))
    }

    pub fn change_token(&self, token: &str, mut traits: Value) {
        traits["secret"] = token.into();
        self.site.call("changeToken", &traits);
    }

    /// Changes the settings that `repository.js` lists.
    pub fn configure(&self, settings: Value) {
        self.call("configure", settings);
    }

    /// Sets the owner's role: `read`, `write` or `admin`.
    pub fn set_role(&self, role: &str) {
        self.call("setRole", json!({ "login": OWNER, "role": role }));
    }

    /// Rate-limits API requests: `{ kind, seconds, method? }`, or `null` to stop.
    pub fn set_limit(&self, limit: &Value) {
        self.site.call("setLimit", limit);
    }

    /// Counts the requests that the current limit has refused.
    pub fn refused_requests(&self) -> u64 {
        self.site.call("refusedRequests", &Value::Null).as_u64().unwrap()
    }

    /// Counts the requests that were answered with 304.
    pub fn not_modified_responses(&self) -> u64 {
        self.site.call("confirmedRequests", &Value::Null).as_u64().unwrap()
    }

    /// Counts the requests that have used up the rate limit.
    pub fn counted_requests(&self) -> u64 {
        self.site.call("countedRequests", &Value::Null).as_u64().unwrap()
    }

    /// Makes each answer say that this many requests are left.
    pub fn set_remaining(&self, remaining: u64) {
        self.site.call("setRemaining", &json!({ "remaining": remaining }));
    }

    /// Adds a run of CI, in one of the states that `repository.js` lists.
    pub fn add_run(&self, commit: &str, state: &str) {
        self.call("addRun", json!({ "commit": commit, "state": state, "log": "" }));
    }

    /// Makes the server report that this pull request's branch is in a fork.
    pub fn move_head(&self, number: u64) {
        self.fork();
        self.call("moveHead", json!({ "number": number, "path": format!("{OWNER}/payments") }));
    }

    /// Lists the quick actions that GitLab has run from descriptions and notes.
    pub fn quick_actions(&self) -> Vec<String> {
        self.pulls().iter().flat_map(|pull| pull["commands"].as_array().unwrap()).map(text).collect()
    }

    /// Lists the pull requests as `repository.js` keeps them.
    pub fn pulls(&self) -> Vec<Value> {
        serde_json::from_value(self.call("pulls", json!({}))).unwrap()
    }
}

impl Forge for StandIn {
    fn provider(&self) -> &'static str {
        self.provider
    }

    fn url(&self) -> &str {
        self.site.text("url")
    }

    fn repository(&self) -> &str {
        &self.path
    }

    fn login(&self) -> &str {
        OWNER
    }

    fn private_email(&self) -> String {
        format!("{}{}{OWNER}@users.noreply.127.0.0.1", self.user_id, self.either("+", "-"))
    }

    fn token(&self) -> &str {
        &self.token
    }

    fn colleague_authorization(&self) -> String {
        format!("Basic {}", BASE64_STANDARD.encode(format!("{COLLEAGUE}:{}", self.colleague_token)))
    }

    fn pull_requests(&self) -> Vec<PullRequest> {
        let parse = |found: &Value| PullRequest {
            number: found["number"].as_u64().unwrap(),
            url: text(&found["url"]),
            title: text(&found["title"]),
            body: text(&found["body"]),
            author: text(&found["author"]),
            head: text(&found["branch"]),
            base: text(&found["target"]),
            draft: found["draft"] == true,
            open: found["state"] == "open",
            reviewers: serde_json::from_value(found["reviewers"].clone()).unwrap(),
            labels: serde_json::from_value(found["labels"].clone()).unwrap(),
        };
        self.pulls().iter().map(parse).collect()
    }

    fn mentions(&self, login: &str) -> bool {
        self.pulls().iter().any(|pull| pull["mentions"].as_array().unwrap().contains(&login.into()))
    }

    fn open_by_hand(&self, branch: &str) -> u64 {
        self.call("openPull", json!({ "login": COLLEAGUE, "branch": branch })).as_u64().unwrap()
    }

    fn push_off_first_page(&self, number: u64) {
        self.call("crowdOut", json!({ "number": number, "count": 101 }));
    }

    fn merge(&self, number: u64) {
        self.call("merge", json!({ "number": number, "squash": true }));
    }

    fn merge_and_delete_branch(&self, number: u64) {
        self.call("merge", json!({ "number": number, "deleteBranch": true }));
    }

    fn close(&self, number: u64) {
        self.call("close", json!({ "number": number }));
    }

    fn comment(&self, login: &str, number: u64, body: &str) {
        self.call("post", json!({ "number": number, "login": login, "body": body }));
    }

    fn open_issue(&self, login: &str, title: &str, body: &str) -> u64 {
        self.call("openIssue", json!({ "login": login, "title": title, "body": body })).as_u64().unwrap()
    }

    fn review(&self, login: &str, number: u64, body: &str, (path, remark): (&str, &str)) {
        let review = self.call(
            "post",
            json!({ "number": number, "login": login, "body": body, "verdict": "CHANGES_REQUESTED" }),
        );
        self.call("post", json!({ "number": number, "login": login, "body": remark, "path": path, "line": 1, "review": review }));
    }

    fn approve(&self, login: &str, number: u64, is_dismissed: bool) {
        self.call("post", json!({ "number": number, "login": login, "body": "Good", "verdict": "APPROVED", "dismissed": is_dismissed }));
    }

    fn comments(&self, number: u64) -> Vec<(String, String)> {
        let pull = self.pulls().swap_remove(number as usize - 1);
        let plain = pull["posts"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["verdict"].is_null() && it["path"].is_null());
        plain.map(|it| (text(&it["author"]["login"]), text(&it["body"]))).collect()
    }

    fn report(&self, commit: &str, name: &str, passed: bool) {
        self.call("report", json!({ "commit": commit, "name": name, "passed": passed }));
    }

    fn finish_job(&self, commit: &str, passed: bool, log: &str) {
        self.call(
            "addRun",
            json!({ "commit": commit, "state": if passed { "passed" } else { "failed" }, "log": log }),
        );
    }

    /// GitHub splits its results between two lists.
    fn results_on_a_page(&self) -> usize {
        self.either(100, 50)
    }

    fn add_member(&self, login: &str, role: &str) -> User {
        self.site.call("addUser", &json!({ "login": login }));
        self.call("setRole", json!({ "login": login, "role": role }));
        User { login: login.into(), token: text(&self.site.call("addToken", &json!({ "login": login }))) }
    }

    fn set_write_access(&self, allowed: bool) {
        self.set_role(if allowed { "write" } else { "read" });
    }

    fn new_token(&self) -> String {
        self.token_with(json!({}))
    }

    fn underscoped_token(&self) -> String {
        self.token_with(json!({ "scopes": [self.either("read:user", "read_api")] }))
    }

    fn revoke_token(&self) {
        self.change_token(&self.token, json!({ "expired": true }));
    }

    fn archive(&self) {
        self.configure(json!({ "archived": true }));
    }

    fn allow_pull_requests(&self, allowed: bool) {
        self.configure(json!({ "pullRequests": allowed }));
    }

    fn set_default_branch(&self, branch: &str) {
        self.configure(json!({ "defaultBranch": branch }));
    }

    fn rename_default_branch(&self, name: &str) {
        self.call("renameDefaultBranch", json!({ "name": name }));
    }

    fn base_changes(&self, number: u64) -> usize {
        self.pulls()[number as usize - 1]["baseChanges"].as_u64().unwrap_or(0) as usize
    }

    fn fork(&self) -> String {
        let path = format!("{OWNER}/payments");
        self.add_repository(&path, Some(self.id.load(Ordering::Relaxed)));
        format!("{}/{path}.git", self.url())
    }

    fn rename(&self) -> String {
        let path = format!("{}-renamed", self.path);
        self.call("rename", json!({ "path": path }));
        format!("{}/{path}.git", self.url())
    }

    fn reuse_name(&self) {
        self.add_repository(&self.path, None);
    }

    fn protect(&self, branches: &str) {
        self.configure(json!({ "protected": branches }));
    }

    fn protect_visibly(&self, branches: &str) {
        self.configure(self.either(
            json!({ "branchRules": { branches: [{ "type": "update" }] } }),
            json!({ "protected": branches }),
        ));
    }

    fn require_signatures_on_main(&self) -> bool {
        self.configure(json!({ "branchRules": { "main": [{ "type": "required_signatures" }] } }));
        self.either(true, false)
    }

    fn require_signatures(&self) {
        self.set_role("admin");
        let rules = self
            .either(json!([{ "type": "required_signatures" }]), json!({ "reject_unsigned_commits": true }));
        self.configure(json!({ "rules": rules }));
    }

    fn replace_repository(&self) {
        self.call("deleteRepository", json!({}));
        self.id.store(self.add_repository(&self.path, None), Ordering::Relaxed);
    }
}

fn text(value: &Value) -> String {
    value.as_str().unwrap().to_owned()
}
