//! Puts the content of LFS files where the destination keeps it, before any pointer arrives there.

use std::{fs::File, path::Path};

use countersign_git::{
    failure,
    lfs::{Pointer, ensure_installed},
};
use countersign_model::{Code, Result, secret, text};

use super::{Remote, Transport, lfs};

impl Remote {
    /// Uploads or copies the content of LFS files to the destination.
    pub fn upload(&self, pointers: &[Pointer], lock: &File) -> Result<()> {
        if let Some(missing) = pointers.iter().find(|pointer| !pointer.object_in(&self.store).is_file()) {
            return Err(failure::damaged(&format!(
                "it lacks the content of {}",
                text::quoted(&missing.path)
            )));
        }
        match self.transport {
            Transport::Folder | Transport::Clone => {
                pointers.iter().try_for_each(|pointer| self.copy(pointer))
            }
            // A list of arguments has a limit, and older releases of git-lfs take the objects no other way.
            Transport::Web { .. } | Transport::Ssh { .. } => {
                pointers.chunks(500).try_for_each(|batch| self.send(batch, lock))
            }
        }
    }

    fn copy(&self, pointer: &Pointer) -> Result<()> {
        let folder = Path::new(&self.url);
        let git_dir =
            Some(folder.join(".git")).filter(|inner| inner.is_dir()).unwrap_or_else(|| folder.to_owned());
        if pointer.copy(&self.store, &git_dir)? {
            return Ok(());
        }
        Err(failure::damaged(&format!("the content of {} is corrupt", text::quoted(&pointer.path))))
    }

    fn send(&self, pointers: &[Pointer], lock: &File) -> Result<()> {
        lfs::ensure_installed()?;
        let endpoint = format!("{}.git/info/lfs", self.url.trim_end_matches('/').trim_end_matches(".git"));
        let mut git = self
            .git()
            .config("remote.destination.url", &self.url)
            .config("lfs.locksverify", "false")
            .config("lfs.transfer.maxretries", "2");
        if matches!(self.transport, Transport::Web { .. }) {
            git = git.config("lfs.url", &endpoint).config("lfs.pushurl", &endpoint);
        }
        if matches!(self.transport, Transport::Web { login: Some(_), .. }) {
            // Otherwise git-lfs logs in only after a 401.
            git = git.config(&format!("lfs.{endpoint}.access"), "basic");
        }
        let git = git
            .args(["lfs", "push", "--object-id", "destination"])
            .args(pointers.iter().map(|pointer| &pointer.oid));
        let output = git.stdin(lock.try_clone()?).output()?;
        if output.status.success() {
            return Ok(());
        }
        let stderr = secret::mask(&String::from_utf8_lossy(&output.stderr));
        tracing::warn!(said = %text::one_line(&stderr), "the LFS upload failed");
        Err(Code::PushRejected
            .because(format!(
                "{} did not take the content of the LFS files, so nothing was pushed.",
                self.label
            ))
            .hint(
                "Check that LFS is turned on there and has room, then push again. The log has the details.",
            ))
    }
}
