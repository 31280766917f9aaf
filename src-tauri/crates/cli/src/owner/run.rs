//! `countersign owner agent` and `owner run`. The doc comments of their arguments are the help.

use std::time::Duration;

use clap::{Args, Subcommand, builder::PossibleValuesParser};
use countersign_journal::Home;
use countersign_model::{
    Result,
    run::{Run, Runner},
};
use countersign_owner as owner;
use countersign_owner::{Preset, RunnerChange};
use serde_json::json;

use crate::{
    discussion,
    layout::{quote, row},
    output::Output,
    read::on_card,
};

const MAX_LISTED: u32 = 50;

#[derive(Args)]
pub struct AgentArguments {
    /// Its name on cards
    name: String,
    /// A command for sh, which reads its prompt on standard input
    #[arg(long, value_name = "COMMAND", group = "change", allow_hyphen_values = true)]
    run: Option<String>,
    /// Use the command for this client
    #[arg(long, value_name = "CLIENT", group = "change", value_parser = PossibleValuesParser::new(Preset::ALL.map(|preset| preset.name)), ignore_case = true)]
    preset: Option<String>,
    /// How long a run may take, such as 10m [default: 30m]
    #[arg(long, value_name = "TIME", conflicts_with = "remove", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// The further files and folders that its runs can read. With none, it has no more
    #[arg(long, value_name = "PATH", num_args = 0.., conflicts_with = "remove")]
    read: Option<Vec<String>>,
    /// The same for those that its runs can change
    #[arg(long, value_name = "PATH", num_args = 0.., conflicts_with = "remove")]
    write: Option<Vec<String>>,
    /// Forget its command
    #[arg(long, group = "change")]
    remove: bool,
}

#[derive(Subcommand)]
pub enum RunCommand {
    /// Queue a run that is given a card's feedback
    Start { proposal: String, agent: String },
    /// List the latest runs
    List,
    /// Show what a run has printed
    Output { run: String },
    /// End a run, and all its processes
    Stop { run: String },
    /// Queue another run for the same request
    Retry { run: String },
}

/// Shows, changes or removes the command that starts an agent unattended.
pub fn agent(home: &Home, choice: AgentArguments) -> Result<Output> {
    let AgentArguments { name, run, preset, timeout, read, write, remove } = choice;
    let preset = Preset::ALL
        .iter()
        .find(|known| preset.as_ref().is_some_and(|name| known.name.eq_ignore_ascii_case(name)));
    let command = run.or(preset.map(|preset| preset.command.to_owned()));
    let runner = match (RunnerChange { command, limit: timeout, read, write }) {
        _ if remove => owner::remove_runner(home, &name)?,
        RunnerChange { command: None, limit: None, read: None, write: None } => home.journal.runner(&name)?,
        change => owner::set_runner(home, &name, change)?,
    };
    let Runner { agent, command, timeout_seconds, read, write } = &runner;
    let limit = humantime::format_duration(Duration::from_secs((*timeout_seconds).into()));
    let mut lines = vec![row(if remove { "Removed" } else { "Agent" }, agent), row("Time limit", limit)];
    lines.extend(read.iter().map(|path| row("Reads", path)));
    lines.extend(write.iter().map(|path| row("Writes", path)));
    lines.extend(quote(command));
    Ok(Output { json: json!(runner), text: lines.join("\n") })
}

pub fn run(home: &Home, command: RunCommand) -> Result<Output> {
    let run_output = |run: Run| Output { json: json!(run), text: discussion::run(&run).join("\n") };
    Ok(match command {
        RunCommand::Start { proposal, agent } => {
            on_card(home, &proposal, |card| owner::start_run(home, card.proposal_id, &agent))?
        }
        RunCommand::List => {
            let runs = home.journal.latest_runs(None, MAX_LISTED)?;
            let lines: Vec<_> = runs.iter().flat_map(discussion::run).collect();
            Output {
                json: json!({ "runs": runs }),
                text: if runs.is_empty() { "No runs yet.".to_owned() } else { lines.join("\n") },
            }
        }
        RunCommand::Output { run } => {
            let output = owner::run_output(home, run.parse()?)?;
            Output { json: json!({ "output": output }), text: output }
        }
        RunCommand::Stop { run } => run_output(owner::stop_run(home, run.parse()?)?),
        RunCommand::Retry { run } => run_output(owner::retry_run(home, run.parse()?)?),
    })
}
