//! `connect` and `disconnect`: show the change to a client's configuration, and apply it.

pub mod hook;
mod push;
mod shell;

use std::{path::Path, process::ExitCode};

use clap::{Args, Subcommand};
use countersign_engine::agent::Agent;
use countersign_model::Result;
use countersign_setup::connect::{Client, Extras, Plan};
use serde_json::json;

use crate::{
    output::{Format, Output},
    owner::one_of,
};

const DRY_RUN: &str = "Nothing was written. Leave out --dry-run to apply this.";

/// The commands for agent clients. The doc comments here are the help.
#[derive(Subcommand)]
pub enum ClientCommand {
    /// Add the MCP server and its hooks to an agent client's configuration, and show the change
    Connect(Connect),
    /// Take all that `connect` wrote out of an agent client's configuration, and show the change
    Disconnect(Disconnect),
    /// Answer one of a client's hooks. The client runs this itself
    #[command(hide = true)]
    Hook(hook::Hook),
}

#[derive(Args)]
pub struct Disconnect {
    #[arg(value_parser = one_of::<Client>(), ignore_case = true)]
    client: Client,
    /// Only show the change
    #[arg(long)]
    dry_run: bool,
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
        ClientCommand::Disconnect(request) => disconnect(home, request),
        ClientCommand::Hook(hook) => {
            return hook.run(&|cwd, request| Agent::new(home, hook.client.name(), cwd)?.hook(request));
        }
    };
    result.map_or_else(|error| format.failure(&error), |output| format.success(&output))
}

fn connect(home: &Path, Connect { client, dry_run, instructions, deny_push }: Connect) -> Result<Output> {
    let plan = Plan::new(home, client, Extras { instructions, deny_push })?;
    let name = client.name();
    let mut closing = vec![match (plan.files.is_empty(), dry_run) {
        (true, _) => format!("{name} is already connected. Nothing needs to change."),
        (false, true) => DRY_RUN.to_owned(),
        (false, false) => format!("{name} is connected. Restart it to load Countersign's tools."),
    }];
    closing.extend(plan.next_step.clone());
    if !instructions && !deny_push && !plan.files.is_empty() {
        closing.push("To steer it away from `git push`, add --instructions or --deny-push.".to_owned());
    }
    apply(&plan, dry_run, closing)
}

fn disconnect(home: &Path, Disconnect { client, dry_run }: Disconnect) -> Result<Output> {
    let plan = Plan::to_disconnect(home, client)?;
    let name = client.name();
    let closing = match (plan.files.is_empty(), dry_run) {
        (true, _) => format!("{name} is not connected. Nothing needs to change."),
        (false, true) => DRY_RUN.to_owned(),
        (false, false) => format!("{name} is disconnected. Restart it to drop Countersign's tools."),
    };
    apply(&plan, dry_run, vec![closing])
}

/// Applies the plan unless this is a dry run, and shows it above the `closing` lines.
fn apply(plan: &Plan, dry_run: bool, closing: Vec<String>) -> Result<Output> {
    if !dry_run {
        plan.apply()?;
    }
    let Plan { client, files, notes, next_step, .. } = plan;
    let mut lines = Vec::new();
    for file in files {
        lines.push(format!("{}{}", file.path.display(), if file.exists { "" } else { " (new)" }));
        lines.extend(
            file.lines.iter().map(|line| format!("{} {}", if line.added { '+' } else { '-' }, line.text)),
        );
        lines.push(String::new());
    }
    lines.extend(notes.iter().cloned().chain(closing));
    let json = json!({ "client": client, "applied": !dry_run, "files": files, "notes": notes, "next_step": next_step });
    Ok(Output { json, text: lines.join("\n") })
}
