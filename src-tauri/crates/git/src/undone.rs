//! Finds the lines of earlier work that a change takes back.
//!
//! Editing those lines again is ordinary. A hunk is taken back only if all that it added is gone, and all that it
//! removed is back in its place, as after a stash or a reset. Where other lines stand in the place of inserted
//! ones, that counts only if they are unlike them and nothing of the earlier work is left in the file.

use std::collections::{BTreeMap, HashSet};

use countersign_model::{Result, file::FileChange, text};
use similar::TextDiff;

use crate::{
    delta::{Delta, file_at},
    diff, lines,
    lines::Hunk,
    store::Store,
};

/// How far apart two diffs may place the same change among identical lines.
const SLIDE: usize = 3;
/// How alike two lines must be for one to count as an edit of the other.
const ALIKE: f32 = 0.6;
/// More pairs of lines than this are not compared for likeness.
const MAX_PAIRS: usize = 2500;

/// A change, read once so that it can be compared with many pieces of earlier work.
pub struct Undoing<'a> {
    store: &'a Store,
    change: Delta,
    files: BTreeMap<String, FileChange>,
    /// Every line that the change adds, trimmed. It is read when it is first needed.
    added: Option<HashSet<Vec<u8>>>,
}

impl<'a> Undoing<'a> {
    pub fn new(store: &'a Store, change: Delta) -> Result<Self> {
        let files = diff::changed(store, change.from, change.to)?;
        Ok(Self {
            store,
            change,
            files: files.into_iter().map(|file| (file.path.clone(), file)).collect(),
            added: None,
        })
    }

    /// Returns each file in which the change takes back part of `earlier`, with those lines as a diff shows them.
    pub fn of(&mut self, earlier: Delta) -> Result<Vec<(String, String)>> {
        let mut found = Vec::new();
        for work in diff::changed(self.store, earlier.from, earlier.to)? {
            let Some(file) = self.files.get(&work.path).cloned() else { continue };
            let texts = [work.old, work.new, file.old, file.new].map(|side| self.store.text(side));
            let is_reversed = (file.old, file.new) == (work.new, work.old);
            let excerpt = match texts {
                [Ok(Some(old)), Ok(Some(new)), Ok(Some(before)), Ok(Some(after))] => {
                    let excerpt = self.undone_lines([&old, &new], [&before, &after])?;
                    let has_no_words = !old.iter().chain(&new).any(is_word_byte) || old == new;
                    let is_whole_file = is_reversed && has_no_words && !self.is_moved(&file)?;
                    Some(excerpt).filter(|lines| !lines.is_empty() || is_whole_file)
                }
                _ => (is_reversed && !self.is_moved(&file)?).then(String::new),
            };
            found.extend(excerpt.map(|lines| (work.path, lines)));
        }
        Ok(found)
    }

    /// Whether a deleted file's content is at another path now.
    fn is_moved(&self, file: &FileChange) -> Result<bool> {
        let is_deleted = file_at(self.store, self.change.to, &file.path)?.is_none();
        Ok(is_deleted && self.files.values().any(|other| other.new == file.old))
    }

    fn undone_lines(&mut self, [old, new]: [&[u8]; 2], [before, after]: [&[u8]; 2]) -> Result<String> {
        let [old_lines, new_lines, before_lines, after_lines] = [old, new, before, after].map(lines::lines);
        let since = lines::hunks(new, before);
        let changes = lines::hunks(before, after);
        let mut excerpt = String::new();
        let earlier = lines::hunks(old, new);
        let added: Vec<_> = earlier.iter().flat_map(|hunk| &new_lines[hunk.new.clone()]).copied().collect();
        // A stash leaves none of a file's new lines.
        let own = only_in(&added, &old_lines);
        let is_all_gone = only_in(&own, &only_in(&after_lines, &old_lines)).len() == own.len();
        for hunk in earlier {
            let [was, became] = [&old_lines[hunk.old.clone()], &new_lines[hunk.new.clone()]];
            let mut gained = only_in(became, was);
            // A line that the file has elsewhere too can be there again by chance.
            if is_all_gone && gained.iter().any(|line| own.contains(line)) {
                gained.retain(|line| own.contains(line));
            }
            let lost = only_in(was, became);
            if gained.is_empty() && lost.is_empty() {
                continue;
            }
            let start = moved_to(&since, hunk.new.start);
            let near = changes
                .iter()
                .filter(|it| it.old.start <= start + became.len() + SLIDE && start <= it.old.end + SLIDE);
            let removed: Vec<_> =
                near.clone().flat_map(|it| &before_lines[it.old.clone()]).copied().collect();
            let added: Vec<_> = near.flat_map(|it| &after_lines[it.new.clone()]).copied().collect();
            let net_removed = only_in(&removed, &added);
            let net_added = only_in(&added, &removed);
            let is_undone = only_in(&gained, &net_removed).is_empty()
                && only_in(&lost, &net_added).is_empty()
                && (!lost.is_empty()
                    || net_added.is_empty()
                    || (is_all_gone && !any_alike(&gained, &net_added)))
                && !self.reappears(&gained)?;
            if is_undone {
                let marked = became.iter().map(|line| ('-', line)).chain(was.iter().map(|line| ('+', line)));
                excerpt.extend(
                    marked.map(|(mark, line)| format!("{mark}{}\n", text::readable(line).trim_end())),
                );
            }
        }
        Ok(excerpt)
    }

    /// Whether the change adds most of these lines somewhere, so that they have only moved.
    fn reappears(&mut self, lines: &[&[u8]]) -> Result<bool> {
        if self.added.is_none() {
            let mut added = HashSet::new();
            for file in self.files.values() {
                if let (Some(old), Some(new)) = (self.store.text(file.old)?, self.store.text(file.new)?) {
                    let new_lines = lines::lines(&new);
                    let new_ranges = lines::hunks(&old, &new).into_iter().flat_map(|hunk| hunk.new);
                    added.extend(new_ranges.map(|line| new_lines[line].trim_ascii().to_vec()));
                }
            }
            self.added = Some(added);
        }
        let is_added = |line: &&&[u8]| self.added.as_ref().is_some_and(|added| added.contains(**line));
        Ok(lines.iter().filter(is_added).count() * 2 > lines.len())
    }
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Returns the trimmed lines that `lines` has more often than `other`, without those that hold no word.
fn only_in<'a>(lines: &[&'a [u8]], other: &[&[u8]]) -> Vec<&'a [u8]> {
    let mut spare = BTreeMap::<_, usize>::new();
    for line in other {
        *spare.entry(line.trim_ascii()).or_default() += 1;
    }
    let mut only = Vec::new();
    for line in lines.iter().map(|line| line.trim_ascii()).filter(|line| line.iter().any(is_word_byte)) {
        match spare.get_mut(line) {
            Some(count) if *count > 0 => *count -= 1,
            _ => only.push(line),
        }
    }
    only
}

fn any_alike(lines: &[&[u8]], others: &[&[u8]]) -> bool {
    let words = |line: &[u8]| {
        line.split(|byte| !is_word_byte(byte))
            .filter(|word| !word.is_empty())
            .map(<[u8]>::to_vec)
            .collect::<Vec<_>>()
    };
    let is_alike = |(one, other): (&&[u8], &&[u8])| {
        let [one, other] = [words(one), words(other)];
        let [one, other] = [&one, &other].map(|words| words.iter().map(Vec::as_slice).collect::<Vec<_>>());
        TextDiff::from_slices(&one, &other).ratio() >= ALIKE
    };
    lines.iter().flat_map(|line| others.iter().map(move |other| (line, other))).take(MAX_PAIRS).any(is_alike)
}

/// Returns where a line of the old text is in the new one.
fn moved_to(hunks: &[Hunk], line: usize) -> usize {
    match hunks.iter().rfind(|hunk| hunk.old.start <= line) {
        Some(hunk) if line >= hunk.old.end => hunk.new.end + (line - hunk.old.end),
        Some(hunk) => hunk.new.start,
        None => line,
    }
}
