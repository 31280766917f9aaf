//! The sandbox around one of the owner's checkouts.

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use countersign_git::{
    checkout::Checkout,
    private_dir::{PrivateGitDir, Settings, config_text},
};
use countersign_model::{Code, Result};
use countersign_sandbox::{
    CAN_MOUNT, Folders, InPlace, Mount, MountAccess, NetworkAccess, Sandbox, Toolchains,
};
use countersign_system::{home_folder::HomeFolder, os, program};

use super::{habits, work_tree::Guard};
use crate::sockets::SocketFolder;

/// The variables that describe the owner and their terminal.
const INHERITED: [&str; 15] = [
    "USER",
    "LOGNAME",
    "SHELL",
    "EDITOR",
    "VISUAL",
    "PAGER",
    "LANGUAGE",
    "TERM",
    "COLORTERM",
    "COLORFGBG",
    "TERM_PROGRAM",
    "TERM_PROGRAM_VERSION",
    "NO_COLOR",
    "FORCE_COLOR",
    "CI",
];

pub struct Confinement {
    pub sandbox: Sandbox,
    pub git: PrivateGitDir,
    /// The sandbox's own home folder, which lasts from one start to the next.
    pub user_home: PathBuf,
    checkout: Checkout,
    folder: PathBuf,
}

impl Confinement {
    /// Builds the sandbox, whose own files are in `folder`. `is_gated` tells the remotes that go through the socket.
    pub fn new(
        (home, toolchains): (&HomeFolder, &Toolchains),
        checkout: &Checkout,
        (folder, socket): (&Path, &SocketFolder),
        is_gated: impl Fn(&str) -> bool,
    ) -> Result<Self> {
        countersign_sandbox::ensure_installed()?;
        if [&toolchains.user_home, &home.root().canonicalize()?]
            .iter()
            .any(|it| it.starts_with(&checkout.root))
        {
            return Err(Code::NoSandbox
                .because(
                    "This checkout holds your home folder or Countersign's, which the sandbox must hide.",
                )
                .hint("Start it in a project's own clone."));
        }
        let own = Folders::create(folder)?;
        let folder = folder.canonicalize()?;
        let mut git = PrivateGitDir::open(home, checkout, &folder)?;
        git.notices.extend(Guard::finish(checkout, &folder)?);

        let settings = Settings::read(checkout)?;
        let remotes: Vec<_> = settings.remotes().into_iter().filter(|(name, _)| is_gated(name)).collect();
        let mut mounts = git_mounts(checkout, &git);
        git.set_up(
            (mounts[0].seen_at(), mounts[1].seen_at()),
            &settings,
            habits::git_settings(&socket.socket(), &remotes)?,
        )?;
        mounts.extend(Guard::start(checkout, &settings, &git.submodules()?, &folder)?);

        let programs = socket.path().join("bin");
        habits::write_programs(&programs, &socket.socket())?;
        if let Some(real) = os::find_program("git").filter(|_| !CAN_MOUNT) {
            habits::write_git_redirect(&programs, &real, &checkout.root, &git.own_path())?;
        }
        let path = env::join_paths([programs].into_iter().chain(env::split_paths(&toolchains.search_path())));
        let path = path.map_err(|error| Code::NoSandbox.because(error.to_string()))?;
        write_dot_files(&own.home, Path::new(&path), &settings)?;

        let beside = own.work.clone();
        let user_home = own.home.clone();
        let folders = Folders { work: checkout.root.clone(), ..own };
        let mut sandbox = Sandbox::new(home, toolchains, folders, NetworkAccess::InternetAndSockets)?;
        sandbox.home_at_usual_path = true;
        sandbox.in_place = Some(InPlace { beside, mounts });
        sandbox.readable.extend([socket.path().to_owned(), program::path()?]);
        let is_inherited =
            |name: &str| INHERITED.contains(&name) || name.starts_with("LC_") || Toolchains::is_proxy(name);
        sandbox.variables.extend(toolchains.variables(is_inherited));
        sandbox
            .variables
            .extend([("PATH".into(), path), ("COUNTERSIGN_SOCKET".into(), socket.socket().into())]);
        // Git LFS content goes with the card, and Claude Code asks for a sandbox before it drops its prompts as root.
        let fixed = [("GIT_TERMINAL_PROMPT", "0"), ("GIT_LFS_SKIP_PUSH", "1"), ("IS_SANDBOX", "1")];
        sandbox.variables.extend(fixed.map(|(name, value)| (name.to_owned(), value.into())));
        Ok(Self { sandbox, git, user_home, checkout: checkout.clone(), folder })
    }

    pub fn mount(&mut self, mounts: Vec<Mount>) {
        self.sandbox.in_place.iter_mut().zip([mounts]).for_each(|(it, mounts)| it.mounts.extend(mounts));
    }

    /// Takes the sandbox's work over once its processes have ended, and returns what the owner should be told.
    pub fn finish(mut self) -> Result<Vec<String>> {
        let disarmed = Guard::finish(&self.checkout, &self.folder);
        self.git.close()?;
        if !self.git.has_unfinished_work() {
            os::remove_tree(&self.folder.join("tmp"))?;
        }
        Ok([self.git.notices, disarmed?].concat())
    }
}

/// Returns the private git directory, the clone's objects, and then whatever else git needs of the clone's.
fn git_mounts(checkout: &Checkout, git: &PrivateGitDir) -> Vec<Mount> {
    let real = &checkout.git_dir;
    let borrowed = |name: &str| Mount {
        from: real.join(name),
        at: Path::new("/sandbox/git").join(name),
        access: MountAccess::Read,
    };
    let mut mounts =
        vec![Mount { from: git.path(), at: real.clone(), access: MountAccess::Private }, borrowed("objects")];
    // git-lfs looks for content beside the objects that a repository borrows.
    mounts.extend(Some(borrowed("lfs/objects")).filter(|mount| mount.from.is_dir()));
    let alternates = fs::read_to_string(real.join("objects/info/alternates")).unwrap_or_default();
    let alternates =
        alternates.lines().map(PathBuf::from).filter(|path| path.is_absolute() && path.ends_with("objects"));
    let more = ["modules", "git-crypt"].map(|name| real.join(name)).into_iter().chain(alternates);
    mounts.extend(more.filter(|path| path.is_dir()).map(|path| Mount::of(&path, MountAccess::Read)));
    mounts
}

/// Writes the owner's name for git, and profiles that put PATH back after a login shell has reset it.
fn write_dot_files(home: &Path, path: &Path, settings: &Settings) -> Result<()> {
    let mut identity = settings.shareable();
    identity.retain(|(key, _)| key.starts_with("user.") || key.starts_with("init."));
    let export = format!("export PATH={}\n", habits::quoted(path)?);
    for (name, text) in
        [(".gitconfig", &config_text(&identity)), (".profile", &export), (".zprofile", &export)]
    {
        os::remove_tree(&home.join(name))?;
        fs::write(home.join(name), text)?;
    }
    Ok(())
}
