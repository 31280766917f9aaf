//! Which files differ between two trees.

use std::collections::BTreeMap;

use countersign_model::{
    ObjectId, Result,
    file::{Entry, FileChange, Mode, Status},
    path,
};

use crate::{
    libgit2::{InStore, ToGit, tree_entry},
    store::Store,
};

/// Lists the changed files in git's order, without renames or line counts. It skips folders that are the same
/// on both sides, whereas libgit2's own comparison reads the whole of both trees.
pub fn changed(store: &Store, from: ObjectId, to: ObjectId) -> Result<Vec<FileChange>> {
    let root = |commit| store.tree_of(commit).map(|id| Some(Entry { id, mode: Mode::Folder }));
    let mut files = Vec::new();
    let mut pending = vec![(Vec::new(), [root(from)?, root(to)?])];
    while let Some((name, sides @ [old, new])) = pending.pop() {
        if old.or(new).is_some_and(|entry| entry.mode == Mode::Folder) {
            let inside = entries(store, sides)?.into_iter().rev().filter(|(_, [old, new])| old != new);
            pending.extend(inside.map(|(inner, sides)| ([&name[..], &inner].concat(), sides)));
            continue;
        }
        let status = match sides {
            [None, _] => Status::Added,
            [_, None] => Status::Deleted,
            _ => Status::Modified,
        };
        let path = path::escape(&name);
        files.push(FileChange { path, status, old_path: None, old, new, additions: 0, deletions: 0 });
    }
    Ok(files)
}

type EntryPair = [Option<Entry>; 2];

/// Returns the entries of two folders, by name. A folder's name ends in a slash. libgit2 refuses a tree that
/// has a name twice.
fn entries(store: &Store, folders: EntryPair) -> Result<BTreeMap<Vec<u8>, EntryPair>> {
    let mut found = BTreeMap::<_, EntryPair>::new();
    for (side, folder) in folders.into_iter().enumerate() {
        let Some(folder) = folder else { continue };
        for item in &store.git.find_tree(folder.id.to_git()).in_store()? {
            let mut name = item.name_bytes().to_vec();
            let entry = tree_entry(item);
            name.extend((entry.mode == Mode::Folder).then_some(b'/'));
            found.entry(name).or_default()[side] = Some(entry);
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests {
    use countersign_model::Code;

    use super::*;
    use crate::libgit2::object_id;

    fn store() -> (tempfile::TempDir, Store) {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::create(folder.path()).unwrap();
        (folder, store)
    }

    /// Builds a random tree whose names sort differently as files and as folders.
    fn random_tree(store: &Store, random: &mut fastrand::Rng, depth: u32) -> git2::Oid {
        let mut tree = store.git.treebuilder(None).unwrap();
        for name in ["a", "a-b", "a.b", "a0", "b"] {
            let blob = store.git.blob(&[random.u8(..2)]).unwrap();
            match random.u8(..6) {
                0 | 1 if depth > 0 => tree.insert(name, random_tree(store, random, depth - 1), 0o040_000),
                2 => tree.insert(name, blob, 0o100_644),
                3 => tree.insert(name, blob, random.choice([0o100_755, 0o120_000, 0o160_000]).unwrap()),
                _ => continue,
            }
            .unwrap();
        }
        tree.write().unwrap()
    }

    #[test]
    fn the_changed_files_are_those_that_git_lists() {
        let (_folder, store) = store();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| object_id(random_tree(&store, &mut random, 2)));
            let expected = crate::diff::raw::between(store.command(), from, to).unwrap();
            let expected: Vec<_> = expected.iter().map(|it| (path::escape(&it.path), it.added)).collect();
            let ours = changed(&store, from, to).unwrap().into_iter();
            assert_eq!(ours.map(|it| (it.path, it.status == Status::Added)).collect::<Vec<_>>(), expected);
        }
    }

    #[test]
    fn a_folder_with_one_name_twice_is_refused() {
        let (_folder, store) = store();
        let entry =
            |content| [b"100644 a\0", store.write_blob(content).unwrap().to_git().as_bytes()].concat();
        let tree =
            |bytes: &[u8]| object_id(store.git.odb().unwrap().write(git2::ObjectType::Tree, bytes).unwrap());

        let listed = changed(&store, tree(b""), tree(&[entry(b"hidden"), entry(b"shown")].concat()));

        assert_eq!(listed.unwrap_err().code, Code::GitFailed);
    }
}
