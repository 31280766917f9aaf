//! Where the owner's compilers and interpreters are, going by their login shell.

use std::{
    collections::{BTreeMap, BTreeSet},
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
    time::Duration,
};

use countersign_model::{Code, Result};
use countersign_system::{home_folder::HomeFolder, os};

use crate::supervise::{Process, Stdout};

const SHELL_TIMEOUT: Duration = Duration::from_secs(20);

/// For each version manager, the variable that names its folder, and the default folder. None of these
/// holds a login, as `~/.cargo` and `~/.npmrc` can.
const VERSION_MANAGERS: [(&str, &str); 14] = [
    ("RUSTUP_HOME", ".rustup"),
    ("NVM_DIR", ".nvm"),
    ("FNM_DIR", ".local/share/fnm"),
    ("VOLTA_HOME", ".volta"),
    ("NODENV_ROOT", ".nodenv"),
    ("PYENV_ROOT", ".pyenv"),
    ("UV_PYTHON_INSTALL_DIR", ".local/share/uv/python"),
    ("UV_TOOL_DIR", ".local/share/uv/tools"),
    ("PIPX_HOME", ".local/share/pipx"),
    ("RBENV_ROOT", ".rbenv"),
    ("ASDF_DATA_DIR", ".asdf"),
    ("MISE_DATA_DIR", ".local/share/mise"),
    ("JAVA_HOME", ".sdkman/candidates/java/current"),
    ("GOROOT", ".go"),
];

/// What a program in `bin` looks for beside that folder. `share` is left out: `~/.local` has keyrings there.
const BESIDE_BIN: [&str; 5] = ["lib", "lib64", "libexec", "include", "pyvenv.cfg"];
const LOCALE: [&str; 3] = ["LANG", "LC_ALL", "TZ"];
const PROXIES: [&str; 4] = ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY"];
const CA_VARIABLES: [&str; 7] = [
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "CARGO_HTTP_CAINFO",
    "REQUESTS_CA_BUNDLE",
    "PIP_CERT",
    "CURL_CA_BUNDLE",
];

pub struct Toolchains {
    pub user_home: PathBuf,
    variables: BTreeMap<String, OsString>,
    programs: Vec<PathBuf>,
}

impl Toolchains {
    /// Reads the environment of an interactive login shell. An app that a launcher starts has none of what
    /// the owner's shell sets up. Version managers often wait for an interactive one.
    pub fn find(home: &HomeFolder) -> Result<Self> {
        let scratch = home.scratch()?;
        let env_file = scratch.path().join("environment");
        fs::write(&env_file, "")?;
        let mut shell = Command::new(env::var_os("SHELL").unwrap_or("/bin/sh".into()));
        shell.args(["-l", "-i", "-c", r#"/usr/bin/env -0 > "$COUNTERSIGN_ANSWER""#]);
        shell.env("COUNTERSIGN_ANSWER", &env_file).current_dir(scratch.path());
        let outcome = Process::start(shell, Stdio::null(), Stdout::Together)
            .and_then(|shell| shell.watch(SHELL_TIMEOUT, |_, _| Ok(()), || Ok(true)));
        tracing::debug!(asked = ?outcome, "asked the login shell");

        let mut variables = own_variables();
        for entry in fs::read(env_file)?.split(|byte| *byte == 0) {
            if let Some((name, value)) = String::from_utf8_lossy(entry).split_once('=') {
                variables.insert(name.to_owned(), value.into());
            }
        }
        Self::with(variables)
    }

    /// Takes this process's environment, for a command that the owner has typed in their shell.
    pub fn inherited() -> Result<Self> {
        Self::with(own_variables())
    }

    fn with(variables: BTreeMap<String, OsString>) -> Result<Self> {
        let user_home = env::home_dir().filter(|folder| folder.parent().is_some()).ok_or_else(|| {
            Code::NoSandbox
                .because("This user has no home folder.")
                .hint("Set HOME, and start Countersign again.")
        })?;
        let mut seen = BTreeSet::new();
        let programs = env::split_paths(variables.get("PATH").unwrap_or(&OsString::new()))
            .chain(os::program_folders())
            .filter(|folder| folder.is_absolute() && seen.insert(folder.clone()))
            .collect();
        Ok(Self { user_home: user_home.canonicalize()?, variables, programs })
    }

    /// Adds variables, as if the owner's shell had them.
    pub fn set_variables(&mut self, variables: impl IntoIterator<Item = (String, OsString)>) {
        self.variables.extend(variables);
    }

    pub fn search_path(&self) -> OsString {
        env::join_paths(&self.programs).unwrap_or_default()
    }

    /// Returns the environment that a command inherits.
    pub(super) fn environment(&self, network: bool) -> Vec<(String, OsString)> {
        let is_inherited = |name: &str, value: &OsString| {
            // A proxy's address can hold the owner's password.
            let proxy = Self::is_proxy(name) && !value.to_string_lossy().contains('@');
            LOCALE.contains(&name) || (network && (proxy || CA_VARIABLES.contains(&name)))
        };
        let inherited = self.variables.clone().into_iter().filter(|(name, value)| is_inherited(name, value));
        let managers = self.managers().map(|(name, folder)| (name.to_owned(), folder.into()));
        inherited.chain(managers).chain([("PATH".to_owned(), self.search_path())]).collect()
    }

    /// Returns the login shell's variables that git and the providers' APIs depend on.
    pub fn for_connecting(&self) -> impl Iterator<Item = (String, OsString)> {
        const NAMES: &str = "PATH SSH_AUTH_SOCK GNUPGHOME XDG_CONFIG_HOME GIT_SSL_CAINFO VISUAL EDITOR";
        self.variables(|name| {
            NAMES.split(' ').any(|known| known == name)
                || Self::is_proxy(name)
                || CA_VARIABLES.contains(&name)
        })
    }

    /// Returns a variable of the owner's login shell.
    pub fn variable(&self, name: &str) -> Option<&OsString> {
        self.variables.get(name)
    }

    /// Returns the login shell's variables whose names satisfy `predicate`.
    pub fn variables(&self, predicate: impl Fn(&str) -> bool) -> impl Iterator<Item = (String, OsString)> {
        self.variables.clone().into_iter().filter(move |(name, _)| predicate(name))
    }

    /// Returns what a link to a program needs: the program, or the `node_modules` that holds it.
    pub fn installation_of(link: &Path) -> Option<PathBuf> {
        let program = link.canonicalize().ok().filter(|path| os::is_executable(path))?;
        let packages = program.ancestors().filter(|ancestor| ancestor.ends_with("node_modules")).last();
        Some(packages.unwrap_or(&program).to_owned())
    }

    pub fn is_proxy(variable: &str) -> bool {
        PROXIES.contains(&&*variable.to_uppercase())
    }

    /// Resolves a path as the owner writes it, which may start with `~/`.
    pub fn expand(&self, path: &str) -> PathBuf {
        self.user_home.join(path.strip_prefix("~/").unwrap_or(path))
    }

    /// Returns the folders of the programs, and everything else that they need outside the system's folders.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        let prefixes =
            self.programs.iter().filter(|folder| folder.ends_with("bin")).filter_map(|path| path.parent());
        let beside = prefixes
            .filter(|prefix| !prefix.canonicalize().is_ok_and(|real| real == self.user_home))
            .flat_map(|prefix| BESIDE_BIN.map(|name| prefix.join(name)));
        let ca_paths = CA_VARIABLES.iter().filter_map(|name| self.variables.get(*name)).map(PathBuf::from);
        let user_folders = self.programs.iter().filter(|folder| folder.starts_with(&self.user_home));
        (self.programs.iter().cloned())
            .chain(beside)
            .chain(user_folders.flat_map(|folder| linked_programs(folder)))
            .chain(self.managers().map(|(_, folder)| folder))
            .chain(ca_paths)
    }

    fn managers(&self) -> impl Iterator<Item = (&'static str, PathBuf)> {
        let folder =
            |name, default| self.variables.get(name).map_or(self.user_home.join(default), PathBuf::from);
        VERSION_MANAGERS
            .into_iter()
            .map(move |(name, default)| (name, folder(name, default)))
            .filter(|(_, path)| path.is_dir())
    }
}

fn own_variables() -> BTreeMap<String, OsString> {
    env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value)).collect()
}

/// Returns what the links in a folder of programs need, as installers leave them in `~/.local/bin`.
fn linked_programs(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let links = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_symlink()));
    links.filter_map(|link| Toolchains::installation_of(&link.path()))
}
