//! `sandbox`, and the steps that it runs inside.

use std::{
    env, fs, io,
    io::Write,
    os::unix::{
        net::UnixStream,
        process::{CommandExt, ExitStatusExt},
    },
    path::Path,
    process::{Command, ExitCode},
    sync::Arc,
};

use countersign_engine::agent::Agent;
use countersign_git::checkout::Checkout;
use countersign_model::{Code, Result, text};
use countersign_owner::confine::{AgentClient, SandboxSession};
use countersign_setup::connect::{self, Client, Gate};
use signal_hook::consts::{SIGINT, SIGQUIT};

use crate::{
    arguments::{Inside, Sandbox},
    output::Format,
};

/// A shell's exit codes for a command that could not be started, and the base of those for signals.
const NOT_STARTED: u8 = 127;
const SIGNALLED: i32 = 128;

pub fn run(home: &Path, request: Sandbox, format: Format) -> ExitCode {
    start(home, request).unwrap_or_else(|error| format.failure(&error))
}

fn start(home: &Path, Sandbox { agent, mut command }: Sandbox) -> Result<ExitCode> {
    let program = command[0].to_string_lossy().into_owned();
    let client = program.parse::<AgentClient>().ok();
    if let Some(client) = client {
        command[0] = client.to_string().into();
    }
    let client = client.or(AgentClient::named_in(&program).pop());
    let connected = client.and_then(|client| client.to_string().parse::<Client>().ok());
    let by_default = connected.map_or(program.rsplit('/').next().unwrap_or_default(), |client| client.name());
    let name = agent.as_deref().unwrap_or(by_default);

    let here = env::current_dir()?;
    let agent = Agent::new(home, name, &here)?;
    let repository = agent.readable_repository().map_err(|why| match why.code {
        Code::NotLinked => {
            why.hint("In the Countersign app, choose Link a repository. Then start this in that clone.")
        }
        _ => why,
    })?;
    let checkout =
        Checkout::around(&here)?.ok_or_else(|| Code::NotLinked.because("The checkout is gone."))?;
    let mut session = SandboxSession::prepare(agent.home(), (&repository, &checkout), name, client)?;
    if let Some(client) = connected {
        connect::install_in(session.user_home(), client, Gate::Socket(&session.socket()))?;
    }
    // The terminal may be gone.
    let tell = |notice: &String| drop(writeln!(io::stderr(), "countersign: {}", text::one_line(notice)));
    session.take_notices().iter().for_each(tell);
    let (status, notices) = session.run(&command)?;
    notices.iter().for_each(tell);
    let code = status.code().or(status.signal().map(|signal| SIGNALLED + signal));
    Ok(code.and_then(|code| u8::try_from(code).ok()).map_or(ExitCode::FAILURE, ExitCode::from))
}

pub fn inside(step: Inside) -> ExitCode {
    match step {
        Inside::Start { folder, command } => {
            // A signal that is handled gets its default back in the next program. One that is ignored stays so.
            let handle = |signal| signal_hook::flag::register(signal, Arc::default()).map(drop);
            let ready = handle(SIGINT)
                .and(handle(SIGQUIT))
                .and(fs::write(env::home_dir().unwrap_or_default().join(".started"), ""));
            let error = ready.err().unwrap_or_else(|| {
                Command::new(&command[0]).args(&command[1..]).env("PWD", &folder).current_dir(folder).exec()
            });
            Format::Text.failure(
                &Code::NotFound
                    .because(format!("{} did not start in the sandbox: {error}.", text::quoted(&command[0].to_string_lossy())))
                    .hint("If it needs files outside the checkout and PATH, name them under [sandbox] in the policy."),
            );
            ExitCode::from(NOT_STARTED)
        }
        Inside::Connect { socket } => connect_to(&socket).map_or(ExitCode::FAILURE, |_| ExitCode::SUCCESS),
    }
}

fn connect_to(socket: &str) -> io::Result<UnixStream> {
    #[cfg(target_os = "linux")]
    if let Some(name) = socket.strip_prefix('@') {
        use std::os::{linux::net::SocketAddrExt, unix::net::SocketAddr};
        return UnixStream::connect_addr(&SocketAddr::from_abstract_name(name)?);
    }
    UnixStream::connect(socket)
}
