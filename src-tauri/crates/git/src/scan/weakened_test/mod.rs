//! The `weakened_test` rule: a version whose tests can catch less than they did.
//!
//! It reads each changed test file on both sides, pairs old tests with new ones across the whole
//! version, and compares each pair. What only moves to another test or file is no loss.

mod assertion;
mod compare;
mod language;
mod modules;
mod pairing;
mod source;
mod suite;

use std::collections::{BTreeMap, HashSet};

use countersign_model::{
    Result,
    file::{Entry, FileChange},
    finding::{Finding, Rule},
    text,
    version::Version,
};
use memchr::memmem;

pub(super) use self::language::TestPath;
pub use self::language::{belongs_to_tests, is_standalone_test};
use self::{
    compare::{Weakening, weakenings},
    language::Language,
    suite::Suite,
};
use super::{blobs::content, names::matches_any};
use crate::store::Store;

/// A changed file that holds tests on either side.
struct TestFile<'a> {
    change: &'a FileChange,
    old: Side,
    new: Side,
}

#[derive(Default)]
struct Side {
    suite: Suite,
    modules: Vec<String>,
}

pub fn findings(store: &Store, version: &Version) -> Result<Vec<Finding>> {
    let mut found: Vec<_> = version.files.iter().filter_map(renamed_away).collect();
    let candidates: Vec<_> = version.files.iter().filter(|file| file.paths().any(may_hold_tests)).collect();
    let files = store.parallel_map(&candidates, |store, &change| {
        let old_path = change.old_path.as_ref().unwrap_or(&change.path);
        // A file renamed out of the test runner's patterns already has a finding, and one that only moves
        // needs none.
        if renamed_away(change).is_some() || (change.old == change.new && may_hold_tests(old_path)) {
            return Ok(None);
        }
        let (old, new) = (read(store, old_path, change.old)?, read(store, &change.path, change.new)?);
        Ok(Some(TestFile { change, old, new }))
    })?;
    let files: Vec<_> = files.into_iter().flatten().collect();

    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for weakening in weakenings(&files) {
        groups.entry((weakening.file, weakening.kind)).or_default().push(weakening);
    }
    found.extend(groups.values().filter_map(|group| finding(&files, group)));
    found.extend(undeclared_modules(store, version, &files)?);
    Ok(found)
}

fn may_hold_tests(path: &str) -> bool {
    Language::of(path).is_some_and(|it| it.has_inline_tests() || TestPath::of(path) != TestPath::No)
}

fn holds_inline_tests(content: &[u8]) -> bool {
    ["test]", "(test", "test(", "test!", "test_case"]
        .iter()
        .any(|marker| memmem::find(content, marker.as_bytes()).is_some())
}

fn read(store: &Store, path: &str, entry: Option<Entry>) -> Result<Side> {
    let Some(language) = Language::of(path).filter(|_| entry.is_some() && may_hold_tests(path)) else {
        return Ok(Side::default());
    };
    let content = content(store, entry)?;
    let test_path = TestPath::of(path);
    let has_tests = test_path != TestPath::No || holds_inline_tests(&content);
    Ok(Side {
        suite: if has_tests { Suite::read(&content, &language.syntax, test_path) } else { Suite::default() },
        modules: if language.has_inline_tests() { modules::declared(&content) } else { Vec::new() },
    })
}

/// Reports a test file that is renamed or moved to where a test runner may not find it.
fn renamed_away(file: &FileChange) -> Option<Finding> {
    let old = file.old_path.as_ref()?;
    // Rust's unit tests run wherever in `src` their module is.
    let stays_module = file.path.ends_with(".rs") && matches_any("src/", &file.path);
    let message = if stays_module || TestPath::of(old) == TestPath::No {
        return None;
    } else if TestPath::of(&file.path) < TestPath::of(old) {
        format!("The test file {old} gets a name that test runners do not look for.")
    } else {
        let root = language::test_root(old).filter(|root| !file.path.starts_with(root))?;
        format!("The test file {old} leaves {root}, which may be the only place where the runner looks.")
    };
    Some(Finding::in_file(Rule::WeakenedTest, file, message))
}

/// Builds one finding for all weakenings of the same kind in one file.
fn finding(files: &[TestFile], group: &[Weakening]) -> Option<Finding> {
    let (first, rest) = group.split_first()?;
    let mut others: Vec<_> =
        rest.iter().map(|it| it.place.as_str()).filter(|it| *it != first.place).collect();
    others.dedup();
    let mut message = first.message.clone();
    if !others.is_empty() {
        message += &format!(" The same goes for {}.", text::listed(&others));
    }
    let finding = Finding::in_file(Rule::WeakenedTest, files[first.file].change, message);
    Some(first.line.into_iter().fold(finding, Finding::on_line))
}

/// Reports Rust modules with tests whose `mod` line is removed.
fn undeclared_modules(store: &Store, version: &Version, files: &[TestFile]) -> Result<Vec<Finding>> {
    let only_in = |side: &Side, other: &Side| -> Vec<String> {
        side.modules.iter().filter(|module| !other.modules.contains(module)).cloned().collect()
    };
    let declared_elsewhere: HashSet<_> =
        files.iter().flat_map(|file| only_in(&file.new, &file.old)).collect();
    let mut found = Vec::new();
    for TestFile { change, old, new } in files {
        for module in only_in(old, new).iter().filter(|module| !declared_elsewhere.contains(*module)) {
            if let Some(path) = modules::test_file(store, version.tree, &change.path, module)? {
                let message = format!("\"mod {module};\" is removed, so the tests in {path} no longer run.");
                found.push(Finding::in_file(Rule::WeakenedTest, change, message));
            }
        }
    }
    Ok(found)
}

#[cfg(test)]
mod tests;
