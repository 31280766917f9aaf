//! Guards what lies in the work tree, runs later as the owner, and shows on no card: nested git directories, and
//! hooks and client settings that git ignores.

use std::{
    fs, io,
    io::{ErrorKind, Read},
    os::unix::fs::MetadataExt,
    path::{Component, Path, PathBuf},
    time::{Duration, SystemTime},
};

use countersign_git::{checkout::Checkout, command::Git, private_dir::Settings};
use countersign_model::{Result, text};
use countersign_sandbox::{Mount, MountAccess};
use countersign_system::os;
use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

const CLAUDE_LOCAL_SETTINGS: &str = ".claude/settings.local.json";
/// Where clients look for hooks and MCP servers.
const CLIENT_FILES: [&str; 11] = [
    CLAUDE_LOCAL_SETTINGS,
    ".claude/settings.json",
    ".claude/hooks",
    ".mcp.json",
    ".codex",
    ".gemini",
    ".opencode",
    "opencode.json",
    "opencode.jsonc",
    ".cursor",
    ".vscode",
];
/// At the start, nested repositories are looked for down to this depth, and not in these folders. The search at the
/// end is complete.
const SEARCH_DEPTH: usize = 4;
const LARGE_FOLDERS: [&str; 5] = ["node_modules", "target", ".venv", "venv", "build"];
/// What a git directory can make git run.
const ACTIVE_ENTRIES: [&str; 6] =
    ["config", "config.worktree", "commondir", "hooks", "modules", "rebase-merge"];
const SUFFIX: &str = "from-sandbox";

/// It is on disk, so that the next sandbox finishes for one that was killed.
#[derive(Serialize, Deserialize)]
pub struct Guard {
    began: SystemTime,
    /// The inodes of the nested `.git`s that the sandbox could not write.
    read_only: Vec<u64>,
    /// The places of hooks and settings that no private copy covered.
    watched: Vec<PathBuf>,
    /// The empty files that keep the sandbox from making one that git's configuration includes.
    placeholders: Vec<PathBuf>,
}

impl Guard {
    /// Works out the mounts, and makes the private copies in `folder`.
    pub fn start(
        checkout: &Checkout,
        settings: &Settings,
        submodules: &[PathBuf],
        folder: &Path,
    ) -> Result<Vec<Mount>> {
        let root = &checkout.root;
        let is_plain =
            |path: &Path| path.starts_with(root) && path.canonicalize().is_ok_and(|real| real == path);
        let mut mounts = Vec::new();
        let mut read_only = Vec::new();
        let submodules: Vec<_> = submodules.iter().filter(|folder| is_plain(folder)).collect();
        for entry in [root]
            .into_iter()
            .chain(submodules.iter().copied())
            .flat_map(|it| dot_gits(it, Some(SEARCH_DEPTH)))
        {
            let worktree =
                linked_git_dir(&entry).filter(|it| it.starts_with(checkout.git_dir.join("worktrees")));
            // A worktree that an earlier sandbox made is known only to the private git directory.
            if entry == checkout.git_dir
                || !is_plain(&entry)
                || worktree.as_ref().is_some_and(|it| !it.exists())
            {
                continue;
            }
            read_only.push(entry.symlink_metadata()?.ino());
            let owners_worktree = entry.parent().filter(|folder| worktree.is_some() && folder != root);
            mounts.push(Mount::of(owners_worktree.unwrap_or(&entry), MountAccess::Read));
            // `git status` enters submodules. A folder that is a mount point cannot be swapped for another.
            if submodules.iter().any(|folder| entry.starts_with(folder)) {
                mounts.extend(pins(root, &entry));
            }
        }
        for empty in submodules.iter().filter(|folder| folder.join(".git").symlink_metadata().is_err()) {
            mounts.extend(pins(root, empty).chain([Mount::of(empty, MountAccess::Read)]));
        }
        let mut placeholders = Vec::new();
        let included = settings.files.iter().map(|file| file.canonicalize().unwrap_or(file.clone()));
        for file in included.filter(|file| file.starts_with(root) && !file.starts_with(&checkout.git_dir)) {
            if file.symlink_metadata().is_err() {
                file.parent().into_iter().try_for_each(fs::create_dir_all)?;
                fs::File::create_new(&file)?;
                placeholders.push(file.clone());
            }
            if is_plain(&file) {
                mounts.extend(pins(root, &file).chain([Mount::of(&file, MountAccess::Read)]));
            }
        }

        let hooks = settings.get("core.hookspath").map(|path| root.join(path));
        let hooks = hooks
            .filter(|path| path.starts_with(root) && !path.starts_with(&checkout.git_dir) && path != root);
        let paths: Vec<_> = CLIENT_FILES.iter().map(|name| root.join(name)).chain(hooks).collect();
        let existing: Vec<_> = paths.iter().filter(|path| is_plain(path)).cloned().collect();
        let covered = hidden(checkout, &existing)?;
        let copies = folder.join("copies");
        os::remove_tree(&copies)?;
        for (index, path) in covered.iter().enumerate() {
            fs::create_dir_all(&copies)?;
            let copy = copies.join(index.to_string());
            os::program("cp").arg("-RPp").args([path, &copy]).output()?;
            mounts.extend(pins(root, path).chain([Mount {
                from: copy,
                at: path.clone(),
                access: MountAccess::Write,
            }]));
        }
        let watched = paths.into_iter().filter(|path| !covered.contains(path)).collect();

        mounts.sort_by(|one, other| one.at.cmp(&other.at));
        mounts.dedup_by(|inner, outer| {
            inner.at.starts_with(&outer.at)
                && (outer.access == MountAccess::Read
                    || (inner.at == outer.at && inner.from == inner.at && inner.access == MountAccess::Write))
        });
        // The clock that dates files can be a tick behind.
        let guard =
            Self { began: SystemTime::now() - Duration::from_millis(10), read_only, watched, placeholders };
        fs::write(folder.join("guard.json"), serde_json::to_vec(&guard)?)?;
        Ok(mounts)
    }

    /// Disarms what the last sandbox in `folder` left in the work tree, and says what it did. Nothing is deleted.
    pub fn finish(checkout: &Checkout, folder: &Path) -> Result<Vec<String>> {
        let file = folder.join("guard.json");
        let guard: Self = match fs::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            saved => serde_json::from_slice(&saved?)?,
        };
        let new: Vec<_> = guard.watched.iter().filter(|path| guard.has_changed(path)).cloned().collect();
        let mut armed = hidden(checkout, &new)?;
        for entry in dot_gits(&checkout.root, None).filter(|entry| *entry != checkout.git_dir) {
            armed.extend(guard.armed_parts(checkout, &entry)?);
        }

        let mut notices = Vec::new();
        for path in armed {
            let renamed = path.with_added_extension(SUFFIX);
            os::remove_tree(&renamed)?;
            fs::rename(&path, &renamed)?;
            let name = text::one_line(&path.strip_prefix(&checkout.root).unwrap_or(&path).to_string_lossy());
            notices.push(format!(
                "{name} was written while the sandbox ran, and could start programs outside it. It is now {name}.{SUFFIX}. \
                 If you trust it, rename it back."
            ));
        }
        let is_empty =
            |path: &&PathBuf| path.symlink_metadata().is_ok_and(|it| it.is_file() && it.len() == 0);
        guard.placeholders.iter().filter(is_empty).try_for_each(fs::remove_file)?;
        fs::remove_file(file)?;
        Ok(notices)
    }

    fn has_changed(&self, path: &Path) -> bool {
        let entries = WalkDir::new(path).follow_root_links(false).into_iter().flatten();
        let mut counted = entries
            .filter(|it| !it.file_type().is_dir() && it.path().extension().is_none_or(|it| it != "sample"));
        counted.any(|entry| entry.metadata().is_ok_and(|found| os::changed_at(&found) >= self.began))
    }

    /// Returns the parts of a nested `.git` that the sandbox may have written, and that git would act on.
    fn armed_parts(&self, checkout: &Checkout, dot_git: &Path) -> Result<Vec<PathBuf>> {
        let found = dot_git.symlink_metadata()?;
        if self.read_only.contains(&found.ino()) {
            return Ok(Vec::new());
        } else if !found.is_dir() {
            let is_known = linked_git_dir(dot_git).is_some_and(|it| it.starts_with(&checkout.git_dir));
            return Ok(Vec::from_iter((!is_known && self.has_changed(dot_git)).then(|| dot_git.to_owned())));
        }
        let changed =
            ACTIVE_ENTRIES.iter().map(|name| dot_git.join(name)).filter(|path| self.has_changed(path));
        Ok(changed.filter(|path| !path.ends_with("config") || !is_plain_config(path)).collect())
    }
}

/// Lists the `.git`s in and below a folder, down to `depth`.
fn dot_gits(folder: &Path, depth: Option<usize>) -> impl Iterator<Item = PathBuf> + use<> {
    let is_dot_git = |path: &Path| path.file_name().is_some_and(|name| name.eq_ignore_ascii_case(".git"));
    let walk = WalkDir::new(folder).max_depth(depth.unwrap_or(usize::MAX)).into_iter();
    let entered = walk.filter_entry(move |entry| {
        let is_large = depth.is_some()
            && entry.depth() > 0
            && LARGE_FOLDERS.iter().any(|name| entry.file_name() == *name);
        !is_large && !entry.path().parent().is_some_and(is_dot_git)
    });
    entered.flatten().map(walkdir::DirEntry::into_path).filter(move |path| is_dot_git(path))
}

/// Returns the git directory that a `.git` file names, if it names it without detours.
fn linked_git_dir(dot_git: &Path) -> Option<PathBuf> {
    let content = io::read_to_string(os::open_regular_file(dot_git).ok()?.take(8192)).ok()?;
    let path = PathBuf::from(content.strip_prefix("gitdir: ")?.trim_end());
    (path.is_absolute() && path.components().all(|part| part != Component::ParentDir)).then_some(path)
}

/// Makes each folder between the root and `path` a mount point.
fn pins<'a>(root: &'a Path, path: &'a Path) -> impl Iterator<Item = Mount> + 'a {
    let between = path.ancestors().skip(1).take_while(move |folder| *folder != root);
    between.filter(|_| countersign_sandbox::CAN_MOUNT).map(|folder| Mount::of(folder, MountAccess::Write))
}

/// Returns those of `paths` that `git status` does not show.
fn hidden(checkout: &Checkout, paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut hidden = Vec::new();
    for path in paths {
        // A folder can ignore all that it holds, as husky's does.
        let probe = if path.is_dir() { path.join("any") } else { path.clone() };
        let ignored =
            checkout.ask().env("GIT_LITERAL_PATHSPECS", "0").args(["check-ignore", "-q", "--"]).args([probe]);
        let is_tracked = || {
            checkout
                .ask()
                .args(["ls-files", "--"])
                .args([path])
                .answer()
                .map(|it| it.is_some_and(|it| !it.is_empty()))
        };
        // Git gives 1 for a path that is not ignored, and fails on one behind a link.
        let is_hidden = path.ends_with(CLAUDE_LOCAL_SETTINGS) || ignored.output()?.status.code() != Some(1);
        hidden.extend((is_hidden && !is_tracked()?).then(|| path.clone()));
    }
    Ok(hidden)
}

/// Whether a configuration file holds only what `git clone` writes.
fn is_plain_config(file: &Path) -> bool {
    const CORE: [&str; 7] = [
        "repositoryformatversion",
        "filemode",
        "bare",
        "logallrefupdates",
        "ignorecase",
        "precomposeunicode",
        "symlinks",
    ];
    let is_plain = |key: &str| match (key.split('.').next(), key.rsplit('.').next().unwrap_or_default()) {
        (Some("core"), name) => CORE.contains(&name),
        (Some("remote"), "url" | "fetch")
        | (Some("branch"), "remote" | "merge")
        | (Some("user"), "name" | "email") => true,
        _ => false,
    };
    let listed = || {
        Git::query(Path::new("/"))
            .args(["config", "--list", "--name-only", "--no-includes", "--file"])
            .args([file])
            .answer()
    };
    os::open_regular_file(file).is_ok()
        && listed().is_ok_and(|keys| keys.is_some_and(|keys| keys.lines().all(is_plain)))
}
