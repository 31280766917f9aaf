//! The `countersign` command. Each subcommand parses its arguments, makes one call and prints the result.

mod arguments;
mod card;
mod catch_up;
mod connect;
mod delivery;
mod discussion;
mod doctor;
mod layout;
mod manual;
mod next_step;
mod output;
mod owner;
mod propose;
mod read;
mod sandbox;
mod socket;

use std::{env, process::ExitCode};

use clap::Parser;
use countersign_journal::Home;
use countersign_mcp::Local;
use countersign_model::Code;
use countersign_system::{home_folder::HomeFolder, log};

use crate::{
    arguments::{Arguments, Command},
    output::Format,
    socket::mcp_folder,
};

fn main() -> ExitCode {
    let Arguments { home, socket, json, command } = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(usage) => {
            let json =
                env::args_os().take_while(|argument| argument != "--").any(|argument| argument == "--json");
            return Format::new(json).usage(&usage);
        }
    };
    let format = Format::new(json);
    if let Command::Inside(step) = command {
        return sandbox::inside(step);
    }
    if let Some(socket) = socket.filter(|socket| !socket.as_os_str().is_empty()) {
        return socket::run(&socket, command, format);
    }
    let home = match HomeFolder::locate(home) {
        Ok(home) => home,
        Err(error) => return format.failure(&error),
    };
    log::start(&home);
    let result = match command {
        Command::Mcp { agent, folder, run } => {
            // Standard output belongs to the protocol, whatever the format.
            return mcp_folder(folder)
                .and_then(|started_in| countersign_mcp::serve(Local { home, agent, started_in, run }))
                .map_or_else(|error| Format::Text.failure(&error), |()| ExitCode::SUCCESS);
        }
        Command::Client(command) => return connect::run(&home, command, format),
        Command::Sandbox(request) => return sandbox::run(&home, request, format),
        Command::Serve { binding } => return socket::serve(&home, binding),
        Command::Attach { .. }
        | Command::Gh { .. }
        | Command::Glab { .. }
        | Command::GitRemote { .. }
        | Command::Inside(_) => Err(Code::InvalidArgument
            .because("This command is for an agent that reaches Countersign through a socket.")
            .hint("Set COUNTERSIGN_SOCKET to it, or start the agent with `countersign sandbox`.")),
        Command::Doctor { report } => return doctor::run(&home, report.as_deref(), format),
        Command::Propose(request) => propose::run(&home, request, format),
        Command::List => Home::open(&home).and_then(|home| read::list(&home)),
        Command::Show { proposal, patch } => read::show(&home, &proposal, patch),
        Command::Output { proposal, check } => read::output(&home, &proposal, check),
        Command::Wait { proposal, timeout } => read::wait(&home, &proposal, timeout),
        Command::Withdraw { proposal, agent } => propose::withdraw(&home, proposal, &agent),
        Command::CatchUp { proposal } => catch_up::run(&home, &proposal),
        Command::Events { after } => read::events(&home, after),
        Command::Completions { shell } => Ok(manual::completions(shell)),
        Command::Man { folder } => manual::pages(&folder),
        Command::Owner(command) => owner::run(&home, command, format),
    };
    result.map_or_else(|error| format.failure(&error), |output| format.success(&output))
}
