//! Packages of a lock file that deserve a look before they are installed.

use countersign_model::{
    Result,
    file::FileChange,
    finding::{Finding, Rule},
    text,
};

use crate::{
    diff::{
        content::{Content, content},
        lock_file,
        lock_file::PackageWarning,
    },
    store::Store,
};

pub fn finding(store: &Store, file: &FileChange) -> Result<Option<Finding>> {
    if !lock_file::is_known(&file.path) {
        return Ok(None);
    }
    let Content::Text { old, new } = content(store, file)? else { return Ok(None) };
    let paths = [file.old_path.as_deref().unwrap_or(&file.path), &file.path];
    let packages =
        lock_file::changes(paths, [&old, &new]).map(|changes| changes.packages).unwrap_or_default();
    let mut warned = packages.iter().filter_map(|package| Some((&package.name, package.warning.as_ref()?)));
    let Some((name, warning)) = warned.next() else { return Ok(None) };
    let what = match warning {
        PackageWarning::Source { .. } => "comes from another source",
        PackageWarning::Checksum => "has another checksum for the same version",
        PackageWarning::InstallScript => "now runs a script when it is installed",
    };
    let others = match warned.count() {
        0 => String::new(),
        count => format!(" The diff points out {} too.", text::count(count, "other package")),
    };
    let message = format!("The package {} {what}.{others}", text::quoted(name));
    Ok(Some(Finding::in_file(Rule::LockFile, file, message)))
}
