//! A git directory of our own, in which the sandbox's objects and index can be read safely.

use std::{cell::OnceCell, fs, io::Seek, path::Path};

use countersign_model::{ObjectId, Result};
use countersign_system::home_folder::HomeFolder;
use tempfile::TempDir;

use super::files::Untrusted;
use crate::{checkout::Checkout, command::Git, lfs};

/// From this size a pack is kept whole, as git does for a fetch of many objects.
const KEPT_PACK_BYTES: u64 = 256 * 1024;

pub struct Quarantine {
    folder: TempDir,
    checkout: Checkout,
    source: Untrusted,
    linked: OnceCell<Result<()>>,
}

impl Quarantine {
    pub fn new(home: &HomeFolder, checkout: &Checkout, inside: &Untrusted) -> Result<Self> {
        let folder = home.scratch()?;
        let path = folder.path();
        ["objects/info", "refs"].iter().try_for_each(|name| fs::create_dir_all(path.join(name)))?;
        fs::write(path.join("HEAD"), "ref: refs/heads/none\n")?;
        let objects = checkout.git_dir.join("objects");
        fs::write(path.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        for entry in fs::read_dir(&checkout.own_git_dir)? {
            let name = entry?.file_name();
            if name.as_encoded_bytes().starts_with(b"sharedindex.") {
                fs::copy(checkout.own_git_dir.join(&name), path.join(name))?;
            }
        }
        Ok(Self { folder, checkout: checkout.clone(), source: inside.try_clone()?, linked: OnceCell::new() })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Returns a command with no filter, hook or monitor of the clone's.
    pub fn git(&self) -> Git {
        Git::isolated(self.path())
            .env("GIT_WORK_TREE", &self.checkout.root)
            .env("GIT_SHALLOW_FILE", self.checkout.git_dir.join("shallow"))
            .cwd(&self.checkout.root)
            .config("core.splitIndex", "false")
    }

    /// Like [`Self::git`], with the sandbox's objects. Lists that git would trust, such as a commit graph, stay out.
    pub fn git_with_objects(&self) -> Result<Git> {
        let is_object = |file: &Path| match file.parent().and_then(Path::file_name) {
            Some(folder) if folder == "pack" => {
                file.extension().is_some_and(|it| it == "pack" || it == "idx")
            }
            folder => folder.is_some_and(|name| name.len() == 2),
        };
        let link = || self.source.link_files(Path::new("objects"), &Untrusted::open(self.path())?, is_object);
        self.linked.get_or_init(link).clone().map(|()| self.git())
    }

    /// Copies these objects, and all that they reach, into the clone. Each is hashed afresh and checked.
    pub fn import(&self, objects: &[ObjectId]) -> Result<()> {
        if objects.is_empty() {
            return Ok(());
        }
        let known = self.checkout.ask().args([
            "for-each-ref",
            "--format=^%(objectname)",
            "refs/heads/",
            "refs/remotes/",
        ]);
        let mut revisions = known.run()?;
        revisions.extend(objects.iter().flat_map(|object| format!("{object}\n").into_bytes()));
        let mut pack = tempfile::tempfile_in(self.path())?;
        let packing =
            ["pack-objects", "--revs", "--local", "--stdout", "--quiet", "--window=0", "--missing=allow-any"];
        self.git_with_objects()?.args(packing).input(revisions).stdout(pack.try_clone()?).run()?;
        pack.rewind()?;
        let is_large = pack.metadata()?.len() >= KEPT_PACK_BYTES;
        let unpacking = if is_large { ["index-pack", "--stdin"] } else { ["unpack-objects", "-q"] };
        self.checkout.ask().args(unpacking).args(["--strict"]).stdin(pack).run().map(drop)
    }

    pub fn import_lfs(&self) -> Result<()> {
        let git_dir = &self.checkout.git_dir;
        let is_new = |file: &Path| !git_dir.join(file).exists();
        self.source.link_files(Path::new("lfs/objects"), &Untrusted::open(self.path())?, is_new)?;
        for object in lfs::objects_in(self.path()) {
            lfs::copy_object(
                self.path(),
                git_dir,
                &object.file_name().unwrap_or_default().to_string_lossy(),
            )?;
        }
        Ok(())
    }
}
