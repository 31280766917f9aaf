//! The lines that the owner writes on a card.
//!
//! An edit is in the version and not in the checkout, like a colleague's commit, so the checkout's next edits are
//! merged on top of it. Until it is pushed, it is also made again wherever a version comes without it. Only the
//! agent's own change of the same lines takes its place, and the owner has to confirm that.

use std::collections::BTreeSet;

use countersign_git::{
    checkout::attributes,
    delta::{Delta, file_at},
    diff, diff_text, lfs,
};
use countersign_model::{
    Code, ObjectId, Result,
    change_set::ChangeSet,
    file::Entry,
    finding::{Finding, Rule},
    path::RepoPath,
    text,
    version::{OwnersEdit, Version, VersionKey},
};

use super::{Composer, Work, left_out::SEARCHED_CHANGE_SETS};

impl Composer<'_> {
    /// Replaces a file's text with what `change` makes of it.
    pub(super) fn edit_text(
        &self,
        last: &Version,
        work: &mut Work,
        path: &str,
        change: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        let path: RepoPath = path.parse()?;
        let path = path.as_str();
        let (entry, before) = self.editable_text(last, work, path)?;
        let after = change(&before)?;
        if after == before {
            return Err(Code::NothingToPublish
                .because(format!("{} has this text already.", text::quoted(path)))
                .hint("Change it, and save it before you try again."));
        } else if after.contains('\0') {
            return Err(Code::InvalidArgument
                .because("The text has NUL characters, as UTF-16 does.")
                .hint("Save it as UTF-8."));
        }
        let entry = Entry { id: self.store.write_blob(after.as_bytes())?, ..entry };
        self.set_file(work, path, Some(entry))?;
        self.forget_replaced_edits(last.key, work, path)?;
        work.amendments.edits.push(OwnersEdit {
            path: path.to_owned(),
            version: last.key.number + 1,
            is_undo: false,
        });
        Ok(())
    }

    fn editable_text(&self, last: &Version, work: &Work, path: &str) -> Result<(Entry, String)> {
        let quoted = text::quoted(path);
        let entry = self.as_on_card(last, work, path)?.ok_or_else(|| {
            Code::NotFound
                .because(format!("Version {} has no file {quoted}.", last.key.number))
                .hint("Give the path from the repository's root, in the letter case that the card shows.")
        })?;
        let refused = |why: &str| {
            Code::InvalidArgument
                .because(format!("{quoted} cannot be edited on the card: {why}."))
                .hint("Change it in the checkout, and propose that.")
        };
        let content = self.store.text(Some(entry))?.ok_or_else(|| refused("it is not a text file"))?;
        let paths = BTreeSet::from([path.to_owned()]);
        if lfs::parse_pointer(&content).is_some()
            || attributes::first_filtered(self.home, &self.store, last.tree, &paths)?.is_some()
        {
            return Err(refused("git stores it through a filter"));
        }
        Ok((entry, String::from_utf8(content).map_err(|_| refused("it is not UTF-8"))?))
    }

    /// Returns a file of the version. Fails if others have pushed changes of it since, which the card does not show.
    pub(super) fn as_on_card(&self, last: &Version, work: &Work, path: &str) -> Result<Option<Entry>> {
        let shown = file_at(&self.store, last.tree, path)?;
        if shown == file_at(&self.store, work.commit, path)? {
            return Ok(shown);
        }
        Err(Code::StaleFile
            .because(format!("Somebody has pushed a change of {} to the branch.", text::quoted(path)))
            .hint("Take in their commits first."))
    }

    pub(super) fn set_file(&self, work: &mut Work, path: &str, entry: Option<Entry>) -> Result<()> {
        let tree = self.store.edited(self.store.tree_of(work.commit)?, &[(path, entry)])?;
        work.commit = self.commit(tree, &[work.commit])?;
        Ok(())
    }

    /// Takes back the edit that made version `number`.
    pub(super) fn undo_edit(&self, last: &Version, work: &mut Work, number: u32) -> Result<()> {
        let edit =
            work.amendments.edits.extract_if(.., |edit| edit.version == number && !edit.is_undo).next();
        let delta = edit.as_ref().map(|edit| self.delta_of(last.key, edit)).transpose()?.flatten();
        let (OwnersEdit { path, .. }, Delta { from, to }) = edit.zip(delta).ok_or_else(|| {
            Code::NotFound
                .because(format!("This card has no edit of yours from version {number}."))
                .hint("The card lists those that can be undone.")
        })?;
        let at = |tree| file_at(&self.store, tree, &path);
        let (entry, conflict) = self.store.merge_file(&path, [at(to)?, at(work.commit)?, at(from)?])?;
        if conflict.is_some() {
            return Err(Code::Conflict
                .because(format!("The lines that you edited in {} have changed since.", text::quoted(&path)))
                .hint("Edit them as they are now."));
        }
        self.set_file(work, &path, entry)?;

        // The edits that this one had replaced are back.
        let earlier: Version = self.home.journal.get(&VersionKey { number: number - 1, ..last.key })?;
        let mut restored = earlier.amendments.edits;
        restored.retain(|edit| edit.path == path && !work.amendments.edits.contains(edit));
        work.amendments.edits.extend(restored);
        work.amendments.edits.sort_by_key(|edit| edit.version);
        self.forget_replaced_edits(last.key, work, &path)?;
        work.amendments.edits.push(OwnersEdit { path, version: last.key.number + 1, is_undo: true });
        Ok(())
    }

    /// Forgets the edits of a file that the owner's own amendment has replaced.
    pub(super) fn forget_replaced_edits(&self, last: VersionKey, work: &mut Work, path: &str) -> Result<()> {
        for edit in std::mem::take(&mut work.amendments.edits) {
            let is_kept = edit.path != path
                || match self.delta_of(last, &edit)? {
                    Some(delta) => self.holds(work.commit, delta, path)?,
                    None => false,
                };
            work.amendments.edits.extend(is_kept.then_some(edit));
        }
        Ok(())
    }

    /// Makes each unpushed edit again where `work` lacks it. Returns a finding for each that cannot be.
    pub(super) fn keep_edits(&self, change_set: &ChangeSet, work: &mut Work) -> Result<Vec<Finding>> {
        let is_unpushed = |edit: &&OwnersEdit| {
            Some(edit.version) > change_set.published_version && edit.version <= change_set.version
        };
        let mut findings = Vec::new();
        for edit in work.amendments.edits.clone().iter().filter(is_unpushed) {
            let Some(delta) = self.delta_of(change_set.newest(), edit)? else { continue };
            let path = edit.path.as_str();
            let mut report = |work: &Work, message: String| -> Result<()> {
                let blob = file_at(&self.store, work.commit, path)?.map(|entry| entry.id);
                let lines = self.lines_of(delta, path)?;
                findings.push(Finding::new(Rule::ReplacedEdit, path, blob, message).with_excerpt(&lines));
                Ok(())
            };
            if edit.is_undo {
                // The agent may have copied the edit before it was undone.
                if !delta.presence(&self.store, work.commit, |other| other == path)?.missing.is_empty() {
                    report(
                        work,
                        format!("This brings back an edit that you undid in version {}.", edit.version),
                    )?;
                }
                continue;
            }
            if !self.holds(work.commit, delta, path)? && file_at(&self.store, work.commit, path)?.is_some() {
                let tree =
                    delta.fill(&self.store, self.store.tree_of(work.commit)?, |other| other == path)?;
                work.commit = self.commit(tree, &[work.commit])?;
            }
            if !self.holds(work.commit, delta, path)? {
                let message = format!(
                    "The agent has changed lines that you edited in version {}. Its lines replace yours.",
                    edit.version
                );
                report(work, message)?;
            }
        }
        Ok(findings)
    }

    /// Returns `tree` with the owner's edits that it lacks.
    pub(super) fn with_edits(
        &self,
        change_set: &ChangeSet,
        work: &Work,
        mut tree: ObjectId,
    ) -> Result<ObjectId> {
        for edit in work.amendments.edits.iter().filter(|edit| !edit.is_undo) {
            if let Some(delta) = self.delta_of(change_set.newest(), edit)? {
                tree = delta.fill(&self.store, tree, |path| path == edit.path)?;
            }
        }
        Ok(tree)
    }

    /// Leaves out of a new change set what would take back the owner's edits of the checkout's earlier ones. The
    /// checkout still has the lines from before those edits, and they look like new work once its base has the edits.
    pub(super) fn keep_earlier_edits(&self, recent: &[ChangeSet], work: &mut Work) -> Result<()> {
        for other in recent.iter().take(SEARCHED_CHANGE_SETS) {
            let edits =
                self.newest_version(other)?.map(|version| version.amendments.edits).unwrap_or_default();
            for edit in edits.iter().filter(|edit| !edit.is_undo) {
                let Some(delta) = self.delta_of(other.newest(), edit)? else { continue };
                let (base, _) = self.base_of_work(work)?;
                let path = edit.path.as_str();
                let Some(now) = file_at(&self.store, work.commit, path)? else { continue };
                if file_at(&self.store, base, path)?.is_some() && self.holds(base, delta, path)? {
                    let tree =
                        delta.fill(&self.store, self.store.tree_of(work.commit)?, |other| other == path)?;
                    if let Some(rest) = file_at(&self.store, tree, path)?.filter(|rest| *rest != now) {
                        self.leave_lines_out(base, work, path, [now, rest])?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Returns the trees before and after an edit, unless the store no longer has them.
    fn delta_of(&self, any_version: VersionKey, edit: &OwnersEdit) -> Result<Option<Delta>> {
        let tree = |number| -> Result<_> {
            let version: Version = self.home.journal.get(&VersionKey { number, ..any_version })?;
            Ok(version.removed.is_none().then_some(version.tree))
        };
        Ok(tree(edit.version - 1)?.zip(tree(edit.version)?).map(|(from, to)| Delta { from, to }))
    }

    /// Whether `tree` has every line of an edit.
    fn holds(&self, tree: ObjectId, delta: Delta, path: &str) -> Result<bool> {
        let at = |tree| file_at(&self.store, tree, path);
        let (_, conflict) = self.store.merge_file(path, [at(delta.from)?, at(tree)?, at(delta.to)?])?;
        // A file that is gone may have been renamed.
        let is_changed = conflict.is_some() && at(tree)?.is_some();
        Ok(!is_changed && delta.presence(&self.store, tree, |other| other == path)?.missing.is_empty())
    }

    /// Returns the hunks that a delta has in one file, as a diff shows them.
    pub fn lines_of(&self, Delta { from, to }: Delta, path: &str) -> Result<String> {
        let mut files = diff::changed(&self.store, from, to)?;
        files.retain(|file| file.path == path);
        let patch = diff_text::patch(&self.store, &files, &[], diff::DiffContext::Near)?;
        Ok(patch.find("\n@@").map_or(String::new(), |start| patch[start + 1..].to_owned()))
    }
}
