//! Releasing commits, and deleting the objects that nothing keeps.

use std::{fs, os::unix::fs::MetadataExt, time::Duration};

use countersign_model::{ObjectId, Result};
use countersign_system::os;
use git2::ErrorCode;

use super::{KEPT_REFS, Store, damage::packs, kept_ref};
use crate::libgit2::{InStore, object_id};

/// A pack this large that is shared with the clone is never rewritten: as a hard link it takes no space.
pub(super) const BIG_PACK_BYTES: u64 = 64 << 20;

impl Store {
    /// Returns every commit that a ref keeps.
    pub fn kept(&self) -> Result<Vec<ObjectId>> {
        let mut commits = Vec::new();
        for reference in self.git.references_glob(&format!("{KEPT_REFS}/*")).in_store()? {
            commits.extend(reference.in_store()?.target().map(object_id));
        }
        Ok(commits)
    }

    /// Undoes [`Self::keep`].
    pub fn release(&self, commit: ObjectId) -> Result<()> {
        match self.git.find_reference(&kept_ref(commit)) {
            Err(error) if error.code() == ErrorCode::NotFound => Ok(()),
            found => Ok(found.in_store()?.delete().in_store()?),
        }
    }

    /// Deletes the objects that no kept commit reaches, except those written within `grace`, which may be
    /// about to become part of a version.
    pub fn prune(&self, grace: Duration) -> Result<()> {
        let expiry = format!("{}.seconds.ago", grace.as_secs());
        let is_shared_with_clone = |pack: &fs::Metadata| pack.nlink() > 1 && pack.len() >= BIG_PACK_BYTES;
        let shared =
            packs(self.path()).filter(|pack| pack.metadata().is_ok_and(|pack| is_shared_with_clone(&pack)));
        let shared =
            shared.map(|pack| format!("--keep-pack={}", pack.file_name().unwrap_or_default().display()));
        // The commit graph would go on listing the deleted commits.
        os::remove_tree(&self.path().join("objects/info/commit-graph"))?;
        self.command()
            .config("pack.threads", "1")
            .args(["repack", "-A", "-d", "-n", "--quiet", "--no-write-bitmap-index"])
            .args(shared.chain([format!("--unpack-unreachable={expiry}")]))
            .run()?;
        self.command().args(["prune", "--expire", &expiry]).run().map(drop)
    }
}
