use serde_json::{Value, json};

use super::control::Control;
use crate::forge::Forge;

/// A server that exposes Gitea or a stand-in over https, under a sub-path or through a proxy.
pub struct Gateway(Control);

impl Gateway {
    /// Starts a plain http gateway. `prefix` is empty, or a sub-path such as `/code`.
    pub fn http(forge: &dyn Forge, prefix: &str) -> Self {
        Self(Control::start("gateway", &json!({ "to": forge.url(), "tls": false, "prefix": prefix })))
    }

    pub fn https(forge: &dyn Forge) -> Self {
        Self(Control::start("gateway", &json!({ "to": forge.url(), "tls": true, "prefix": "" })))
    }

    /// The forge's web address, on loopback.
    pub fn url(&self) -> &str {
        self.0.text("url")
    }

    /// The forge's address under a host name that only [`Self::proxy`] knows.
    pub fn named_url(&self) -> &str {
        self.0.text("named_url")
    }

    /// The address of a loopback proxy that refuses every other host.
    pub fn proxy(&self) -> &str {
        self.0.text("proxy")
    }

    /// The PEM file of the authority that signed its certificate.
    pub fn ca(&self) -> &str {
        self.0.text("ca")
    }

    /// Returns `METHOD /path?query` for each request so far.
    pub fn requests(&self) -> Vec<String> {
        serde_json::from_value(self.0.call("requests", &Value::Null)).unwrap()
    }
}
