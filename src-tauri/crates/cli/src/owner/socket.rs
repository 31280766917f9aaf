//! `countersign owner listen` and `owner sockets`. The doc comments of their arguments are the help.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use clap::Args;
use countersign_journal::Home;
use countersign_model::{Result, socket::SocketHost, text};
use countersign_owner::{
    find_repository, sockets,
    sockets::{OpenSocket, SocketStatus},
};
use serde_json::json;
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::output::{Format, Output};

const POLL: Duration = Duration::from_millis(100);

#[derive(Args)]
pub struct Listen {
    /// Where to make the socket
    #[arg(id = "path", value_name = "SOCKET")]
    path: PathBuf,
    /// The agent's name on cards
    #[arg(long, value_name = "NAME")]
    agent: String,
    /// The repositories that it reaches: names, ids or folders
    #[arg(value_name = "REPOSITORY", required = true)]
    repositories: Vec<String>,
}

/// Listens until it is interrupted or the socket is revoked.
pub fn listen(home: &Home, Listen { path, agent, repositories }: Listen, format: Format) -> Result<Output> {
    let ids: Vec<_> =
        repositories.iter().map(|name| Ok(find_repository(home, name)?.id)).collect::<Result<_>>()?;
    let must_end = Arc::new(AtomicBool::new(false));
    for signal in [SIGINT, SIGTERM, SIGHUP] {
        signal_hook::flag::register(signal, must_end.clone())?;
    }
    let open = OpenSocket::open(home, &path, &agent, &ids, SocketHost::Terminal)?;
    let path = open.socket.path.display();
    format.progress(&format!(
        "Listening on {path} for {}, until Ctrl+C.\nMount its folder in the container, or forward it: ssh -R /tmp/countersign.sock:{path} HOST\n\
         There, set COUNTERSIGN_SOCKET to it, and run `countersign attach` in the clone.",
        open.socket.agent
    ));
    while !must_end.load(Ordering::Relaxed) && !open.is_revoked() {
        thread::sleep(POLL);
    }
    Ok(Output { json: json!(open.socket), text: "The socket is closed.".to_owned() })
}

/// Lists the sockets, after revoking one.
pub fn list(home: &Home, revoke: Option<&str>) -> Result<Output> {
    revoke.iter().try_for_each(|id| sockets::revoke(home, id.parse()?).map(drop))?;
    let listed = sockets::list(home)?;
    let line = |SocketStatus { socket, repository_names, live }: &SocketStatus| {
        let place = match &socket.host {
            SocketHost::Sandbox { checkout } => format!("a sandbox in {}", checkout.display()),
            SocketHost::Terminal | SocketHost::App => socket.path.display().to_string(),
        };
        let state = if *live { "live" } else { "closed" };
        text::one_line(&format!(
            "{}  {state:<6}  {} for {}: {place}",
            socket.id,
            socket.agent,
            repository_names.join(", ")
        )) + "\n"
    };
    let text =
        if listed.is_empty() { "No socket is open.".to_owned() } else { listed.iter().map(line).collect() };
    Ok(Output { json: json!({ "sockets": listed }), text })
}
