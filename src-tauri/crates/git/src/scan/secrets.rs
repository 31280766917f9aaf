//! Secrets that a version would publish. No finding holds a value.

use std::{borrow::Cow, collections::HashSet, fs, ops::Range};

use countersign_model::{
    Result, file,
    file::{Entry, FileChange, Mode},
    finding::{Finding, Rule, short_digest},
    message::Message,
    secret,
    secret::{Certainty, Hit},
    version::Version,
};
use memchr::{memchr_iter, memmem};
use serde_json::json;

use super::{env_file, env_file::is_env_file};
use crate::{lfs, store::Store};

pub(super) fn in_message(message: &Message) -> Vec<Finding> {
    let message = message.as_str().as_bytes();
    new_secrets(b"", message, secret::hits(message, Certainty::Likely), "", |rule, what, line| {
        Finding::new(rule, "", None, format!("The message holds {what}.")).on_line(line)
    })
}

/// Scans a file name that the version adds.
pub(super) fn in_name(file: &FileChange) -> Vec<Finding> {
    let name = new_name(file).as_bytes();
    new_secrets(b"", name, secret::hits(name, Certainty::Sure), &file.path, |rule, what, _| {
        Finding::in_file(rule, file, format!("This file's name holds {what}."))
    })
}

/// Returns the file's path if it is added or renamed, and otherwise an empty string.
fn new_name(file: &FileChange) -> &str {
    if file.new.is_some() && (file.old.is_none() || file.old_path.is_some()) { &file.path } else { "" }
}

/// Where a file's content is kept.
#[derive(Clone, Copy)]
pub(super) enum Storage {
    Git,
    /// The card shows only a pointer, so a finding cannot be attached to a line.
    Lfs,
}

impl Storage {
    fn finding(self, rule: Rule, file: &FileChange, description: &str, line: usize) -> Finding {
        match self {
            Self::Git => Finding::in_file(rule, file, format!("This line {description}.")).on_line(line),
            Self::Lfs => {
                Finding::in_file(rule, file, format!("Line {line} of its content in Git LFS {description}."))
            }
        }
    }
}

pub(super) fn in_file(file: &FileChange, storage: Storage, old: &[u8], new: &[u8]) -> Vec<Finding> {
    let (old, new) = (strip_zero_bytes(old), strip_zero_bytes(new));
    let hits = secret::hits(&new, Certainty::Likely);
    let settings = is_env_file(&file.path).then(|| in_env_file(file, storage, &old, &new, &hits));
    let mut found = new_secrets(&old, &new, hits, &file.path, |rule, what, line| {
        storage.finding(rule, file, &format!("holds {what}"), line)
    });
    found.extend(settings.into_iter().flatten());
    found
}

/// Returns a finding for each new setting that is neither harmless nor reported as one of the `hits`.
fn in_env_file(file: &FileChange, storage: Storage, old: &[u8], new: &[u8], hits: &[Hit]) -> Vec<Finding> {
    let existing = env_file::private_settings(old).filter(|_| !env_file::becomes_env_file(file));
    let mut seen: HashSet<_> = existing.map(|setting| fingerprint(&file.path, setting.line)).collect();
    let is_reported = |value: &Range<usize>| {
        let next = hits.get(hits.partition_point(|hit| hit.at.end < value.start));
        next.is_some_and(|hit| hit.at.start < value.end)
    };
    let description = "sets a value in an environment file, which is where secrets are kept";
    let mut found = Vec::new();
    for setting in env_file::private_settings(new).filter(|setting| !is_reported(&setting.value)) {
        let fingerprint = fingerprint(&file.path, setting.line);
        if seen.insert(fingerprint.clone()) {
            let finding = storage.finding(Rule::PossibleSecret, file, description, setting.number);
            found.push(Finding { fingerprint: Some(fingerprint), ..finding });
        }
    }
    found
}

/// Returns a finding for each of the `hits` in `new` that the old content did not have, at its first
/// occurrence.
fn new_secrets(
    old: &[u8],
    new: &[u8],
    hits: Vec<Hit>,
    path: &str,
    finding: impl Fn(Rule, &str, usize) -> Finding,
) -> Vec<Finding> {
    if hits.is_empty() {
        return Vec::new();
    }
    let existing = secret::hits(old, Certainty::Likely);
    let mut seen: HashSet<_> =
        existing.into_iter().map(|hit| fingerprint(path, &old[hit.identity])).collect();
    let mut found = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for hit in hits {
        line += line_at(&new[counted..], hit.at.start - counted) - 1;
        counted = hit.at.start;
        let fingerprint = fingerprint(path, &new[hit.identity]);
        if seen.insert(fingerprint.clone()) {
            let rule = if hit.certainty == Certainty::Sure { Rule::Secret } else { Rule::PossibleSecret };
            let finding = finding(rule, hit.name, line);
            let id = short_digest(json!([finding.id, fingerprint]));
            found.push(Finding { id, fingerprint: Some(fingerprint), ..finding });
        }
    }
    found
}

/// Finds where a version adds one of the owner's own tokens. `tokens` pairs a name for messages with each
/// value. These findings have no fingerprint, as they cannot be false positives.
pub fn own_tokens(store: &Store, version: &Version, tokens: &[(&str, &str)]) -> Result<Vec<Finding>> {
    let mut found = Vec::new();
    if tokens.is_empty() {
        return Ok(found);
    }
    let lines = |content: &[u8], token: &str| -> Vec<usize> {
        let matches = memmem::find_iter(content, token).take(super::MAX_LISTED);
        matches.map(|at| line_at(content, at)).collect()
    };
    for (name, token) in tokens {
        let finding = Finding::new(Rule::Secret, "", None, format!("The message holds {name}."));
        let token_lines = lines(version.message.as_str().as_bytes(), token);
        found.extend(token_lines.into_iter().map(|line| finding.clone().on_line(line)));
    }
    for file in &version.files {
        for (storage, new) in contents(store, file.new)? {
            let new = strip_zero_bytes(&new);
            for (name, token) in tokens {
                let token_lines = lines(&new, token);
                let has_token =
                    |(_, old): &(Storage, Vec<u8>)| !lines(&strip_zero_bytes(old), token).is_empty();
                if !token_lines.is_empty() && !contents(store, file.old)?.iter().any(has_token) {
                    let description = format!("holds {name}");
                    found.extend(
                        token_lines
                            .into_iter()
                            .map(|line| storage.finding(Rule::Secret, file, &description, line)),
                    );
                }
            }
        }
        for (name, _) in tokens.iter().filter(|(_, token)| new_name(file).contains(token)) {
            found.push(Finding::in_file(Rule::Secret, file, format!("This file's name holds {name}.")));
        }
    }
    found.dedup();
    Ok(found)
}

/// Returns the contents of one side of a file: its blob, and what that points to in Git LFS.
fn contents(store: &Store, side: Option<Entry>) -> Result<Vec<(Storage, Vec<u8>)>> {
    let Some(entry) = side.filter(|entry| entry.mode != Mode::Submodule) else { return Ok(Vec::new()) };
    let blob = store.blob(entry.id)?;
    let in_lfs = lfs::stored_content(store, &blob).map(fs::read).transpose()?;
    Ok([(Storage::Git, blob)].into_iter().chain(in_lfs.map(|content| (Storage::Lfs, content))).collect())
}

/// Masks the secrets that `findings` report in a file's content, or in the message if `path` is empty.
/// Everything else is left as it is, so that an agent can read a file and write it back.
pub fn masked<'a>(findings: &[Finding], path: &str, content: &'a str) -> Cow<'a, str> {
    let reported = || findings.iter().filter(|it| it.rule.is_about_secrets() && it.path == path);
    if reported().next().is_none() {
        return content.into();
    }
    let bytes = content.as_bytes();
    let mut hits = secret::hits(bytes, Certainty::Likely);
    let lines: Vec<_> = secret::lines(bytes).collect();
    let line_of = |finding: &Finding| lines.get((finding.line? as usize).checked_sub(1)?);
    // A finding with no line stands for many. One that an earlier release stored may have read its value
    // to another end, so its line counts too.
    hits.retain(|hit| {
        let value = Some(fingerprint(path, &bytes[hit.identity.clone()]));
        reported().any(|it| {
            it.line.is_none()
                || it.fingerprint == value
                || line_of(it).is_some_and(|line| line.contains(&hit.at.start))
        })
    });
    let mut ranges: Vec<_> = hits.into_iter().map(|hit| hit.at).collect();
    if is_env_file(path) {
        ranges.extend(env_file::private_settings(bytes).map(|setting| setting.value));
    }
    // The owner's token is unknown outside the owner's process, so its whole line is masked.
    ranges.extend(reported().filter(|it| it.fingerprint.is_none()).filter_map(line_of).cloned());
    secret::mask_at(content, ranges).into()
}

fn line_at(content: &[u8], offset: usize) -> usize {
    memchr_iter(b'\n', &content[..offset]).count() + 1
}

/// Drops single zero bytes from binary content, so that a token in UTF-16 reads as ASCII. Two in a row still
/// separate two strings.
fn strip_zero_bytes(content: &[u8]) -> Cow<'_, [u8]> {
    if !file::is_binary(content) {
        return content.into();
    }
    let lone_zero = |at: usize| content[at] == 0 && content.get(at + 1) != Some(&0);
    (0..content.len()).filter(|at| !lone_zero(*at)).map(|at| content[at]).collect()
}

/// Hashes a value with its path, ignoring indentation and line endings.
fn fingerprint(path: &str, value: &[u8]) -> String {
    short_digest(json!([path, String::from_utf8_lossy(value).split_ascii_whitespace().collect::<String>()]))
}
