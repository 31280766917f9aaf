//! Matches old tests with new ones, across renames and moves between files.

use std::{collections::HashMap, hash::Hash};

use super::suite::Test;

/// The share of their words that two tests with different names must have in common to be one test.
const MIN_SIMILARITY: f64 = 0.6;
/// Past this many comparisons, only names pair tests.
const MAX_COMPARISONS: usize = 250_000;

/// A test, and the index of its file in the version's list.
#[derive(Clone, Copy)]
pub struct Located<'a> {
    pub file: usize,
    pub test: &'a Test,
}

pub struct Pairing<'a> {
    /// Each test that is on both sides: old, then new.
    pub pairs: Vec<(Located<'a>, Located<'a>)>,
    pub removed: Vec<Located<'a>>,
    pub added: Vec<Located<'a>>,
}

impl<'a> Pairing<'a> {
    pub fn of(old: Vec<Located<'a>>, new: Vec<Located<'a>>) -> Self {
        let mut pairing = Self { pairs: Vec::new(), removed: old, added: new };
        pairing.pair_by(|it| (it.file, &it.test.body));
        pairing.pair_by(|it| &it.test.body);
        // These are unchanged, so nothing in them is lost or gained.
        pairing.pairs.clear();
        // Groups often repeat a name, and then the words say which test is which.
        pairing.pair_similar(|old, new| old.file == new.file && old.test.name == new.test.name);
        pairing.pair_by(|it| (it.file, &it.test.name));
        pairing.pair_by(|it| &it.test.name);
        pairing.pair_similar(|_, _| true);
        pairing
    }

    fn pair_by<K: Hash + Eq>(&mut self, key: impl Fn(Located<'a>) -> K) {
        let mut candidates = HashMap::<_, Vec<_>>::new();
        for (index, new) in self.added.iter().enumerate().rev() {
            candidates.entry(key(*new)).or_default().push(index);
        }
        let found = self.removed.iter().enumerate();
        let found = found.filter_map(|(index, old)| Some((index, candidates.get_mut(&key(*old))?.pop()?)));
        self.pair_up(found.collect());
    }

    fn pair_similar(&mut self, may_pair: impl Fn(Located, Located) -> bool) {
        if !(1..=MAX_COMPARISONS).contains(&(self.removed.len() * self.added.len())) {
            return;
        }
        let [old_words, new_words] = [&self.removed, &self.added]
            .map(|side| side.iter().map(|it| it.test.words()).collect::<Vec<_>>());
        let mut scored = Vec::new();
        for (old, before) in old_words.iter().enumerate() {
            for (new, after) in new_words.iter().enumerate() {
                if may_pair(self.removed[old], self.added[new]) {
                    let shared = before.intersection(after).count();
                    let score = (2 * shared) as f64 / (before.len() + after.len()) as f64;
                    scored.extend((score >= MIN_SIMILARITY).then_some((score, old, new)));
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.pair_up(scored.into_iter().map(|(_, old, new)| (old, new)).collect());
    }

    /// Pairs these indexes of `removed` and `added`, in order, unless one of the two is already paired.
    fn pair_up(&mut self, indexes: Vec<(usize, usize)>) {
        let [mut removed, mut added] =
            [&self.removed, &self.added].map(|side| side.iter().copied().map(Some).collect::<Vec<_>>());
        for (old, new) in indexes {
            if let Some(pair) = removed[old].zip(added[new]) {
                self.pairs.push(pair);
                removed[old] = None;
                added[new] = None;
            }
        }
        self.removed = removed.into_iter().flatten().collect();
        self.added = added.into_iter().flatten().collect();
    }
}
