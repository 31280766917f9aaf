//! Finding the damage in a store, and setting it aside so that the store can be filled again.

use std::{
    collections::HashSet,
    fs,
    fs::File,
    io,
    io::{ErrorKind, Read},
    os::unix::fs::FileExt,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use countersign_model::{ObjectId, Result, regexes};
use countersign_system::os;
use regex::Regex;
use sha1::{Digest, Sha1};

use super::Store;
use crate::failure::{damaged, unreadable_object};

/// Holds the corrupt packs for as long as a rebuild is unfinished.
const QUARANTINE: &str = "damaged";
const CHECKSUM_BYTES: u64 = 20;

impl Store {
    /// Checks the store for damage: reads every pack and loose object, and walks everything that is kept.
    pub fn verify(&self) -> Result<()> {
        if self.is_being_rebuilt() {
            return Err(damaged("its rebuild was not finished"));
        }
        if !self.corrupt_packs()?.is_empty() {
            return Err(damaged("a pack is truncated or corrupt"));
        }
        if !self.corrupt_loose_objects()?.is_empty() {
            return Err(damaged("an object's file is empty or corrupt"));
        }
        let walk = self.command().args(["rev-list", "--objects", "--quiet", "--all"]).answer()?;
        walk.map(drop).ok_or_else(unreadable_object)
    }

    /// Whether a rebuild is unfinished. Until it ends, no ref protects what can still be saved, so nothing
    /// may be pruned.
    pub fn is_being_rebuilt(&self) -> bool {
        self.path().join(QUARANTINE).exists()
    }

    /// Starts a rebuild: the store keeps its objects, and loses every ref and whatever git derives.
    pub fn begin_rebuild(path: &Path) -> Result<Self> {
        if !path.is_dir() {
            os::remove_tree(path)?;
        }
        fs::create_dir_all(path.join(QUARANTINE))?;
        let derived = ["objects/info", "objects/pack/multi-pack-index"];
        for name in ["HEAD", "config", "refs", "packed-refs"].into_iter().chain(derived) {
            os::remove_tree(&path.join(name))?;
        }
        Self::create(path)
    }

    /// Moves corrupt packs aside and deletes corrupt loose objects. Git does not rewrite an object while a
    /// file has its name.
    pub fn quarantine_corrupt_files(&self) -> Result<()> {
        for pack in self.corrupt_packs()? {
            os::remove_tree(&pack.with_extension("idx"))?;
            os::remove_tree(&pack.with_extension("rev"))?;
            os::remove_tree(&pack.with_extension("bitmap"))?;
            let destination = self.path().join(QUARANTINE).join(pack.file_name().unwrap_or_default());
            // Renaming does nothing where both names are links to one file.
            os::remove_tree(&destination)?;
            fs::rename(&pack, destination)?;
        }
        Ok(self.corrupt_loose_objects()?.iter().try_for_each(|file| os::remove_tree(file))?)
    }

    /// Recovers the objects that can still be read from the quarantined packs.
    pub fn salvage(&self) -> Result<()> {
        for pack in fs::read_dir(self.path().join(QUARANTINE))? {
            // It fails at the damage, having written all that comes before.
            self.command().args(["unpack-objects", "-q", "-r"]).stdin(File::open(pack?.path())?).output()?;
        }
        Ok(())
    }

    pub fn finish_rebuild(&self) -> Result<()> {
        Ok(os::remove_tree(&self.path().join(QUARANTINE))?)
    }

    /// Returns those of `commits` that the store holds with all their files and history. `known_complete` is
    /// a commit that need not be checked.
    pub fn complete(
        &self,
        commits: &[ObjectId],
        known_complete: Option<ObjectId>,
    ) -> Result<HashSet<ObjectId>> {
        let present: Vec<_> = commits.iter().copied().filter(|commit| self.has_commit(*commit)).collect();
        let mut complete = HashSet::new();
        let mut pending = vec![&present[..]];
        while let Some(batch) = pending.pop() {
            let lines = batch.iter().map(|commit| format!("{commit}\n"));
            let input: String = lines.chain(known_complete.map(|commit| format!("^{commit}\n"))).collect();
            let walk = self.command().args(["rev-list", "--objects", "--quiet", "--stdin"]).input(input);
            if walk.answer()?.is_some() {
                complete.extend(batch);
            } else if batch.len() > 1 {
                pending.extend(batch.chunks(batch.len().div_ceil(2)));
            }
        }
        Ok(complete)
    }

    fn corrupt_packs(&self) -> Result<Vec<PathBuf>> {
        let mut corrupt = Vec::new();
        for pack in packs(self.path()) {
            match has_valid_checksum(&pack)
                .and_then(|valid| Ok(valid && has_valid_checksum(&pack.with_extension("idx"))?))
            {
                Ok(true) => {}
                // It was repacked meanwhile.
                Err(error) if error.kind() == ErrorKind::NotFound && !pack.exists() => {}
                Ok(false) | Err(_) => corrupt.push(pack),
            }
        }
        Ok(corrupt)
    }

    fn corrupt_loose_objects(&self) -> Result<Vec<PathBuf>> {
        static CORRUPT: LazyLock<Regex> = LazyLock::new(|| {
            regexes::compile(
                r"(?m)(?:corrupt or missing|mismatch, found at): .*(objects/[0-9a-f]{2}/[0-9a-f]{38})$",
            )
        });
        let fsck = self.command().args(["fsck", "--no-full", "--no-dangling", "--no-progress"]).output()?;
        let stderr = String::from_utf8_lossy(&fsck.stderr);
        Ok(CORRUPT.captures_iter(&stderr).map(|found| self.path().join(&found[1])).collect())
    }
}

/// Lists a store's finished pack files.
pub(super) fn packs(store: &Path) -> impl Iterator<Item = PathBuf> {
    let files = fs::read_dir(store.join("objects/pack")).into_iter().flatten().flatten();
    let finished = files.filter(|file| file.file_name().as_encoded_bytes().starts_with(b"pack-"));
    finished.map(|file| file.path()).filter(|path| path.extension().is_some_and(|ending| ending == "pack"))
}

/// Whether a pack's checksum differs from the one in its index. It reads 40 bytes, so it can run on every
/// open.
pub(super) fn is_truncated(pack: &Path) -> bool {
    let checksums = || -> io::Result<_> {
        let (pack, index) = (File::open(pack)?, File::open(pack.with_extension("idx"))?);
        Ok((checksum(&pack, 1).ok(), checksum(&index, 2).ok()))
    };
    checksums().is_ok_and(|(own, indexed)| own.is_none() || own != indexed)
}

/// Whether the file ends with the SHA-1 of all before it, as packs and their indexes do.
fn has_valid_checksum(path: &Path) -> io::Result<bool> {
    let file = File::open(path)?;
    let mut content = (&file).take(file.metadata()?.len().saturating_sub(CHECKSUM_BYTES));
    let mut hash = Sha1::new();
    let mut buffer = vec![0; 1 << 16];
    loop {
        match content.read(&mut buffer)? {
            0 => return Ok(hash.finalize()[..] == checksum(&file, 1)?),
            read => hash.update(&buffer[..read]),
        }
    }
}

/// Reads one of the checksums that end a file. The last is number 1.
fn checksum(file: &File, from_the_end: u64) -> io::Result<[u8; CHECKSUM_BYTES as usize]> {
    let mut checksum = [0; CHECKSUM_BYTES as usize];
    file.read_exact_at(&mut checksum, file.metadata()?.len().saturating_sub(from_the_end * CHECKSUM_BYTES))?;
    Ok(checksum)
}
