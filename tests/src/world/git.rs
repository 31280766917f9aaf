//! What the owner and a colleague do with git itself, and what can be seen with it.

use std::{
    collections::BTreeMap,
    fs,
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use super::World;
use crate::{Card, files_under, forge::Forge, process::run, write_file};

/// Full ref names, and the OIDs that they point to.
pub type Refs = BTreeMap<String, String>;

const FIRST_FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\n.env\n"),
    ("README.md", "# Payments\n\nCharges cards, and retries when the bank is busy.\n"),
    ("src/limits.rs", "pub const RETRIES: u32 = 1;\n"),
    ("src/pay.rs", "pub fn pay(cents: u64) -> Result<Receipt> {\n    bank::charge(cents)\n}\n"),
];

impl World {
    /// Returns the path of the linked repository's store.
    pub fn store(&self) -> PathBuf {
        self.home().join(format!("stores/{}.git", self.repository_id()))
    }

    #[track_caller]
    pub fn store_git(&self, args: &[&str]) -> String {
        self.git_in(&self.store(), args)
    }

    /// Reads a file from a card's commit, without its last line feed.
    #[track_caller]
    pub fn composed(&self, card: &Card, path: &str) -> String {
        self.store_git(&["cat-file", "blob", &format!("{}:{path}", card.oid())])
    }

    pub(super) fn seed(&self) {
        let colleague = self.colleague();
        let url = self.remote_url();
        self.git_in(self.root(), &["init", colleague.to_str().unwrap()]);
        self.git_in(&colleague, &["remote", "add", "origin", &url]);
        self.git_in(&colleague, &["config", "user.name", "Colleague"]);
        self.commit_in(&colleague, "Start the payments service", FIRST_FILES);
        self.git_in(&colleague, &["push", "--force", "origin", "main"]);
        self.git_in(self.root(), &["clone", &url, self.clone_path().to_str().unwrap()]);
    }

    /// Gives an empty repository of the same forge its first commit, and returns a clone of it.
    pub fn clone_of_new(&self, other: &dyn Forge) -> PathBuf {
        let clone = self.user_home().join(other.repository().replace('/', "-"));
        self.git_in(&self.colleague(), &["push", &other.clone_url(), "main"]);
        self.git_in(self.root(), &["clone", &other.clone_url(), clone.to_str().unwrap()]);
        clone
    }

    /// Runs git in the owner's clone, and returns what it printed.
    #[track_caller]
    pub fn git(&self, args: &[&str]) -> String {
        self.git_in(&self.clone_path(), args)
    }

    #[track_caller]
    pub fn git_in(&self, folder: &Path, args: &[&str]) -> String {
        let mut git = self.command("git");
        if let Some(forge) = &self.forge {
            git.env("GIT_CONFIG_COUNT", "1");
            git.env("GIT_CONFIG_KEY_0", format!("http.{}.extraHeader", forge.url()));
            git.env("GIT_CONFIG_VALUE_0", format!("Authorization: {}", forge.colleague_authorization()));
        }
        run(git.env("GIT_TERMINAL_PROMPT", "0").current_dir(folder).args(args))
    }

    /// Commits these files in the owner's clone, and returns the OID.
    pub fn commit(&self, message: &str, files: &[(&str, &str)]) -> String {
        self.commit_in(&self.clone_path(), message, files)
    }

    fn commit_in(&self, folder: &Path, message: &str, files: &[(&str, &str)]) -> String {
        for (path, content) in files {
            write_file(&folder.join(path), content);
            self.git_in(folder, &["add", "--", path]);
        }
        self.git_in(folder, &["commit", "--message", message]);
        self.git_in(folder, &["rev-parse", "HEAD"])
    }

    fn colleague(&self) -> PathBuf {
        self.path("colleague")
    }

    /// Fetches and then runs git in the colleague's clone. Use it to inspect the remote.
    #[track_caller]
    pub fn colleague_git(&self, args: &[&str]) -> String {
        self.git_in(&self.colleague(), &["fetch", "--prune", "origin"]);
        self.git_in(&self.colleague(), args)
    }

    /// Adds a commit to a branch of the remote, and returns its OID.
    pub fn colleague_pushes_to(&self, branch: &str, files: &[(&str, &str)]) -> String {
        self.colleague_git(&["checkout", "--detach", &format!("origin/{branch}")]);
        let commit = self.commit_in(&self.colleague(), "A colleague's change", files);
        self.git_in(&self.colleague(), &["push", "origin", &format!("HEAD:refs/heads/{branch}")]);
        commit
    }

    /// Lists every ref of the remote, except those that a forge keeps for its pull requests.
    pub fn remote_refs(&self) -> Refs {
        self.refs_of(&self.remote_url())
    }

    pub fn refs_of(&self, url: &str) -> Refs {
        let listed = self.git_in(self.root(), &["ls-remote", "--refs", url]);
        let refs = listed.lines().map(|line| line.split_once('\t').unwrap());
        refs.filter(|(_, name)| !name.starts_with("refs/pull/") && !name.starts_with("refs/merge-requests/"))
            .map(|(oid, name)| (name.to_owned(), oid.to_owned()))
            .collect()
    }

    pub fn remote_tip(&self, branch: &str) -> Option<String> {
        self.remote_refs().remove(&format!("refs/heads/{branch}"))
    }

    /// Returns the mode and content digest of each file in the clone, including the index, refs and config in
    /// `.git`.
    pub fn clone_fingerprint(&self) -> BTreeMap<PathBuf, String> {
        let describe = |path: PathBuf| {
            let mode = fs::metadata(&path).unwrap().permissions().mode();
            let content = countersign_model::digest(fs::read(&path).unwrap());
            (path.strip_prefix(self.clone_path()).unwrap().to_owned(), format!("{mode:o} {content}"))
        };
        files_under(&self.clone_path()).into_iter().map(describe).collect()
    }
}
