//! Lends the owner's package registry settings to a check's set-up, and takes them back.
//!
//! Both are done by scripts inside the sandbox, where a link that the set-up has left leads nowhere.

use std::{ffi::OsString, fs, path::PathBuf};

use countersign_model::text::shell_word;
use countersign_sandbox::Toolchains;

const CARGO_CONFIG: &str = ".cargo/config.toml";
const FILES: [&str; 9] = [
    ".npmrc",
    ".yarnrc",
    ".yarnrc.yml",
    ".pip/pip.conf",
    ".config/pip/pip.conf",
    ".config/uv/uv.toml",
    ".m2/settings.xml",
    ".cargo/credentials.toml",
    CARGO_CONFIG,
];
/// How the names of the variables start, in upper case.
const VARIABLES: [&str; 12] = [
    "NPM_CONFIG_REGISTRY",
    "NPM_TOKEN",
    "NODE_AUTH_TOKEN",
    "YARN_NPM_",
    "PIP_INDEX_URL",
    "PIP_EXTRA_INDEX_URL",
    "UV_INDEX",
    "UV_DEFAULT_INDEX",
    "CARGO_REGISTRIES_",
    "GOPROXY",
    "GOPRIVATE",
    "GONOSUMDB",
];

pub struct Registries {
    /// Each file's path within a home, and the owner's own.
    files: Vec<(&'static str, PathBuf)>,
    pub variables: Vec<(String, OsString)>,
}

impl Registries {
    pub fn find(toolchains: &Toolchains) -> Self {
        let found = |name| Some((name, toolchains.expand(name).canonicalize().ok()?));
        let is_lent = |name: &str| VARIABLES.iter().any(|start| name.to_uppercase().starts_with(start));
        Self {
            files: FILES.into_iter().filter_map(found).collect(),
            variables: toolchains.variables(is_lent).collect(),
        }
    }

    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().map(|(_, path)| path.clone())
    }

    /// Returns a script that copies the files into the check's home.
    pub fn lend(&self) -> String {
        let copy = |(name, path): &(&str, PathBuf)| {
            format!(
                "mkdir -p \"$(dirname ~/{name})\"\ncat {} > ~/{name}\n",
                shell_word(&path.to_string_lossy())
            )
        };
        format!("set -e\n{}", self.files.iter().map(copy).collect::<String>())
    }

    /// Returns a script that removes the files. Cargo keeps the registries' addresses, by which it finds what
    /// it has downloaded.
    pub fn take_back(&self) -> String {
        let mut script = "set -e\n".to_owned();
        for (name, path) in &self.files {
            script += &format!("rm -f ~/{name}\n");
            if *name == CARGO_CONFIG {
                let addresses = cargo_addresses(&fs::read_to_string(path).unwrap_or_default());
                script += &format!("printf %s {} > ~/{name}\n", shell_word(&addresses));
            }
        }
        script
    }
}

/// Returns the tables of Cargo's configuration that say where registries are, without their tokens.
fn cargo_addresses(config: &str) -> String {
    let mut config: toml::Table = config.parse().unwrap_or_default();
    config.retain(|key, _| matches!(key, "source" | "registries"));
    let groups = config.iter_mut().filter_map(|(_, group)| group.as_table_mut());
    for registry in groups.flat_map(|group| group.iter_mut()).filter_map(|(_, it)| it.as_table_mut()) {
        registry.remove("token");
    }
    config.to_string()
}
