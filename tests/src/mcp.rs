use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use crate::{Outcome, failure, process::TIMEOUT};

/// A raw JSON-RPC client of `countersign mcp`, which shares no code with the server.
pub struct Mcp {
    server: Child,
    lines: Receiver<String>,
    last_id: u32,
}

impl Mcp {
    /// Starts the server and sends nothing. [`crate::World::mcp`] gives one that is ready for calls.
    pub fn start(command: &mut Command) -> Self {
        let mut server = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(server.stdout.take().unwrap());
        let (sender, lines) = mpsc::channel();
        thread::spawn(move || output.lines().map_while(Result::ok).try_for_each(|line| sender.send(line)));
        Self { server, lines, last_id: 0 }
    }

    /// Performs the handshake as a client of this name, and returns the server's `initialize` result.
    pub fn initialize(&mut self, client: &str) -> Value {
        let client = json!({ "name": client, "version": "1.0" });
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
        let result = self.result("initialize", hello);
        self.send(json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }).to_string());
        result
    }

    /// Calls a tool, and returns its structured content or its failure.
    pub fn call(&mut self, tool: &str, arguments: Value) -> Outcome {
        let result = self.result("tools/call", json!({ "name": tool, "arguments": arguments }));
        if result["isError"] == true {
            let text = result["content"][0]["text"].as_str().unwrap();
            return Err(failure(&serde_json::from_str(text).unwrap_or_else(|_| panic!("not JSON: {text}"))));
        }
        Ok(result["structuredContent"].clone())
    }

    /// Sends a request and returns its result. Panics on a protocol error.
    pub fn result(&mut self, method: &str, params: Value) -> Value {
        let response = self.request(method, params);
        response.get("result").unwrap_or_else(|| panic!("{method} failed: {response}")).clone()
    }

    /// Sends a request and returns the whole response.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.last_id += 1;
        let id = self.last_id;
        self.send(json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string());
        std::iter::repeat_with(|| self.receive()).find(|message| message["id"] == id).unwrap()
    }

    /// Sends one line, which need not be JSON or even text.
    pub fn send(&mut self, line: impl AsRef<[u8]>) {
        self.server.stdin.as_mut().unwrap().write_all(&[line.as_ref(), b"\n"].concat()).unwrap();
    }

    /// Waits for the server's next message.
    pub fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(TIMEOUT).expect("the MCP server did not answer");
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("the MCP server printed non-JSON: {line}"))
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
