//! Scans a version for findings.
//!
//! A version never changes, so it is scanned once, as it is composed. What can change is applied each
//! time a card is read: the owner's levels, patterns and marks, and the card's surroundings.

mod blobs;
mod check_config;
mod content;
mod deletions;
mod env_file;
mod generated;
mod hidden_characters;
mod links;
mod lock_file;
mod message;
mod names;
pub mod secrets;
mod weakened_test;

use std::collections::BTreeMap;

use countersign_model::{
    Result,
    finding::{Finding, Rule, short_digest},
    policy::Policy,
    text,
    version::Version,
};
use serde_json::json;

pub use self::{
    check_config::{HookCommands, hook_commands},
    weakened_test::{belongs_to_tests, is_standalone_test},
};
use crate::store::Store;

/// How many findings a rule lists before the rest are summarized in one.
const MAX_LISTED: usize = 20;

/// Scans the version's files and message, and returns findings at the rules' default levels. Blobs are read
/// directly, so no attribute in the change can keep a file from the scan.
pub fn findings(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    let mut found = message::findings(&version.message);
    found.extend(generated::findings(store, version)?);
    for file in &version.files {
        found.extend(names::findings(file));
        found.extend(deletions::uncounted(store, file)?);
        found.extend(links::finding(store, version.tree, file)?);
        found.extend(lock_file::finding(store, file)?);
        found.extend(content::findings(store, file)?);
    }
    found.extend(deletions::finding(store, version)?);
    found.extend(test_and_check_findings(store, version, policy)?);
    Ok(collapse(found))
}

/// Returns the findings that a scan raises now on files that passed the version's own scan, as when a check
/// has been added since.
pub fn raised_since_scan(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    let mut found = collapse(test_and_check_findings(store, version, policy)?);
    found.retain(|new| !version.findings.iter().any(|old| (old.rule, &old.path) == (new.rule, &new.path)));
    Ok(found)
}

fn test_and_check_findings(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    Ok([weakened_test::findings(store, version)?, check_config::findings(store, version, policy)?].concat())
}

/// Summarizes each rule's findings beyond [`MAX_LISTED`] in one. Secrets are grouped by file, because masking
/// applies to the files that findings name.
fn collapse(found: Vec<Finding>) -> Vec<Finding> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in found {
        let file = if finding.rule.is_about_secrets() { finding.path.clone() } else { String::new() };
        groups.entry((finding.rule, file)).or_default().push(finding);
    }
    let collapse_group = |((rule, path), mut group): ((Rule, String), Vec<Finding>)| {
        if group.len() > MAX_LISTED + 1 {
            let rest = group.split_off(MAX_LISTED);
            let places: Vec<_> = rest.iter().map(Finding::place).collect();
            let message = format!("The same goes for {}.", text::listed(&places));
            let fingerprints: Option<Vec<_>> = rest.iter().map(|it| it.fingerprint.as_ref()).collect();
            group.push(Finding {
                id: short_digest(rest.iter().map(|finding| &*finding.id).collect()),
                fingerprint: fingerprints.map(|all| short_digest(json!(all))),
                ..Finding::new(rule, &path, None, message)
            });
        }
        group
    };
    groups.into_iter().flat_map(collapse_group).collect()
}

#[cfg(test)]
mod tests;
