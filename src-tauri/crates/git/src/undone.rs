//! Finds the lines of earlier work that a change takes back.
//!
//! Editing those lines again is ordinary. A hunk is taken back only if all that it added is gone, and all that it
//! removed is back in its place. A new edit in the same place can hide that, so after a stash or a reset it is enough
//! that uncommitted lines of the work are gone.

use std::collections::{BTreeMap, HashSet};

use countersign_model::{Result, file::FileChange};
use similar::TextDiff;

use crate::{
    delta::{Delta, file_at},
    diff, lines,
    lines::{Hunk, marked},
    store::Store,
};

/// How far apart two diffs may place the same change among identical lines.
const SLIDE: usize = 3;
/// How alike the words of two lines must be for one to count as an edit of the other.
const ALIKE: f32 = 0.5;
/// More pairs of lines than this are taken to be alike.
const MAX_PAIRS: usize = 10_000;

/// Work that a change can take back.
#[derive(Clone, Copy)]
pub struct EarlierWork {
    pub edits: Delta,
    /// Set if git has reset the checkout since the work began: its edits now, from its HEAD to its files.
    pub after_reset: Option<Delta>,
    /// Whether a file counts only if none of the work is left in it. Git takes no less away, so the rest are edits.
    pub whole_files_only: bool,
}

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
    pub fn of(&mut self, earlier: EarlierWork) -> Result<Vec<(String, String)>> {
        let mut found = Vec::new();
        for work in diff::changed(self.store, earlier.edits.from, earlier.edits.to)? {
            let Some(file) = self.files.get(&work.path).cloned() else { continue };
            if earlier.whole_files_only {
                let left = earlier.edits.presence(self.store, self.change.to, |path| path == work.path)?.held;
                let is_empty_file =
                    work.old.is_none() && self.store.text(work.new)?.is_some_and(|text| text.is_empty());
                if !left.is_empty() || is_empty_file {
                    continue;
                }
            }
            let texts = [work.old, work.new, file.old, file.new].map(|side| self.store.text(side));
            let is_reversed = (file.old, file.new) == (work.new, work.old);
            let excerpt = match texts {
                [Ok(Some(old)), Ok(Some(new)), Ok(Some(before)), Ok(Some(after))] => {
                    let mut excerpt = self.undone_lines([&old, &new], [&before, &after])?;
                    if let Some(checkout) = earlier.after_reset.filter(|_| excerpt.is_empty()) {
                        excerpt =
                            self.lines_lost_to_reset([&old, &new], [&before, &after], checkout, &work.path)?;
                    }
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
        for hunk in lines::hunks(old, new) {
            let [was, became] = [&old_lines[hunk.old.clone()], &new_lines[hunk.new.clone()]];
            let gained = only_in(became, was);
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
                && (!lost.is_empty() || net_added.is_empty())
                && !self.reappears(&gained)?;
            if is_undone {
                excerpt += &(marked('-', became) + &marked('+', was));
            }
        }
        Ok(excerpt)
    }

    /// Returns the earlier work's uncommitted lines that the change removes.
    fn lines_lost_to_reset(
        &mut self,
        [old, new]: [&[u8]; 2],
        [before, after]: [&[u8]; 2],
        checkout: Delta,
        path: &str,
    ) -> Result<String> {
        let text = |tree| self.store.text(file_at(self.store, tree, path)?).map(Option::unwrap_or_default);
        let [committed, now] = [text(checkout.from)?, text(checkout.to)?];
        let [old, new, before, after, committed, now] =
            [old, new, before, after, &committed, &now].map(lines::telling);
        let set_of = |lines, other| only_in(lines, other).into_iter().collect::<HashSet<_>>();
        let [uncommitted, edited, removed] =
            [set_of(&before, &committed), set_of(&now, &committed), set_of(&before, &after)];

        let mut own = only_in(&new, &old);
        own.retain(|line| uncommitted.contains(line));
        let has_some_left = own.iter().any(|line| edited.contains(line));
        own.retain(|line| removed.contains(line) && !edited.contains(line));
        if has_some_left {
            // The stash may have been popped, so a line that was edited does not count.
            let added = only_in(&after, &before);
            let mut pairs = 0..MAX_PAIRS;
            own.retain(|line| !added.iter().any(|other| pairs.next().is_none() || is_alike(line, other)));
        }
        Ok(if self.reappears(&own)? { String::new() } else { marked('-', &own) })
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

fn is_alike(one: &[u8], other: &[u8]) -> bool {
    let [one, other] = [one, other].map(|line| {
        line.split(|byte| !is_word_byte(byte)).filter(|word| !word.is_empty()).collect::<Vec<_>>()
    });
    TextDiff::from_slices(&one, &other).ratio() >= ALIKE
}

/// Returns where a line of the old text is in the new one.
fn moved_to(hunks: &[Hunk], line: usize) -> usize {
    match hunks.iter().rfind(|hunk| hunk.old.start <= line) {
        Some(hunk) if line >= hunk.old.end => hunk.new.end + (line - hunk.old.end),
        Some(hunk) => hunk.new.start,
        None => line,
    }
}
