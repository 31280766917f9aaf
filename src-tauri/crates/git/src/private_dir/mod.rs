//! The git directory that a sandbox has in place of the clone's.
//!
//! Whatever is written there stays there. Commits, branches, HEAD and the index are kept in step with the clone, as
//! checked data, by git's own commands. Git never runs in this directory outside the sandbox.

mod config;
mod files;
mod index;
mod leftovers;
mod quarantine;
mod refs;
mod set_up;

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    time::SystemTime,
};

use countersign_model::{Code, Result};
use countersign_system::{home_folder::HomeFolder, os};
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

pub use self::config::{Settings, config_text};
use self::{files::Untrusted, quarantine::Quarantine};
use crate::checkout::Checkout;

/// The files that say which merge is under way, and which folders are checked out. None holds anything that git runs.
const STATE_FILES: [&str; 5] =
    ["MERGE_HEAD", "MERGE_MSG", "CHERRY_PICK_HEAD", "REVERT_HEAD", "info/sparse-checkout"];
/// A rebase's plan can hold commands, so it never leaves the side that began it.
const REBASE_FOLDERS: [&str; 2] = ["rebase-merge", "rebase-apply"];

pub struct PrivateGitDir {
    home: HomeFolder,
    checkout: Checkout,
    /// The folder that holds the git directory and, out of the sandbox's sight, what was last synced.
    folder: PathBuf,
    inside: Untrusted,
    /// The worktree's own git directory, relative to the shared one.
    own: PathBuf,
    synced: Synced,
    /// When the folders of refs on both sides had last changed, before the last sync.
    stamp: Vec<SystemTime>,
    /// What the owner should be told.
    pub notices: Vec<String>,
}

/// What both sides held after the last sync. It is on disk, so that the work of a sandbox that was killed is not lost.
#[derive(Default, PartialEq, Clone, Serialize, Deserialize)]
struct Synced {
    refs: refs::Refs,
    /// The branches that were made in the sandbox. No other is ever deleted from the clone.
    made: Vec<String>,
    state_files: [Option<String>; STATE_FILES.len()],
    /// The clone's other worktrees, which are listed inside so that git leaves their branches alone.
    other_worktrees: Vec<String>,
    /// How many entries of HEAD's reflog came from the clone.
    copied_reflog: usize,
}

impl PrivateGitDir {
    /// Opens the directory in `folder`, after taking over whatever an earlier sandbox left there.
    pub fn open(home: &HomeFolder, checkout: &Checkout, folder: &Path) -> Result<Self> {
        if REBASE_FOLDERS.iter().any(|name| checkout.own_git_dir.join(name).exists()) {
            return Err(Code::UnfinishedMerge
                .because("The checkout is in the middle of a rebase.")
                .hint("Finish or abort it, and start the sandbox again."));
        }
        os::create_private_folder(&folder.join("git"))?;
        let mut dir = Self {
            home: home.clone(),
            checkout: checkout.clone(),
            folder: folder.to_owned(),
            inside: Untrusted::open(&folder.join("git"))?,
            own: checkout.own_git_dir.strip_prefix(&checkout.git_dir).unwrap_or(Path::new("")).to_owned(),
            synced: Synced::default(),
            stamp: Vec::new(),
            notices: Vec::new(),
        };
        match fs::read(dir.synced_file()) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            saved => {
                dir.synced = serde_json::from_slice(&saved?)?;
                dir.close()?;
            }
        }
        Ok(dir)
    }

    /// Returns the git directory itself.
    pub fn path(&self) -> PathBuf {
        self.folder.join("git")
    }

    /// Returns the worktree's own git directory in it.
    pub fn own_path(&self) -> PathBuf {
        self.path().join(&self.own)
    }

    fn synced_file(&self) -> PathBuf {
        self.folder.join("synced.json")
    }

    /// Syncs if either side has changed. A failure, such as a lock that git holds, is retried by the next call.
    pub fn follow(&mut self) {
        // Git replaces a file by renaming another over it, which changes the folder's time.
        let folders = [self.checkout.git_dir.clone(), self.path()].into_iter().flat_map(|git_dir| {
            let below =
                ["refs", "reftable"].map(|name| WalkDir::new(git_dir.join(name)).follow_root_links(false));
            let below = below.into_iter().flatten().flatten().filter(|entry| entry.file_type().is_dir());
            below.map(walkdir::DirEntry::into_path).chain([git_dir.join(&self.own), git_dir])
        });
        let stamp: Vec<_> =
            folders.filter_map(|folder| folder.symlink_metadata().ok()?.modified().ok()).collect();
        if stamp != self.stamp {
            match self.sync() {
                Ok(()) => self.stamp = stamp,
                Err(error) => tracing::debug!(%error, "the sandbox's git directory was not synced"),
            }
        }
    }

    fn sync(&mut self) -> Result<()> {
        let before = self.synced.clone();
        // Refs and the index are read first, so that the objects which they name are all there.
        let refs = refs::read_inside(&self.inside, &self.own)?;
        let index = self.inside.read(&self.own.join("index"))?;
        let quarantine = Quarantine::new(&self.home, &self.checkout, &self.inside)?;
        let synced = self
            .sync_refs(&refs, &quarantine)
            .and_then(|()| self.sync_index(index, &quarantine))
            .and_then(|()| self.sync_state_files());
        if self.synced != before {
            self.save()?;
        }
        synced
    }

    fn save(&self) -> Result<()> {
        Untrusted::open(&self.folder)?
            .replace(Path::new("synced.json"), Some(&serde_json::to_vec(&self.synced)?))
    }

    fn sync_state_files(&mut self) -> Result<()> {
        let outside = Untrusted::open(&self.checkout.git_dir)?;
        for (name, last) in STATE_FILES.iter().zip(&mut self.synced.state_files) {
            let name = self.own.join(name);
            let [ours, theirs] = [&outside, &self.inside].map(|side| side.read_text(&name));
            let (ours, theirs) = (ours?, theirs?);
            let (newer, stale) = if ours == *last { (&theirs, &outside) } else { (&ours, &self.inside) };
            if ours != theirs {
                stale.replace(&name, newer.as_ref().map(String::as_bytes))?;
            }
            last.clone_from(newer);
        }
        Ok(())
    }

    /// Takes the last of the sandbox's work into the clone. Call it once every process in the sandbox has ended.
    pub fn close(&mut self) -> Result<()> {
        self.inside.remove_locks()?;
        if let Err(error) = self.sync().and_then(|()| self.take_over_leftovers()) {
            let kept = tempfile::Builder::new().prefix("git-").tempdir_in(&self.folder)?.keep();
            fs::rename(self.path(), &kept)?;
            self.notices.push(format!(
                "Some of the sandbox's commits may not be in your clone. {} Your files are as the agent left them. \
                 Its git directory is kept in {}, and is not safe to run git in.",
                error.message,
                kept.display()
            ));
        } else if self.has_unfinished_work() {
            self.notices.extend(self.describe_unfinished_work()?);
        } else {
            os::remove_tree(&self.path())?;
        }
        os::remove_tree(&self.synced_file())?;
        os::create_private_folder(&self.path())?;
        self.inside = Untrusted::open(&self.path())?;
        Ok(())
    }
}
