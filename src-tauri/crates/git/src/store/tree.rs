//! Reading and editing trees.

use std::collections::BTreeSet;

use countersign_model::{
    ObjectId, Result,
    file::{Entry, Mode},
    path,
};
use countersign_system::os;
use git2::{ErrorCode, build::TreeUpdateBuilder};

use super::Store;
use crate::libgit2::{InStore, ToGit, object_id, store_error, tree_entry};

/// Wherever these take a tree, a commit stands for its tree. Paths are as [`path::escape`] writes them.
impl Store {
    pub fn find_tree(&self, id: ObjectId) -> Result<git2::Tree<'_>> {
        self.git.find_object(id.to_git(), None).in_store()?.peel_to_tree().in_store()
    }

    pub fn tree_of(&self, commit: ObjectId) -> Result<ObjectId> {
        Ok(object_id(self.find_tree(commit)?.id()))
    }

    pub fn entry(&self, tree: ObjectId, path: &str) -> Result<Option<Entry>> {
        match self.find_tree(tree)?.get_path(&os::path_from_bytes(&path::unescape(path))) {
            Ok(entry) => Ok(Some(tree_entry(entry))),
            Err(error) if error.code() == ErrorCode::NotFound => Ok(None),
            Err(error) => Err(store_error(error)),
        }
    }

    pub fn entries(&self, tree: ObjectId) -> Result<Vec<(String, Entry)>> {
        let named = |entry: git2::TreeEntry| (path::escape(entry.name_bytes()), tree_entry(entry));
        Ok(self.find_tree(tree)?.iter().map(named).collect())
    }

    /// Reads the regular file at `path`, matching names without regard to ASCII case.
    pub fn read_file_ignoring_case(&self, tree: ObjectId, path: &str) -> Result<Option<Vec<u8>>> {
        self.find_file_ignoring_case(tree, path)?.map(|(_, blob)| self.blob(blob)).transpose()
    }

    /// Like [`Self::read_file_ignoring_case`], but returns the file's own path and its blob.
    pub fn find_file_ignoring_case(&self, tree: ObjectId, path: &str) -> Result<Option<(String, ObjectId)>> {
        let (name, rest) = path.split_once('/').map_or((path, None), |(name, rest)| (name, Some(rest)));
        let found = self.entries(tree)?.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        match (found, rest) {
            (Some((name, Entry { id, mode: Mode::Folder })), Some(rest)) => Ok(self
                .find_file_ignoring_case(id, rest)?
                .map(|(rest, blob)| (format!("{name}/{rest}"), blob))),
            (Some((name, Entry { id, mode: Mode::File | Mode::Executable })), None) => Ok(Some((name, id))),
            _ => Ok(None),
        }
    }

    /// Returns `tree` with each path set to its entry, or removed. No path may lie inside another.
    pub fn edited(&self, tree: ObjectId, edits: &[(&str, Option<Entry>)]) -> Result<ObjectId> {
        let mut in_the_way = BTreeSet::new();
        for &(path, new) in edits {
            let old = self.entry(tree, path)?;
            if old.is_some_and(|old| new.is_none_or(|new| new.mode != old.mode)) {
                in_the_way.insert(path);
            }
            for folder in path.match_indices('/').map(|(end, _)| &path[..end]) {
                if new.is_some() && self.entry(tree, folder)?.is_some_and(|entry| entry.mode != Mode::Folder)
                {
                    in_the_way.insert(folder);
                }
            }
        }
        // libgit2 cannot change an entry's kind in one step, so removals go first.
        let mut tree = self.find_tree(tree)?;
        if !in_the_way.is_empty() {
            let mut removals = TreeUpdateBuilder::new();
            for path in in_the_way {
                removals.remove(path::unescape(path));
            }
            tree = self.git.find_tree(removals.create_updated(&self.git, &tree).in_store()?).in_store()?;
        }
        let mut additions = TreeUpdateBuilder::new();
        for &(path, new) in edits {
            if let Some(new) = new {
                additions.upsert(path::unescape(path), new.id.to_git(), new.mode.to_git());
            }
        }
        Ok(object_id(additions.create_updated(&self.git, &tree).in_store()?))
    }

    /// Returns `tree` with these paths as they are in `source`.
    pub fn grafted(&self, tree: ObjectId, paths: &[&str], source: ObjectId) -> Result<ObjectId> {
        let edits: Result<Vec<_>> = paths.iter().map(|path| Ok((*path, self.entry(source, path)?))).collect();
        self.edited(tree, &edits?)
    }
}
