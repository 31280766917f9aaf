//! Reads a clone's git configuration for every branch at once.
//!
//! Git follows `includeIf "onbranch:…"` only for the branch that is checked out. Here each such file is read, and its
//! settings carry the condition. Git decides every other kind of include.

use std::{
    iter::Peekable,
    path::{Path, PathBuf},
    vec,
};

use countersign_model::{Result, git_setting::GitSetting};
use countersign_system::os;

use crate::{checkout::with_xdg, command, command::Git};

/// How the key of an include that depends on the branch starts.
pub const ON_BRANCH: &str = "includeif.onbranch:";
/// Git's own limit on includes within includes.
const MAX_DEPTH: usize = 10;

pub struct ScopedSetting {
    /// Such as `global` or `local`. An included file has the scope of the file that names it.
    pub scope: String,
    pub setting: GitSetting,
}

/// One setting as git lists it.
struct Listed {
    scope: String,
    file: PathBuf,
    key: String,
    value: String,
}

struct Reader<'a> {
    root: &'a Path,
    xdg_config_home: Option<&'a Path>,
}

/// Returns the settings of the checkout at `root`, in git's order.
pub fn settings(root: &Path, xdg_config_home: Option<&Path>) -> Result<Vec<ScopedSetting>> {
    Reader { root, xdg_config_home }.settings(None, &[])
}

impl Reader<'_> {
    /// Reads one file with what it includes, or else the whole configuration.
    fn settings(&self, file: Option<&Path>, on_branch: &[String]) -> Result<Vec<ScopedSetting>> {
        let mut found = Vec::new();
        let mut listed = self.list(file)?.into_iter().peekable();
        while let Some(entry) = listed.next() {
            let pattern = entry.key.strip_prefix(ON_BRANCH).and_then(|rest| rest.strip_suffix(".path"));
            let Some(pattern) = pattern else {
                let setting =
                    GitSetting { key: entry.key, value: entry.value, on_branch: on_branch.to_vec() };
                found.push(ScopedSetting { scope: entry.scope, setting });
                continue;
            };
            skip_included(&entry, &mut listed);
            if let Some(file) = entry.included().filter(|_| on_branch.len() < MAX_DEPTH) {
                let inner = self.settings(Some(&file), &[on_branch, &[pattern.to_owned()]].concat())?;
                found.extend(inner.into_iter().map(|it| ScopedSetting { scope: entry.scope.clone(), ..it }));
            }
        }
        Ok(found)
    }

    fn list(&self, file: Option<&Path>) -> Result<Vec<Listed>> {
        let mut git = with_xdg(Git::query(self.root), self.xdg_config_home).args(["config"]);
        if let Some(file) = file {
            git = git.args(["--includes", "--file"]).args([file]);
        }
        let output = git.args(["--list", "--show-scope", "--show-origin", "-z"]).run()?;
        let fields: Vec<_> = command::entries(&output).collect();
        let listed = |[scope, origin, entry]: &[&[u8]; 3]| {
            // The command's own settings come from no file, and are not the clone's.
            let file = self.root.join(os::path_from_bytes(origin.strip_prefix(b"file:")?));
            let entry = String::from_utf8_lossy(entry);
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            let scope = String::from_utf8_lossy(scope).into_owned();
            Some(Listed { scope, file, key: key.to_owned(), value: value.to_owned() })
        };
        Ok(fields.as_chunks().0.iter().filter_map(listed).collect())
    }
}

impl Listed {
    /// Returns the file that an include names, if this is one and the file exists.
    fn included(&self) -> Option<PathBuf> {
        let path = match self.value.strip_prefix("~/") {
            Some(rest) => std::env::home_dir()?.join(rest),
            None => self.file.parent()?.join(&self.value),
        };
        (self.key.starts_with("include") && self.key.ends_with(".path") && path.is_file()).then_some(path)
    }
}

/// Skips the settings that git has listed because it followed this include.
fn skip_included(include: &Listed, listed: &mut Peekable<vec::IntoIter<Listed>>) {
    let Some(file) = include.included() else { return };
    while let Some(entry) = listed.next_if(|entry| entry.file == file) {
        skip_included(&entry, listed);
    }
}
