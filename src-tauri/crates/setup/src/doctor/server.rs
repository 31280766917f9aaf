//! A real call to the MCP server, started as a client starts it.

use std::{
    env,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use countersign_model::{Code, Error, Result};
use countersign_system::program;
use serde_json::{Value, json};

/// As long as the most patient client waits for a server to start.
const TIME_LIMIT: Duration = Duration::from_secs(30);

/// Starts the server, calls `list_repositories`, and describes the result.
pub fn call(home: &Path) -> Result<String> {
    let program = program::path()?;
    let inherited = ["HOME", "PATH"].into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    let mut command = Command::new(&program);
    command
        .args(["mcp", "--agent", "doctor", "--home"])
        .arg(home)
        .env_clear()
        .envs(inherited)
        .current_dir("/");
    let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
    let result = started.ok().and_then(|mut server| {
        let result = list_repositories(&mut server);
        // An error means that it has ended already.
        let _ = server.kill().and_then(|()| server.wait());
        result
    });
    let result = result.ok_or_else(|| {
        Code::Io
            .because(format!("{} did not answer as an MCP server.", program.display()))
            .hint("Install Countersign again.")
    })?;
    match serde_json::from_value::<Error>(result["error"].clone()) {
        Ok(refusal) => Err(refusal),
        Err(_) => Ok(format!("{} answered list_repositories.", program.display())),
    }
}

fn list_repositories(server: &mut Child) -> Option<Value> {
    let output = BufReader::new(server.stdout.take()?);
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
    let input = server.stdin.as_mut()?;
    let receive = || serde_json::from_str::<Value>(&lines.recv_timeout(TIME_LIMIT).ok()?).ok();

    let client = json!({ "name": "doctor", "version": env!("CARGO_PKG_VERSION") });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }))
        .ok()?;
    receive()?;
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "method": "notifications/initialized" })).ok()?;
    let call = json!({ "name": "list_repositories", "arguments": {} });
    writeln!(input, "{}", json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call }))
        .ok()?;
    receive()?.pointer("/result/structuredContent").cloned()
}
