//! The changes between two trees, and how much of them a third tree has.

use std::collections::{HashMap, HashSet};

use countersign_model::{
    ObjectId, Result,
    file::{Entry, FileChange, Mode},
};

use crate::{diff, lines, store::Store};

/// The changes from one tree or commit to another.
#[derive(Clone, Copy)]
pub struct Delta {
    pub from: ObjectId,
    pub to: ObjectId,
}

/// Whether a file that is gone counts as held, if a new one resembles it.
#[derive(Clone, Copy, PartialEq)]
pub enum Renames {
    Followed,
    Ignored,
}

/// How much of a delta a tree has. Lines that the tree has changed again are in neither list.
#[derive(Default)]
pub struct Presence {
    /// The files in which the tree has some of the changes.
    pub held: Vec<String>,
    /// The files in which some lines are still as they were before.
    pub missing: Vec<String>,
    /// Whether some of `held`, and some of `missing`, are files that were there before the delta.
    holds_old_file: bool,
    lacks_old_file: bool,
}

impl Presence {
    /// Whether the tree builds on the whole delta.
    pub fn is_whole(&self) -> bool {
        self.missing.is_empty() && !self.held.is_empty()
    }

    /// Whether the tree builds on the delta, and may have taken a smaller part of it back. New files alone do not
    /// count, since a stash or a reset leaves those behind.
    pub fn is_built_on(&self) -> bool {
        let is_left_behind = self.lacks_old_file && !self.holds_old_file;
        let gone = self.missing.iter().filter(|path| !self.held.contains(path)).count();
        !self.held.is_empty() && !is_left_behind && gone <= self.held.len()
    }
}

impl Delta {
    /// Compares the delta with `tree`, in the files that `covers` accepts. It writes nothing.
    pub fn presence(self, store: &Store, tree: ObjectId, covers: impl Fn(&str) -> bool) -> Result<Presence> {
        self.presence_with(Renames::Followed, store, tree, covers)
    }

    pub fn presence_with(
        self,
        renames: Renames,
        store: &Store,
        tree: ObjectId,
        covers: impl Fn(&str) -> bool,
    ) -> Result<Presence> {
        let mut presence = Presence::default();
        let mut may_have_moved = false;
        for file in diff::changed(store, self.from, self.to)?.into_iter().filter(|file| covers(&file.path)) {
            let now = file_at(store, tree, &file.path)?;
            let (is_held, is_missing) = compare(store, &file, now)?;
            may_have_moved |= is_missing && now.is_none();
            presence.holds_old_file |= is_held && file.old.is_some();
            presence.lacks_old_file |= is_missing && file.old.is_some();
            presence.held.extend(is_held.then(|| file.path.clone()));
            presence.missing.extend(is_missing.then_some(file.path));
        }
        if may_have_moved && renames == Renames::Followed {
            let changed = diff::changed(store, self.to, tree)?;
            for (from, to) in diff::renames(store, &changed)? {
                let is_new = file_at(store, self.from, &changed[to].path)?.is_none();
                presence
                    .held
                    .extend(presence.missing.extract_if(.., |path| is_new && *path == changed[from].path));
            }
        }
        Ok(presence)
    }

    /// Returns `tree` with whatever it lacks of the delta, in the files that `covers` accepts. Its own changes to the same lines stay.
    pub fn fill(self, store: &Store, tree: ObjectId, covers: impl Fn(&str) -> bool) -> Result<ObjectId> {
        self.fill_with(Renames::Followed, store, tree, covers)
    }

    pub fn fill_with(
        self,
        renames: Renames,
        store: &Store,
        tree: ObjectId,
        covers: impl Fn(&str) -> bool,
    ) -> Result<ObjectId> {
        let mut edits = Vec::new();
        let missing = self.presence_with(renames, store, tree, covers)?.missing;
        for path in &missing {
            let sides = [
                file_at(store, self.from, path)?,
                file_at(store, tree, path)?,
                file_at(store, self.to, path)?,
            ];
            edits.push((path.as_str(), store.merge_file(path, sides)?.0));
        }
        // Removals go first, so that a folder can take the place of a file.
        let (removed, mut written): (Vec<_>, Vec<_>) =
            edits.into_iter().partition(|(_, entry)| entry.is_none());
        let tree = store.edited(tree, &removed)?;
        let mut blocked = HashSet::new();
        for (path, _) in &written {
            if is_in_the_way(store, tree, path)? {
                blocked.insert(*path);
            }
        }
        written.retain(|(path, _)| !blocked.contains(path));
        store.edited(tree, &written)
    }
}

/// Returns the entry at a path, unless that is a folder.
pub fn file_at(store: &Store, tree: ObjectId, path: &str) -> Result<Option<Entry>> {
    Ok(store.entry(tree, path)?.filter(|entry| entry.mode != Mode::Folder))
}

/// Whether writing a file at `path` would replace a folder, or a file above it.
fn is_in_the_way(store: &Store, tree: ObjectId, path: &str) -> Result<bool> {
    for (end, _) in path.match_indices('/') {
        if file_at(store, tree, &path[..end])?.is_some() {
            return Ok(true);
        }
    }
    Ok(store.entry(tree, path)?.is_some_and(|entry| entry.mode == Mode::Folder))
}

/// Returns whether `now` has some of a file's change, and whether it lacks some.
fn compare(store: &Store, file: &FileChange, now: Option<Entry>) -> Result<(bool, bool)> {
    if now == file.new {
        return Ok((true, false));
    } else if now == file.old || file.new.is_none() {
        return Ok((false, true));
    }
    let (Some(entry), Some(old), Some(new), Some(text)) =
        (now, store.text(file.old)?, store.text(file.new)?, store.text(now)?)
    else {
        return Ok((false, false));
    };
    let [old_mode, new_mode] = [file.old, file.new].map(|side| side.map(|side| side.mode));
    let lacks_mode = old_mode != new_mode && old_mode == Some(entry.mode);
    let is_missing =
        lacks_mode || (lines::merge(&old, &text, &new).text != text && !has_moved_lines(&old, &new, &text));

    let [old_lines, new_lines] = [&old, &new].map(|side| lines::lines(side));
    let since_old = lines::hunks(&old, &text);
    let since_new = lines::hunks(&new, &text);
    let is_held = lines::hunks(&old, &new).into_iter().any(|hunk| {
        let mut added = hunk.new.clone().filter(|line| !new_lines[*line].trim_ascii().is_empty()).peekable();
        if added.peek().is_some() {
            return added.any(|line| !lines::changes_any(&since_new, &(line..line + 1)));
        }
        let is_blank = old_lines[hunk.old.clone()].iter().all(|line| line.trim_ascii().is_empty());
        !is_blank && lines::changes_any(&since_old, &hunk.old)
    });
    Ok((is_held, is_missing))
}

/// Whether `text` has gained and lost each line that `new` has, wherever in the file.
fn has_moved_lines(old: &[u8], new: &[u8], text: &[u8]) -> bool {
    let mut counts = HashMap::<_, [usize; 3]>::new();
    for (side, content) in [old, new, text].into_iter().enumerate() {
        for line in lines::lines(content) {
            counts.entry(line).or_default()[side] += 1;
        }
    }
    counts.values().any(|[old, new, _]| new > old)
        && counts
            .values()
            .all(|[old, new, text]| if new > old { text >= new } else { new == old || text <= new })
}
