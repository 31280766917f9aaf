//! Gives a copy the content of its files in Git LFS.

use std::{fs, path::Path};

use countersign_model::Result;
use countersign_system::os;

use super::WorkingCopy;
use crate::{command::entries, lfs};

/// What a copy has of its files in Git LFS.
#[derive(Default)]
pub struct LargeFiles {
    /// How many have their content in the copy's git directory.
    pub present: usize,
    /// The paths of those whose content no source has.
    pub missing: Vec<String>,
}

/// Copies in the content of each pointer, from the first git directory that has it. The files stay pointers
/// until `git lfs checkout` runs. That must be in the sandbox, since git-lfs obeys the version's `.lfsconfig`.
pub fn add_large_files(folder: &Path, sources: &[&Path]) -> Result<LargeFiles> {
    let copy = WorkingCopy { folder };
    let mut files = LargeFiles::default();
    let listing = copy.git().env("GIT_LITERAL_PATHSPECS", "0").args(["ls-files", "-z", ":(attr:filter=lfs)"]);
    'files: for path in entries(&listing.run()?) {
        let file = folder.join(os::path_from_bytes(path));
        let metadata = file.symlink_metadata()?;
        if !metadata.is_file() || metadata.len() > lfs::MAX_POINTER_BYTES as u64 {
            continue;
        }
        let Some((oid, _)) = lfs::parse_pointer(&fs::read(file)?) else { continue };
        for source in sources {
            if lfs::checked_object_path(source, &oid).is_some_and(|object| object.is_file())
                && lfs::copy_object(source, &folder.join(".git"), &oid)?
            {
                files.present += 1;
                continue 'files;
            }
        }
        files.missing.push(String::from_utf8_lossy(path).into_owned());
    }
    Ok(files)
}
