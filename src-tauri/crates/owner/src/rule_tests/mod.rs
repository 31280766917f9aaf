//! The rules, tested in this process on real git: no binary, no network and no sandbox.

mod composing;
mod grants;
mod lives;
mod recheck;
mod workflow;

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use countersign_engine::{
    agent::{Agent, Answer, request::PublishChanges},
    card::Card,
};
use countersign_journal::Home;
use countersign_model::{RepositoryId, Result, recheck::Approval};
use tempfile::TempDir;

use crate::LinkChoice;

/// A home with one linked clone of a bare remote, whose `main` has `a.txt` and `b.txt`.
pub struct Fixture {
    pub home: Home,
    pub repository: RepositoryId,
    folder: TempDir,
}

impl Fixture {
    pub fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let home = Home::open(&folder.path().join("home")).unwrap();
        let repository = link_project(&home, folder.path(), "shop");
        Self { home, repository, folder }
    }

    /// Links a further project.
    pub fn link(&self, name: &str) -> RepositoryId {
        link_project(&self.home, self.folder.path(), name)
    }

    fn clone_path(&self) -> PathBuf {
        self.folder.path().join("shop")
    }

    pub fn git(&self, args: &[&str]) -> String {
        git(&self.clone_path(), args)
    }

    /// Writes the files in the clone, and proposes it as the agent `codex`.
    pub fn propose_with(&self, request: PublishChanges, files: &[(&str, &str)]) -> Result<Card> {
        for (path, content) in files {
            fs::write(self.clone_path().join(path), content).unwrap();
        }
        let agent = Agent::new(self.home.root(), "codex", &self.clone_path())?;
        match agent.publish_changes(&PublishChanges { message: "Change".into(), ..request })? {
            Answer::Proposed(card) => Ok(*card),
            Answer::Composed(_) => panic!("no card was made"),
        }
    }

    pub fn propose(&self, files: &[(&str, &str)]) -> Card {
        self.propose_with(PublishChanges::default(), files).unwrap()
    }

    pub fn approve(&self, card: &Card) -> Result<Card> {
        let approval = Approval { digest: card.card_digest.clone(), confirmed: Vec::new(), grant: None };
        crate::approve(&self.home, card.proposal_id, &approval, &|_| {})
    }

    pub fn show(&self, card: &Card) -> Card {
        Card::read(&self.home, card.proposal_id).unwrap()
    }

    /// Moves the remote's `main` by one commit, as a colleague would.
    pub fn push_to_main(&self, path: &str, content: &str) {
        let colleague = TempDir::new().unwrap();
        git(colleague.path(), &["clone", self.folder.path().join("shop.git").to_str().unwrap(), "."]);
        fs::write(colleague.path().join(path), content).unwrap();
        git(colleague.path(), &["commit", "--all", "--message", "Theirs"]);
        git(colleague.path(), &["push"]);
    }
}

fn link_project(home: &Home, folder: &Path, name: &str) -> RepositoryId {
    let remote = format!("{name}.git");
    let clone = folder.join(name);
    git(folder, &["init", "--bare", "--initial-branch=main", &remote]);
    git(folder, &["clone", &remote, name]);
    // Countersign reads the developer's global configuration in this process, so the clone overrides it.
    for (key, value) in
        [("user.name", "Owner"), ("user.email", "owner@example.invalid"), ("commit.gpgsign", "false")]
    {
        git(&clone, &["config", key, value]);
    }
    for file in ["a.txt", "b.txt"] {
        fs::write(clone.join(file), "first\n").unwrap();
    }
    git(&clone, &["add", "--all"]);
    git(&clone, &["commit", "--message", "Start"]);
    git(&clone, &["push", "origin", "HEAD:main"]);
    let choice = LinkChoice { path: clone, target: Some("main".into()), ..LinkChoice::default() };
    crate::link(home, &choice).unwrap().repository.id
}

fn git(folder: &Path, args: &[&str]) -> String {
    let mut git = Command::new("git");
    git.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]).current_dir(folder);
    let output =
        git.args(["-c", "user.name=A", "-c", "user.email=a@example.invalid"]).args(args).output().unwrap();
    assert!(output.status.success(), "{args:?}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn paths(card: &Card) -> Vec<&str> {
    card.content.files.iter().map(|file| file.path.as_str()).collect()
}
