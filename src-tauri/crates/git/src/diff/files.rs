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

/// In git's order, with no renames and no counts. Folders that are the same on both sides are not
/// read, where libgit2's own comparison reads the whole of both trees.
pub fn changed(store: &Store, from: ObjectId, to: ObjectId) -> Result<Vec<FileChange>> {
    let root = |commit| store.tree_of(commit).map(|id| Some(Entry { id, mode: Mode::Folder }));
    let (mut files, mut due) = (Vec::new(), vec![(Vec::new(), [root(from)?, root(to)?])]);
    while let Some((name, sides @ [old, new])) = due.pop() {
        if old.or(new).is_some_and(|entry| entry.mode == Mode::Folder) {
            let inside = entries(store, sides)?.into_iter().rev().filter(|(_, [old, new])| old != new);
            due.extend(inside.map(|(inner, sides)| ([&name[..], &inner].concat(), sides)));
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

type Both = [Option<Entry>; 2];

/// What two folders hold, by name. A folder's name ends in a slash. libgit2 refuses one that has a name twice.
fn entries(store: &Store, folders: Both) -> Result<BTreeMap<Vec<u8>, Both>> {
    let mut found = BTreeMap::<_, Both>::new();
    for (side, folder) in folders.into_iter().enumerate() {
        let Some(folder) = folder else { continue };
        for item in &store.git.find_tree(folder.id.to_git()).in_store()? {
            let (mut name, entry) = (item.name_bytes().to_vec(), tree_entry(item));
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

    /// Its names sort differently as files and as folders.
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
        let ((_folder, store), mut random) = (store(), fastrand::Rng::with_seed(1));
        for _ in 0..30 {
            let [from, to] = [(); 2].map(|()| object_id(random_tree(&store, &mut random, 2)));
            let gits = crate::diff::raw::between(store.command(), from, to).unwrap();
            let gits: Vec<_> = gits.iter().map(|it| (path::escape(&it.path), it.added)).collect();
            let ours = changed(&store, from, to).unwrap().into_iter();
            assert_eq!(ours.map(|it| (it.path, it.status == Status::Added)).collect::<Vec<_>>(), gits);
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
