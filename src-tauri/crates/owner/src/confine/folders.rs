//! The extra files and folders that the owner lets a sandboxed agent use.

use std::path::{Path, PathBuf};

use countersign_journal::Home;
use countersign_model::{Code, Result, repository::Repository, text};
use countersign_sandbox::Toolchains;

const MAX_PATHS: usize = 32;

pub struct ExtraFolders {
    pub read: Vec<PathBuf>,
    pub write: Vec<PathBuf>,
}

/// Drops blank entries, and the space around the others.
pub fn trim_paths(paths: Vec<String>) -> Vec<String> {
    paths.iter().map(|path| path.trim().to_owned()).filter(|path| !path.is_empty()).collect()
}

/// Resolves the folders of an agent or a repository, and refuses any that would defeat the sandbox. It is called when they are
/// set and again before each run, since symlinks and clones change.
pub fn resolve(
    home: &Home,
    toolchains: &Toolchains,
    (read, write): (&[String], &[String]),
    whose: &str,
) -> Result<ExtraFolders> {
    if read.len() + write.len() > MAX_PATHS {
        return Err(Code::LimitExceeded
            .because(format!("A sandbox has at most {MAX_PATHS} further folders."))
            .hint("Name a folder that holds several of them."));
    }
    if read.is_empty() && write.is_empty() {
        return Ok(ExtraFolders { read: Vec::new(), write: Vec::new() });
    }
    let countersign_home = home.root().canonicalize()?;
    let clones = home
        .journal
        .all::<Repository>()?
        .into_iter()
        .flat_map(|repository| [repository.path, repository.git_dir]);
    // Files written to these folders are later executed outside any sandbox.
    let executed: Vec<_> =
        clones.chain(toolchains.folders()).filter_map(|folder| folder.canonicalize().ok()).collect();

    let validate = |given: &String, writable: bool| {
        let path = toolchains.expand(given);
        let why = match path.canonicalize() {
            _ if !given.starts_with('/') && !given.starts_with("~/") => "must start with / or ~/",
            Err(_) => "does not exist",
            Ok(real) if toolchains.user_home.starts_with(&real) => "holds your whole home",
            Ok(real) if overlap(&real, &countersign_home) => "would show it the Countersign home",
            Ok(real) if writable && executed.iter().any(|other| overlap(&real, other)) => {
                "would let it change a linked clone or your programs"
            }
            Ok(_) => return Ok(path),
        };
        Err(Code::InvalidArgument
            .because(format!("The folder {} of {whose} {why}.", text::quoted(given)))
            .hint("Name only the folders that the agent needs: for runs on the Agents page, and for `countersign sandbox` in the policy."))
    };
    Ok(ExtraFolders {
        read: read.iter().map(|path| validate(path, false)).collect::<Result<_>>()?,
        write: write.iter().map(|path| validate(path, true)).collect::<Result<_>>()?,
    })
}

fn overlap(one: &Path, other: &Path) -> bool {
    one.starts_with(other) || other.starts_with(one)
}
