//! Tokens from the tools that the owner is already logged in with. One is read only on the owner's click, or to renew
//! the one that it gave before.

use std::{
    io::Write,
    path::Path,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use countersign_model::{
    Code, Result,
    account::{ProviderKind, SignInTool},
};
use countersign_system::os;

use crate::{network, token::Token};

/// Long enough for the owner to unlock a keychain.
const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The variables with which gh and glab answer for any host, or ask another host than the one named. Git's credential
/// helper can be either tool.
const HOST_BLIND_VARIABLES: [&str; 15] = [
    "GH_TOKEN",
    "GITHUB_TOKEN",
    "GH_ENTERPRISE_TOKEN",
    "GITHUB_ENTERPRISE_TOKEN",
    "GH_HOST",
    "GITLAB_TOKEN",
    "GITLAB_ACCESS_TOKEN",
    "GLAB_TOKEN",
    "OAUTH_TOKEN",
    "CI_JOB_TOKEN",
    "GLAB_ENABLE_CI_AUTOLOGIN",
    "GITLAB_HOST",
    "GITLAB_API_HOST",
    "GITLAB_URI",
    "GL_HOST",
];

/// Returns the tool to offer for a host: the provider's own if it knows the host, or else a git credential helper.
pub fn tool_for(provider: ProviderKind, url: &str) -> Option<SignInTool> {
    let url = network::web_address(url).ok()?;
    let host = network::host_name(&url).ok()?;
    let own = match provider {
        ProviderKind::Github => Some(SignInTool::Gh),
        ProviderKind::Gitlab => Some(SignInTool::Glab),
        ProviderKind::Gitea | ProviderKind::Forgejo | ProviderKind::Git => None,
    };
    let own = own.filter(|tool| os::find_program(tool.name()).is_some());
    let is_set = |program, args: &[&str]| {
        answer(command(program).args(args), "").is_some_and(|it| !it.trim().is_empty())
    };
    own.filter(|tool| is_set(tool.name(), &["config", "get", "user", "--host", &host]))
        .or_else(|| {
            is_set("git", &["config", "--get-urlmatch", "credential.helper", &url]).then_some(SignInTool::Git)
        })
        .or(own)
}

/// Asks a tool for its token for a host.
pub fn token_from(tool: SignInTool, url: &str) -> Result<Token> {
    let url = network::web_address(url)?;
    let host = network::host_name(&url)?;
    let name = tool.name();
    if tool != SignInTool::Git && os::find_program(name).is_none() {
        return Err(Code::NotFound
            .because(format!("The {name} program is not installed."))
            .hint("Paste a token instead."));
    }
    let scheme = url.split(':').next().unwrap_or_default();
    let password = |command: &mut Command| {
        let answer = answer(command, &format!("protocol={scheme}\nhost={host}\n\n"))?;
        answer.lines().find_map(|line| line.strip_prefix("password=")).map(str::to_owned)
    };
    let token = match tool {
        SignInTool::Gh => answer(command(name).args(["auth", "token", "--hostname", &host]), ""),
        SignInTool::Glab => {
            // glab renews an expired token when it makes a request.
            answer(command(name).args(["api", "user", "--hostname", &host]), "");
            password(command(name).args(["auth", "git-credential", "get"]))
        }
        SignInTool::Git => password(command("git").args(["credential", "fill"])),
    };
    let missing = || match tool {
        SignInTool::Git => Code::AuthFailed
            .because(format!("Git's credential helper has no login for {host}."))
            .hint("Fetch from it once over HTTPS, or paste a token instead."),
        SignInTool::Gh | SignInTool::Glab => Code::AuthFailed
            .because(format!("{name} is not logged in to {host}."))
            .hint(format!("Run `{name} auth login --hostname {host}`, or paste a token instead.")),
    };
    Token::new(token.filter(|token| !token.trim().is_empty()).ok_or_else(missing)?)
}

/// Builds a command that asks nothing, and runs outside any clone, whose configuration an agent could have written.
fn command(program: &str) -> Command {
    let mut command = os::program(program);
    command.current_dir(Path::new("/")).env_remove("GIT_DIR").env_remove("SSH_ASKPASS");
    command.envs([("GIT_TERMINAL_PROMPT", "0"), ("GIT_ASKPASS", "true"), ("GCM_INTERACTIVE", "never")]);
    for name in HOST_BLIND_VARIABLES {
        command.env_remove(name);
    }
    os::in_own_group(&mut command);
    command
}

/// Runs a command, and returns its output if it succeeds in time.
fn answer(command: &mut Command, input: &str) -> Option<String> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
    // A tool that needs no input may have ended already.
    let _ = child.stdin.take()?.write_all(input.as_bytes());
    let group = child.id();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output()));
    let output = receiver.recv_timeout(TIME_LIMIT).inspect_err(|_| os::kill_group(group)).ok()?.ok()?;
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).into_owned())
}
