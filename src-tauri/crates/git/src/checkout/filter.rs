//! Clean filters. One runs only as the owner pinned it, and never from the worktree, where an agent writes.

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use countersign_model::{Result, repository::Filter};
use countersign_system::os;

use super::Checkout;
use crate::command::Git;

/// The empty folder inside a temporary git directory that filters run in.
pub(super) const FOLDER: &str = "empty";
/// Where git-crypt looks for its keys in a git directory.
const KEYS: &str = "git-crypt/keys";

impl Checkout {
    /// Returns the clean filters that the clone configures now, except Git LFS, which needs no pin.
    pub fn filters(&self, xdg_config_home: Option<&Path>) -> Result<Vec<Filter>> {
        let mut filters = BTreeMap::new();
        for (key, command) in self.config(xdg_config_home)? {
            let Some((name, kind)) = key.strip_prefix("filter.").and_then(|key| key.rsplit_once('.')) else {
                continue;
            };
            // As in git, `process` wins.
            let process = kind == "process";
            if name != "lfs"
                && !command.is_empty()
                && (process || kind == "clean" && !filters.contains_key(name))
            {
                filters.insert(name.to_owned(), Filter { name: name.to_owned(), command, process });
            }
        }
        Ok(filters.into_values().collect())
    }
}

/// Whether a filter names a file of the clone, or asks git where the clone is.
pub fn points_into(filter: &Filter, clone: &Checkout) -> Result<bool> {
    let mut folders = clone.worktrees()?;
    folders.push(clone.git_dir.clone());
    let relative = |word: &str| {
        !word.starts_with('/')
            && (word.starts_with("./") || folders.iter().any(|folder| folder.join(word).is_file()))
    };
    let location_queries = ["rev-parse", "PWD", "(pwd)", "GIT_DIR", "GIT_WORK_TREE"];
    Ok(reaches_into(filter, &folders)
        || words(filter).iter().any(|word| relative(word))
        || location_queries.iter().any(|words| filter.command.contains(words)))
}

/// Whether a filter would still find something in `folders` from an empty folder: by an absolute path,
/// or by a link on PATH.
pub(super) fn reaches_into(filter: &Filter, folders: &[PathBuf]) -> bool {
    let programs: Vec<_> = os::program_folders().into_iter().filter(|it| !is_inside(it, folders)).collect();
    let reaches = |word: &String| programs.iter().any(|folder| is_inside(&folder.join(word), folders));
    words(filter).iter().any(reaches)
}

/// Splits a filter's command as a shell would, and also splits each quoted word, which may be a script.
fn words(filter: &Filter) -> Vec<String> {
    let home = format!("{}/", env::home_dir().unwrap_or_default().display());
    let whole = shlex::split(&filter.command).unwrap_or_default();
    let parts = filter.command.split(|c: char| c.is_whitespace() || "\"'`=;|&<>()".contains(c));
    let expanded = |word: &str| {
        let rest = ["~/", "$HOME/", "${HOME}/"].iter().find_map(|start| word.strip_prefix(start));
        rest.map_or(word.to_owned(), |rest| format!("{home}{rest}"))
    };
    whole.iter().map(String::as_str).chain(parts).filter(|word| !word.is_empty()).map(expanded).collect()
}

/// Configures `git` to run the filter from an empty folder. Git starts a filter in the worktree, where `sh
/// clean.sh` or `python -m clean` would find an agent's code.
pub(super) fn enable(filter: &Filter, git: Git) -> Git {
    let Filter { name, command, process } = filter;
    let leave_worktree = format!(r#"cd "$GIT_DIR/{FOLDER}" || exit 1; unset OLDPWD; GIT_WORK_TREE=$PWD"#);
    let kind = if *process { "process" } else { "clean" };
    git.config(&format!("filter.{name}.{kind}"), format!("{leave_worktree}\n{command}"))
        .config(&format!("filter.{name}.required"), "true")
}

/// Whether `path` is inside one of `folders`, as written or with links resolved. It need not exist.
pub(super) fn is_inside(path: &Path, folders: &[PathBuf]) -> bool {
    let real = path.ancestors().find_map(|above| above.canonicalize().ok()).unwrap_or_default();
    folders.iter().any(|folder| path.starts_with(folder) || real.starts_with(folder))
}

/// Copies the clone's git-crypt keys into a temporary git directory.
pub(super) fn copy_git_crypt_keys(clone_git_dir: &Path, temp_git_dir: &Path) -> Result<()> {
    for key in fs::read_dir(clone_git_dir.join(KEYS)).into_iter().flatten() {
        let key = key?;
        if key.path().is_file() {
            fs::create_dir_all(temp_git_dir.join(KEYS))?;
            fs::copy(key.path(), temp_git_dir.join(KEYS).join(key.file_name()))?;
        }
    }
    Ok(())
}
