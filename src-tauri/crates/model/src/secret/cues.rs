//! A search for hundreds of short strings at once, in any letter case.
//!
//! Every process builds one, to mask its log. An Aho-Corasick automaton of this size takes longer to
//! build than most changes take to scan, so this is a table of how the cues start.

use std::ops::Range;

/// The number of keys. A key is the low five bits of three bytes, which are the same in either letter case.
const KEY_COUNT: usize = 1 << 15;

pub struct Cues<T> {
    /// For each key, its index in `groups`. Most have the first group, which is empty.
    group_of: Vec<u16>,
    /// For each group, the indexes in `cues` of the cues that start with its key.
    groups: Vec<Vec<usize>>,
    cues: Vec<(&'static str, T)>,
}

fn next_key(key: usize, byte: u8) -> usize {
    (key << 5 | usize::from(byte & 31)) % KEY_COUNT
}

impl<T> Cues<T> {
    /// Builds the table. Each cue must have at least two bytes.
    pub fn new(cues: Vec<(&'static str, T)>) -> Self {
        let mut group_of = vec![0; KEY_COUNT];
        let mut groups = vec![Vec::new()];
        for (index, (cue, _)) in cues.iter().enumerate() {
            let first_two = cue.bytes().take(2).fold(0, next_key);
            for third in cue.as_bytes().get(2).map_or(0..=31, |third| *third..=*third) {
                let group = &mut group_of[next_key(first_two, third)];
                if *group == 0 {
                    *group = groups.len() as u16;
                    groups.push(Vec::new());
                }
                groups[usize::from(*group)].push(index);
            }
        }
        Self { group_of, groups, cues }
    }

    /// Calls `on_match` for each occurrence of a cue, in the order of their starts. A cue of two
    /// bytes is not found at the very end.
    pub fn search<'a>(&'a self, text: &[u8], mut on_match: impl FnMut(Range<usize>, &'a T)) {
        let Some((first_two, rest)) = text.split_first_chunk::<2>() else { return };
        let group_of = &self.group_of[..KEY_COUNT];
        let mut key = first_two.iter().copied().fold(0, next_key);
        for (start, third) in rest.iter().enumerate() {
            key = next_key(key, *third);
            if group_of[key] != 0 {
                self.match_group(text, start, group_of[key], &mut on_match);
            }
        }
    }

    /// Compares a group's cues with the text at `start`. It is not inlined, so that the loop over every byte
    /// stays small.
    #[inline(never)]
    fn match_group<'a>(
        &'a self,
        text: &[u8],
        start: usize,
        group: u16,
        on_match: &mut impl FnMut(Range<usize>, &'a T),
    ) {
        for index in &self.groups[usize::from(group)] {
            let (cue, value) = &self.cues[*index];
            let range = start..start + cue.len();
            if text.get(range.clone()).is_some_and(|candidate| candidate.eq_ignore_ascii_case(cue.as_bytes()))
            {
                on_match(range, value);
            }
        }
    }
}
