//! Reads the change of a lock file as the packages that it adds, removes and changes.

mod formats;
mod package;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use specta::Type;

use self::package::Package;

#[derive(Debug, PartialEq, Serialize, Type)]
pub struct LockChanges {
    /// By name, but with warnings first, and those that keep their version last.
    pub packages: Vec<PackageChange>,
    /// Whether anything changes outside the packages, such as the format's version or the project's own entry.
    pub has_other_changes: bool,
}

/// A package that is added, removed, or given another version. With the same version twice, its entry is edited.
#[derive(Debug, PartialEq, Serialize, Type)]
pub struct PackageChange {
    pub name: String,
    pub old_version: Option<String>,
    pub new_version: Option<String>,
    pub warning: Option<PackageWarning>,
}

#[derive(Debug, PartialEq, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum PackageWarning {
    /// It comes from somewhere else than it did or, if it is new, than the file's other packages do.
    Source { from: Option<String>, to: String },
    /// The same version has another checksum, or no longer has one.
    Checksum,
    /// It runs a script when it is installed, and did not before.
    InstallScript,
}

impl LockChanges {
    pub fn row_count(&self) -> usize {
        self.packages.len() + usize::from(self.has_other_changes)
    }
}

fn name_of(path: &str) -> String {
    path.rsplit('/').next().unwrap_or_default().to_ascii_lowercase()
}

pub fn is_known(path: &str) -> bool {
    formats::parser(&name_of(path)).is_some()
}

/// Returns `None` unless both sides are a lock file of a known format, and something in it changes.
pub fn changes([old_path, new_path]: [&str; 2], [old, new]: [&[u8]; 2]) -> Option<LockChanges> {
    let name = Some(name_of(new_path)).filter(|name| *name == name_of(old_path))?;
    let (before, after) = (formats::parse(&name, old)?, formats::parse(&name, new)?);

    let mut known_sources: BTreeSet<_> =
        before.packages.iter().map(|package| package.source.as_str()).collect();
    // A new file has no sources to go by but the public registries.
    if known_sources.iter().all(|source| source.is_empty()) {
        known_sources.extend(formats::PUBLIC_SOURCES);
    }
    let mut by_name = BTreeMap::<&str, [Vec<&Package>; 2]>::new();
    for (side, file) in [&before, &after].into_iter().enumerate() {
        file.packages
            .iter()
            .for_each(|package| by_name.entry(&package.name).or_default()[side].push(package));
    }
    let mut packages = Vec::new();
    for (name, [old, new]) in by_name {
        let mut removed: Vec<_> = old.iter().copied().filter(|package| !new.contains(package)).collect();
        let mut added: Vec<_> = new.iter().copied().filter(|package| !old.contains(package)).collect();
        added.sort_by_key(|package| removed.iter().all(|old| old.version != package.version));
        let version = |package: &Package| package.version.clone();
        for package in added {
            let same = removed.iter().position(|old| old.version == package.version);
            let replaced = same.or((!removed.is_empty()).then_some(0)).map(|index| removed.remove(index));
            packages.push(PackageChange {
                name: name.to_owned(),
                old_version: replaced.map(version),
                new_version: Some(version(package)),
                warning: warning(package, &old, &known_sources),
            });
        }
        packages.extend(removed.into_iter().map(|package| PackageChange {
            name: name.to_owned(),
            old_version: Some(version(package)),
            new_version: None,
            warning: None,
        }));
    }
    packages.dedup();
    packages
        .sort_by_key(|package| package.warning.is_none().then(|| package.old_version == package.new_version));
    let has_other_changes = !old.is_empty() && !new.is_empty() && before.rest != after.rest;
    Some(LockChanges { packages, has_other_changes }).filter(|changes| changes.row_count() > 0)
}

/// Returns what deserves a look in a new or changed package. `earlier` are the old file's packages of its name.
fn warning(
    package: &Package,
    earlier: &[&Package],
    known_sources: &BTreeSet<&str>,
) -> Option<PackageWarning> {
    let is_usual_source = match earlier {
        [] => package.source.is_empty() || known_sources.contains(package.source.as_str()),
        _ => earlier.iter().any(|old| old.source == package.source),
    };
    if !is_usual_source {
        let from = earlier.first().map(|old| old.source.clone());
        Some(PackageWarning::Source { from, to: package.source.clone() })
    } else if earlier.iter().any(|old| old.version == package.version && package.has_other_content_than(old))
    {
        Some(PackageWarning::Checksum)
    } else {
        let had_script = earlier.iter().any(|old| old.has_install_script);
        (package.has_install_script && !had_script).then_some(PackageWarning::InstallScript)
    }
}
