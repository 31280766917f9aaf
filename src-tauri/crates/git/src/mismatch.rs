//! Checks the outcome of merging against what went in. Among identical lines, a merge can misplace an edit.

use std::collections::{HashMap, HashSet};

use countersign_model::{ObjectId, Result, file::FileChange};

use crate::{
    delta::{Delta, file_at},
    lines,
    store::Store,
};

/// The lines of a changed file that are not as its source has them, each list as a diff shows it.
pub struct Mismatch {
    /// Lines that the change removes, although the source has them.
    pub removed: String,
    /// Lines that the file has twice, although its base and the source have them once at most.
    pub repeated: String,
}

/// Compares a changed file with the same file of `source`, the tree that the change was made from. Lines that `pushed`
/// has removed do not count: that was approved, or is a colleague's doing.
pub fn find(
    store: &Store,
    file: &FileChange,
    source: ObjectId,
    pushed: Option<Delta>,
) -> Result<Option<Mismatch>> {
    let source = file_at(store, source, &file.path)?;
    if source == file.new {
        return Ok(None);
    }
    let (Some(old), Some(new), Some(source)) =
        (store.text(file.old)?, store.text(file.new)?, store.text(source)?)
    else {
        return Ok(None);
    };
    let [old, new, source] = [&old, &new, &source].map(|text| trimmed(text));
    let mut counts = HashMap::<_, [usize; 3]>::new();
    for (side, lines) in [&old, &new, &source].into_iter().enumerate() {
        for line in lines {
            counts.entry(*line).or_default()[side] += 1;
        }
    }
    let mut removed: Vec<_> =
        old.iter().copied().filter(|line| matches!(counts[line], [_, 0, (1..)])).collect();
    if let Some(Delta { from, to }) = pushed.filter(|_| !removed.is_empty()) {
        let texts = [text_at(store, from, &file.path)?, text_at(store, to, &file.path)?];
        let [before, after] = texts.each_ref().map(|text| line_set(text));
        removed.retain(|line| !before.contains(line) || after.contains(line));
    }
    let repeated: Vec<_> =
        new.iter().copied().filter(|line| matches!(counts[line], [..=1, (2..), ..=1])).collect();
    Ok(Some(Mismatch { removed: lines::marked('-', &removed), repeated: lines::marked('+', &repeated) }))
}

/// Whether `result` lacks a line that a file of `source` has, or keeps one that `source` has removed. `source` stands
/// on the start of `upstream`, whose own removals do not count.
pub fn lacks_edit(
    store: &Store,
    path: &str,
    [source, result]: [ObjectId; 2],
    upstream: Delta,
) -> Result<bool> {
    let text = |tree| text_at(store, tree, path);
    let texts = [text(source)?, text(result)?, text(upstream.from)?, text(upstream.to)?];
    let [source, result, old, new] = texts.each_ref().map(|text| line_set(text));
    Ok(source.difference(&result).any(|line| !old.contains(line) || new.contains(line))
        || result.difference(&source).any(|line| old.contains(line)))
}

fn text_at(store: &Store, tree: ObjectId, path: &str) -> Result<Vec<u8>> {
    store.text(file_at(store, tree, path)?).map(Option::unwrap_or_default)
}

fn line_set(text: &[u8]) -> HashSet<&[u8]> {
    trimmed(text).into_iter().collect()
}

/// Returns the lines that are not blank, trimmed.
fn trimmed(text: &[u8]) -> Vec<&[u8]> {
    lines::lines(text).into_iter().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty()).collect()
}
