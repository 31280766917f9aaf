//! Keeps the index in step between the clone and the private directory, entry by entry.
//!
//! The sandbox's index is never copied out. It could name a path in `.git`, or a submodule in whose folder git
//! would find the agent's configuration.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use countersign_model::{Code, ObjectId, Result};
use countersign_system::os;

use super::{PrivateGitDir, quarantine::Quarantine};
use crate::{command, command::Git};

const EMPTY_BLOB: &[u8] = b"e69de29bb2d1d6434b8b29ae775ad8c2e48c5391";
const SUBMODULE: &[u8] = b"160000 ";

/// The output of `ls-files --stage -z`. An entry is the mode, the object, the stage, a tab and the path.
fn list(git: Git, index: &Path) -> Result<Vec<u8>> {
    git.env("GIT_INDEX_FILE", index).args(["ls-files", "--stage", "-z"]).run()
}

fn path_of(entry: &[u8]) -> &[u8] {
    entry.splitn(2, |byte| *byte == b'\t').nth(1).unwrap_or_default()
}

fn submodules(listed: &[u8]) -> impl Iterator<Item = &[u8]> {
    command::entries(listed).filter(|entry| entry.starts_with(SUBMODULE)).map(path_of)
}

impl PrivateGitDir {
    fn real_index(&self) -> PathBuf {
        self.checkout.own_git_dir.join("index")
    }

    /// Returns the files that hold each side's entries at the last sync: the sandbox's, and the clone's.
    fn last_lists(&self) -> [PathBuf; 2] {
        ["index-inside", "index-outside"].map(|name| self.folder.join(name))
    }

    /// Copies the clone's index in, unless the one inside is no longer `expected`.
    pub(super) fn copy_index_in(&self, expected: Option<&[u8]>, quarantine: &Quarantine) -> Result<()> {
        let copy = quarantine.path().join("outside");
        if self.real_index().exists() {
            // With its time, by which git knows the entries that it must not trust.
            let modified = fs::metadata(self.real_index())?.modified()?;
            fs::copy(self.real_index(), &copy)?;
            fs::File::open(&copy)?.set_modified(modified)?;
            if fs::read_dir(quarantine.path())?
                .flatten()
                .any(|it| it.path().file_stem().is_some_and(|it| it == "sharedindex"))
            {
                quarantine
                    .git()
                    .env("GIT_INDEX_FILE", &copy)
                    .args(["update-index", "--no-split-index"])
                    .run()?;
            }
            let index = self.own.join("index");
            self.inside.update(&index, |present| match present.as_deref() == expected {
                true => Ok(Some(fs::read(&copy)?)),
                false => Err(Code::Busy.because("The index has changed meanwhile.")),
            })?;
            self.inside.set_modified(&index, modified)?;
        }
        let listed = list(quarantine.git(), &copy)?;
        Ok(self.last_lists().iter().try_for_each(|file| fs::write(file, &listed))?)
    }

    pub(super) fn sync_index(&self, index: Option<Vec<u8>>, quarantine: &Quarantine) -> Result<()> {
        let [inside_file, outside_file] = self.last_lists();
        let (last_inside, last_outside) = (fs::read(&inside_file)?, fs::read(&outside_file)?);
        let outside = list(quarantine.git(), &self.real_index())?;
        if let Some(index) = &index {
            let copy = quarantine.path().join("inside");
            fs::write(&copy, index)?;
            let inside = list(quarantine.git_with_objects()?, &copy)?;
            if inside != last_inside {
                self.apply_outside((&last_inside, &inside), &outside, quarantine)?;
                fs::write(inside_file, inside)?;
                if outside == last_outside {
                    fs::write(outside_file, list(quarantine.git(), &self.real_index())?)?;
                }
            }
        }
        if outside != last_outside { self.copy_index_in(index.as_deref(), quarantine) } else { Ok(()) }
    }

    /// Makes the change from `old` to `new` in the clone's index, which holds `outside`.
    fn apply_outside(
        &self,
        (old, new): (&[u8], &[u8]),
        outside: &[u8],
        quarantine: &Quarantine,
    ) -> Result<()> {
        let [old, new] = [old, new].map(|listed| command::entries(listed).collect::<BTreeSet<_>>());
        let changed: BTreeSet<_> = old.symmetric_difference(&new).map(|entry| path_of(entry)).collect();
        let known_submodules: BTreeSet<_> = submodules(outside).collect();
        // `git add -N` lists a file as empty, and has staged nothing.
        let is_only_intended = |entry: &[u8]| {
            let file = self.checkout.root.join(os::path_from_bytes(path_of(entry)));
            entry.get(7..47) == Some(EMPTY_BLOB) && file.symlink_metadata().is_ok_and(|it| it.len() > 0)
        };
        let is_safe =
            |entry: &[u8]| !entry.starts_with(SUBMODULE) || known_submodules.contains(path_of(entry));
        let added: Vec<_> = new
            .into_iter()
            .filter(|entry| changed.contains(path_of(entry)) && is_safe(entry) && !is_only_intended(entry))
            .collect();

        let files = added.iter().filter(|entry| !entry.starts_with(SUBMODULE));
        let blob = |entry: &&[u8]| String::from_utf8_lossy(entry).split(' ').nth(1)?.parse::<ObjectId>().ok();
        quarantine.import(&files.filter_map(blob).collect::<Vec<_>>())?;
        let removal = format!("0 {}\t", "0".repeat(40));
        let removals = changed.iter().map(|path| [removal.as_bytes(), path].concat());
        let entries: Vec<_> = removals.chain(added.iter().map(|entry| entry.to_vec())).collect();
        let update =
            || quarantine.git().env("GIT_INDEX_FILE", self.real_index()).args(["update-index", "-z"]);
        update().args(["--index-info"]).input(entries.join(&0)).run()?;

        if self.checkout.own_git_dir.join("info/sparse-checkout").exists() {
            let is_absent =
                |path: &&[u8]| self.checkout.root.join(os::path_from_bytes(path)).symlink_metadata().is_err();
            let absent: Vec<_> = added.iter().map(|entry| path_of(entry)).filter(is_absent).collect();
            update().args(["--skip-worktree", "--stdin"]).input(absent.join(&0)).run()?;
        }
        Ok(())
    }

    /// Returns the folders of the checkout's submodules, as the sandbox was set up with them.
    pub fn submodules(&self) -> Result<Vec<PathBuf>> {
        let [_, outside] = self.last_lists();
        Ok(submodules(&fs::read(outside)?)
            .map(|path| self.checkout.root.join(os::path_from_bytes(path)))
            .collect())
    }
}
