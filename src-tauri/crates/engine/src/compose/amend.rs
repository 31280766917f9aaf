//! The owner's amendments to a version, and how they carry over to the agent's later versions.

use countersign_git::diff;
use countersign_model::{
    Code, ObjectId, Result,
    change_set::ChangeSet,
    feedback::Subject,
    finding::Finding,
    message::Message,
    text,
    version::{Amendments, Footing, LeftOut, Version},
};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{CheckoutInput, Composer, Work};

/// A change that the owner makes to a version.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Amendment {
    LeaveOut { paths: Vec<String> },
    PutBack { paths: Vec<String> },
    Reword { message: String },
}

impl Composer<'_> {
    /// Applies an amendment to `work`, which starts as a copy of the version `last`.
    pub fn amend(
        &self,
        change_set: &ChangeSet,
        last: &Version,
        work: &mut Work,
        amendment: &Amendment,
    ) -> Result<()> {
        match amendment {
            Amendment::LeaveOut { paths } => self.leave_out(last, work, paths)?,
            Amendment::PutBack { paths } => paths.iter().try_for_each(|path| self.put_back(work, path))?,
            Amendment::Reword { message } => {
                let replaced = std::mem::replace(&mut work.message, Message::new(message)?);
                work.amendments.reworded_from.get_or_insert(replaced);
                return Ok(());
            }
        }
        // The branch or an earlier version has the files as they were, so the agent must build on this one.
        if let Some(origin) = &mut work.origin
            && (change_set.branch_tip.is_some() || origin.footing.carried.is_some())
        {
            let next = change_set.version + 1;
            origin.footing = Footing { anchor: Some(change_set.version_key(next)), carried: Some(next) };
        }
        Ok(())
    }

    fn leave_out(&self, last: &Version, work: &mut Work, paths: &[String]) -> Result<()> {
        let mut leaving: Vec<LeftOut> = Vec::new();
        for path in paths {
            let file = last.file(path)?;
            if leaving.iter().all(|other| other.path != file.path) {
                let path = file.path.clone();
                let old_path = file.old_path.clone();
                let base = last.base;
                let held_in = last.composition;
                let findings = Vec::new();
                leaving.push(LeftOut { path, old_path, base, held_in, findings });
            }
        }
        let tree = self.with_files(work.commit, &leaving, last.base)?;
        let mut lost = diff::changed_paths(&self.store, work.commit, tree)?;
        lost.retain(|path| leaving.iter().flat_map(LeftOut::paths).all(|own| own != path));
        if let Some(other) = lost.iter().min() {
            return Err(Code::InvalidArgument
                .because(format!("That would take {} out too, which is in its place.", text::quoted(other)))
                .hint("Leave that out first."));
        }
        work.commit = self.store.private_commit(tree, &[work.commit])?;
        if let Some(base) = work.origin.as_ref().map(|origin| origin.snapshot_base) {
            self.amend_snapshot(work, &leaving, base)?;
        }
        set_findings_aside(&mut work.findings, &mut leaving);
        // A colleague's edit can bring a file that is left out on to the card again.
        work.amendments.left_out.retain(|known| leaving.iter().all(|file| file.path != known.path));
        work.amendments.left_out.extend(leaving);
        Ok(())
    }

    fn put_back(&self, work: &mut Work, path: &str) -> Result<()> {
        let left_out = &mut work.amendments.left_out;
        let path = path.strip_prefix("./").unwrap_or(path);
        let index =
            left_out.iter().position(|file| file.paths().any(|own| own == path)).ok_or_else(|| {
                Code::NotFound
                    .because(format!("{} is not left out.", text::quoted(path)))
                    .hint("The card lists the files that are.")
            })?;
        let returning = [left_out.remove(index)];
        let [LeftOut { base, held_in, findings, .. }] = &returning;
        let change = self.store.private_commit(self.with_files(*base, &returning, *held_in)?, &[*base])?;
        work.commit = self.store.merge(work.commit, change)?.or_conflict(&self.repository.target)?;
        work.findings.extend_from_slice(findings);
        self.amend_snapshot(work, &returning, *held_in)
    }

    fn amend_snapshot(&self, work: &mut Work, files: &[LeftOut], source: ObjectId) -> Result<()> {
        let Some(origin) = &mut work.origin else { return Ok(()) };
        let before = origin.amended.unwrap_or(origin.snapshot);
        origin.amended = Some(self.store.private_commit(self.with_files(before, files, source)?, &[before])?);
        Ok(())
    }

    /// Returns the tree of `onto`, with these files as `source` has them. One path may lie inside another.
    pub(super) fn with_files(&self, onto: ObjectId, files: &[LeftOut], source: ObjectId) -> Result<ObjectId> {
        let mut paths = files.iter().flat_map(LeftOut::paths);
        paths.try_fold(self.store.tree_of(onto)?, |tree, path| self.store.grafted(tree, &[path], source))
    }

    /// Returns the message and amendments of an agent's next version. The owner's wording is kept until it is
    /// published, and after that for as long as the agent sends the same message.
    pub(super) fn inherited(
        &self,
        change_set: &ChangeSet,
        message: Message,
    ) -> Result<(Message, Amendments)> {
        Ok(match self.newest_version(change_set)? {
            Some(last) if last.has_message(&message) => (last.message, last.amendments),
            Some(last) if self.has_unpublished_rewording(change_set)? => {
                (last.message, Amendments { reworded_from: Some(message), ..last.amendments })
            }
            Some(last) => (message, Amendments { reworded_from: None, ..last.amendments }),
            None => (message, Amendments::default()),
        })
    }

    fn has_unpublished_rewording(&self, change_set: &ChangeSet) -> Result<bool> {
        let mut all_feedback = self.home.journal.feedback_of(change_set.id)?.into_iter();
        Ok(all_feedback.any(|feedback| {
            feedback.subject == Subject::Reworded && Some(feedback.version) > change_set.published_version
        }))
    }

    /// Returns the files that stay out of a new change set, since the checkout still has the edits that were
    /// left out of its last one. A file returns when its edits are undone, or when the agent asks for it by
    /// name.
    pub(super) fn still_left_out(&self, revision: &CheckoutInput) -> Result<Vec<LeftOut>> {
        let last = revision.last.map(|last| self.newest_version(last)).transpose()?.flatten();
        let base = self.base_of(revision.snapshot.head)?;
        let mut still_out = Vec::new();
        for file in last.into_iter().flat_map(|last| last.amendments.left_out) {
            let named = revision.paths.iter().any(|path| path.as_str() == file.path);
            let undone = revision.covers(&file.path)
                && self.store.entry(revision.snapshot.tree, &file.path)?
                    == self.store.entry(base, &file.path)?;
            if !named && !undone {
                still_out.push(file);
            }
        }
        Ok(still_out)
    }

    /// Keeps the checkout's newest edits of the files that are left out, for the owner to put back.
    pub(super) fn hold_back(&self, revision: &CheckoutInput, work: &mut Work) -> Result<()> {
        for file in work.amendments.left_out.iter_mut().filter(|file| revision.covers(&file.path)) {
            file.base = self.base_of(revision.snapshot.head)?;
            let tree = self.with_files(file.base, std::slice::from_ref(file), revision.snapshot.tree)?;
            file.held_in = self.store.private_commit(tree, &[file.base])?;
            file.findings.clear();
        }
        set_findings_aside(&mut work.findings, &mut work.amendments.left_out);
        Ok(())
    }

    /// Fails if an import changes a file that is left out. An import names its files, so such a file is
    /// refused rather than skipped.
    pub(super) fn ensure_none_left_out(&self, files: &[LeftOut], from: ObjectId, to: ObjectId) -> Result<()> {
        for path in files.iter().flat_map(LeftOut::paths) {
            if self.store.entry(from, path)? != self.store.entry(to, path)? {
                return Err(Code::InvalidPath
                    .because(format!("The owner has left {} out of this change set.", text::quoted(path)))
                    .hint("Send the rest without it. Only the owner can put it back."));
            }
        }
        Ok(())
    }
}

/// Moves each finding about a left-out file from `findings` to that file.
fn set_findings_aside(findings: &mut Vec<Finding>, files: &mut [LeftOut]) {
    for file in files {
        let own: Vec<_> =
            findings.extract_if(.., |finding| file.paths().any(|path| path == finding.path)).collect();
        file.findings.extend(own);
    }
}
