//! Man pages and shell completions, generated from the clap definition.

use std::{fs, path::Path};

use clap::CommandFactory;
use clap_complete::Shell;
use countersign_model::Result;
use serde_json::json;

use crate::{arguments::Arguments, output::Output};

pub fn completions(shell: Shell) -> Output {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "countersign", &mut script);
    let text = String::from_utf8_lossy(&script).into_owned();
    Output { json: json!({ "text": text }), text }
}

/// Writes a man page for each command into `folder`.
pub fn pages(folder: &Path) -> Result<Output> {
    fs::create_dir_all(folder)?;
    clap_mangen::generate_to(Arguments::command(), folder)?;
    let text = format!("The man pages are in {}.", folder.display());
    Ok(Output { json: json!({ "text": text }), text })
}
