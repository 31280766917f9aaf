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

use crate::store::Store;

/// How many findings a rule lists before one stands for the rest.
const LISTED: usize = 20;

/// All that the version's files and message raise, at the rules' usual levels. Blobs are read directly,
/// so no attribute in the change can keep a file from the scan.
pub fn findings(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    let mut found = message::findings(&version.message);
    found.extend(generated::findings(store, version)?);
    for file in &version.files {
        found.extend(names::findings(file));
        found.extend(deletions::uncounted(store, file)?);
        found.extend(links::finding(store, version.tree, file)?);
        found.extend(content::findings(store, file)?);
    }
    found.extend(deletions::finding(store, version)?);
    found.extend(on_tests_and_checks(store, version, policy)?);
    Ok(folded(found))
}

/// What a scan raises today on files that the version's own scan passed, as when a check has been added since.
pub fn raised_since_scan(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    let mut found = folded(on_tests_and_checks(store, version, policy)?);
    found.retain(|new| !version.findings.iter().any(|old| (old.rule, &old.path) == (new.rule, &new.path)));
    Ok(found)
}

fn on_tests_and_checks(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    Ok([weakened_test::findings(store, version)?, check_config::findings(store, version, policy)?].concat())
}

/// Secrets are counted by file, since masking goes by the files that findings name.
fn folded(found: Vec<Finding>) -> Vec<Finding> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for finding in found {
        let file = if finding.rule.is_about_secrets() { finding.path.clone() } else { String::new() };
        groups.entry((finding.rule, file)).or_default().push(finding);
    }
    let fold = |((rule, path), mut group): ((Rule, String), Vec<Finding>)| {
        if group.len() > LISTED + 1 {
            let rest = group.split_off(LISTED);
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
    groups.into_iter().flat_map(fold).collect()
}

#[cfg(test)]
mod tests;
