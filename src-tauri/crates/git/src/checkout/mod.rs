//! The owner's checkout. It is only ever read, and only by the `git` program.

pub mod attributes;
mod branches;
mod edits;
mod failure;
pub mod filter;
mod index;
mod mount_points;
mod omissions;
mod received;
mod sent;
mod snapshot;
mod state;
mod submodules;
mod temp_git_dir;
mod update;
mod view;

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    time::SystemTime,
};

use countersign_model::{CheckoutId, Code, ObjectId, RepositoryId, Result, path, repository::Repository};
use countersign_system::os;

pub use self::{
    branches::Branches,
    received::Arrival,
    sent::{Contents, Sent},
    snapshot::Snapshot,
    state::{CheckoutState, Sender},
    update::Update,
    view::View,
};
use crate::{command, command::Git, store::Store};

/// One worktree of a clone.
#[derive(Clone, Debug)]
pub struct Checkout {
    pub root: PathBuf,
    /// The git directory that the clone's worktrees share.
    pub git_dir: PathBuf,
    /// This worktree's own git directory, which holds its index.
    pub(crate) own_git_dir: PathBuf,
    /// Set if it stands for a checkout on the far side of a socket. It then has that one's commits, and no files.
    received: Option<Arc<state::Received>>,
}

impl Checkout {
    /// Finds the checkout that contains `folder`, if there is one.
    pub fn around(folder: &Path) -> Result<Option<Self>> {
        let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else {
            return Ok(None);
        };
        let args = ["--show-toplevel", "--git-common-dir", "--git-dir", "--show-object-format"];
        let output = Git::query(&folder).args(["rev-parse", "--path-format=absolute"]).args(args).output()?;
        if String::from_utf8_lossy(&output.stderr).contains("\trefstorage") {
            return Err(Code::UnsupportedRepository
                .because("This clone keeps its refs in a reftable, which the git on PATH cannot read.")
                .hint("Put git 2.45 or later first on PATH."));
        }
        if !output.status.success() {
            return Ok(None);
        }
        let stdout = String::from_utf8_lossy(&output.stdout);
        let unsupported = |reason: &str| Err(Code::UnsupportedRepository.because(reason));
        let [root, git_dir, own_git_dir, format] = stdout.lines().collect::<Vec<_>>()[..] else {
            return unsupported("The clone's path has a line break in it.");
        };
        if format != "sha1" {
            return unsupported("This clone uses SHA-256 object names, which Countersign cannot store.");
        }
        let resolved = |path: &str| Path::new(path).canonicalize();
        let checkout = Self {
            root: resolved(root)?,
            git_dir: resolved(git_dir)?,
            own_git_dir: resolved(own_git_dir)?,
            received: None,
        };
        // `core.worktree` could otherwise point a snapshot at any folder on the machine.
        Ok(folder.starts_with(&checkout.root).then_some(checkout))
    }

    pub fn id(&self) -> CheckoutId {
        self.received.as_ref().map_or_else(|| CheckoutId::of(&self.root), |it| it.sender.checkout_id)
    }

    /// Returns the repository that it belongs to, if it came through a socket.
    pub fn received_for(&self) -> Option<RepositoryId> {
        self.received.as_ref().map(|it| it.sender.repository_id)
    }

    /// Returns what the far side said of it, if it came through a socket with its commits.
    pub fn sent_state(&self) -> Option<&CheckoutState> {
        self.received.as_ref()?.state.as_ref()
    }

    /// Returns its root, as the agent knows it.
    pub fn agents_root(&self) -> &Path {
        self.received.as_ref().map_or(&self.root, |it| &it.sender.root)
    }

    pub fn name(&self) -> String {
        self.agents_root().file_name().unwrap_or_default().to_string_lossy().into_owned()
    }

    /// Returns a git command for a read-only query in this checkout.
    pub fn ask(&self) -> Git {
        Git::query(&self.root)
    }

    /// Returns the roots of the clone's worktrees, the main one first.
    pub fn worktrees(&self) -> Result<Vec<PathBuf>> {
        match &self.received {
            Some(_) => Ok(self.sent_state().map(|state| state.worktrees.clone()).unwrap_or_default()),
            None => worktrees_of(self.ask()),
        }
    }

    /// Resolves a revision to a commit, if it names one.
    pub fn commit(&self, name: &str) -> Result<Option<ObjectId>> {
        let args = ["rev-parse", "--quiet", "--verify", "--end-of-options", &format!("{name}^{{commit}}")];
        self.ask().args(args).answer()?.map(|hex| hex.parse()).transpose()
    }

    /// Returns the clone's effective configuration. A key's last value wins, as in git.
    pub fn config(&self, xdg_config_home: Option<&Path>) -> Result<HashMap<String, String>> {
        let list =
            with_xdg(self.ask(), xdg_config_home).args(["config", "--list", "--show-scope", "-z"]).run()?;
        let pair = |entry: &[u8]| {
            let entry = String::from_utf8_lossy(entry);
            let (key, value) = entry.split_once('\n').unwrap_or((&entry, "true"));
            (key.to_owned(), value.to_owned())
        };
        let fields: Vec<_> = command::entries(&list).collect();
        // The command's own settings, such as the one that turns hooks off, are not the clone's.
        Ok(fields
            .as_chunks()
            .0
            .iter()
            .filter(|[scope, _]| *scope != b"command")
            .map(|[_, entry]| pair(entry))
            .collect())
    }

    /// Returns a checkout of a repository's clone, if the clone is still where it was linked.
    pub fn of(repository: &Repository) -> Result<Option<Self>> {
        Ok(Self::main_at(&repository.path)?.filter(|found| found.git_dir == repository.git_dir))
    }

    /// Finds the checkout that contains `folder`. If that is a bare repository, or the root of a `.bare` layout, it
    /// finds the first of its worktrees.
    pub fn main_at(folder: &Path) -> Result<Option<Self>> {
        if let Some(found) = Self::around(folder)? {
            return Ok(Some(found));
        }
        let is_bare = folder.is_dir()
            && Git::query(folder)
                .args(["rev-parse", "--is-bare-repository"])
                .answer()?
                .is_some_and(|it| it == "true");
        for root in if is_bare { worktrees_of(Git::query(folder))? } else { Vec::new() } {
            if let Some(found) = Self::around(&root)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// Returns the folder that stands for the whole clone and outlasts its other worktrees: the main checkout, or the
    /// root of a `.bare` layout.
    pub fn clone_root(&self) -> Result<PathBuf> {
        let first = self.worktrees()?.into_iter().next().unwrap_or_else(|| self.root.clone());
        let layout_root =
            self.git_dir.parent().filter(|root| first == self.git_dir && root.join(".git").is_file());
        Ok(match layout_root {
            Some(root) => root.to_owned(),
            None if first == self.git_dir => self.root.clone(),
            None => first,
        })
    }

    /// Whether this checkout is of the same project as a repository whose target was last seen at `target`:
    /// it has that commit, or that commit descends from one of its root commits.
    ///
    /// A refused proposal can leave unrelated commits in the store, so a commit's presence there proves
    /// nothing.
    pub fn shares_history_with(&self, store: Option<&Store>, target: ObjectId) -> Result<bool> {
        if self.commit(&target.to_string())?.is_some() {
            return Ok(true);
        }
        let Some(store) = store else { return Ok(false) };
        let roots =
            self.ask().args(["rev-list", "--max-parents=0", "HEAD", "--"]).answer()?.unwrap_or_default();
        Ok(roots.lines().flat_map(str::parse).any(|root| store.contains(target, root).unwrap_or(false)))
    }

    /// Finds one of the clone's worktrees by its id.
    pub fn worktree(&self, id: CheckoutId) -> Result<Option<Self>> {
        if self.received.is_some() {
            return Ok((id == self.id()).then(|| self.clone()));
        }
        let root = self.worktrees()?.into_iter().find(|root| CheckoutId::of(root) == id);
        let found = root.map(|root| Self::around(&root)).transpose()?.flatten();
        Ok(found.filter(|found| found.git_dir == self.git_dir))
    }

    /// Returns when a path of the checkout last changed. For a deleted one, that is when its folder did.
    pub fn changed_at(&self, path: &str) -> Option<SystemTime> {
        if let Some(state) = self.sent_state() {
            return state.earlier_edits.contains(path).then_some(SystemTime::UNIX_EPOCH);
        }
        let file = self.root.join(os::path_from_bytes(&path::unescape(path)));
        file.ancestors().find_map(|path| path.symlink_metadata().ok()).map(|found| os::changed_at(&found))
    }
}

/// Sets `XDG_CONFIG_HOME` for the command, if a folder is given.
pub fn with_xdg(git: Git, xdg_config_home: Option<&Path>) -> Git {
    match xdg_config_home {
        Some(folder) => git.env("XDG_CONFIG_HOME", folder),
        None => git,
    }
}

fn worktrees_of(git: Git) -> Result<Vec<PathBuf>> {
    let list = git.args(["worktree", "list", "--porcelain", "-z"]).run()?;
    let roots = command::entries(&list).filter_map(|entry| entry.strip_prefix(b"worktree "));
    Ok(roots.filter_map(|root| os::path_from_bytes(root).canonicalize().ok()).collect())
}
