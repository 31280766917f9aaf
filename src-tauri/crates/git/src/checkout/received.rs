//! Rebuilds a checkout that came through a socket, as a temporary repository that borrows the store's objects.

use std::{fs, fs::File, path::PathBuf, sync::Arc, time::Duration};

use countersign_model::{
    Code, Error, ObjectId, Result, branch::is_branch_name, finding::Finding, repository::Repository, text,
};
use countersign_system::home_folder::HomeFolder;
use tempfile::TempDir;

use super::{
    Checkout,
    branches::DETACHED,
    state::{CheckoutState, Received, Sender},
};
use crate::{command, command::Git, diff, lfs, lfs::Pointer, store::Store};

/// How long git may take over a pack. A small one can stand for an endless amount of data.
const UNPACKING_TIME: Duration = Duration::from_mins(5);
const MAX_OMISSIONS: usize = 200;
const MAX_REMOTE_BRANCHES: usize = 32;

/// A checkout whose objects are still on their way.
pub struct Arrival {
    sender: Sender,
    folder: Arc<TempDir>,
}

impl Arrival {
    pub fn new(home: &HomeFolder, sender: Sender) -> Result<Self> {
        let arrival = Self { folder: Arc::new(home.scratch()?), sender };
        let git_dir = arrival.git_dir();
        ["objects/info", "refs"].iter().try_for_each(|name| fs::create_dir_all(git_dir.join(name)))?;
        fs::write(git_dir.join("HEAD"), "ref: refs/heads/none\n")?;
        let objects = home.store_path(arrival.sender.repository_id).join("objects");
        fs::write(git_dir.join("objects/info/alternates"), objects.as_os_str().as_encoded_bytes())?;
        Ok(arrival)
    }

    pub fn git_dir(&self) -> PathBuf {
        self.folder.path().join(".git")
    }

    fn git(&self) -> Git {
        Git::isolated(&self.git_dir()).time_limit(UNPACKING_TIME)
    }

    /// Hashes and checks each of the pack's objects, and that all which they name is there.
    pub fn unpack(&self, pack: File) -> Result<()> {
        self.git().args(["index-pack", "--stdin", "--strict"]).stdin(pack).run().map(drop).map_err(unusable)
    }

    /// Returns the LFS pointers that the checkout has added since `base`.
    pub fn lfs_pointers(&self, state: &CheckoutState, base: ObjectId) -> Result<Vec<Pointer>> {
        let objects = Store::open(&self.git_dir())?;
        let Some(base) = objects.merge_base(state.files, base)? else { return Ok(Vec::new()) };
        lfs::outgoing(&objects, &diff::changed(&objects, base, state.files)?, None)
    }

    /// Returns a checkout that has only its id.
    pub fn without_contents(self) -> Checkout {
        self.into_checkout(None)
    }

    pub fn complete(&self, repository: &Repository, state: CheckoutState) -> Result<Checkout> {
        let mut names = state.remote.keys().chain(Some(&state.branch).filter(|name| *name != DETACHED));
        if let Some(name) = names.find(|name| !is_branch_name(name)) {
            return Err(
                Code::InvalidArgument.because(format!("{} is not a branch's name.", text::quoted(name)))
            );
        } else if state.remote.len() > MAX_REMOTE_BRANCHES {
            return Err(Code::LimitExceeded.because("The checkout names too many targets."));
        }
        let tips: String = state.tips().iter().map(|tip| format!("{tip}^{{commit}}\n")).collect();
        let found = self.git().args(["cat-file", "--batch-check=%(objectname)"]).input(tips).answer()?;
        if !found.unwrap_or_default().lines().eq(state.tips().iter().map(ObjectId::to_string)) {
            return Err(unusable(Code::NotFound.because("A commit is missing.")));
        }

        let tracking = |(name, tip): (&String, _)| {
            Some(format!("{tip} {}\n", repository.targeting(name).tracking_ref()?))
        };
        fs::write(
            self.git_dir().join("packed-refs"),
            state.remote.iter().filter_map(tracking).collect::<String>(),
        )?;
        fs::write(self.git_dir().join("HEAD"), format!("{}\n", state.head))?;
        self.git().args(["read-tree", &state.files.to_string()]).run().map_err(unusable)?;

        let omissions = state.omissions.iter().filter(|it| it.rule.is_omission()).take(MAX_OMISSIONS);
        let bounded = |it: &Finding| {
            let [path, message] = [&it.path, &it.message].map(|words| text::shortened(words, 1000));
            Finding::new(it.rule, &path, None, message)
        };
        let state = CheckoutState { omissions: omissions.map(bounded).collect(), ..state };
        Ok(Self { sender: self.sender.clone(), folder: self.folder.clone() }.into_checkout(Some(state)))
    }

    fn into_checkout(self, state: Option<CheckoutState>) -> Checkout {
        let git_dir = self.git_dir();
        Checkout {
            root: self.folder.path().to_owned(),
            own_git_dir: git_dir.clone(),
            git_dir,
            received: Some(Arc::new(Received { sender: self.sender, state, folder: self.folder })),
        }
    }
}

impl Checkout {
    /// Returns a received checkout with the files of a commit in the store in place of those that were sent.
    pub fn with_files(
        &self,
        repository: &Repository,
        files: ObjectId,
        omissions: Vec<Finding>,
    ) -> Result<Self> {
        let (Some(received), Some(state)) = (&self.received, self.sent_state()) else {
            return Ok(self.clone());
        };
        let arrival = Arrival { sender: received.sender.clone(), folder: received.folder.clone() };
        arrival.complete(repository, CheckoutState { files, omissions, ..state.clone() })
    }

    /// Returns the messages of the commits that `tip` has and no target or `known` commit does, oldest first.
    pub fn commit_messages(&self, tip: ObjectId, known: &[ObjectId]) -> Result<Vec<String>> {
        let args =
            ["log", "-z", "--reverse", "--no-merges", "--ignore-missing", "--format=%B", &tip.to_string()];
        let known = known.iter().map(ObjectId::to_string);
        let log = self
            .ask()
            .args(args)
            .args(["--not", "--remotes", "--branches"])
            .args(known)
            .args(["--"])
            .run()?;
        Ok(command::entries(&log).map(|message| text::readable(message).into_owned()).collect())
    }
}

fn unusable(cause: Error) -> Error {
    Code::UnsupportedRepository
        .because(format!("The checkout's commits arrived incomplete or malformed. {}", cause.message))
        .hint("Run `git fsck`. In a shallow clone, run `git fetch --unshallow`. Then propose again.")
}
