//! Exports a commit into a standalone repository with no remote, for an agent's code to work in.

mod large_files;
mod submodules;
mod tags;

use std::{fs, path::Path};

use countersign_model::{ObjectId, Result};

pub use self::large_files::add_large_files;
use crate::{command::Git, store::Store};

/// Options for [`check_out`].
pub struct ExportOptions<'a> {
    /// How many commits of history to include.
    pub commits: u32,
    /// A commit to include as the branch `base`.
    pub base: ObjectId,
    /// Patterns of files that are in the commit and not on the disk.
    pub absent: &'a [&'a str],
}

/// Creates a shallow repository in `folder`, with `commit` checked out as a detached HEAD.
pub fn check_out(store: &Store, commit: ObjectId, folder: &Path, extras: &ExportOptions) -> Result<()> {
    let copy = WorkingCopy::create(folder)?;
    let refspecs = [commit.to_string(), format!("{}:refs/heads/base", extras.base)];
    copy.fetch().args([format!("--depth={}", extras.commits)]).args([store.path()]).args(refspecs).run()?;
    if !extras.absent.is_empty() {
        let info = folder.join(".git/info");
        fs::create_dir_all(&info)?;
        fs::write(info.join("sparse-checkout"), format!("/*\n!{}\n", extras.absent.join("\n!")))?;
        copy.set("core.sparseCheckout", "true")?;
    }
    copy.detach_at(commit)
}

/// Creates a repository in `folder` with all the history of `commit` and `base`, and with the tags and
/// submodules that the owner's clone has for it. Returns the paths of the submodules that are left empty.
pub fn check_out_whole(
    store: &Store,
    clone_git_dir: &Path,
    [commit, base]: [ObjectId; 2],
    folder: &Path,
) -> Result<Vec<String>> {
    let copy = WorkingCopy::create(folder)?;
    // A fetch would hash every object again. The store has done that already.
    let packing = store.command().args(["pack-objects", "--revs", "--quiet", "--window=0"]);
    packing.args([folder.join(".git/objects/pack/pack")]).input(format!("{commit}\n{base}\n")).run()?;
    copy.detach_at(commit)?;
    tags::add(&copy, clone_git_dir, commit)?;
    submodules::add(&copy, clone_git_dir)
}

/// A repository in which no code of an agent has run yet, so that git is safe to run there.
struct WorkingCopy<'a> {
    folder: &'a Path,
}

impl<'a> WorkingCopy<'a> {
    fn create(folder: &'a Path) -> Result<Self> {
        let copy = Self { folder };
        fs::create_dir_all(folder)?;
        copy.git().args(["init", "--quiet", "--template="]).run()?;
        // Git records the folder's path, which is different inside a sandbox.
        copy.git().args(["config", "--unset", "core.worktree"]).answer()?;
        Ok(copy)
    }

    fn git(&self) -> Git {
        Git::isolated(&self.folder.join(".git"))
            .env("GIT_WORK_TREE", self.folder)
            .cwd(self.folder)
            .config("core.fsync", "none")
            .config("protocol.file.allow", "always")
    }

    fn fetch(&self) -> Git {
        let options = ["--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.git().config("fetch.unpackLimit", "1").args(["fetch"]).args(options)
    }

    fn set(&self, key: &str, value: &str) -> Result<()> {
        self.git().args(["config", key, value]).run().map(drop)
    }

    fn detach_at(&self, commit: ObjectId) -> Result<()> {
        self.git().args(["checkout", "--quiet", "--detach", &commit.to_string()]).run().map(drop)
    }
}
