//! The command where it has a socket in place of the home, and the owner's end of that socket.

mod attach;
mod forge_commands;
mod forge_text;
mod mcp;
mod remote_helper;
mod serve;

use std::{
    env,
    path::{Path, PathBuf},
    process::ExitCode,
};

use countersign_gate::{Attachments, Gate, protocol::Call};
use countersign_git::checkout::Contents;
use countersign_model::{Code, Result, path::RepoPath};

pub use self::serve::serve;
use crate::{
    arguments::{Command, Propose},
    connect::ClientCommand,
    manual,
    output::{Format, Output},
    propose,
};

pub fn run(socket: &Path, command: Command, format: Format) -> ExitCode {
    // Standard output belongs to these protocols, whatever the format.
    let speak = |outcome: Result<()>| {
        outcome.map_or_else(|error| Format::Text.failure(&error), |()| ExitCode::SUCCESS)
    };
    let gate = || Gate::new(socket, &env::current_dir()?);
    let call = |call| gate()?.call(call);
    let result = match command {
        Command::Mcp { folder, .. } => return speak(mcp_folder(folder).and_then(|folder| mcp::serve(socket, folder))),
        Command::GitRemote { remote, url } => return speak(gate().and_then(|gate| remote_helper::run(&gate, &remote, url))),
        Command::Client(ClientCommand::Hook(hook)) => {
            return hook.run(&|folder, request| {
                Ok(serde_json::from_value(Gate::new(socket, folder)?.call(Call::Hook(request.clone()))?.json)?)
            });
        }
        Command::Gh { arguments } => return forge_commands::run(gate(), "gh", arguments),
        Command::Glab { arguments } => return forge_commands::run(gate(), "glab", arguments),
        Command::Attach { remotes, undo } => gate().and_then(|gate| attach::run(&gate, socket, &remotes, undo)),
        Command::Propose(request) => gate().and_then(|gate| send_proposal(&gate, request)),
        Command::List => call(Call::List),
        Command::Show { proposal, patch } => call(Call::Show { proposal, patch }),
        Command::Output { proposal, check } => call(Call::Output { proposal, check }),
        Command::Wait { proposal, timeout } => call(Call::Wait { proposal, timeout }),
        Command::Withdraw { proposal, .. } => call(Call::Withdraw { proposal }),
        Command::Completions { shell } => Ok(manual::completions(shell)),
        Command::Man { folder } => manual::pages(&folder),
        Command::Doctor { .. } => Err(Code::AgentNotAllowed
            .because("doctor does not work through a socket.")
            .hint("Run it outside, where the app is. To try this socket, run `countersign list`.")),
        _ => Err(Code::AgentNotAllowed
            .because("This command does not work through a socket.")
            .hint("These do: mcp, propose, list, show, output, wait, withdraw, attach, gh and glab. In a run, only mcp does.")),
    };
    result.map_or_else(|error| format.failure(&error), |output| format.success(&output))
}

/// Returns the folder that an MCP server works in. An editor with no open folder names none, or one that does not exist.
pub fn mcp_folder(given: Option<PathBuf>) -> Result<PathBuf> {
    Ok(given.and_then(|folder| folder.canonicalize().ok()).map_or_else(env::current_dir, Ok)?)
}

fn send_proposal(gate: &Gate, request: Propose) -> Result<Output> {
    let here = env::current_dir()?;
    if let Some(file) = &request.patch {
        let patch = propose::read_patch(file)?;
        let call =
            Call::ProposePatch { here, message: request.patch_message(), change_set: request.change_set };
        let contents = Some(Contents::Files { paths: Vec::new(), began: None });
        return gate.call_with(call, Attachments { contents, patch: &patch, ..Attachments::default() });
    }
    let request =
        request.for_checkout(gate.checkout.as_ref().map(|checkout| checkout.root.as_path()), &here)?;
    let contents =
        Some(Contents::Files { paths: scopes(request.paths.as_deref().unwrap_or_default()), began: None });
    gate.call_with(Call::Propose(request), Attachments { contents, ..Attachments::default() })
}

/// Returns the paths to read. If one is wrong, all are read, and the owner's end reports it.
fn scopes(paths: &[String]) -> Vec<RepoPath> {
    paths.iter().map(|path| RepoPath::scope(path).ok().flatten()).collect::<Option<_>>().unwrap_or_default()
}
