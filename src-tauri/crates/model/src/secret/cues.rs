//! A search for hundreds of short strings at once, in any letter case.
//!
//! Every process builds one, to mask its log. An Aho-Corasick automaton of this size takes longer to
//! build than most changes take to scan, so this is a table of how the cues start.

use std::ops::Range;

/// Five bits of each of three bytes. They are the same for a letter in either case.
const KEYS: usize = 1 << 15;

pub struct Cues<T> {
    /// For each key, its place in `groups`. Most have the first group, which is empty.
    group_of: Vec<u16>,
    /// The places in `cues` of those that start with one key.
    groups: Vec<Vec<usize>>,
    cues: Vec<(&'static str, T)>,
}

fn next_key(key: usize, byte: u8) -> usize {
    (key << 5 | usize::from(byte & 31)) % KEYS
}

impl<T> Cues<T> {
    /// Each cue has at least two bytes.
    pub fn new(cues: Vec<(&'static str, T)>) -> Self {
        let (mut group_of, mut groups) = (vec![0; KEYS], vec![Vec::new()]);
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

    /// Calls `found` for each place where a cue stands, in the order of their starts. A cue of two
    /// bytes is not found at the very end.
    pub fn search<'a>(&'a self, text: &[u8], mut found: impl FnMut(Range<usize>, &'a T)) {
        let Some((first_two, rest)) = text.split_first_chunk::<2>() else { return };
        let (group_of, mut key) = (&self.group_of[..KEYS], first_two.iter().copied().fold(0, next_key));
        for (start, third) in rest.iter().enumerate() {
            key = next_key(key, *third);
            if group_of[key] != 0 {
                self.confirm(text, start, group_of[key], &mut found);
            }
        }
    }

    /// Kept out of line, so that the loop over every byte stays small.
    #[inline(never)]
    fn confirm<'a>(
        &'a self,
        text: &[u8],
        start: usize,
        group: u16,
        found: &mut impl FnMut(Range<usize>, &'a T),
    ) {
        for index in &self.groups[usize::from(group)] {
            let (cue, value) = &self.cues[*index];
            let place = start..start + cue.len();
            if text.get(place.clone()).is_some_and(|there| there.eq_ignore_ascii_case(cue.as_bytes())) {
                found(place, value);
            }
        }
    }
}
