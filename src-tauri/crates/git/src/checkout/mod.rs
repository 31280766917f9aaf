//! The owner's checkout. It is only ever read, and only by the `git` program.

pub mod attributes;
mod edits;
mod failure;
pub mod filter;
mod index;
mod mount_points;
mod omissions;
mod snapshot;
mod submodules;
mod temp_git_dir;
mod view;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
};

use countersign_model::{CheckoutId, Code, ObjectId, Result, repository::Repository};
use countersign_system::os;

pub use self::{snapshot::Snapshot, view::View};
use crate::{command, command::Git, store::Store};

#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    /// The git directory that the clone's worktrees share.
    pub git_dir: PathBuf,
    /// This worktree's own git directory, which holds its index.
    own_git_dir: PathBuf,
}

impl Checkout {
    /// The checkout that `folder` lies in, if it lies in one.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else {
            return Ok(None);
        };
        let question = ["--show-toplevel", "--git-common-dir", "--git-dir", "--show-object-format"];
        let answer =
            Git::asking(&folder).args(["rev-parse", "--path-format=absolute"]).args(question).output()?;
        if String::from_utf8_lossy(&answer.stderr).contains("\trefstorage") {
            return Err(Code::UnsupportedRepository
                .because("This clone keeps its refs in a reftable, which the git on PATH cannot read.")
                .hint("Put git 2.45 or later first on PATH."));
        }
        if !answer.status.success() {
            return Ok(None);
        }
        let answer = String::from_utf8_lossy(&answer.stdout);
        let unsupported = |why: &str| Err(Code::UnsupportedRepository.because(why));
        let [root, git_dir, own_git_dir, format] = answer.lines().collect::<Vec<_>>()[..] else {
            return unsupported("The clone's path has a line break in it.");
        };
        if format != "sha1" {
            return unsupported("This clone uses SHA-256 object names, which Countersign cannot store.");
        }
        let resolved = |path: &str| Path::new(path).canonicalize();
        let checkout =
            Self { root: resolved(root)?, git_dir: resolved(git_dir)?, own_git_dir: resolved(own_git_dir)? };
        // `core.worktree` could otherwise point a snapshot at any folder on the machine.
        Ok(folder.starts_with(&checkout.root).then_some(checkout))
    }

    pub fn id(&self) -> CheckoutId {
        CheckoutId::of(&self.root)
    }

    pub fn name(&self) -> String {
        self.root.file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    pub fn ask(&self) -> Git {
        Git::asking(&self.root)
    }

    /// The roots of the clone's worktrees, the main one first.
    pub fn worktrees(&self) -> Result<Vec<PathBuf>> {
        let list = self.ask().args(["worktree", "list", "--porcelain", "-z"]).run()?;
        let roots = command::entries(&list).filter_map(|entry| entry.strip_prefix(b"worktree "));
        Ok(roots.filter_map(|root| os::path_from_bytes(root).canonicalize().ok()).collect())
    }

    pub fn commit(&self, name: &str) -> Result<Option<ObjectId>> {
        let question =
            ["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")];
        self.ask().args(question).answer()?.map(|hex| hex.parse()).transpose()
    }

    /// The configuration in force in the clone. A key's last value wins, as in git.
    pub fn config(&self, xdg_config_home: Option<&Path>) -> Result<HashMap<String, String>> {
        let list = with_xdg(self.ask(), xdg_config_home).args(["config", "--list", "-z"]).run()?;
        let pair = |entry: &[u8]| {
            let entry = String::from_utf8_lossy(entry);
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            (key.to_owned(), value.to_owned())
        };
        Ok(command::entries(&list).map(pair).collect())
    }

    /// The main checkout of a repository's clone, if a clone is still where it was linked.
    pub fn of(repository: &Repository) -> Result<Option<Self>> {
        Ok(Self::around(&repository.path)?.filter(|found| found.git_dir == repository.git_dir))
    }

    /// Whether it is of the same project as a repository whose target was last seen at `target`: it has that
    /// commit, or that commit descends from its first.
    ///
    /// A refused proposal can leave a stranger's commits in the store, so being there proves nothing.
    pub fn shares_history_with(&self, store: Option<&Store>, target: ObjectId) -> Result<bool> {
        if self.commit(&target.to_string())?.is_some() {
            return Ok(true);
        }
        let Some(store) = store else { return Ok(false) };
        let roots =
            self.ask().args(["rev-list", "--max-parents=0", "HEAD", "--"]).answer()?.unwrap_or_default();
        Ok(roots.lines().flat_map(str::parse).any(|root| store.contains(target, root).unwrap_or(false)))
    }
}

pub fn with_xdg(git: Git, xdg_config_home: Option<&Path>) -> Git {
    match xdg_config_home {
        Some(folder) => git.env("XDG_CONFIG_HOME", folder),
        None => git,
    }
}
