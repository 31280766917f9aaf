//! The one Node process that runs `tests/stand-ins` for all the tests of this process.

use std::{env, fs, path::Path, sync::LazyLock, thread};

use reqwest::blocking::Client;
use serde_json::Value;

use crate::{Service, eventually, process::installed};

static NODE: LazyLock<Node> = LazyLock::new(Node::start);

struct Node {
    url: String,
    client: Client,
    _process: Service,
}

impl Node {
    fn start() -> Self {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("stand-ins");
        assert!(
            source.join("node_modules").is_dir(),
            "run scripts/test, or `npm ci` in tests/stand-ins first"
        );
        let scratch = tempfile::Builder::new().prefix("countersign-stand-ins-").tempdir().unwrap().keep();
        let process = Service::start(installed("node"), |node| {
            node.arg(source.join("main.js")).arg(&scratch);
            node.env("PATH", env::var_os("PATH").unwrap()).env("REMOVE_AFTERWARDS", &scratch)
        });
        let url = eventually("the stand-ins", || fs::read_to_string(scratch.join("address")).ok());
        Self { url, client: crate::forge::client(), _process: process }
    }

    fn post(&self, path: &str, options: &Value) -> Value {
        let response = self.client.post(format!("{}/{path}", self.url)).json(options).send().unwrap();
        assert!(response.status().is_success(), "{path} failed: {}", response.text().unwrap());
        response.json().unwrap()
    }
}

/// A site or a gateway in that process. It stops when this is dropped, and fails the test if it saw a violation.
pub struct Control(Value);

impl Control {
    pub fn start(kind: &str, options: &Value) -> Self {
        Self(NODE.post(&format!("start/{kind}"), options))
    }

    /// Returns one of the addresses that it announced at startup.
    pub fn text(&self, field: &str) -> &str {
        self.0[field].as_str().unwrap()
    }

    /// Calls its JavaScript method of this name.
    pub fn call(&self, method: &str, options: &Value) -> Value {
        NODE.post(&format!("{}/{method}", self.0["id"]), options)
    }
}

impl Drop for Control {
    fn drop(&mut self) {
        let violations = self.call("stop", &Value::Null);
        if violations != Value::Array(Vec::new()) {
            eprintln!("the stand-in saw violations: {violations:#}");
            assert!(thread::panicking(), "a request or a reply broke the provider's description");
        }
    }
}
