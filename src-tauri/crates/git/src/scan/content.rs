//! Rules that read a file.

use std::{collections::HashMap, fs, path::Path};

use countersign_model::{
    Result, file,
    file::{Entry, FileChange, Mode},
    finding::{Finding, Rule},
    text,
};

use super::{env_file, hidden_characters::find_hidden, names::matches_any, secrets, secrets::Storage};
use crate::{lfs, store::Store};

/// The largest file that is scanned. A larger one is not shown either.
const MAX_SCANNED_BYTES: usize = 8 << 20;
const LARGE_BINARY_BYTES: usize = 1 << 20;
/// The smallest file that can raise `shrunk`. A smaller one loses most of itself in any ordinary edit.
const SHRINKABLE_BYTES: usize = 2000;
/// The magic numbers of gzip, zip, bzip2, xz, zstd, 7z and rar files.
const ARCHIVE_MAGIC: [&[u8]; 7] =
    [b"\x1f\x8b", b"PK\x03\x04", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!"];
const KEY_STORES: &str = "*.p12 *.pfx *.jks *.keystore *.kdbx *.der";

pub fn findings(store: &Store, file: &FileChange) -> Result<Vec<Finding>> {
    let mut found = secrets::in_name(file);
    found.extend(in_content(store, file)?);
    Ok(found)
}

fn in_content(store: &Store, file: &FileChange) -> Result<Vec<Finding>> {
    let blob = |side: Option<Entry>| side.filter(|side| side.mode != Mode::Submodule).map(|side| side.id);
    let (Some(new), old) = (blob(file.new), blob(file.old)) else { return Ok(Vec::new()) };
    if old == Some(new) && !env_file::becomes_env_file(file) {
        return Ok(Vec::new());
    }
    let bytes = store.size(new)?;
    let old_bytes = old.map_or(Ok(0), |old| store.size(old))?;
    let mut found = Vec::new();
    let mut raise = |rule, message: String| found.push(Finding::in_file(rule, file, message));
    if old_bytes >= SHRINKABLE_BYTES && bytes * 5 <= old_bytes {
        raise(Rule::Shrunk, format!("This file shrank from {} to {}.", size(old_bytes), size(bytes)));
    }
    if bytes > MAX_SCANNED_BYTES {
        raise(Rule::Unscanned, format!("At {}, this file is too large to show or to scan.", size(bytes)));
        return Ok(found);
    }
    let new = store.blob(new)?;
    let old = old.filter(|_| old_bytes <= MAX_SCANNED_BYTES).map_or(Ok(Vec::new()), |old| store.blob(old))?;
    let binary = file::is_binary(&new);
    if binary && bytes > LARGE_BINARY_BYTES {
        raise(Rule::LargeBinary, format!("This binary file has {}, and stays in the history.", size(bytes)));
    }
    if let Some(message) = unscannable_reason(file, &new) {
        raise(Rule::Unscanned, message.into());
    }
    if !binary {
        found.extend(in_added_lines(file, &String::from_utf8_lossy(&old), &String::from_utf8_lossy(&new)));
    } else if is_mostly_text(&new) {
        let message = "This text has zero bytes, so it is not shown, and was scanned for secrets alone.";
        raise(Rule::Unscanned, message.into());
    }
    found.extend(secrets::in_file(file, Storage::Git, &old, &new));
    found.extend(in_lfs(store, file, &old, &new)?);
    Ok(found)
}

/// Scans the content that the `new` blob points to, if it is a Git LFS pointer.
fn in_lfs(store: &Store, file: &FileChange, old: &[u8], new: &[u8]) -> Result<Vec<Finding>> {
    // Content that the store lacks is never sent.
    let Some(object) = lfs::stored_content(store, new) else { return Ok(Vec::new()) };
    let unscanned = |message: &str| Finding::in_file(Rule::Unscanned, file, message);
    let Some(content) = read_if_scannable(&object)? else {
        let limit = size(MAX_SCANNED_BYTES);
        return Ok(vec![unscanned(&format!("Its content in Git LFS is over {limit}, and was not scanned."))]);
    };
    let old_content =
        lfs::stored_content(store, old).map_or(Ok(None), |object| read_if_scannable(&object))?;
    let mut found = secrets::in_file(file, Storage::Lfs, old_content.as_deref().unwrap_or(old), &content);
    found.extend(unscannable_reason(file, &content).map(unscanned));
    Ok(found)
}

fn read_if_scannable(path: &Path) -> Result<Option<Vec<u8>>> {
    let is_scannable = path.metadata()?.len() <= MAX_SCANNED_BYTES as u64;
    Ok(is_scannable.then(|| fs::read(path)).transpose()?)
}

/// Returns the reason, if the content can hold secrets that no scan of its bytes finds.
fn unscannable_reason(file: &FileChange, content: &[u8]) -> Option<&'static str> {
    if !file::is_binary(content) && str::from_utf8(content).is_ok() {
        None
    } else if ARCHIVE_MAGIC.iter().any(|start| content.starts_with(start)) {
        Some("This file is compressed, so what it holds was not scanned.")
    } else if file.paths().any(|path| matches_any(KEY_STORES, path)) {
        Some("This file can hold private keys, in a form that was not scanned.")
    } else {
        None
    }
}

/// Whether binary content is mostly text: UTF-16, or a script that one zero byte keeps out of every diff.
fn is_mostly_text(content: &[u8]) -> bool {
    let start = || content.iter().take(8000).filter(|byte| **byte != 0);
    let plain = start().filter(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace()).count();
    plain >= 16 && plain * 10 >= start().count() * 9
}

/// Returns a finding for each line rule, on the first matching line that the old file did not have.
fn in_added_lines(file: &FileChange, old: &str, new: &str) -> Vec<Finding> {
    let marker = |line: &str| {
        let is_marker = ["<<<<<<< ", ">>>>>>> ", "||||||| "].iter().any(|marker| line.starts_with(marker));
        is_marker.then(|| "a marker from an unfinished merge".to_owned())
    };
    let apply_rule = |rule, test: &dyn Fn(&str) -> Option<String>| {
        let mut added: Vec<_> =
            lines(new).zip(1..).filter_map(|(it, at)| Some((it, at, test(it)?))).collect();
        if !added.is_empty() {
            let mut old_counts = HashMap::<_, isize>::new();
            for line in lines(old) {
                *old_counts.entry(line).or_default() += 1;
            }
            added.retain(|(line, ..)| {
                let remaining = old_counts.entry(line).or_default();
                *remaining -= 1;
                *remaining < 0
            });
        }
        let (_, number, what) = added.first()?;
        let message = match added.len() - 1 {
            0 => format!("This line holds {what}."),
            1 => format!("This line holds {what}, and 1 later line is like it."),
            more => format!("This line holds {what}, and {more} later lines are like it."),
        };
        Some(Finding::in_file(rule, file, message).on_line(*number))
    };
    [apply_rule(Rule::HiddenCharacters, &find_hidden), apply_rule(Rule::ConflictMarkers, &marker)]
        .into_iter()
        .flatten()
        .collect()
}

fn lines(text: &str) -> std::str::Lines<'_> {
    text.strip_prefix('\u{feff}').unwrap_or(text).lines()
}

fn size(bytes: usize) -> String {
    match bytes {
        ..1024 => text::count(bytes, "byte"),
        1024..0x10_0000 => format!("{:.1} KiB", bytes as f64 / 1024.0),
        _ => format!("{:.1} MiB", bytes as f64 / f64::from(1 << 20)),
    }
}
