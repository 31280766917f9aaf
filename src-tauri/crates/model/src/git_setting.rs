//! Git settings that may hold only on some branches, through `includeIf "onbranch:…"`.

use regex::Regex;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GitSetting {
    pub key: String,
    pub value: String,
    /// The patterns that a branch must all match.
    pub on_branch: Vec<String>,
}

impl GitSetting {
    /// Whether the setting holds while `branch` is checked out. `HEAD` stands for no branch.
    pub fn holds_on(&self, branch: &str) -> bool {
        self.on_branch.iter().all(|pattern| branch != "HEAD" && matches(pattern, branch))
    }
}

/// Returns a key's value on a branch. The last one wins, as in git.
pub fn value_on<'a>(settings: &'a [GitSetting], key: &str, branch: &str) -> Option<&'a str> {
    settings.iter().rfind(|it| it.key == key && it.holds_on(branch)).map(|it| it.value.as_str())
}

pub fn is_true(value: &str) -> bool {
    !["false", "no", "off", "0"].contains(&&*value.to_lowercase())
}

/// Matches a branch as git does: `*` stays within a name, `**` spans names, and a last `/` stands for `/**`.
fn matches(pattern: &str, branch: &str) -> bool {
    let names: Vec<_> = pattern.split('/').collect();
    let mut regex = String::new();
    for (index, name) in names.iter().enumerate() {
        regex += &match (*name, index + 1 == names.len()) {
            ("**", true) => ".*".to_owned(),
            ("", true) if index > 0 => ".*".to_owned(),
            ("**", false) => "(.*/)?".to_owned(),
            (_, true) => name_regex(name),
            (_, false) => name_regex(name) + "/",
        };
    }
    Regex::new(&format!("^{regex}$")).is_ok_and(|regex| regex.is_match(branch))
}

fn name_regex(name: &str) -> String {
    let mut regex = String::new();
    let mut open_classes = 0;
    for c in name.replace("[!", "[^").chars() {
        match c {
            '[' => open_classes += 1,
            ']' if open_classes > 0 => open_classes -= 1,
            _ if open_classes > 0 => {}
            '*' => regex += "[^/]",
            '?' => {
                regex += "[^/]";
                continue;
            }
            '\\' => continue,
            _ if regex::escape(&c.to_string()).starts_with('\\') => regex.push('\\'),
            _ => {}
        }
        regex.push(c);
    }
    regex
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_matches_the_branches_that_git_matches() {
        for (pattern, matching, other) in [
            ("oss/**", "oss/a/b", "oss"),
            ("oss/", "oss/a/b", "my/oss/a"),
            ("oss/*", "oss/a", "oss/a/b"),
            ("**/wip", "wip", "a/WIP"),
            ("v1.?-[!a-c]", "v1.2-d", "v1x2-d"),
        ] {
            assert!(matches(pattern, matching) && !matches(pattern, other), "{pattern}");
        }
    }
}
