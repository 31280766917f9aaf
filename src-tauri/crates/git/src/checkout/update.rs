//! Moves a checkout to another commit and other files. This is the only code that writes in one.
//!
//! The files are written through the temporary git directory, so none of the clone's hooks or filters run.

use std::io::Seek;

use countersign_model::{Code, Error, ObjectId, Result, file::Status, path, text};
use countersign_system::{home_folder::HomeFolder, os};

use super::{Checkout, Snapshot, attributes};
use crate::{command::Git, diff, store::Store};

/// Where a checkout is to go. The store holds all of it.
pub struct Update {
    pub head: ObjectId,
    /// The files, of which those that differ from `head` become unstaged edits.
    pub tree: ObjectId,
    /// The remote-tracking ref of the target, and the commit that it is to have.
    pub tracking: Option<(String, ObjectId)>,
}

impl Snapshot<'_> {
    /// Applies an update to the checkout that this snapshot is of. It first saves HEAD, the index and the files
    /// under a ref of the clone, whose name it returns.
    pub fn update(&self, home: &HomeFolder, store: &Store, update: &Update) -> Result<String> {
        let checkout = self.temp_git_dir.checkout;
        self.ensure_safe(home, store, update.tree)?;

        // The copy of the index lacks no edit by now, so the staged files are read from the real one.
        let index = self.temp_git_dir.folder.path().join("staged");
        std::fs::copy(checkout.own_git_dir.join("index"), &index)?;
        let staged = self
            .temp_git_dir
            .git()
            .env("GIT_INDEX_FILE", &index)
            .args(["write-tree", "--missing-ok"])
            .run()?;
        let staged: ObjectId = String::from_utf8_lossy(&staged).trim().parse()?;
        store.copy_in(self.temp_git_dir.git(), format!("{staged}\n^{}\n", store.tree_of(self.head)?))?;
        let staged = store.private_commit(staged, &[self.head])?;
        let saved = store.private_commit(self.tree, &[self.head, staged])?;

        let files = store.private_commit(update.tree, &[update.head])?;
        let tracked = update.tracking.iter().map(|(_, tip)| *tip);
        self.export(store, [saved, files].into_iter().chain(tracked))?;
        let way_back = format!("refs/countersign/before-catch-up/{}", saved.short());
        update_ref(checkout, &way_back, saved, None)?;

        let trees = [self.tree, update.tree].map(|tree| tree.to_string());
        let written = self.temp_git_dir.git().args(["read-tree", "-m", "-u"]).args(trees).output()?;
        if !written.status.success() {
            return Err(refusal("A file changed while the checkout was read.".to_owned(), "Try again.")
                .caused_by_output(&String::from_utf8_lossy(&written.stderr)));
        }
        let finish = || {
            update_ref(checkout, "HEAD", update.head, Some(self.head))?;
            let real_index =
                self.temp_git_dir.git().env("GIT_INDEX_FILE", checkout.own_git_dir.join("index"));
            let real_index = real_index.config("index.skipHash", "false");
            real_index.args(["read-tree", "--reset", &update.head.to_string()]).run()?;
            update.tracking.iter().try_for_each(|(name, tip)| update_ref(checkout, name, *tip, None))
        };
        finish().map_err(|why: Error| {
            why.hint(format!(
                "The files are updated, but not all of git's state. To go back: {}",
                Self::undo_steps(&way_back)
            ))
        })?;
        Ok(way_back)
    }

    /// Returns the command that goes back to what `way_back` has saved.
    pub fn undo_steps(way_back: &str) -> String {
        let files = format!("git stash --include-untracked && git reset --quiet --hard {way_back}");
        format!("{files} && git reset --quiet {way_back}~ && git read-tree --reset '{way_back}^2'")
    }

    /// Fails if writing `tree` could lose a file that the snapshot does not hold, or write one wrongly.
    fn ensure_safe(&self, home: &HomeFolder, store: &Store, tree: ObjectId) -> Result<()> {
        let checkout = self.temp_git_dir.checkout;
        if ["index.lock", "HEAD.lock"].iter().any(|lock| checkout.own_git_dir.join(lock).exists()) {
            return Err(Code::Busy.because("Another git command is at work in the checkout."));
        }
        let changed = diff::changed(store, self.tree, tree)?;
        let is_replaced = |path: &str| {
            changed
                .iter()
                .any(|file| file.status == Status::Deleted && file.path.starts_with(&format!("{path}/")))
        };
        for file in &changed {
            let name = text::quoted(&file.path);
            let on_disk = checkout.root.join(os::path_from_bytes(&path::unescape(&file.path)));
            if file.status == Status::Added && on_disk.symlink_metadata().is_ok() && !is_replaced(&file.path)
            {
                return Err(refusal(
                    format!("The target has {name}, where the checkout has an ignored file."),
                    "Move that file away, then try again.",
                ));
            }
            if self.findings.iter().any(|omitted| omitted.path == file.path) {
                return Err(refusal(
                    format!("The target changes {name}, whose edits git is told not to look at."),
                    "Update the checkout with git.",
                ));
            }
        }
        let written = changed.into_iter().filter(|file| file.new.is_some()).map(|file| file.path).collect();
        match attributes::first_filtered(home, store, tree, &written)? {
            Some((path, filter)) => {
                let cause = format!(
                    "The target changes {}, which needs the git filter {}.",
                    text::quoted(&path),
                    text::quoted(&filter)
                );
                Err(refusal(cause, "Update the checkout with git, which runs that filter."))
            }
            None => Ok(()),
        }
    }

    /// Copies commits from the store into the clone.
    fn export(&self, store: &Store, commits: impl Iterator<Item = ObjectId>) -> Result<()> {
        let revisions: String =
            commits.map(|commit| format!("{commit}\n")).chain([format!("^{}\n", self.head)]).collect();
        let mut pack = tempfile::tempfile_in(self.temp_git_dir.folder.path())?;
        let packing = ["pack-objects", "--revs", "--stdout", "--quiet"];
        store.command().args(packing).input(revisions).stdout(pack.try_clone()?).run()?;
        pack.rewind()?;
        let objects = self.temp_git_dir.checkout.git_dir.join("objects");
        let git = Git::isolated(self.temp_git_dir.folder.path()).env("GIT_OBJECT_DIRECTORY", objects);
        git.args(["index-pack", "--stdin"]).stdin(pack).run().map(drop)
    }
}

fn update_ref(checkout: &Checkout, name: &str, commit: ObjectId, expected: Option<ObjectId>) -> Result<()> {
    let git = checkout.ask().args(["update-ref", "-m", "countersign: catch up", name, &commit.to_string()]);
    git.args(expected.map(|commit| commit.to_string())).run().map(drop)
}

fn refusal(cause: String, hint: &str) -> Error {
    Code::Conflict.because(format!("{cause} Nothing was changed.")).hint(hint)
}
