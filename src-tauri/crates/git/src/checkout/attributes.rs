//! Reads the git attributes that a tree in the store sets on its own files.

use std::collections::BTreeSet;

use countersign_model::{
    ObjectId, Result,
    file::{Entry, Mode},
    path,
};
use countersign_system::home_folder::HomeFolder;

use crate::store::Store;

/// Returns the first of `paths` that has a `filter` attribute, and that filter's name.
pub fn first_filtered(
    home: &HomeFolder,
    store: &Store,
    tree: ObjectId,
    paths: &BTreeSet<String>,
) -> Result<Option<(String, String)>> {
    let folders: BTreeSet<&str> = paths
        .iter()
        .flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..=end]))
        .chain([""])
        .collect();
    let mut rules = Vec::new();
    let mut mentions_filter = false;
    for file in folders.into_iter().map(|folder| format!("{folder}.gitattributes")) {
        let Some(Entry { id, mode }) = store.entry(tree, &file)? else { continue };
        if !matches!(mode, Mode::Folder | Mode::Submodule) {
            mentions_filter |= memchr::memmem::find(&store.blob(id)?, b"filter").is_some();
            rules.push(format!("{:o} {id}\t{file}\0", mode.bits()));
        }
    }
    if !mentions_filter {
        return Ok(None);
    }
    // An index of the attribute files alone, which is quick however large the tree is.
    let scratch = home.scratch()?;
    let git = || store.command().env("GIT_INDEX_FILE", scratch.path().join("index"));
    git().args(["update-index", "-z", "--index-info"]).input(rules.concat()).run()?;
    let input: String = paths.iter().flat_map(|path| [path, "\0"]).collect();
    let output = git().args(["check-attr", "--cached", "-z", "--stdin", "filter"]).input(input).run()?;
    Ok(filters(&output).into_iter().next())
}

/// Parses the output of `git check-attr -z filter` into pairs of path and filter name.
pub fn filters(output: &[u8]) -> Vec<(String, String)> {
    let fields: Vec<_> = output.split(|byte| *byte == 0).map(path::escape).collect();
    let set = fields.chunks_exact(3).filter(|found| !matches!(&*found[2], "unspecified" | "unset"));
    set.map(|found| (found[0].to_string(), found[2].to_string())).collect()
}
