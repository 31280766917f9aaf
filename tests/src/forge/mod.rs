//! The interface through which tests inspect and change a repository on a provider.

mod gitea;
mod gitea_runner;
mod gitea_server;
mod relay;

pub use gitea::Gitea;
pub use relay::{Exchange, Relay};
use reqwest::blocking::Client;

use crate::process::TIMEOUT;

/// One private repository, to which the owner can write and which a colleague administers.
pub trait Forge: Send + Sync {
    /// The provider's name, as `--provider` takes it.
    fn provider(&self) -> &'static str;
    /// The provider's web address.
    fn url(&self) -> &str;
    /// The repository's path, as `owner/name`.
    fn repository(&self) -> &str;
    fn login(&self) -> &str;
    /// The address under which the provider credits the owner without showing a real one.
    fn private_email(&self) -> String;
    /// The owner's token. Only Countersign is given it, so wherever it turns up, Countersign put it.
    fn token(&self) -> &str;
    /// The `Authorization` header for the kit's own git commands.
    fn colleague_authorization(&self) -> String;

    fn clone_url(&self) -> String {
        format!("{}/{}.git", self.url(), self.repository())
    }

    /// Lists the pull requests in any state, oldest first.
    fn pull_requests(&self) -> Vec<PullRequest>;
    /// Whether the text of a pull request has notified this user.
    fn mentions(&self, login: &str) -> bool;
    /// Opens a pull request from `branch` as the colleague. Returns its number.
    fn open_by_hand(&self, branch: &str) -> u64;
    /// Adds enough newer pull requests to push this one off the first page of every list.
    fn push_off_first_page(&self, number: u64);
    /// Marks the pull request as ready and squashes it into its base.
    fn merge(&self, number: u64);
    /// Merges the pull request with a merge commit, and deletes its branch.
    fn merge_and_delete_branch(&self, number: u64);
    fn close(&self, number: u64);

    fn comment(&self, login: &str, number: u64, body: &str);
    /// Opens an issue, and returns its number.
    fn open_issue(&self, login: &str, title: &str, body: &str) -> u64;
    /// Requests changes, with one comment on the first line of this file.
    fn review(&self, login: &str, number: u64, body: &str, on_line: (&str, &str));
    /// Approves, and then has the approval dismissed if `is_dismissed`.
    fn approve(&self, login: &str, number: u64, is_dismissed: bool);
    /// Returns the author and text of each plain comment, oldest first.
    fn comments(&self, number: u64) -> Vec<(String, String)>;
    /// Reports a CI result for a commit.
    fn report(&self, commit: &str, name: &str, passed: bool);
    /// Gives the repository's `main` a CI with one job, `test`, that runs on pull requests.
    fn enable_ci(&self) {}
    /// Ends the job on this commit of a pull request.
    fn finish_job(&self, commit: &str, passed: bool, log: &str);
    /// The number of CI results beyond which the first page of each list is full.
    fn results_on_a_page(&self) -> usize;

    /// Makes a label, where the provider does not make one on its first use.
    fn add_label(&self, _name: &str) {}
    /// Adds a user who can `read` or `write` the repository. Their login starts with `name`.
    fn add_member(&self, name: &str, role: &str) -> User;
    fn add_writer(&self) -> User {
        self.add_member("ana", "write")
    }
    fn set_write_access(&self, allowed: bool);
    /// Creates another token for the owner, with the same scopes as the first.
    fn new_token(&self) -> String;
    /// Creates a token that identifies the owner but lacks the scope to publish.
    fn underscoped_token(&self) -> String;
    fn revoke_token(&self);
    fn archive(&self);
    fn allow_pull_requests(&self, allowed: bool);
    fn set_default_branch(&self, branch: &str);
    /// Renames `main`, as the provider's own button does.
    fn rename_default_branch(&self, name: &str);
    /// Returns how often a pull request's base has been changed.
    fn base_changes(&self, number: u64) -> usize;
    /// Forks the repository as the owner, and returns the fork's clone URL.
    fn fork(&self) -> String;
    /// Renames the repository and returns the new clone URL. The old one redirects to it.
    fn rename(&self) -> String;
    /// After a rename, creates another repository under the old name.
    fn reuse_name(&self);
    /// Forbids all pushes to branches that match this glob.
    fn protect(&self, branches: &str);
    /// Protects the branches that match this glob, in a way that the owner can read.
    fn protect_visibly(&self, branches: &str);
    /// Requires signed commits to merge into `main`. Returns false if the provider has no such rule.
    fn require_signatures_on_main(&self) -> bool;
    /// Requires signed commits on every branch. The owner becomes an administrator, since some providers show
    /// rules to nobody else.
    fn require_signatures(&self);
    /// Deletes the repository, and creates another under the same name.
    fn replace_repository(&self);
}

pub struct User {
    pub login: String,
    pub token: String,
}

/// Returns an HTTP client for the test kit's own calls to a forge.
pub fn client() -> Client {
    // An error means that another thread has installed it.
    #[expect(deprecated, reason = "it is the one that Countersign is built with")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    Client::builder().no_proxy().timeout(TIMEOUT).build().unwrap()
}

#[derive(Clone, Debug, PartialEq)]
pub struct PullRequest {
    pub number: u64,
    pub url: String,
    pub title: String,
    pub body: String,
    pub author: String,
    pub head: String,
    pub base: String,
    pub draft: bool,
    pub open: bool,
    pub reviewers: Vec<String>,
    pub labels: Vec<String>,
}
