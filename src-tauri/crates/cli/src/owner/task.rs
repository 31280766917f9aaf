//! `countersign owner workspace` and `owner task`. The doc comments of their arguments are the help.

use std::time::Duration;

use clap::{Args, Subcommand};
use countersign_engine::{
    task,
    task::{
        start,
        start::{TaskMode, TaskOrder},
        view::{PartView, TaskLine, TaskView},
    },
};
use countersign_journal::Home;
use countersign_model::{
    Code, RepositoryId, Result,
    repository::{Access, Repository},
    task::{Budget, Workspace},
    text,
};
use countersign_owner as owner;
use serde_json::json;

use crate::{
    delivery, discussion,
    layout::{join_sections, quote, row},
    output::Output,
};

const MAX_LISTED: u32 = 50;

#[derive(Args)]
pub struct WorkspaceArguments {
    /// With none, all are listed
    name: Option<String>,
    /// Its repositories, each by id, name or path. With none, their readiness is reported
    #[arg(value_name = "REPOSITORY")]
    repositories: Vec<String>,
    /// Set an agent's access to all of them, such as Codex=propose
    #[arg(long, value_name = "AGENT=LEVEL", value_parser = parse_access, requires = "name")]
    access: Vec<(String, Access)>,
    /// Forget the workspace. Its tasks stay
    #[arg(long, requires = "name", conflicts_with_all = ["repositories", "access"])]
    remove: bool,
}

fn parse_access(input: &str) -> Result<(String, Access), &'static str> {
    let parsed =
        input.rsplit_once('=').and_then(|(agent, level)| Some((agent.to_owned(), level.parse().ok()?)));
    parsed.ok_or("write an agent's name, =, and none, read or propose")
}

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Start a task, or give one a follow-up. The app or `sync` carries it out
    Start(StartArgs),
    /// List the latest tasks
    List,
    /// Show one task
    Show { task: String },
    /// Start no further stage
    Pause { task: String },
    /// Go on, with all its rounds and time again
    Resume {
        task: String,
        #[arg(long, value_name = "NAME")]
        implementer: Option<String>,
        #[arg(long, value_name = "NAME")]
        reviewer: Option<String>,
    },
    /// Add to its instruction, stop its run, and start the implementer again
    Revise {
        task: String,
        #[arg(short, long, allow_hyphen_values = true)]
        message: String,
        /// Replace the whole instruction. If that was the first, its first line is the new title
        #[arg(long)]
        replace: bool,
    },
    /// Stop it. Its files stay
    Cancel { task: String },
    /// Replace its list of repositories, which voids its review
    Repositories {
        task: String,
        #[arg(value_name = "REPOSITORY", required = true)]
        repositories: Vec<String>,
    },
    /// Delete its checkouts. Its branches and pull requests stay
    Remove {
        task: String,
        /// Even if it has unpublished work
        #[arg(long)]
        discard: bool,
    },
}

#[derive(Args)]
pub struct StartArgs {
    workspace: String,
    /// The instruction. Its first line is the title
    #[arg(short, long, allow_hyphen_values = true)]
    message: String,
    #[arg(long, value_name = "NAME")]
    implementer: String,
    /// Have this agent review it
    #[arg(long, value_name = "NAME")]
    reviewer: Option<String>,
    /// Only have the agent read, and answer
    #[arg(long, conflicts_with = "reviewer")]
    inspect: bool,
    /// Go on with this task
    #[arg(long, value_name = "ID")]
    task: Option<String>,
    /// The same id and input return the same task
    #[arg(long, value_name = "ID")]
    request_id: Option<String>,
    /// The most runs of the implementer, before it pauses [default: 4, or what the task has]
    #[arg(long)]
    rounds: Option<u32>,
    /// The most that its runs take together, such as 30m [default: 2h, or what the task has]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    time: Option<Duration>,
}

fn find_repository_ids(home: &Home, input: &[String]) -> Result<Vec<RepositoryId>> {
    input.iter().map(|name| Ok(owner::find_repository(home, name)?.id)).collect()
}

/// Lists, shows, changes or removes workspaces, depending on the arguments given.
pub fn workspace(
    home: &Home,
    WorkspaceArguments { name, repositories, access, remove }: WorkspaceArguments,
) -> Result<Output> {
    let describe_workspace = |workspace: &Workspace| -> Result<String> {
        let names = workspace.repositories.iter().map(|id| Ok(home.journal.get::<Repository>(id)?.name));
        let names = names.collect::<Result<Vec<_>>>()?;
        Ok(row("Workspace", format!("{}: {}", workspace.name, names.join(", "))))
    };
    let Some(name) = name else {
        let all: Vec<Workspace> = home.journal.all()?;
        let lines = all.iter().map(describe_workspace).collect::<Result<Vec<_>>>()?;
        let text = if all.is_empty() { "No workspaces yet.".to_owned() } else { lines.join("\n") };
        return Ok(Output { json: json!({ "workspaces": all }), text });
    };
    let workspace = match &repositories[..] {
        _ if remove => owner::remove_workspace(home, &name)?,
        [] => start::workspace(&home.journal, &name)?,
        input => owner::set_workspace(home, &name, &find_repository_ids(home, input)?)?,
    };
    access.iter().try_for_each(|(agent, level)| owner::set_workspace_access(home, &name, agent, *level))?;
    let mut output = Output { json: json!(workspace), text: describe_workspace(&workspace)? };
    if repositories.is_empty() && access.is_empty() && !remove {
        let readiness = owner::readiness(home, &name)?;
        for repository in &readiness {
            let (label, detail) = match &repository.problem {
                Some(problem) => ("  not ready", format!("{} {}", problem.message, problem.hint)),
                None => ("  ready", format!("into {}", repository.target)),
            };
            output.text += &format!("\n{}", row(label, format!("{}: {detail}", repository.name)));
        }
        output.json["readiness"] = json!(readiness);
    }
    Ok(output)
}

pub fn task(home: &Home, command: TaskCommand) -> Result<Output> {
    let view = match command {
        TaskCommand::Start(start) => owner::start_task(home, &task_order(home, start)?)?,
        TaskCommand::List => {
            let tasks: Vec<_> = home.journal.latest_tasks(MAX_LISTED)?.iter().map(TaskLine::from).collect();
            let lines: Vec<_> = tasks
                .iter()
                .map(|task| {
                    row(&stage(task), format!("{} ({})", text::shortened(&task.title, 100), task.task_id))
                })
                .collect();
            let text = if tasks.is_empty() { "No tasks yet.".to_owned() } else { lines.join("\n") };
            return Ok(Output { json: json!({ "tasks": tasks }), text });
        }
        TaskCommand::Show { task } => TaskView::read(&home.journal, task.parse()?)?,
        TaskCommand::Pause { task } => owner::pause_task(home, task.parse()?)?,
        TaskCommand::Resume { task, implementer, reviewer } => {
            owner::resume_task(home, task.parse()?, implementer.as_deref(), reviewer.as_deref())?
        }
        TaskCommand::Revise { task, message, replace: true } => {
            owner::replace_task_instruction(home, task.parse()?, &message)?
        }
        TaskCommand::Revise { task, message, replace: false } => {
            owner::revise_task(home, task.parse()?, &message)?
        }
        TaskCommand::Cancel { task } => owner::cancel_task(home, task.parse()?)?,
        TaskCommand::Repositories { task, repositories } => {
            owner::set_task_repositories(home, task.parse()?, &find_repository_ids(home, &repositories)?)?
        }
        TaskCommand::Remove { task, discard } => {
            owner::remove_task(home, task.parse()?, discard)?;
            return Ok(Output {
                json: json!({ "task_id": task, "stage": "removed" }),
                text: "The task is removed.".to_owned(),
            });
        }
    };
    Ok(Output { json: json!(view), text: describe_task(&view) })
}

/// Builds the request that starts a task. Limits that are not given come from the existing task, or else from
/// the defaults.
fn task_order(home: &Home, start: StartArgs) -> Result<TaskOrder> {
    let task_id = start.task.as_deref().map(str::parse).transpose()?;
    let default_budget = match task_id {
        Some(id) => task::get(&home.journal, id)?.budget,
        None => start::DEFAULT_BUDGET,
    };
    let seconds = start.time.map_or(Ok(default_budget.seconds), |time| u32::try_from(time.as_secs()));
    Ok(TaskOrder {
        mode: match (start.inspect, &start.reviewer) {
            (true, _) => TaskMode::Inspect,
            (false, None) => TaskMode::Implement,
            (false, Some(_)) => TaskMode::ImplementAndReview,
        },
        task_id,
        budget: Budget {
            rounds: start.rounds.unwrap_or(default_budget.rounds),
            seconds: seconds.map_err(|_| Code::InvalidArgument.because("A task has at most 24 hours."))?,
        },
        workspace: start.workspace,
        instruction: start.message,
        implementer: start.implementer,
        reviewer: start.reviewer,
        request_id: start.request_id,
    })
}

fn stage(line: &TaskLine) -> String {
    if line.paused.is_some() { "paused".to_owned() } else { line.stage.to_string() }
}

fn describe_task(view: &TaskView) -> String {
    let TaskView { line, spent, budget, repositories, .. } = view;
    let mut metadata = vec![
        row("Task", format!("{} in {}", line.task_id, line.workspace)),
        row("Stage", format!("{}, round {} of {}", line.stage, spent.rounds, budget.rounds)),
        row("Checkouts", format!("{} of {}", view.provisioned, repositories.len())),
        row("Checkpoint", &view.checkpoint),
    ];
    metadata
        .extend(line.paused.iter().map(|error| row("Paused", format!("{} {}", error.message, error.hint))));
    metadata.extend(view.proposal_id.map(|id| row("Delivery", format!("countersign show {id}"))));
    let part_row = |part: &PartView| {
        let url = part.pull_request.as_ref().map_or("", |pull| &pull.url);
        let unpublished = if part.unpublished { ", not published" } else { "" };
        let version = format!("version {}{unpublished} {url}", part.version);
        let status = part.problem.as_ref().map_or(version, |error| error.message.clone());
        row("Repository", format!("{}: {}", part.folder, status.trim_end()))
    };
    let sections = [
        quote(&view.instruction),
        metadata,
        repositories.iter().filter(|part| part.version > 0 || part.problem.is_some()).map(part_row).collect(),
        view.review.iter().flat_map(|review| delivery::review(review, &view.checkpoint)).collect(),
        view.turned_down.iter().flat_map(delivery::turned_down).collect(),
        view.runs.iter().rev().flat_map(discussion::run).collect(),
    ];
    join_sections(&sections)
}
