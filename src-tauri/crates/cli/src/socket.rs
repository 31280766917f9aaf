//! Runs the command inside a sandbox, where it has a socket instead of access to the home.

use std::{
    io,
    io::{Read, Write},
    net::Shutdown,
    os::unix::net::UnixStream,
    path::Path,
    process::ExitCode,
    thread,
};

use countersign_model::{Code, Result};

use crate::{arguments::Command, output::Format};

pub fn run(socket: &Path, command: &Command, format: Format) -> ExitCode {
    match command {
        // Standard output belongs to the protocol, whatever the format.
        Command::Mcp { .. } => {
            relay(socket).map_or_else(|error| Format::Text.failure(&error), |()| ExitCode::SUCCESS)
        }
        _ => format.failure(
            &Code::AgentNotAllowed
                .because("Inside a run, only `countersign mcp` works.")
                .hint("Use its tools. An implementer's files become the next version when it exits."),
        ),
    }
}

/// Connects standard input and output to the server, until the server closes the connection.
fn relay(socket: &Path) -> Result<()> {
    let server = UnixStream::connect(socket).map_err(|error| {
        Code::Unreachable
            .because(format!("Countersign does not answer on its socket: {error}."))
            .hint("A run's socket lasts as long as the run. Outside one, unset COUNTERSIGN_SOCKET.")
    })?;
    let requests = server.try_clone()?;
    thread::spawn(move || forward(io::stdin(), &requests).and(requests.shutdown(Shutdown::Write)));
    Ok(forward(&server, io::stdout())?)
}

/// Copies each chunk as soon as it arrives. `io::copy` would use `splice`, which keeps the socket locked
/// while it waits for input.
fn forward(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 16];
    while let read @ 1.. = from.read(&mut buffer)? {
        to.write_all(&buffer[..read])?;
        to.flush()?;
    }
    Ok(())
}
