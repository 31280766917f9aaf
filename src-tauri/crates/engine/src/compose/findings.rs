//! The findings about where a version's edits came from.

use std::collections::HashSet;

use countersign_git::{diff, store::Store};
use countersign_model::{
    ObjectId, Result,
    file::FileChange,
    finding::{Finding, Rule},
    text,
    version::Origin,
};

/// How many files get a finding of their own for one cause. One more finding counts the rest.
const LISTED: usize = 20;

/// Returns a finding for each of the first files, and one for the rest.
pub fn per_file(rule: Rule, files: &[(&str, Option<ObjectId>)], message: &str) -> Vec<Finding> {
    let (listed, rest) = files.split_at(files.len().min(LISTED));
    let mut findings: Vec<_> =
        listed.iter().map(|(path, blob)| Finding::new(rule, path, *blob, message)).collect();
    if !rest.is_empty() {
        let paths: Vec<_> = rest.iter().map(|(path, _)| path).collect();
        let mut finding =
            Finding::new(rule, "", None, format!("{message} The same goes for {}.", text::listed(&paths)));
        finding.id = countersign_model::finding::short_digest(serde_json::json!([finding.id, rest]));
        findings.push(finding);
    }
    findings
}

/// Reports the files that were edited before the agent began.
pub fn earlier_edits(origin: &Origin, files: &[FileChange]) -> Vec<Finding> {
    let earlier: HashSet<_> = origin.checkout.earlier_edits.iter().collect();
    let marked = files.iter().filter(|file| earlier.contains(&file.path));
    let marked: Vec<_> = marked.map(|file| (file.path.as_str(), file.new.map(|new| new.id))).collect();
    per_file(Rule::EarlierEdit, &marked, "This was edited before the agent began, and not since.")
}

/// Reports the unpushed commits whose content the version holds, unless that went out with the `published` one.
pub fn local_commits(
    store: &Store,
    origin: &Origin,
    published: Option<&Origin>,
    files: &[FileChange],
) -> Result<Option<Finding>> {
    let note = &origin.checkout;
    let Some(newest) = note.local_commits.first() else { return Ok(None) };
    if published.is_some_and(|published| published.checkout.local_commits.contains(newest)) {
        return Ok(None);
    }
    // The owner may have left their files out since.
    let mut is_on_card = note.local_commits.len() < note.local_commit_count as usize;
    for commit in &note.local_commits {
        is_on_card = is_on_card || !store.has_commit(commit.oid) || contributes(store, commit.oid, files)?;
    }
    let commits = text::count(note.local_commit_count as usize, "local commit");
    let message = format!("This holds the content of {commits} that the remote does not have.");
    Ok(is_on_card.then(|| Finding::new(Rule::LocalCommits, "", Some(newest.oid), message)))
}

/// Whether a commit changes one of the card's files to something that the card's base does not have.
pub fn contributes(store: &Store, commit: ObjectId, files: &[FileChange]) -> Result<bool> {
    let Some(&parent) = store.parents(commit)?.first() else { return Ok(true) };
    let is_on_card = |own: &FileChange| {
        files.iter().any(|file| {
            file.old_path.as_ref() == Some(&own.path) || (file.path == own.path && file.old != own.new)
        })
    };
    Ok(diff::changed(store, parent, commit)?.iter().any(is_on_card))
}
