//! `connect`: shows the change to a client's configuration, and applies it.

use std::{path::Path, process::ExitCode};

use clap::{Args, Subcommand};
use countersign_model::Result;
use countersign_setup::connect::{Client, Extras, Plan};
use serde_json::json;

use crate::{
    output::{Format, Output},
    owner::one_of,
};

/// The commands for agent clients. The doc comments here are the help.
#[derive(Subcommand)]
pub enum ClientCommand {
    /// Add the MCP server to an agent client's configuration, and show the change
    Connect(Connect),
}

#[derive(Args)]
pub struct Connect {
    #[arg(value_parser = one_of::<Client>(), ignore_case = true)]
    client: Client,
    /// Only show the change
    #[arg(long)]
    dry_run: bool,
    /// Also add a line to its AGENTS.md, CLAUDE.md or GEMINI.md that says to publish through Countersign
    #[arg(long)]
    instructions: bool,
    /// Also add rules that deny it `git push` and `gh pr create`, in every repository
    #[arg(long)]
    deny_push: bool,
}

pub fn run(home: &Path, command: ClientCommand, format: Format) -> ExitCode {
    let result = match command {
        ClientCommand::Connect(request) => connect(home, request),
    };
    result.map_or_else(|error| format.failure(&error), |output| format.success(&output))
}

fn connect(home: &Path, Connect { client, dry_run, instructions, deny_push }: Connect) -> Result<Output> {
    let plan = Plan::new(home, client, Extras { instructions, deny_push })?;
    if !dry_run {
        plan.apply()?;
    }
    let mut lines = Vec::new();
    for file in &plan.files {
        lines.push(format!("{}{}", file.path.display(), if file.exists { "" } else { " (new)" }));
        lines.extend(
            file.lines.iter().map(|line| format!("{} {}", if line.added { '+' } else { '-' }, line.text)),
        );
        lines.push(String::new());
    }
    lines.extend(plan.notes.iter().cloned());
    let name = client.name();
    lines.push(match (plan.files.is_empty(), dry_run) {
        (true, _) => format!("{name} is already connected. Nothing needs to change."),
        (false, true) => "Nothing was written. Leave out --dry-run to apply this.".to_owned(),
        (false, false) => format!("{name} is connected. Restart it to load Countersign's tools."),
    });
    if !instructions && !deny_push && !plan.files.is_empty() {
        lines.push("To steer it away from `git push`, add --instructions or --deny-push.".to_owned());
    }
    let json = json!({ "client": client, "applied": !dry_run, "files": plan.files, "notes": plan.notes });
    Ok(Output { json, text: lines.join("\n") })
}
