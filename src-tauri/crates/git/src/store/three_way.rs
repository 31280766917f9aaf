//! The three-way merges that composing makes. Changes to neighbouring lines do not conflict in them.

use countersign_model::{
    Code, Error, ObjectId, Result, file,
    file::{Entry, Mode},
    path, text,
};
use git2::{IndexConflict, IndexEntry};

use super::Store;
use crate::{
    libgit2::{InStore, ToGit, object_id},
    lines,
    lines::LineConflict,
};

/// A larger file is merged as a whole, like a binary one.
const MAX_TEXT_BYTES: usize = 8 << 20;

pub struct TreeMerge {
    /// The merged tree, with our side of each conflict.
    pub tree: ObjectId,
    pub conflicts: Vec<Conflict>,
}

/// A file that the two sides have changed in different ways.
pub struct Conflict {
    pub path: String,
    /// Empty if the conflict is about the whole file: a deletion, a rename, or content that is not text.
    lines: Vec<LineConflict>,
}

impl TreeMerge {
    pub fn clean(tree: ObjectId) -> Self {
        Self { tree, conflicts: Vec::new() }
    }

    pub fn is_clean(&self) -> bool {
        self.conflicts.is_empty()
    }

    /// Returns the tree, or a `conflict` error that shows the lines. `with` names their side.
    pub fn or_conflict(self, with: &str) -> Result<ObjectId> {
        if self.is_clean() { Ok(self.tree) } else { Err(Conflict::error(&self.conflicts, with)) }
    }
}

impl Conflict {
    fn error(conflicts: &[Self], with: &str) -> Error {
        let paths: Vec<_> = conflicts.iter().map(|conflict| &conflict.path).collect();
        let mut error =
            Code::Conflict.because(format!("The change conflicts with {with} in {}.", text::listed(&paths)));
        let excerpt: String = conflicts.iter().map(|conflict| conflict.excerpt(with)).collect();
        error.excerpt = Some(text::excerpt(&excerpt));
        error
    }

    /// Returns both sides of the conflicting lines, between git's markers.
    pub fn excerpt(&self, with: &str) -> String {
        let path = text::one_line(&self.path);
        if self.lines.is_empty() {
            return format!("{path}: one side has deleted, moved or replaced the whole file\n");
        }
        let show = |LineConflict { line, ours, theirs }: &LineConflict| {
            let [ours, theirs] = [ours, theirs]
                .map(|side| text::readable(side).lines().map(|line| format!("{line}\n")).collect::<String>());
            format!("{path}:{line}\n<<<<<<< the change\n{ours}=======\n{theirs}>>>>>>> {with}\n")
        };
        self.lines.iter().map(show).collect()
    }
}

impl Store {
    /// Applies the changes from `base` to `theirs` on top of `ours`. Each is a tree or a commit.
    pub fn merge_trees(&self, base: ObjectId, ours: ObjectId, theirs: ObjectId) -> Result<TreeMerge> {
        let [base, ours, theirs] = [self.find_tree(base)?, self.find_tree(ours)?, self.find_tree(theirs)?];
        if base.id() == theirs.id() || ours.id() == theirs.id() {
            Ok(TreeMerge::clean(object_id(ours.id())))
        } else if base.id() == ours.id() {
            Ok(TreeMerge::clean(object_id(theirs.id())))
        } else {
            self.finish_merge(self.git.merge_trees(&base, &ours, &theirs, None).in_store()?)
        }
    }

    /// Merges two commits, from the base that their history gives.
    pub fn merge_commits(&self, ours: ObjectId, theirs: ObjectId) -> Result<TreeMerge> {
        if self.contains(ours, theirs)? {
            Ok(TreeMerge::clean(self.tree_of(ours)?))
        } else if self.contains(theirs, ours)? {
            Ok(TreeMerge::clean(self.tree_of(theirs)?))
        } else {
            self.finish_merge(self.merged_index(ours, theirs)?)
        }
    }

    /// Merges one file. Returns its entry, with our side of each conflict, and the conflict if there is one.
    pub fn merge_file(
        &self,
        path: &str,
        [base, ours, theirs]: [Option<Entry>; 3],
    ) -> Result<(Option<Entry>, Option<Conflict>)> {
        if base == theirs || ours == theirs {
            return Ok((ours, None));
        } else if base == ours {
            return Ok((theirs, None));
        }
        let conflict = |lines| Some(Conflict { path: path.to_owned(), lines });
        let (Some(our_file), Some(their_file)) = (ours, theirs) else {
            return Ok((ours, conflict(Vec::new())));
        };
        let (Some(base_text), Some(our_text), Some(their_text)) =
            (self.text(base)?, self.text(ours)?, self.text(theirs)?)
        else {
            return Ok((ours, conflict(Vec::new())));
        };
        let merge = lines::merge(&base_text, &our_text, &their_text);
        let mode =
            if base.is_some_and(|base| base.mode == our_file.mode) { their_file.mode } else { our_file.mode };
        let entry = Entry { id: self.write_blob(&merge.text)?, mode };
        Ok((Some(entry), if merge.conflicts.is_empty() { None } else { conflict(merge.conflicts) }))
    }

    /// Returns a file's content if it can be merged by lines. A missing file is empty.
    pub fn text(&self, file: Option<Entry>) -> Result<Option<Vec<u8>>> {
        match file {
            None => Ok(Some(Vec::new())),
            Some(Entry { id, mode: Mode::File | Mode::Executable }) if self.size(id)? <= MAX_TEXT_BYTES => {
                Ok(Some(self.blob(id)?).filter(|content| !file::is_binary(content)))
            }
            Some(_) => Ok(None),
        }
    }

    /// Merges again the files in which libgit2 has found a conflict.
    fn finish_merge(&self, index: git2::Index) -> Result<TreeMerge> {
        let mut conflicts = Vec::new();
        let tree = self.resolve_conflicts(index, |IndexConflict { ancestor, our, their }| {
            let sides = [&ancestor, &our, &their].map(|side| {
                side.as_ref().map(|it| Entry { id: object_id(it.id), mode: Mode::from_bits(it.mode as i32) })
            });
            let name = our.as_ref().or(their.as_ref()).or(ancestor.as_ref()).map(|it| path::escape(&it.path));
            let path = name.unwrap_or_default();
            if our.is_none() || their.is_none() {
                conflicts.push(Conflict { path, lines: Vec::new() });
                return Ok(our);
            }
            let (merged, conflict) = self.merge_file(&path, sides)?;
            conflicts.extend(conflict);
            Ok(our.zip(merged).map(|(our, Entry { id, mode })| IndexEntry {
                id: id.to_git(),
                mode: mode.bits() as u32,
                ..our
            }))
        })?;
        Ok(TreeMerge { tree, conflicts })
    }
}
