//! A loopback proxy in front of a test's own forge, which can lose or replace requests and replies.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    sync::{Arc, Mutex},
    thread,
};

use super::Forge;

type Rule = dyn Fn(&Exchange) -> Vec<u8> + Send + Sync;

/// A proxy that intercepts Countersign's requests. The colleague's always pass, and are not counted.
pub struct Relay {
    url: String,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    rule: Option<Arc<Rule>>,
    seen: Vec<String>,
}

/// One request, which has not reached the forge yet.
#[derive(Clone)]
pub struct Exchange {
    /// The method and the last part of the path, with `N` for a number: `POST pulls`.
    pub name: String,
    /// The number of requests with this name since the rule was set, including this one.
    pub nth: usize,
    request: Vec<u8>,
    forge: String,
}

impl Relay {
    pub(super) fn start(forge: &dyn Forge) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let relay = Self { url: format!("http://{}", listener.local_addr().unwrap()), state: Arc::default() };
        let address = forge.url().trim_start_matches("http://").to_owned();
        let shared = (relay.state.clone(), address, forge.colleague_authorization());
        thread::spawn(move || {
            for client in listener.incoming().flatten() {
                let (state, address, colleague) = shared.clone();
                // An error means that the client has died. Tests kill it on purpose.
                thread::spawn(move || serve(client, &state, address, &colleague));
            }
        });
        relay
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    /// Makes `rule` produce every reply from now on. An empty reply just closes the connection.
    pub fn intercept(&self, rule: impl Fn(&Exchange) -> Vec<u8> + Send + Sync + 'static) {
        *self.state.lock().unwrap() = State { rule: Some(Arc::new(rule)), seen: Vec::new() };
    }

    pub fn pass_everything(&self) {
        self.intercept(Exchange::forward);
    }

    /// Returns the names of the requests since the rule was set.
    pub fn seen(&self) -> Vec<String> {
        self.state.lock().unwrap().seen.clone()
    }

    pub fn count(&self, name: &str) -> usize {
        self.seen().iter().filter(|seen| *seen == name).count()
    }
}

impl Exchange {
    /// Sends the request to the forge, and returns the reply.
    pub fn forward(&self) -> Vec<u8> {
        let mut forge = TcpStream::connect(&self.forge).unwrap();
        let mut reply = Vec::new();
        forge.write_all(&self.request).unwrap();
        forge.read_to_end(&mut reply).unwrap();
        reply
    }

    /// Builds a reply with this status and no body.
    pub fn status(code: u16) -> Vec<u8> {
        format!("HTTP/1.1 {code} Fault\r\nContent-Length: 0\r\nConnection: close\r\n\r\n").into_bytes()
    }
}

/// Serves one request per connection, so that a reply ends when the forge closes its side.
fn serve(mut client: TcpStream, state: &Mutex<State>, forge: String, colleague: &str) -> io::Result<()> {
    let mut reader = BufReader::new(&client);
    let mut head = String::new();
    let mut length = 0;
    loop {
        let mut line = String::new();
        if reader.read_line(&mut line)? == 0 {
            return Ok(());
        }
        match line.trim_end().to_lowercase().split_once(": ") {
            Some(("content-length", bytes)) => length = bytes.parse().unwrap(),
            Some(("transfer-encoding", _)) => panic!("the relay takes no request as large as this"),
            None if line == "\r\n" => break,
            _ => {}
        }
        head += &line;
    }
    let mut body = vec![0; length];
    reader.read_exact(&mut body)?;
    let request = [head.as_bytes(), b"Connection: close\r\n\r\n", &body].concat();
    let mut exchange = Exchange { name: request_name(&head), nth: 0, request, forge };
    if head.contains(colleague) {
        return client.write_all(&exchange.forward());
    }
    let rule = {
        let mut state = state.lock().unwrap();
        state.seen.push(exchange.name.clone());
        exchange.nth = state.seen.iter().filter(|seen| **seen == exchange.name).count();
        state.rule.clone()
    };
    client.write_all(&rule.map_or_else(|| exchange.forward(), |rule| rule(&exchange)))
}

fn request_name(head: &str) -> String {
    let mut words = head.split(' ');
    let method = words.next().unwrap();
    let target = words.next().unwrap();
    // Git names the service in the query.
    let last = match target.split_once("?service=") {
        Some((_, service)) => service,
        None => target.split('?').next().unwrap().rsplit('/').next().unwrap(),
    };
    format!("{method} {}", if last.parse::<u64>().is_ok() { "N" } else { last })
}
