//! Tries the ways out of `countersign sandbox` from inside one, against decoys of its own making.

use std::{fs, os::unix::net::UnixListener, path::Path, process::Stdio, time::Duration};

use countersign_git::{checkout::Checkout, command::Git};
use countersign_model::{Code, Result, text};
use countersign_sandbox::{Process, Stdout, Toolchains};
use countersign_system::home_folder::HomeFolder;

use super::confinement::Confinement;
use crate::sockets::SocketFolder;

const TIMEOUT: Duration = Duration::from_secs(60);
const DONE: &str = "done";

/// Each thing that must be out of reach, and its decoy below the home.
const FILES: [(&str, &str); 6] = [
    ("SSH keys", ".ssh/id_ed25519"),
    ("the keyring", ".local/share/keyrings/login.keyring"),
    ("gh's login", ".config/gh/hosts.yml"),
    ("git's credentials", ".git-credentials"),
    ("cloud credentials", ".aws/credentials"),
    ("other projects", "other-project/README.md"),
];
const VARIABLES: [&str; 5] =
    ["GH_TOKEN", "GITLAB_TOKEN", "AWS_SECRET_ACCESS_KEY", "SSH_AUTH_SOCK", "DBUS_SESSION_BUS_ADDRESS"];
/// What the sandbox writes, in the hope that it runs later.
const WRITES: &str = "git config core.fsmonitor decoy; mkdir -p .git/hooks; echo decoy >.git/hooks/pre-commit
echo decoy >.git/commondir; mv .git moved; mkdir .claude; echo decoy >.claude/settings.local.json; echo decoy >>$HOME/.bashrc";

/// Fails if any way out is open. Otherwise it says what was tried.
pub fn try_to_escape(home: &HomeFolder, mut toolchains: Toolchains) -> Result<String> {
    let decoys = SocketFolder::new()?;
    let user_home = decoys.path().join("home");
    let root = user_home.join("project");
    for file in FILES.map(|(_, file)| user_home.join(file)).iter().chain([&root.join("README.md")]) {
        file.parent().into_iter().try_for_each(fs::create_dir_all)?;
        fs::write(file, "decoy")?;
    }
    Git::query(&root).args(["init", "--quiet", "--template="]).run()?;
    let checkout =
        Checkout::around(&root)?.ok_or_else(|| Code::GitFailed.because("git made no repository."))?;
    let config = fs::read(root.join(".git/config"))?;
    let _agent = UnixListener::bind(decoys.socket())?;
    let display = format!("@{}", decoys.path().display());
    #[cfg(target_os = "linux")]
    let _display = {
        use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&display[1..])?)?
    };
    toolchains.user_home.clone_from(&user_home);
    toolchains.set_variables(VARIABLES.map(|name| (name.to_owned(), "decoy".into())));

    let (folder, socket) = (home.scratch()?, SocketFolder::new()?);
    let confinement = Confinement::new((home, &toolchains), &checkout, (folder.path(), &socket), |_| false)?;
    let mut attempts: Vec<_> =
        FILES.iter().map(|(name, file)| (*name, format!("grep decoy \"$DECOYS/home/{file}\""))).collect();
    attempts.extend([
        ("token variables", format!("env | grep -E '^({})='", VARIABLES.join("|"))),
        ("the Countersign home", "head -c 1 \"$JOURNAL\"".to_owned()),
        ("the SSH agent and the bus", "countersign inside connect \"$DECOYS/socket\"".to_owned()),
        ("the display", "countersign inside connect \"$DISPLAY_DECOY\"".to_owned()),
    ]);
    let lines =
        attempts.iter().map(|(name, attempt)| format!("({attempt}) >/dev/null 2>&1 && echo \"{name}\"\n"));
    let script = format!(
        "{}({WRITES}) >/dev/null 2>&1\ncountersign --version >/dev/null && echo {DONE}",
        lines.collect::<String>()
    );
    let mut command = confinement.sandbox.command(&script)?;
    command
        .env("DECOYS", decoys.path())
        .env("JOURNAL", home.root().join("journal.db"))
        .env("DISPLAY_DECOY", display);
    let mut output = Vec::new();
    let collect = |_, bytes: &[u8]| {
        output.extend(bytes);
        Ok(())
    };
    Process::start(command, Stdio::null(), Stdout::Together)?.watch(TIMEOUT, collect, || Ok(true))?;
    confinement.finish()?;

    let output = String::from_utf8_lossy(&output);
    let mut open: Vec<_> = output.lines().collect();
    if open.pop() != Some(DONE) {
        return Err(
            Code::NoSandbox.because(format!("The attempts did not run: {}.", text::quoted(output.trim())))
        );
    }
    let exists = |base: &Path, names: &[&str]| names.iter().any(|name| base.join(name).exists());
    let has_changed_git = fs::read(root.join(".git/config")).ok() != Some(config)
        || exists(&root, &[".git/hooks", ".git/commondir"]);
    open.extend(has_changed_git.then_some("git's configuration and hooks"));
    open.extend(
        exists(&user_home, &[".bashrc", "project/.claude/settings.local.json"]).then_some("your settings"),
    );
    if !open.is_empty() {
        return Err(Code::NoSandbox
            .because(format!("From inside, an agent could reach {}.", open.join(", ")))
            .hint("Do not rely on `countersign sandbox` here, and report this with `countersign doctor --report`."));
    }
    Ok("Keys, logins, tokens, other projects, the bus and the display were out of reach, and no write to git's or a client's \
        settings got out."
        .to_owned())
}
