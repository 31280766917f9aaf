//! The owner's amendments to a version.

use countersign_git::{
    diff,
    lines::{self, edit},
};
use countersign_model::{
    Code, ObjectId, Result,
    file::{Entry, Side},
    finding::Rule,
    message::Message,
    text,
    version::{LeftOut, Version},
};
use serde::{Deserialize, Serialize};
use specta::Type;

use super::{Composer, Work, left_out::set_findings_aside};

pub const MAX_EDITED_BYTES: usize = 8 << 20;

/// A change that the owner makes to a version. Lines count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Amendment {
    LeaveOut {
        paths: Vec<String>,
    },
    PutBack {
        paths: Vec<String>,
    },
    /// Leaves out the run of changed lines that has this line.
    DropHunk {
        path: String,
        side: Side,
        line: u32,
    },
    /// Replaces the lines from `start` to `end`, both included.
    EditLines {
        path: String,
        start: u32,
        end: u32,
        text: String,
    },
    /// Replaces a file's text. With `edited_from`, only what differs from that text is changed.
    EditFile {
        path: String,
        text: String,
        edited_from: Option<String>,
    },
    /// Takes back the edit that made this version.
    UndoEdit {
        version: u32,
    },
    Reword {
        message: String,
    },
}

impl Composer<'_> {
    /// Applies an amendment to `work`, which starts as a copy of the version `last`.
    pub fn amend(&self, last: &Version, work: &mut Work, amendment: &Amendment) -> Result<()> {
        match amendment {
            Amendment::LeaveOut { paths } => self.leave_out(last, work, paths),
            Amendment::PutBack { paths } => paths.iter().try_for_each(|path| self.put_back(work, path)),
            Amendment::DropHunk { path, side, line } => self.drop_hunk(last, work, path, *side, *line),
            Amendment::EditLines { path, start, end, text } => self.edit_text(last, work, path, |before| {
                let range = (*start as usize).wrapping_sub(1)..*end as usize;
                edit::with_lines(before, range, text).ok_or_else(|| {
                    Code::InvalidArgument
                        .because(format!("{} has no lines {start} to {end}.", text::quoted(path)))
                        .hint("Select the lines again.")
                })
            }),
            Amendment::EditFile { path, text, edited_from } => self.edit_text(last, work, path, |before| {
                let text = edit::saved_like(before, text);
                match edited_from {
                    Some(from) => merge_edit(path, &edit::saved_like(before, from), before, &text),
                    None => Ok(text),
                }
            }),
            Amendment::UndoEdit { version } => self.undo_edit(last, work, *version),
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
                leaving.push(LeftOut { path, old_path, base, held_in, is_partial: false, findings });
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
        set_findings_aside(&mut work.findings, &mut leaving);
        for file in &leaving {
            self.forget_replaced_edits(last.key, work, &file.path)?;
        }
        self.keep_out(work, leaving)
    }

    fn drop_hunk(&self, last: &Version, work: &mut Work, path: &str, side: Side, line: u32) -> Result<()> {
        let file = last.file(path)?;
        let path = &file.path;
        let texts = self.store.text(file.old)?.zip(self.store.text(self.as_on_card(last, work, path)?)?);
        let rest = texts
            .and_then(|(old, new)| edit::without_hunk(&old, &new, side, (line as usize).checked_sub(1)?));
        let Some((entry, rest)) = file.old.and(file.new).zip(rest) else {
            return Err(Code::InvalidArgument
                .because(format!("{} has no hunk at line {line} that can be dropped.", text::quoted(path)))
                .hint("A new, deleted or binary file is left out as a whole."));
        };
        let rest = Entry { id: self.store.write_blob(&rest)?, ..entry };
        self.leave_lines_out(last.base, work, path, [entry, rest])?;
        self.forget_replaced_edits(last.key, work, path)
    }

    /// Takes some lines of a file out of `work`, which stands on `base`. `entries` are the file with and without them.
    pub(super) fn leave_lines_out(
        &self,
        base: ObjectId,
        work: &mut Work,
        path: &str,
        entries: [Entry; 2],
    ) -> Result<()> {
        let [whole, rest] = entries.map(Some);
        self.set_file(work, path, rest)?;
        let floor = self.store.tree_of(base)?;
        let base = self.commit(self.store.edited(floor, &[(path, rest)])?, &[base])?;
        let held_in = self.commit(self.store.edited(floor, &[(path, whole)])?, &[base])?;
        let findings =
            work.findings.extract_if(.., |it| it.rule == Rule::RewrittenDrop && it.path == path).collect();
        let lines =
            LeftOut { path: path.to_owned(), old_path: None, base, held_in, is_partial: true, findings };
        self.keep_out(work, vec![lines])
    }

    /// Records lines that have been taken out of `work`, so that they stay out of later versions.
    fn keep_out(&self, work: &mut Work, leaving: Vec<LeftOut>) -> Result<()> {
        if let Some(origin) = &mut work.origin {
            let mut tree = self.store.tree_of(origin.snapshot)?;
            for file in &leaving {
                tree = self.without(tree, file, origin.snapshot_base)?;
            }
            origin.snapshot = self.commit(tree, &[origin.snapshot])?;
        }
        for mut file in leaving {
            // Other lines of the file may be left out already.
            let known = work.amendments.left_out.extract_if(.., |known| known.path == file.path).next();
            if let Some(known) = known {
                file.is_partial &= known.is_partial;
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

/// Returns `on_card` with the changes from `from` to `to`.
fn merge_edit(path: &str, from: &str, on_card: &str, to: &str) -> Result<String> {
    let merge = lines::merge(from.as_bytes(), on_card.as_bytes(), to.as_bytes());
    match merge.conflicts.first() {
        None => Ok(String::from_utf8_lossy(&merge.text).into_owned()),
        Some(conflict) => Err(Code::Conflict
            .because(format!(
                "You edited {} at line {}, where the checkout and the card differ.",
                text::quoted(path),
                conflict.line
            ))
            .hint(
                "Your edit is still in the checkout. Propose the checkout, or edit the lines on the card.",
            )),
    }
}
