//! Folders that a tool made, and that nothing told git to ignore.

use std::collections::{BTreeMap, HashMap, HashSet};

use countersign_model::{
    Result,
    file::Status,
    finding::{Finding, Rule},
    text,
    version::Version,
};

use crate::store::Store;

/// Only tools make folders of these names.
const TOOLS_FOLDERS: &str = "node_modules bower_components .pnpm-store .next .nuxt .svelte-kit .turbo .parcel-cache \
                             .angular __pycache__ .pytest_cache .mypy_cache .ruff_cache .tox .venv site-packages \
                             .gradle .terraform .dart_tool DerivedData CMakeFiles";
/// Python's environments, Cargo's `target` and many caches hold one of these.
const MARKERS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
/// People use these names too, so such a folder counts once it has [`MIN_OUTPUT_FILES`] files.
const OUTPUT_FOLDERS: &str = "dist build _build out target vendor Pods coverage htmlcov obj .cache";
const MIN_OUTPUT_FILES: usize = 20;
/// Nobody writes or reads this many new files, wherever they are.
const MAX_NEW_FILES: usize = 10_000;

/// Returns a finding for each generated folder that the version adds. A folder that the target already has is
/// committed on purpose.
pub fn findings(store: &Store, version: &Version) -> Result<Vec<Finding>> {
    let added: Vec<_> = version
        .files
        .iter()
        .filter(|file| file.status == Status::Added)
        .map(|file| file.path.as_str())
        .collect();
    let marked: HashSet<_> = added
        .iter()
        .filter_map(|path| path.rsplit_once('/'))
        .filter(|(_, name)| MARKERS.contains(name))
        .map(|(folder, _)| folder)
        .collect();
    let mut file_counts = HashMap::<&str, usize>::new();
    for folder in added.iter().flat_map(|path| folders(path)) {
        *file_counts.entry(folder).or_default() += 1;
    }

    let mut generated = BTreeMap::new();
    for (folder, files) in file_counts {
        let is_named = |names: &str| names.split(' ').any(|name| folder.rsplit('/').next() == Some(name));
        let suspect = is_named(TOOLS_FOLDERS)
            || folder.ends_with(".egg-info")
            || marked.contains(folder)
            || (files >= MIN_OUTPUT_FILES && is_named(OUTPUT_FOLDERS));
        if suspect && store.entry(version.base, folder)?.is_none() {
            generated.insert(folder, files);
        }
    }
    let is_inside = |path: &str| folders(path).any(|folder| generated.contains_key(folder));

    let mut found = Vec::new();
    for (folder, files) in generated.iter().filter(|(folder, _)| !is_inside(folder)) {
        let message = format!(
            "This adds {} in a folder of installed or generated files. If they do not belong in the repository, \
             add the folder to .gitignore and propose again.",
            text::count(*files, "file")
        );
        let tree = store.entry(version.tree, folder)?.map(|entry| entry.id);
        found.push(Finding::new(Rule::GeneratedFiles, &format!("{folder}/"), tree, message));
    }
    let others: Vec<_> = added.into_iter().filter(|path| !is_inside(path)).collect();
    if others.len() >= MAX_NEW_FILES {
        let message = format!(
            "This adds {} files, such as {}. If a tool made them, add them to .gitignore and propose again.",
            others.len(),
            text::quoted(others[others.len() / 2])
        );
        found.push(Finding::new(Rule::GeneratedFiles, "", Some(version.tree), message));
    }
    Ok(found)
}

/// Returns the folders above a path, the outermost first.
fn folders(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(slash, _)| &path[..slash])
}
