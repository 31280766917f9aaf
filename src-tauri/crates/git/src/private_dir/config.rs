//! The configuration that git has in a sandbox: the owner's habits, and none of their credentials.

use std::{
    env,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use countersign_model::{Result, regexes, secret};
use countersign_system::os;
use regex::Regex;

use crate::{checkout::Checkout, command};

/// A clone's settings, in the order in which git reads them.
pub struct Settings {
    all: Vec<(String, String)>,
    /// The files that they come from, and those that an `include` names, even if it is missing or does not apply now.
    pub files: Vec<PathBuf>,
}

impl Settings {
    pub fn read(checkout: &Checkout) -> Result<Self> {
        let listed = checkout.ask().args(["config", "--list", "--show-origin", "-z"]).run()?;
        let mut settings = Self { all: Vec::new(), files: Vec::new() };
        for [origin, entry] in command::entries(&listed).collect::<Vec<_>>().as_chunks().0 {
            let Some(file) = origin.strip_prefix(b"file:") else { continue };
            let entry = String::from_utf8_lossy(entry);
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            settings.all.push((key.to_owned(), value.to_owned()));
            let file = checkout.root.join(os::path_from_bytes(file));
            if key.starts_with("include") && key.ends_with(".path") {
                let in_home =
                    value.strip_prefix("~/").zip(env::home_dir()).map(|(rest, home)| home.join(rest));
                settings.files.push(without_detours(&in_home.unwrap_or(file.with_file_name("").join(value))));
            }
            settings.files.push(file);
        }
        settings.files.sort();
        settings.files.dedup();
        Ok(settings)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.all.iter().rfind(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// Returns each remote's name with each of its addresses, without their credentials.
    pub fn remotes(&self) -> Vec<(String, String)> {
        let remote = |(key, url): &(String, String)| {
            let key = key.strip_prefix("remote.")?;
            Some((key.strip_suffix(".url").or(key.strip_suffix(".pushurl"))?.to_owned(), without_login(url)))
        };
        self.all.iter().filter_map(remote).collect()
    }

    /// Returns the settings that a sandbox gets.
    pub fn shareable(&self) -> Vec<(String, String)> {
        static SHAREABLE: LazyLock<Regex> = LazyLock::new(|| {
            regexes::compile(
                r"(?x) ^(?: user\.(?:name|email) | init\.defaultbranch | fetch\.prune | index\.sparse
                  | core\.(?: autocrlf|eol|safecrlf|filemode|ignorecase|symlinks|precomposeunicode|quotepath|whitespace
                            | hookspath|sparsecheckout|sparsecheckoutcone|commentchar|abbrev )
                  | remote\..+\.(?:url|fetch|tagopt|promisor|partialclonefilter) | submodule\..+\.(?:active|ignore)
                  | (?:alias|branch|color|diff|filter|log|merge|pull|rebase|rerere|status)\..+ )$",
            )
        });
        let chosen = self.all.iter().filter(|(key, _)| SHAREABLE.is_match(key));
        let chosen = chosen.map(|(key, value)| (key.clone(), without_login(value)));
        // Looking for secrets takes longer than the rest of a sandbox's start, and only commands could hold one.
        let is_command = |key: &str, value: &str| key.starts_with("alias.") && value.starts_with('!');
        chosen.filter(|(key, value)| !is_command(key, value) || secret::mask(value) == *value).collect()
    }
}

/// Resolves the links and `..` in the part of a path that exists.
fn without_detours(path: &Path) -> PathBuf {
    let resolved = |start: &Path| Some(start.canonicalize().ok()?.join(path.strip_prefix(start).ok()?));
    path.ancestors().find_map(resolved).map_or(path.to_owned(), |it| it.components().collect())
}

fn without_login(text: &str) -> String {
    static LOGIN: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"(?i)(https?://)[^/\s]*@"));
    LOGIN.replace_all(text, "$1").into_owned()
}

/// Returns a configuration file with these settings.
pub fn config_text(settings: &[(String, String)]) -> String {
    let quoted =
        |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
    let entry = |(key, value): &(String, String)| {
        let (section, name) = key.rsplit_once('.')?;
        let header =
            section.split_once('.').map_or(section.to_owned(), |(it, sub)| format!("{it} {}", quoted(sub)));
        Some(format!("[{header}]\n\t{name} = {}\n", quoted(value)))
    };
    settings.iter().filter_map(entry).collect()
}
