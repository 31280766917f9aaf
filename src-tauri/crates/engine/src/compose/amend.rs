//! The owner's amendments to a version.

use countersign_git::diff;
use countersign_model::{
    Code, ObjectId, Result,
    message::Message,
    text,
    version::{LeftOut, Version},
};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Composer, Work, left_out::set_findings_aside};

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
    pub fn amend(&self, last: &Version, work: &mut Work, amendment: &Amendment) -> Result<()> {
        match amendment {
            Amendment::LeaveOut { paths } => self.leave_out(last, work, paths),
            Amendment::PutBack { paths } => paths.iter().try_for_each(|path| self.put_back(work, path)),
            Amendment::Reword { message } => {
                let replaced = std::mem::replace(&mut work.message, Message::new(message)?);
                let sent = work.amendments.note.take();
                work.amendments.reworded_from =
                    sent.or(work.amendments.reworded_from.take()).or(Some(replaced));
                Ok(())
            }
        }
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
        let file = left_out.remove(index);
        let with_lines = self.with_files(file.base, std::slice::from_ref(&file), file.held_in)?;
        let tree =
            self.store.merge_trees(file.base, with_lines, work.commit)?.or_conflict("its later edits")?;
        work.commit = self.commit(tree, &[work.commit])?;
        if let Some(origin) = &mut work.origin {
            let tree = self.store.merge_trees(file.base, with_lines, origin.snapshot)?.tree;
            origin.snapshot = self.commit(tree, &[origin.snapshot])?;
        }
        work.findings.extend(file.findings);
        Ok(())
    }

    /// Fails if an import changes lines that are left out. An import names its files, so such a file is refused
    /// rather than skipped.
    pub(super) fn ensure_none_left_out(&self, files: &[LeftOut], from: ObjectId, to: ObjectId) -> Result<()> {
        for file in files {
            let without = self.without(to, file, from)?;
            for path in file.paths() {
                let now = self.store.entry(to, path)?;
                if now != self.store.entry(from, path)? && now != self.store.entry(without, path)? {
                    return Err(Code::InvalidPath
                        .because(format!(
                            "The owner has left this edit of {} out of this change set.",
                            text::quoted(path)
                        ))
                        .hint("Send the rest without it. Only the owner can put it back."));
                }
            }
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
        if let Some(origin) = &mut work.origin {
            let mut tree = self.store.tree_of(origin.snapshot)?;
            for file in &leaving {
                tree = self.without(tree, file, origin.snapshot_base)?;
            }
            origin.snapshot = self.commit(tree, &[origin.snapshot])?;
        }
        set_findings_aside(&mut work.findings, &mut leaving);
        for mut file in leaving {
            // Other lines of the file may be left out already.
            let known = work.amendments.left_out.extract_if(.., |known| known.path == file.path).next();
            if let Some(known) = known {
                let with_known = self.with_files(known.base, std::slice::from_ref(&known), known.held_in)?;
                let both = self.store.merge_trees(known.base, file.held_in, with_known)?.tree;
                file.held_in = self
                    .commit(self.with_files(file.base, std::slice::from_ref(&file), both)?, &[file.base])?;
            }
            work.amendments.left_out.push(file);
        }
        Ok(())
    }
}
