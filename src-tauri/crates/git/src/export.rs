//! Exports a commit into a standalone repository with no remote, for an agent's code to work in.

use std::{fs, path::Path};

use countersign_model::{ObjectId, Result};

use crate::{command::Git, store::Store};

/// Options for [`check_out`].
pub struct ExportOptions<'a> {
    /// How many commits of history to include.
    pub commits: u32,
    /// A commit to include as the branch `base`.
    pub base: Option<ObjectId>,
    /// Patterns of files that are in the commit and not on the disk.
    pub absent: &'a [&'a str],
}

impl ExportOptions<'_> {
    pub const NONE: Self = Self { commits: 1, base: None, absent: &[] };
}

/// Creates a repository in `folder`, with `commit` checked out as a detached HEAD.
pub fn check_out(store: &Store, commit: ObjectId, folder: &Path, extras: &ExportOptions) -> Result<()> {
    let git_dir = folder.join(".git");
    let in_copy =
        || Git::isolated(&git_dir).env("GIT_WORK_TREE", folder).cwd(folder).config("core.fsync", "none");
    in_copy().args(["init", "--quiet", "--template="]).run()?;
    let fetch = in_copy().config("protocol.file.allow", "always").config("fetch.unpackLimit", "1");
    let fetch = fetch.args([
        "fetch",
        "--quiet",
        "--no-tags",
        "--no-write-fetch-head",
        &format!("--depth={}", extras.commits),
    ]);
    let base = extras.base.map(|base| format!("{base}:refs/heads/base"));
    fetch.args([store.path()]).args([commit.to_string()]).args(base).run()?;
    // Git records the folder's path, which is different inside a sandbox.
    in_copy().args(["config", "--unset", "core.worktree"]).answer()?;
    if !extras.absent.is_empty() {
        fs::create_dir_all(git_dir.join("info"))?;
        fs::write(git_dir.join("info/sparse-checkout"), format!("/*\n!{}\n", extras.absent.join("\n!")))?;
        in_copy().args(["config", "core.sparseCheckout", "true"]).run()?;
    }
    in_copy().args(["checkout", "--quiet", "--detach", &commit.to_string()]).run().map(drop)
}
