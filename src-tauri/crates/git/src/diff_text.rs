//! The diff as text, for the terminal.

use std::{borrow::Cow, collections::HashMap};

use countersign_model::{Result, file::FileChange, finding::Finding, secret::MASK, text};

use crate::{
    diff::{
        DiffContext,
        content::{Content, content},
    },
    lines::line_diff,
    scan::secrets,
    store::Store,
};

/// The line above the diff of a file that is not UTF-8.
pub const ESCAPES_NOTE: &str = r"# Not UTF-8: below, \xFC stands for the byte FC, and \x5C for a backslash.";

/// Returns the unified diff of `files`, with the secrets that `findings` report masked.
pub fn patch(
    store: &Store,
    files: &[FileChange],
    findings: &[Finding],
    context: DiffContext,
) -> Result<String> {
    files.iter().map(|file| file_patch(store, file, findings, context)).collect()
}

fn file_patch(
    store: &Store,
    file: &FileChange,
    findings: &[Finding],
    context: DiffContext,
) -> Result<String> {
    let from = text::one_line(file.old_path.as_ref().unwrap_or(&file.path));
    let to = text::one_line(&file.path);
    let modes = match (file.old.map(|old| old.mode.bits()), file.new.map(|new| new.mode.bits())) {
        (None, Some(new)) => format!("new file mode {new:o}\n"),
        (Some(old), None) => format!("deleted file mode {old:o}\n"),
        (Some(old), Some(new)) if old != new => format!("old mode {old:o}\nnew mode {new:o}\n"),
        _ => String::new(),
    };
    let rename =
        if file.old_path.is_some() { format!("rename from {from}\nrename to {to}\n") } else { String::new() };
    let left = file.old.map_or("/dev/null".into(), |_| format!("a/{from}"));
    let right = file.new.map_or("/dev/null".into(), |_| format!("b/{to}"));
    let mut note = String::new();
    let body = match content(store, file)? {
        Content::Text { old, new } => {
            let mut sides = [old, without_secrets(findings, &file.path, new)];
            if sides.iter().any(|side| str::from_utf8(side).is_err()) {
                sides = sides.map(|side| text::escaped(&side).into_bytes());
                note = format!("{ESCAPES_NOTE}\n");
            }
            let diff = line_diff(&sides[0], &sides[1]);
            diff.unified_diff().context_radius(context.lines()).header(&left, &right).to_string()
        }
        Content::Binary => format!("Binary files {left} and {right} differ\n"),
        Content::Large { bytes } => {
            format!("Files {left} and {right} differ: too large to show ({bytes} bytes)\n")
        }
    };
    Ok(format!("{note}diff --git a/{from} b/{to}\n{modes}{rename}{body}"))
}

/// Like [`secrets::masked`], for content that need not be UTF-8. Everything else keeps its bytes.
pub fn without_secrets(findings: &[Finding], path: &str, content: Vec<u8>) -> Vec<u8> {
    let lossy = String::from_utf8_lossy(&content);
    let Cow::Owned(masked) = secrets::masked(findings, path, &lossy) else { return content };
    // The bytes behind each replacement character, by its place in `lossy`.
    let mut replaced = HashMap::new();
    let mut end = 0;
    for chunk in content.utf8_chunks().filter(|chunk| !chunk.invalid().is_empty()) {
        replaced.insert(end + chunk.valid().len(), chunk.invalid());
        end += chunk.valid().len() + char::REPLACEMENT_CHARACTER.len_utf8();
    }
    let mut searched = 0;
    let restored = |kept: &str| -> Vec<u8> {
        let Some(start) = lossy[searched..].find(kept).map(|at| searched + at) else { return kept.into() };
        searched = start + kept.len();
        let bytes = |(at, character): (usize, char)| {
            replaced.get(&(start + at)).copied().unwrap_or(&kept.as_bytes()[at..at + character.len_utf8()])
        };
        kept.char_indices().flat_map(bytes).copied().collect()
    };
    masked.split(MASK).map(restored).collect::<Vec<_>>().join(MASK.as_bytes())
}
