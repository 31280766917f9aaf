//! What the old tests had that the new ones lack, and what the new ones have that keeps them from failing.

use std::collections::{HashMap, HashSet};

use countersign_model::text;

use super::{
    Side, TestFile,
    assertion::{Assertion, Strength},
    pairing::{Located, Pairing},
    suite::{Mark, MarkKind, Test},
};

/// One way in which a test can catch less than it did.
pub struct Weakening {
    /// The index of its file in the list.
    pub file: usize,
    pub kind: WeakeningKind,
    /// The line number in the new file.
    pub line: Option<usize>,
    /// The test's name in quotes, or else a line.
    pub place: String,
    pub message: String,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum WeakeningKind {
    Deleted,
    Marked(MarkKind),
    LostAssertion,
    Loosened,
    Trivial,
    LostCase,
}

/// The assertions and cases that the version adds anywhere. One that is lost and is among them has moved.
#[derive(Default)]
struct Gains<'a> {
    /// The count of each key that tests gain. Each gain makes up for one loss.
    in_tests: HashMap<&'a str, usize>,
    /// A helper's assertion can stand for those of many tests.
    in_helpers: HashSet<&'a str>,
}

/// Compares the old and new tests of all `files`, and returns the weakenings sorted by line.
pub fn weakenings<'a>(files: &'a [TestFile]) -> Vec<Weakening> {
    let tests = |side: fn(&'a TestFile) -> &'a Side| {
        let of_file = |(file, it)| side(it).suite.tests.iter().map(move |test| Located { file, test });
        files.iter().enumerate().flat_map(of_file).collect()
    };
    let Pairing { pairs, removed, added } = Pairing::of(tests(|it| &it.old), tests(|it| &it.new));
    let outside_pair = |(file, it): (usize, &'a TestFile)| {
        [&it.old, &it.new].map(|side| Located { file, test: &side.suite.outside }).into()
    };
    let outsides: Vec<(Located, Located)> = files.iter().enumerate().map(outside_pair).collect();

    let mut gains = Gains::default();
    let empty_test = Test::default();
    for (old, new) in pairs.iter().map(|(old, new)| (old.test, new.test)) {
        gains.add(only_in(keys(new), keys(old), |key| key));
    }
    added.iter().for_each(|new| gains.add(keys(new.test)));
    for (old, new) in &outsides {
        gains.in_helpers.extend(only_in(keys(new.test), keys(old.test), |key| key));
    }

    let mut found = Vec::new();
    for old in removed {
        let is_merged = !old.test.assertions.is_empty() && keys(old.test).all(|key| gains.take(key, false));
        if !is_merged {
            let message = format!("The test {} is deleted, or no longer runs.", text::quoted(&old.test.name));
            found.push(weakening(old, WeakeningKind::Deleted, None, message));
        }
    }
    let with_deleted_tests: HashSet<_> = found.iter().map(|it| it.file).collect();
    for &(old, new) in &pairs {
        let marks = only_in(&new.test.marks, &old.test.marks, |mark| &mark.key);
        found.extend(marks.into_iter().map(|mark| mark_weakening(new, mark)));
        found.extend(compare_test(old.test, new, &mut gains));
    }
    for new in added {
        let marks = new.test.marks.iter().filter(|mark| mark.kind.counts_in_new_code());
        found.extend(marks.map(|mark| mark_weakening(new, mark)));
        found.extend(compare_test(&empty_test, new, &mut gains));
    }
    // A deleted test takes its helpers with it.
    for &(old, new) in outsides.iter().filter(|(old, _)| !with_deleted_tests.contains(&old.file)) {
        found.extend(compare_test(old.test, new, &mut gains));
    }
    let old_marks = outsides.iter().flat_map(|(old, _)| old.test.marks.iter().map(|mark| (*old, mark)));
    let new_marks = outsides.iter().flat_map(|(_, new)| new.test.marks.iter().map(|mark| (*new, mark)));
    for (new, mark) in only_in(new_marks, old_marks, |(_, mark)| &mark.key) {
        if mark.kind.counts_in_new_code() || files[new.file].change.old.is_some() {
            found.push(mark_weakening(new, mark));
        }
    }
    found.sort_by_key(|it| it.line);
    found
}

/// Compares one test's old and new assertions and cases.
fn compare_test(old: &Test, new: Located, gains: &mut Gains) -> Vec<Weakening> {
    let gained = only_in(&new.test.assertions, &old.assertions, |it| &it.key);
    let mut lost = only_in(&old.assertions, &new.test.assertions, |it| &it.key);
    // A test that only loses words calls no new helper.
    let uses_helpers = old.name.is_empty() || !new.test.words().is_subset(&old.words());
    lost.retain(|it| !gains.take(&it.key, uses_helpers) && it.strength() != Strength::Trivial);
    let [exact_lost, exact_gained] = [&lost, &gained].map(|all| with_strength(all, Strength::Exact));
    let subject = subject(new.test);
    let quoted = |it: &Assertion| text::quoted(&it.written);
    let line = Some(new.test.line).filter(|line| *line > 0);

    let mut found = Vec::new();
    if let Some(trivial) = with_strength(&gained, Strength::Trivial).first() {
        let message = format!("An assertion that cannot fail is added to {subject}: {}.", quoted(trivial));
        found.push(weakening(new, WeakeningKind::Trivial, Some(trivial.line), message));
    }
    if let Some(first) = lost.first().filter(|_| lost.len() > gained.len()) {
        let message = match lost.len() - gained.len() {
            1 if gained.is_empty() => format!("An assertion is removed from {subject}: {}.", quoted(first)),
            fewer => format!(
                "{} fewer in {subject}, which had {}.",
                text::count(fewer, "assertion"),
                quoted(first)
            ),
        };
        found.push(weakening(new, WeakeningKind::LostAssertion, line, message));
    } else if let Some((exact, loose)) =
        exact_lost.first().zip(with_strength(&gained, Strength::Loose).first())
        && exact_lost.len() > exact_gained.len()
    {
        let message =
            format!("An assertion in {subject} is loosened from {} to {}.", quoted(exact), quoted(loose));
        found.push(weakening(new, WeakeningKind::Loosened, Some(loose.line), message));
    }
    if old.cases.len() > new.test.cases.len() {
        let mut lost = only_in(&old.cases, &new.test.cases, |case| case);
        lost.retain(|case| !gains.take(case, uses_helpers));
        if let Some(case) = lost.first() {
            let message = format!("A case is removed from {subject}: {}.", text::quoted(case));
            found.push(weakening(new, WeakeningKind::LostCase, line, message));
        }
    }
    found
}

fn with_strength<'a>(assertions: &[&'a Assertion], strength: Strength) -> Vec<&'a Assertion> {
    assertions.iter().copied().filter(|it| it.strength() == strength).collect()
}

fn mark_weakening(on: Located, mark: &Mark) -> Weakening {
    let what = mark.kind.describe();
    let written = text::quoted(&mark.written);
    let message = format!("{what} is added to {}: {written}.", subject(on.test));
    weakening(on, WeakeningKind::Marked(mark.kind), Some(mark.line), message)
}

fn weakening(
    Located { file, test }: Located,
    kind: WeakeningKind,
    line: Option<usize>,
    message: String,
) -> Weakening {
    let place = match line {
        _ if !test.name.is_empty() => text::quoted(&test.name),
        Some(line) => format!("line {line}"),
        None => "the rest of the file".to_owned(),
    };
    Weakening { file, kind, line, place, message }
}

fn subject(test: &Test) -> String {
    if test.name.is_empty() {
        "this file".to_owned()
    } else {
        format!("the test {}", text::quoted(&test.name))
    }
}

/// The keys of a test's assertions and cases.
fn keys(test: &Test) -> impl Iterator<Item = &str> {
    test.assertions.iter().map(|it| it.key.as_str()).chain(test.cases.iter().map(String::as_str))
}

/// Returns the multiset difference of `these` and `those`, compared by `key`.
fn only_in<'a, T: Copy>(
    these: impl IntoIterator<Item = T>,
    those: impl IntoIterator<Item = T>,
    key: impl Fn(T) -> &'a str,
) -> Vec<T> {
    let mut counts = HashMap::new();
    those.into_iter().for_each(|item| *counts.entry(key(item)).or_default() += 1);
    these.into_iter().filter(|item| !take_one(&mut counts, key(*item))).collect()
}

fn take_one(counts: &mut HashMap<&str, usize>, key: &str) -> bool {
    counts.get_mut(key).filter(|left| **left > 0).map(|left| *left -= 1).is_some()
}

impl<'a> Gains<'a> {
    fn add(&mut self, keys: impl IntoIterator<Item = &'a str>) {
        keys.into_iter().for_each(|key| *self.in_tests.entry(key).or_default() += 1);
    }

    fn take(&mut self, key: &str, uses_helpers: bool) -> bool {
        (uses_helpers && self.in_helpers.contains(key)) || take_one(&mut self.in_tests, key)
    }
}
