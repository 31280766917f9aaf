//! Finds ways in which an agent could push without Countersign. It only checks that a credential is present,
//! and never reads or uses one.

use std::{env, fs, path::Path};

use countersign_git::command::Git;
use countersign_model::{repository::Repository, text};

use super::Diagnosis;
use crate::{path_from_env, user_home};

const TOKEN_VARIABLES: [&str; 5] =
    ["GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITLAB_TOKEN", "GITEA_TOKEN"];
const DEFAULT_KEYS: [&str; 3] = ["id_ed25519", "id_ecdsa", "id_rsa"];
/// The size of gh's `hosts.yml` after a logout, when it holds `{}`.
const EMPTY_HOSTS_BYTES: u64 = 3;

/// Returns a warning for each credential that an agent could push with, or one passed diagnosis.
pub fn to_push(repositories: &[Repository]) -> Vec<Diagnosis> {
    let home = user_home().unwrap_or_default();
    let folders = repositories.iter().map(|repository| repository.path.as_path());
    let config = path_from_env("XDG_CONFIG_HOME").unwrap_or(home.join(".config"));
    let gh_hosts = path_from_env("GH_CONFIG_DIR").unwrap_or(config.join("gh")).join("hosts.yml");
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    let variables: Vec<_> = TOKEN_VARIABLES.into_iter().filter(is_set).collect();

    let ways = [
        (
            folders.chain([Path::new("/")]).any(has_credential_helper),
            "Credential helper",
            "Git has one, so `git push` may need no password.".to_owned(),
            "remove credential.helper from git's configuration",
        ),
        (
            fs::metadata(gh_hosts).is_ok_and(|file| file.len() > EMPTY_HOSTS_BYTES),
            "gh login",
            "gh is logged in, so `gh pr create` may work.".to_owned(),
            "run `gh auth logout`",
        ),
        (
            path_from_env("SSH_AUTH_SOCK").is_some_and(|socket| socket.exists()),
            "SSH agent",
            "One is running, and may hold a key that can push.".to_owned(),
            "start agents without SSH_AUTH_SOCK",
        ),
        (
            DEFAULT_KEYS.iter().any(|key| home.join(".ssh").join(key).exists()),
            "SSH key",
            "There is one in ~/.ssh.".to_owned(),
            "give the key a passphrase",
        ),
        (
            !variables.is_empty(),
            "Token variable",
            format!("The environment has {}.", text::listed(&variables)),
            "start agents without it",
        ),
    ];
    let found: Vec<_> = ways
        .into_iter()
        .filter(|(present, ..)| *present)
        .map(|(_, name, message, remedy)| {
            let hint =
                format!("An agent could push with it. Start agents with `countersign sandbox`, or {remedy}.");
            Diagnosis::attention(name, message, hint)
        })
        .collect();
    if !found.is_empty() {
        return found;
    }
    vec![Diagnosis::passed(
        "Other ways to push",
        "No credential helper, gh login, SSH agent or key was found.",
    )]
}

/// Whether git has a credential helper in `folder`. It reads only key names, since a helper's command can
/// contain a password. An empty value only clears the list, and does not count.
fn has_credential_helper(folder: &Path) -> bool {
    let args = ["config", "--name-only", "--get-regexp", r"^credential\.(.*\.)?helper$", "."];
    matches!(Git::query(folder).args(args).answer(), Ok(Some(_)))
}
