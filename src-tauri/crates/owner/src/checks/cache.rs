//! A check's cache: the home folder that the check left after running on the target. Each version runs on a
//! disposable copy, so nothing that an unmerged version wrote reaches another.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use countersign_git::{command, store::Store};
use countersign_journal::Home;
use countersign_model::{Code, ObjectId, RepositoryId, Result, digest, policy::CheckRule};
use countersign_system::os;
use serde_json::json;
use walkdir::WalkDir;

const MANIFESTS: [&str; 17] = [
    "Cargo.toml",
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "pnpm-workspace.yaml",
    "bun.lockb",
    ".npmrc",
    "pyproject.toml",
    "setup.py",
    "setup.cfg",
    "go.mod",
    "go.sum",
    "Gemfile",
    "composer.json",
    "pom.xml",
    "Package.resolved",
];

/// The age at which a cache is rebuilt, since a compiler upgrade makes it useless.
const FRESH_FOR: Duration = Duration::from_hours(7 * 24);
/// How long an unused cache is kept, such as that of an edited or removed command.
const UNUSED_FOR: Duration = Duration::from_hours(14 * 24);

pub struct Cache {
    folder: PathBuf,
}

impl Cache {
    pub fn of(home: &Home, repository: RepositoryId, rule: &CheckRule) -> Self {
        let name =
            digest(json!([rule.setup, rule.run, rule.network, rule.read]).to_string() + &rule.surroundings());
        Self { folder: home.check_folder(repository).join("caches").join(name) }
    }

    pub fn exists(&self) -> bool {
        self.home().is_dir()
    }

    /// Returns whether the cache was built recently, and from these dependencies.
    pub fn is_fresh(&self, dependencies: &str) -> bool {
        let stamp = self.stamp();
        age(&stamp).is_some_and(|age| age < FRESH_FOR)
            && fs::read_to_string(stamp).is_ok_and(|made_from| made_from == dependencies)
    }

    /// Copies the cache into an empty home. Modification times are preserved, since build tools rely on them.
    pub fn restore(&self, home: &Path) -> Result<()> {
        if !self.exists() {
            return Ok(());
        }
        fs::File::open(&self.folder)?.set_modified(SystemTime::now())?;
        let share_blocks = if cfg!(target_os = "macos") { "-c" } else { "--reflink=auto" };
        let copied =
            os::program("cp").args(["-a", share_blocks]).arg(self.home().join(".")).arg(home).output()?;
        if copied.status.success() {
            return Ok(());
        }
        tracing::warn!(said = %String::from_utf8_lossy(&copied.stderr), "a check's cache was not copied");
        Err(Code::Io
            .because("Its cache could not be copied.")
            .hint("Free some disk space, or clear the build cache."))
    }

    /// Moves `home` into the cache. Only the target's code may have run in it.
    pub fn save(&self, home: &Path, dependencies: &str) -> Result<()> {
        os::remove_tree(&self.folder)?;
        os::create_private_folder(&self.folder)?;
        fs::rename(home, self.home())?;
        fs::write(self.stamp(), dependencies)?;
        let others = self.folder.parent().into_iter().flat_map(fs::read_dir).flatten().flatten();
        let mut unused =
            others.map(|entry| entry.path()).filter(|path| age(path).is_some_and(|age| age > UNUSED_FOR));
        Ok(unused.try_for_each(|folder| os::remove_tree(&folder))?)
    }

    fn home(&self) -> PathBuf {
        self.folder.join("home")
    }

    fn stamp(&self) -> PathBuf {
        self.folder.join("dependencies")
    }
}

/// Returns the digest of a commit's lock files and manifests.
pub fn dependencies(home: &Home, repository: RepositoryId, commit: ObjectId) -> Result<String> {
    let listing =
        Store::of(home, repository)?.command().args(["ls-tree", "-r", "-z", &commit.to_string()]).run()?;
    let is_manifest = |entry: &&[u8]| {
        let entry = String::from_utf8_lossy(entry);
        let name = entry.rsplit(['/', '\t']).next().unwrap_or_default();
        MANIFESTS.contains(&name)
            || name.ends_with(".lock")
            || (entry.contains("requirements") && name.ends_with(".txt"))
    };
    Ok(digest(command::entries(&listing).filter(is_manifest).collect::<Vec<_>>().join(&0)))
}

/// Returns whether enough was written to `home` since `since` to be worth caching: more than just logs.
pub fn has_grown(home: &Path, since: SystemTime) -> bool {
    const WORTHWHILE_BYTES: u64 = 1024 * 1024;
    let entries = WalkDir::new(home).into_iter().flatten();
    let mut written = entries
        .filter_map(|entry| entry.metadata().ok())
        .filter(|metadata| metadata.is_file() && metadata.modified().is_ok_and(|at| at >= since));
    let mut bytes = 0;
    written.any(|file| {
        bytes += file.len();
        bytes > WORTHWHILE_BYTES
    })
}

fn age(path: &Path) -> Option<Duration> {
    path.metadata().ok()?.modified().ok()?.elapsed().ok()
}
