//! The owner's viewed marks. One lasts for as long as its file's change is the same.

use std::collections::HashMap;

use countersign_git::{
    diff::{LARGE_BYTES, Sides},
    store::Store,
};
use countersign_journal::Home;
use countersign_model::{
    ProposalId, Result,
    file::{Entry, FileChange, is_binary},
    proposal::Proposal,
};
use similar::TextMerge;

/// Returns the paths of a card's files that are marked as viewed.
pub fn read(home: &Home, id: ProposalId) -> Result<Vec<String>> {
    let proposal: Proposal = home.journal.get(&id)?;
    let marks = home.journal.viewed_of(proposal.change_set_id)?;
    if marks.is_empty() {
        return Ok(Vec::new());
    }
    let marks: HashMap<_, _> = marks.iter().map(|mark| (&mark.file.path, &mark.file)).collect();
    let store = Store::of(home, proposal.repository_id)?;
    let mut paths = Vec::new();
    for file in home.journal.version_of(&proposal)?.files {
        if let Some(seen) = marks.get(&file.path)
            && same_change(&store, seen, &file)?
        {
            paths.push(file.path);
        }
    }
    Ok(paths)
}

/// Returns whether the file's change is still the one that was viewed. That includes a file which the target
/// has changed elsewhere, if the viewed edit merges to the current content.
fn same_change(store: &Store, seen: &FileChange, now: &FileChange) -> Result<bool> {
    let shape = |file: &FileChange| {
        (file.old_path.clone(), [file.old, file.new].map(|side| side.map(|entry: Entry| entry.mode)))
    };
    if shape(seen) != shape(now) {
        return Ok(false);
    }
    if seen.old == now.old {
        return Ok(seen.new == now.new);
    }
    let mut texts = Vec::new();
    for sides in [seen, now].map(Sides::of) {
        if sides.sizes(store)?.iter().any(|bytes| *bytes > LARGE_BYTES) {
            return Ok(false);
        }
        texts.extend(sides.read(store)?);
    }
    let [base, edited, new_base, current] = &texts[..] else { return Ok(false) };
    let merge = TextMerge::from_lines(&base[..], &edited[..], &new_base[..]);
    let mut merged = Vec::new();
    merge.to_writer(&mut merged)?;
    Ok(!is_binary(base) && !merge.is_conflicted() && merged == *current)
}
