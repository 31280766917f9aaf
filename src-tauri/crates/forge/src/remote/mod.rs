//! Git over the network, always from the store and never from the owner's clone.

mod fetch;
mod lfs;
mod probe;
mod push;
mod relay;

use std::{
    env,
    path::{Path, PathBuf},
};

use countersign_git::{command::Git, failure, store::Store};
use countersign_journal::Home;
use countersign_model::{Code, Error, RepositoryId, Result, repository::Destination, secret, text};

pub use self::push::Pushed;
use crate::{
    address::Address,
    network::{Network, UNTRUSTED_HINT},
    token::Token,
};

/// Options that disable prompts, which nobody could answer, and end a dead connection.
const SSH_OPTIONS: &str = "-o BatchMode=yes -o ConnectTimeout=15 -o ServerAliveInterval=15";

pub struct Remote {
    store: PathBuf,
    url: String,
    /// What messages call it. They reach agents, so this is no path of this machine.
    label: String,
    transport: Transport,
}

enum Transport {
    Web {
        network: Network,
        login: Option<GitLogin>,
    },
    Ssh {
        command: String,
    },
    Folder,
    /// The owner's clone, whose hooks and configuration an agent can write.
    Clone,
}

/// What git logs in with, and the only scheme, host and port that gets it.
struct GitLogin {
    origin: String,
    user: String,
    token: Token,
}

impl Remote {
    pub fn new(
        home: &Home,
        repository: RepositoryId,
        clone: &Path,
        destination: &Destination,
        token: Option<&Token>,
    ) -> Result<Self> {
        let store = home.store_path(repository);
        let url = destination.git_url();
        // Git runs in it.
        Store::open(&store)?;
        let transport = match (destination, Address::parse(&url, Path::new("/"))?) {
            (Destination::Local { .. }, _) => Transport::Clone,
            (_, Address::Web(address)) => {
                let login = destination.account().zip(token).map(|(account, token)| GitLogin {
                    origin: address.origin().ascii_serialization(),
                    user: account.login.clone(),
                    token: token.clone(),
                });
                Transport::Web { network: Network::to(home, &url)?, login }
            }
            (_, Address::Ssh { .. }) => {
                Transport::Ssh { command: owners_ssh_command(if clone.is_dir() { clone } else { &store })? }
            }
            (_, Address::Folder(_)) => Transport::Folder,
        };
        Ok(Self { store, url, label: destination.label(), transport })
    }

    fn git(&self) -> Git {
        self.git_in(&self.store)
    }

    fn git_in(&self, git_dir: &Path) -> Git {
        let git = Git::isolated(git_dir);
        match &self.transport {
            Transport::Web { network, login: None } => network.configure(git),
            Transport::Web { network, login: Some(GitLogin { origin, user, token }) } => {
                network.configure(git).login(origin, user, token.password_of(user))
            }
            Transport::Ssh { command } => git
                .config("protocol.ssh.allow", "always")
                .inherit(&["HOME", "SSH_AUTH_SOCK"])
                .env("GIT_SSH_COMMAND", format!("{command} {SSH_OPTIONS}")),
            Transport::Folder | Transport::Clone => git.config("protocol.file.allow", "always"),
        }
    }

    /// Builds the error for a command that failed as a whole. Git gives no codes for this, so its output, in
    /// the C locale, decides the message. The output never decides that something succeeded.
    fn failure(&self, stderr: &[u8]) -> Error {
        let output = secret::mask(&String::from_utf8_lossy(stderr));
        let label = &self.label;
        let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| output.contains(phrase));
        let error = if mentions(&["could not read Username", "Authentication failed", "HTTP 401"]) {
            Code::AuthFailed.because(format!("{label} wants a token that it accepts."))
        } else if mentions(&["Permission denied (", "Host key verification failed"]) {
            Code::AuthFailed
                .because(format!("SSH could not log in to {label}."))
                .hint("Check that `git fetch` works in the clone without a prompt.")
        } else if mentions(&["error: 403", "HTTP 403"]) {
            Code::PermissionDenied
                .because(format!("{label} refuses this account.{}", server_message(&output)))
                .hint("Check that the account has write access, and that its token may write. An organisation may have to approve the token first.")
        } else if mentions(&["error: 429", "HTTP 429"]) {
            Code::Unreachable
                .because(format!("{label} is limiting the rate of requests."))
                .hint("Try again in a minute.")
        } else if mentions(&["error: 301", "error: 302", "error: 307", "error: 308"]) {
            Code::DestinationChanged.because(format!("{label} has moved."))
        } else if mentions(&["No space left on device"]) && !mentions(&["remote:"]) {
            Code::DiskFull.because("The disk is full.")
        } else if failure::reports_corrupt_store(&output) {
            failure::unreadable_object()
        } else if mentions(&[
            "bad object",
            "bad tree object",
            "unable to read",
            "is corrupt",
            "did not send all",
        ]) && let Err(damage) = Store::open(&self.store).and_then(|store| store.verify())
        {
            damage
        } else if mentions(&["' not found", "does not appear to be a git repository"]) {
            Code::Unreachable.because(format!("There is no repository at {label}."))
        } else if mentions(&["certificate"]) {
            Code::Unreachable
                .because(format!("The certificate of {label} is not trusted."))
                .hint(UNTRUSTED_HINT)
        } else {
            Code::Unreachable.because(format!("{label} did not answer.{}", server_message(&output)))
        };
        error.caused_by_output(&output)
    }
}

/// Returns what the server printed, as a sentence to append. A long text keeps its end, where a hook gives its
/// reason.
fn server_message(stderr: &str) -> String {
    const MAX_CHARACTERS: usize = 400;
    let lines = stderr.lines().filter_map(|line| Some(line.strip_prefix("remote:")?.trim()));
    match lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join(" ") {
        words if words.is_empty() => words,
        words => {
            let words = secret::mask(&words);
            let start = words.char_indices().nth_back(MAX_CHARACTERS - 1).map_or(0, |(start, _)| start);
            let cut = if start > 0 { "…" } else { "" };
            format!(" It said: {cut}{}", text::one_line(&words[start..]))
        }
    }
}

/// Returns the SSH command of the owner's environment or global configuration, as it applies in `folder`. The
/// clone's own setting is not read, since an agent can write it.
fn owners_ssh_command(folder: &Path) -> Result<String> {
    if let Ok(command) = env::var("GIT_SSH_COMMAND") {
        return Ok(command);
    }
    let args = ["config", "--show-scope", "-z", "--get-all", "core.sshCommand"];
    let listed = Git::query(folder).args(args).answer()?.unwrap_or_default();
    let fields: Vec<_> = listed.split('\0').collect();
    let owners = fields.chunks_exact(2).rfind(|pair| matches!(pair[0], "system" | "global"));
    Ok(owners.map_or("ssh", |pair| pair[1]).to_owned())
}
