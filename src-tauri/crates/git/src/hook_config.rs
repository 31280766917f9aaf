//! Reads the settings of lefthook and pre-commit, far enough to tell which hooks they define and what those run.
//!
//! The same few keys are wanted from YAML, TOML and JSON, so they are found in the text. That errs towards finding
//! too much.

use countersign_model::{ObjectId, Result, file::Mode, hook::Hook, patterns::Patterns};
use regex::{Captures, Regex};

use crate::store::Store;

/// The most files that are read of one lefthook configuration.
const MAX_FILES: usize = 100;

/// The lefthook configuration of one tree.
#[derive(Default)]
pub struct LefthookConfig {
    /// The path and the text of each file.
    pub files: Vec<(String, String)>,
    /// The paths and patterns that `extends` names within the tree.
    pub extends: Vec<String>,
    /// Whether `extends` names a file that the tree does not have.
    pub extends_elsewhere: bool,
}

impl LefthookConfig {
    pub fn read(store: &Store, tree: ObjectId) -> Result<Self> {
        let mut config = Self::default();
        let mut pending = [lefthook_paths(""), lefthook_paths("-local")].concat();
        while let Some(path) = pending.pop().filter(|_| config.files.len() < MAX_FILES) {
            let is_read = config.files.iter().any(|(known, _)| *known == path);
            let Some(text) = read_file(store, tree, &path)?.filter(|_| !is_read) else { continue };
            for pattern in values(&text, "extends").concat() {
                let pattern = pattern.trim_start_matches("./");
                if pattern.starts_with(['/', '~']) || pattern.contains("..") {
                    config.extends_elsewhere = true;
                    continue;
                }
                let found = paths_matching(store, tree, pattern)?;
                config.extends_elsewhere |= found.is_empty();
                config.extends.push(pattern.to_owned());
                pending.extend(found);
            }
            config.files.push((path, text));
        }
        Ok(config)
    }

    pub fn defines(&self, hook: Hook) -> bool {
        self.files.iter().any(|(_, text)| has_section(text, &hook.to_string()))
    }

    /// Whether it takes in settings from other repositories.
    pub fn has_remotes(&self) -> bool {
        self.files.iter().any(|(_, text)| has_section(text, "remotes?"))
    }

    /// Returns the values of a key, without those in the YAML sections of other hooks.
    pub fn values_for(&self, hook: Hook, key: &str) -> Vec<String> {
        let own = format!("{hook}:");
        let mut found = Vec::new();
        for (_, text) in &self.files {
            // The hook may use what another defines under an anchor.
            let has_aliases = text.contains(": *") || text.contains("- *");
            let mut is_other = false;
            let is_wanted = |line: &&str| {
                if line.starts_with(|c: char| c.is_ascii_alphabetic()) {
                    let is_hook = ["pre", "post-", "commit-msg"].iter().any(|start| line.starts_with(start));
                    is_other = is_hook && !line.starts_with(&own) && !has_aliases;
                }
                !is_other
            };
            found
                .extend(values(&text.lines().filter(is_wanted).collect::<Vec<_>>().join("\n"), key).concat());
        }
        found
    }
}

/// Returns the paths at which lefthook looks for its settings. `suffix` is `-local` for one person's.
pub fn lefthook_paths(suffix: &str) -> Vec<String> {
    let with_endings =
        |name| ["yml", "yaml", "toml", "json", "jsonc"].map(|end| format!("{name}{suffix}.{end}"));
    ["lefthook", ".lefthook", ".config/lefthook"].into_iter().flat_map(with_endings).collect()
}

/// Whether a file has a top-level key that matches the regular expression `name`.
pub fn has_section(text: &str, name: &str) -> bool {
    let key = format!(r#"(?m)(^\x{{feff}}?(\[*|\s*["'])|[{{,]\s*"){name}["']?\s*[:.\]=]"#);
    Regex::new(&key).is_ok_and(|key| key.is_match(text))
}

/// Returns the text of a regular file, with LF line endings.
pub fn read_file(store: &Store, tree: ObjectId, path: &str) -> Result<Option<String>> {
    let entry = store.entry(tree, path)?.filter(|entry| matches!(entry.mode, Mode::File | Mode::Executable));
    let Some(entry) = entry else { return Ok(None) };
    let content = store.blob(entry.id)?;
    Ok(Some(String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').replace("\r\n", "\n")))
}

/// Returns the paths that match a pattern whose wildcards each stay within one name.
pub fn paths_matching(store: &Store, tree: ObjectId, pattern: &str) -> Result<Vec<String>> {
    let mut found = vec![(String::new(), tree, Mode::Folder)];
    for part in pattern.split('/').filter(|part| !["", "."].contains(part)) {
        let Ok(wanted) = Patterns::new([part]) else { return Ok(Vec::new()) };
        for (folder, id, mode) in std::mem::take(&mut found) {
            let entries = if mode == Mode::Folder { store.entries(id)? } else { Vec::new() };
            let matching = entries.into_iter().filter(|(name, _)| wanted.matching(name).is_some());
            found.extend(matching.map(|(name, entry)| (format!("{folder}/{name}"), entry.id, entry.mode)));
        }
    }
    Ok(found.into_iter().filter_map(|(path, ..)| path.strip_prefix('/').map(str::to_owned)).collect())
}

/// Returns each value of a key, at any depth: the items of a list, or else one text.
pub fn values(text: &str, key: &str) -> Vec<Vec<String>> {
    let lines: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with('#')).collect();
    let text = lines.join("\n");
    let start = format!(r#"(?m)(^[ \t]*(?:- +)?|[{{,][ \t]*)["']?{key}["']?[ \t]*[:=][ \t]*(?:&\S+ *)?"#);
    let value = |found: Captures| Some(value_at(&text[found.get(0)?.end()..], found.get(1)?.as_str()));
    Regex::new(&start).map(|start| start.captures_iter(&text).filter_map(value).collect()).unwrap_or_default()
}

/// Reads the value that `rest` starts with. `before` is the indentation or the punctuation before its key.
fn value_at(rest: &str, before: &str) -> Vec<String> {
    let (first, later) = rest.split_once('\n').unwrap_or((rest, ""));
    let first = first.split(" #").next().filter(|it| !it.starts_with('#')).unwrap_or_default().trim();
    let is_within = |line: &&str| {
        let depth = line.len() - line.trim_start().len();
        let is_item = first.is_empty() && depth == before.len() && line.trim_start().starts_with("- ");
        line.trim().is_empty() || depth > before.len() || is_item
    };
    let block = || later.lines().take_while(is_within).map(str::trim).filter(|line| !line.is_empty());
    let item = |item: &str| {
        let item = item.trim();
        quoted(item).unwrap_or_else(|| item.split(" #").next().unwrap_or_default().trim().to_owned())
    };
    if let Some(text) = quoted(rest) {
        vec![text]
    } else if let Some(list) = rest.strip_prefix('[') {
        list.split(']').next().unwrap_or_default().split(',').map(item).filter(|it| !it.is_empty()).collect()
    } else if before.starts_with(['{', ',']) {
        first.split([',', '}']).take(1).map(item).collect()
    } else if first.is_empty() {
        block().map(|line| item(line.trim_start_matches("- "))).collect()
    } else if first.starts_with('|') {
        vec![block().collect::<Vec<_>>().join("\n")]
    } else {
        let first = Some(first).filter(|first| !first.starts_with('>'));
        vec![first.into_iter().chain(block()).collect::<Vec<_>>().join(" ")]
    }
}

/// Returns the content of the quotation that `text` starts with, if it starts with one.
pub fn quoted(text: &str) -> Option<String> {
    let quote = ["\"\"\"", "'''", "\"", "'", "`"].into_iter().find(|quote| text.starts_with(quote))?;
    let mut rest = text[quote.len()..].chars();
    let mut content = String::new();
    while !rest.as_str().starts_with(quote) {
        content.push(match rest.next()? {
            '\\' if quote.starts_with('"') => rest.next().map(|c| if c == 'n' { '\n' } else { c })?,
            other => other,
        });
    }
    Some(content)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_found_in_each_format_and_style() {
        for (text, expected) in [
            ("a:\n  run: sh x.sh {files} # why\n  glob: y\n# run: no", &["sh x.sh {files}"][..]),
            ("- run: |\n    one\n\n    two\n  glob: y", &["one\ntwo"]),
            ("run: >-\n  one\n  two\nglob: y", &["one two"]),
            ("hooks: [{id: a, run: x.sh, glob: y}]", &["x.sh"]),
            ("run:\n- a.yml\n- 'b.yml'\nglob: y", &["a.yml", "b.yml"]),
            ("run = [\n  \"a\",\n  'b',\n]", &["a", "b"]),
            ("run = \"\"\"one\ntwo\"\"\"", &["one\ntwo"]),
            (r#"{"a":{"run":"sh \"é.sh\", y"}}"#, &["sh \"é.sh\", y"]),
            ("rerun: x\nrun:", &[]),
        ] {
            assert_eq!(values(text, "run").concat(), expected, "{text}");
        }
    }
}
