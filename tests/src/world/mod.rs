//! One test's machine: a HOME, a Countersign home, a remote, the owner's clone and a colleague's.

mod commands;
mod git;
mod history;
mod runs;
mod sandbox;
mod tasks;

use std::{
    env,
    ffi::{OsStr, OsString},
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    sync::{Mutex, OnceLock},
};

use tempfile::TempDir;

pub use self::git::Refs;
use crate::{
    forge::{Forge, Gitea},
    keychain::Keychain,
    write_file,
};

const GIT_CONFIG: &str =
    "[user]\nname = Owner\nemail = owner@example.invalid\n[init]\ndefaultBranch = main\n";

/// An isolated test environment. The remote's `main` starts with `README.md`, `.gitignore`, `src/limits.rs`
/// and `src/pay.rs`.
/// Nothing is linked until [`World::link`] or [`World::linked`].
pub struct World {
    keychain: Mutex<Option<Keychain>>,
    forge: Option<Box<dyn Forge>>,
    repository_id: OnceLock<String>,
    transcript: Mutex<String>,
    root: PathBuf,
    // Last, so that it is removed after the processes in it have ended.
    _scratch: TempDir,
}

impl World {
    /// Creates a world with no remote and no clone, as if Countersign had just been installed.
    pub fn empty() -> Self {
        Self::empty_in(&env::temp_dir())
    }

    pub fn empty_in(folder: &Path) -> Self {
        let scratch = tempfile::Builder::new().prefix("countersign-").tempdir_in(folder).unwrap();
        let world = Self {
            keychain: Mutex::default(),
            forge: None,
            repository_id: OnceLock::new(),
            transcript: Mutex::default(),
            root: scratch.path().canonicalize().unwrap(),
            _scratch: scratch,
        };
        countersign_system::os::create_private_folder(&world.path("run")).unwrap();
        fs::create_dir(world.path("tmp")).unwrap();
        write_file(&world.user_home().join(".gitconfig"), GIT_CONFIG);
        write_file(&world.home().join("settings.json"), r#"{ "terminal_approvals": true }"#);
        world
    }

    pub fn with_bare_remote() -> Self {
        Self::empty().and_bare_remote()
    }

    pub fn and_bare_remote(self) -> Self {
        self.git_in(&self.root, &["init", "--bare", &self.remote_url()]);
        self.seed();
        self
    }

    pub fn with_gitea() -> Self {
        Self::with_forge(Gitea::create())
    }

    pub fn with_forge(forge: impl Forge + 'static) -> Self {
        let world = Self { forge: Some(Box::new(forge)), ..Self::empty() };
        world.start_keychain();
        world.seed();
        world
    }

    pub fn forge(&self) -> &dyn Forge {
        self.forge.as_deref().expect("this world has no forge")
    }

    /// Returns a path in the world's scratch folder. Programs in `bin` come first on its PATH.
    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The Countersign home.
    pub fn home(&self) -> PathBuf {
        self.path("countersign")
    }

    pub fn user_home(&self) -> PathBuf {
        self.path("home")
    }

    /// The owner's clone, in which agents work.
    pub fn clone_path(&self) -> PathBuf {
        self.path("home/payments")
    }

    pub fn remote_url(&self) -> String {
        match &self.forge {
            Some(forge) => forge.clone_url(),
            None => self.path("payments.git").to_str().unwrap().to_owned(),
        }
    }

    /// Starts the keychain, and on Linux the session bus too. A world with a forge has done it already.
    pub fn start_keychain(&self) {
        self.keychain.lock().unwrap().get_or_insert_with(|| Keychain::start(self));
    }

    pub fn stop_keychain(&self) {
        self.keychain.lock().unwrap().take();
    }

    /// Stops the keyring but not the session bus, as on a desktop that has no keychain.
    #[cfg(target_os = "linux")]
    pub fn stop_keyring(&self) {
        self.keychain.lock().unwrap().as_mut().unwrap().stop_keyring();
    }

    /// Returns the session bus address. It is set even when no bus runs, so that nothing falls back on the
    /// user's bus.
    pub fn bus_address(&self) -> String {
        format!("unix:path={}", self.path("run/bus").display())
    }

    /// Returns the complete environment of a program in this world.
    pub fn environment(&self) -> Vec<(&'static str, OsString)> {
        let inherited = env::var_os("PATH").unwrap();
        let path = env::join_paths([self.path("bin")].into_iter().chain(env::split_paths(&inherited)));
        vec![
            ("PATH", path.unwrap()),
            ("HOME", self.user_home().into()),
            ("COUNTERSIGN_HOME", self.home().into()),
            ("TMPDIR", self.path("tmp").into()),
            ("XDG_RUNTIME_DIR", self.path("run").into()),
            ("DBUS_SESSION_BUS_ADDRESS", self.bus_address().into()),
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
            ("LANG", "C.UTF-8".into()),
        ]
    }

    /// Builds a command that runs in this world. It starts in the clone, if there is one.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let folder = Some(self.clone_path()).filter(|clone| clone.is_dir()).unwrap_or(self.user_home());
        let mut command = Command::new(program);
        command.env_clear().envs(self.environment()).current_dir(folder).stdin(Stdio::null());
        command
    }

    /// Writes a file in the clone.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write_file(&self.clone_path().join(path), content);
    }
}
