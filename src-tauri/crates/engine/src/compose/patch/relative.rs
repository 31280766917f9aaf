//! Recognises a patch whose paths start in a folder, as `git diff --relative` writes them.
//!
//! Nothing in such a patch says so. The evidence is the checkout, and the folder that it is proposed from.

use std::collections::HashMap;

use countersign_git::{checkout::View, diff, store::Store};
use countersign_model::{
    Error, ObjectId, Result,
    file::{FileChange, Mode},
    path, text,
};

use super::invalid;

/// Refuses the change from `base` to `patched` if it seems to be meant for a folder below the root.
/// `started_in` is the current folder, counted from the root.
pub fn ensure_from_root(
    store: &Store,
    (base, patched): (ObjectId, ObjectId),
    checkout: Option<&View>,
    started_in: &str,
) -> Result<()> {
    let files = diff::changed(store, base, patched)?;
    let Some(first) = files.first() else { return Ok(()) };
    let edits = checkout.and_then(|view| view.edits().ok()).unwrap_or_default();
    let edits: HashMap<_, _> = edits.iter().map(|edit| (path::escape(&edit.path), edit.new_id())).collect();
    let is_made_in = |folder: &str| {
        files.iter().all(|file| {
            let id = file.new.map_or(ObjectId::from_bytes([0; 20]), |new| new.id).to_string();
            edits.get(&format!("{folder}{}", file.path)) == Some(&id.as_str())
        })
    };
    if is_made_in("") {
        return Ok(());
    }
    let folders = edits.keys().filter_map(|edited| edited.strip_suffix(&first.path));
    if let Some(folder) = folders.filter(|folder| folder.ends_with('/') && is_made_in(folder)).min() {
        return Err(relative_path_error(folder, first, "The checkout has this very change there"));
    }
    let here = format!("{started_in}/");
    if !started_in.is_empty() && fits_in(store, base, &here, &files)? {
        return Err(relative_path_error(&here, first, "It is proposed from there, and fits there too"));
    }
    Ok(())
}

/// Returns whether the changes would also apply with their paths counted from `folder`.
fn fits_in(store: &Store, base: ObjectId, folder: &str, files: &[FileChange]) -> Result<bool> {
    for file in files {
        let there =
            store.entry(base, &format!("{folder}{}", file.path))?.filter(|entry| entry.mode != Mode::Folder);
        if file.path.starts_with(folder) || there.is_some() != file.old.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn relative_path_error(folder: &str, file: &FileChange, evidence: &str) -> Error {
    let [name, folder] = [&file.path, folder].map(text::quoted);
    invalid(&format!(
        "names {name}, and seems to count its paths from {folder}, as with --relative. {evidence}"
    ))
    .hint("Make it with `git diff --no-relative`, and propose it from the repository's root.")
}
