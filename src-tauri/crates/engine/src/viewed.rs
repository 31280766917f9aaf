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

/// The paths of a card's files that are marked.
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

/// Also where the target has changed the file elsewhere, and the edit that was seen gives today's file.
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
    let [base, edited, moved, today] = &texts[..] else { return Ok(false) };
    let merge = TextMerge::from_lines(&base[..], &edited[..], &moved[..]);
    let mut merged = Vec::new();
    merge.to_writer(&mut merged)?;
    Ok(!is_binary(base) && !merge.is_conflicted() && merged == *today)
}
