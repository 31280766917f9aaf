//! The bare git repository that Countersign owns for each linked repository.

mod damage;
mod history;
mod merge;
mod parallel;
mod prune;
mod three_way;
mod tree;

use std::{
    fs,
    fs::File,
    io::{Seek, Write},
    path::Path,
};

use countersign_model::{Code, ObjectId, RepositoryId, Result, commit::Identity};
use countersign_system::home_folder::HomeFolder;
use git2::{ErrorClass, Repository, Signature};
use tempfile::NamedTempFile;

pub use self::{
    merge::Merge,
    three_way::{Conflict, TreeMerge},
};
use crate::{
    command::Git,
    failure::{damaged, unreadable_object},
    libgit2,
    libgit2::{InStore, ToGit, object_id},
};

const PRIVATE_EMAIL: &str = "private@countersign.invalid";
const KEPT_REFS: &str = "refs/kept";
/// A pack's header and checksum.
const EMPTY_PACK_BYTES: u64 = 32;

pub struct Store {
    pub(crate) git: Repository,
    /// Whether new objects are written to memory, where no other handle finds them.
    in_memory: bool,
}

impl Store {
    pub fn create(path: &Path) -> Result<Self> {
        let git = libgit2::init_bare(path).in_store()?;
        // The journal must never name a commit that a power cut can take back. libgit2 reads the
        // first key, and git the second.
        let mut config = git.config().in_store()?;
        config.set_bool("core.fsyncObjectFiles", true).in_store()?;
        config.set_str("core.fsync", "all").in_store()?;
        Ok(Self { git: libgit2::open_bare(path).in_store()?, in_memory: false })
    }

    /// Opens a linked repository's store.
    pub fn of(home: &HomeFolder, repository: RepositoryId) -> Result<Self> {
        Self::open(&home.store_path(repository))
    }

    /// Opens a store, and refuses one whose damage is quick to detect. [`Self::verify`] finds the rest.
    pub fn open(path: &Path) -> Result<Self> {
        if !path.try_exists()? {
            return Err(damaged("its folder is missing"));
        }
        if damage::packs(path).any(|pack| damage::is_truncated(&pack)) {
            return Err(damaged("a pack is truncated or corrupt"));
        }
        match libgit2::open_bare(path) {
            Err(error) if matches!(error.class(), ErrorClass::Repository | ErrorClass::Config) => {
                Err(damaged("it is no longer a git repository").caused_by(&error))
            }
            opened => Ok(Self { git: opened.in_store()?, in_memory: false }),
        }
    }

    /// Makes this handle write new objects to memory, so that they are dropped with it.
    pub fn in_memory(self) -> Result<Self> {
        const PRIORITY_ABOVE_DISK: i32 = 1000;
        self.git.odb().in_store()?.add_new_mempack_backend(PRIORITY_ABOVE_DISK).in_store()?;
        Ok(Self { in_memory: true, ..self })
    }

    pub fn path(&self) -> &Path {
        self.git.path()
    }

    /// Returns a git command that runs in the store.
    pub fn command(&self) -> Git {
        Git::isolated(self.path())
    }

    /// Keeps a commit, and all that it reaches, from being pruned. The ref is named by the commit, so
    /// it needs no lock: one that a killed process left would block every proposal from that commit.
    pub fn keep(&self, commit: ObjectId) -> Result<()> {
        if self.is_kept(commit) {
            return Ok(());
        }
        self.git.find_commit(commit.to_git()).in_store()?;
        let folder = self.path().join(KEPT_REFS);
        fs::create_dir_all(&folder)?;
        let mut file = NamedTempFile::new_in(self.path())?;
        writeln!(file.as_file_mut(), "{commit}")?;
        file.as_file().sync_all()?;
        file.persist(self.path().join(kept_ref(commit))).map_err(|failed| failed.error)?;
        Ok(File::open(folder)?.sync_all()?)
    }

    /// Packs loose objects once there are many, and drops what nothing has kept for two weeks.
    pub fn pack(&self) -> Result<()> {
        let big_pack = prune::BIG_PACK_BYTES.to_string();
        let settings = [
            ("gc.auto", "1000"),
            ("gc.autoPackLimit", "30"),
            ("gc.autoDetach", "false"),
            ("gc.bigPackThreshold", &big_pack),
            // libgit2 cannot renew the age of an object in such a pack when it is needed again.
            ("gc.cruftPacks", "false"),
            ("pack.threads", "1"),
        ];
        let git = settings.iter().fold(self.command(), |git, (key, value)| git.config(key, value));
        git.args(["gc", "--auto", "--quiet"]).run().map(drop)
    }

    /// Copies the objects that `revisions` name, one a line, from where `source` finds them.
    pub fn copy_in(&self, source: Git, revisions: String) -> Result<()> {
        let mut pack = tempfile::tempfile_in(self.path())?;
        let packing = ["pack-objects", "--revs", "--stdout", "--quiet", "--window=0", "--sparse"];
        source.args(packing).input(revisions).stdout(pack.try_clone()?).run()?;
        if pack.metadata()?.len() > EMPTY_PACK_BYTES {
            pack.rewind()?;
            // Indexing hashes each object afresh, so the source cannot pass one off as another.
            self.command().args(["index-pack", "--stdin"]).stdin(pack).run()?;
        }
        Ok(())
    }

    /// Keeps the commit that a fetch left under a temporary ref, and deletes the ref.
    pub fn adopt(&self, name: &str) -> Result<ObjectId> {
        let mut temp_ref = self.git.find_reference(name).in_store()?;
        let commit = object_id(temp_ref.peel_to_commit().in_store()?.id());
        self.keep(commit)?;
        if let Err(error) = temp_ref.delete() {
            tracing::debug!(%error, "a passing name stays, as the refs are being packed");
        }
        Ok(commit)
    }

    pub fn is_kept(&self, commit: ObjectId) -> bool {
        self.git.refname_to_id(&kept_ref(commit)).is_ok()
    }

    /// Writes a commit without updating any ref. Duplicate parents are dropped.
    pub fn commit(
        &self,
        tree: ObjectId,
        parents: &[ObjectId],
        (author, committer): (&Identity, &Identity),
        message: &str,
    ) -> Result<ObjectId> {
        let signature = |who: &Identity| Signature::now(&who.name, &who.email);
        let mut distinct: Vec<git2::Commit> = Vec::new();
        for parent in parents {
            if distinct.iter().all(|known| known.id() != parent.to_git()) {
                distinct.push(self.git.find_commit(parent.to_git()).in_store()?);
            }
        }
        let tree = self.git.find_tree(tree.to_git()).in_store()?;
        let parents: Vec<_> = distinct.iter().collect();
        let author = signature(author).in_store()?;
        let committer = signature(committer).in_store()?;
        let commit = self.git.commit(None, &author, &committer, message, &tree, &parents).in_store()?;
        Ok(object_id(commit))
    }

    /// Writes a commit that exists only so that git can find merge bases. It is never pushed.
    pub fn private_commit(&self, tree: ObjectId, parents: &[ObjectId]) -> Result<ObjectId> {
        let identity = Identity { name: "Countersign".into(), email: PRIVATE_EMAIL.into() };
        self.commit(tree, parents, (&identity, &identity), "Private to this store\n")
    }

    /// Whether [`Self::private_commit`] wrote the commit.
    pub fn is_private(&self, commit: ObjectId) -> Result<bool> {
        Ok(self.git.find_commit(commit.to_git()).in_store()?.author().email_bytes()
            == PRIVATE_EMAIL.as_bytes())
    }

    pub fn write_blob(&self, content: &[u8]) -> Result<ObjectId> {
        Ok(object_id(self.git.blob(content).in_store()?))
    }

    pub fn blob(&self, id: ObjectId) -> Result<Vec<u8>> {
        Ok(self.git.find_blob(id.to_git()).in_store()?.content().to_vec())
    }

    /// Returns an object's size, without reading the content.
    pub fn size(&self, id: ObjectId) -> Result<usize> {
        Ok(self.git.odb().in_store()?.read_header(id.to_git()).in_store()?.0)
    }

    pub fn is_signed(&self, commit: ObjectId) -> bool {
        self.git.extract_signature(&commit.to_git(), None).is_ok()
    }

    pub fn message_of(&self, commit: ObjectId) -> Result<String> {
        let commit = self.git.find_commit(commit.to_git()).map_err(|_| match self.is_kept(commit) {
            true => unreadable_object(),
            false => {
                Code::ContractViolation.because(format!("{} is not a commit in the store.", commit.short()))
            }
        })?;
        Ok(String::from_utf8_lossy(commit.message_raw_bytes()).into_owned())
    }
}

fn kept_ref(commit: ObjectId) -> String {
    format!("{KEPT_REFS}/{commit}")
}
