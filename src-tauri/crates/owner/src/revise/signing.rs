//! Signs a composition with the owner's own git set-up.

use std::time::Duration;

use countersign_git::{config, config::ScopedSetting, store::Store};
use countersign_model::{
    Code, Error, ObjectId, Result, repository::Repository, secret, text, version::Version,
};

/// Long enough to type a passphrase or touch a key.
const TIME_LIMIT: Duration = Duration::from_secs(120);

/// The variables that a signing program needs to find the owner's keys and agents, and to ask for a
/// passphrase.
const SESSION_VARIABLES: [&str; 11] = [
    "HOME",
    "GNUPGHOME",
    "GPG_TTY",
    "SSH_AUTH_SOCK",
    "SSH_ASKPASS",
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "XDG_RUNTIME_DIR",
    "DBUS_SESSION_BUS_ADDRESS",
    "TMPDIR",
];

/// Signs the version's commit, and returns the id of the signed copy.
pub fn sign(store: &Store, repository: &Repository, version: &Version) -> Result<ObjectId> {
    let author = version.style.author_of(&version.agent);
    let committer = &version.style.committer;
    let parents = store
        .parents(version.composition)?
        .into_iter()
        .flat_map(|parent| ["-p".to_owned(), parent.to_string()]);
    let git = signing_config(repository, version.local_branch().unwrap_or(&repository.target))?
        .into_iter()
        .fold(store.command(), |git, (key, value)| git.config(&key, value));
    let output = git
        .inherit(&SESSION_VARIABLES)
        .env("GIT_AUTHOR_NAME", author.name)
        .env("GIT_AUTHOR_EMAIL", author.email)
        .env("GIT_COMMITTER_NAME", &committer.name)
        .env("GIT_COMMITTER_EMAIL", &committer.email)
        .args(["commit-tree", "-S", &version.tree.to_string()])
        .args(parents)
        .input(store.message_of(version.composition)?)
        .time_limit(TIME_LIMIT)
        .output()?;
    match String::from_utf8_lossy(&output.stdout).trim().parse() {
        Ok(commit) if output.status.success() && store.is_signed(commit) => Ok(commit),
        _ => Err(failure(&String::from_utf8_lossy(&output.stderr))),
    }
}

/// Builds the error for a failure to sign, with what git and the signing program said.
fn failure(stderr: &str) -> Error {
    const MAX_CHARACTERS: usize = 300;
    const NOISE: [&str; 3] = ["[GNUPG:]", "warning: ", "fatal: failed to write commit object"];
    let is_telling = |line: &&str| !line.is_empty() && !NOISE.iter().any(|start| line.starts_with(start));
    let lines = stderr.lines().map(str::trim).filter(is_telling);
    let lines: Vec<_> =
        lines.map(|line| line.trim_start_matches("error: ").trim_start_matches("fatal: ")).collect();
    let cause = text::one_line(&text::shortened(&secret::mask(&lines.join(" ")), MAX_CHARACTERS));
    let cause = if cause.is_empty() {
        "it gave no reason, or ran out of time"
    } else {
        cause.trim_end_matches(['.', '?'])
    };
    Code::SigningFailed
        .because(format!("Your git set-up could not sign the commit: {cause}."))
        .caused_by_output(stderr)
}

/// Returns the owner's git settings for signing on a branch. The key and its format may come from the clone's
/// configuration. A program may not, since an agent can write there.
fn signing_config(repository: &Repository, branch: &str) -> Result<Vec<(String, String)>> {
    let is_wanted = |ScopedSetting { scope, setting }: &ScopedSetting| {
        let is_allowed = matches!(&*setting.key, "user.signingkey" | "gpg.format")
            || (setting.key.starts_with("gpg.") && matches!(&**scope, "system" | "global"));
        is_allowed && setting.holds_on(branch)
    };
    let settings = config::settings(&repository.path, repository.xdg_config_home.as_deref())?;
    Ok(settings.into_iter().filter(is_wanted).map(|it| (it.setting.key, it.setting.value)).collect())
}
