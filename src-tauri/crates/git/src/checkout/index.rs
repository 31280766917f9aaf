//! The entries of a checkout's index that are not plain, tracked files.

use countersign_model::Result;
use countersign_system::os;

use super::temp_git_dir::TempGitDir;
use crate::command;

/// The index entries that need special handling.
#[derive(Default)]
pub(super) struct SpecialEntries {
    /// The files that git is told not to look at.
    pub hidden: Vec<Vec<u8>>,
    pub submodules: Vec<Vec<u8>>,
    /// Whether a conflict is unresolved.
    pub unmerged: bool,
}

impl SpecialEntries {
    pub fn read(temp_git_dir: &TempGitDir) -> Result<Self> {
        let index = temp_git_dir.git().args(["ls-files", "-z", "-v", "--stage", "--sparse"]).run()?;
        let is_on_disk = |name| {
            let file = temp_git_dir.checkout.root.join(os::path_from_bytes(name));
            file.symlink_metadata().is_ok_and(|it| !it.is_dir())
        };
        let mut special = Self::default();
        // An entry is a tag, the mode, the object, the stage, a tab and the name.
        for entry in command::entries(&index).filter(|entry| !entry.starts_with(b"H 100")) {
            let Some(tab) = entry.iter().position(|byte| *byte == b'\t') else { continue };
            let name = &entry[tab + 1..];
            match entry {
                [b'M' | b'm', ..] => special.unmerged = true,
                _ if entry[1..].starts_with(b" 160000") => special.submodules.push(name.to_vec()),
                [b'H', ..] => {}
                // What a sparse checkout leaves off the disk has no edits to miss.
                [tag, ..] if *tag == b'h' || is_on_disk(name) => special.hidden.push(name.to_vec()),
                _ => {}
            }
        }
        Ok(special)
    }
}
