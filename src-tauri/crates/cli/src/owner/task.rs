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
    layout::{quote, row},
    output::Output,
};

const LISTED: u32 = 50;

#[derive(Args)]
pub struct WorkspaceChoice {
    /// With none, all are listed
    name: Option<String>,
    /// Its repositories, each by id, name or path. With none, their readiness is reported
    #[arg(value_name = "REPOSITORY")]
    repositories: Vec<String>,
    /// Set an agent's access to all of them, such as Codex=propose
    #[arg(long, value_name = "AGENT=LEVEL", value_parser = access, requires = "name")]
    access: Vec<(String, Access)>,
    /// Forget the workspace. Its tasks stay
    #[arg(long, requires = "name", conflicts_with_all = ["repositories", "access"])]
    remove: bool,
}

fn access(given: &str) -> Result<(String, Access), &'static str> {
    let parsed =
        given.rsplit_once('=').and_then(|(agent, level)| Some((agent.to_owned(), level.parse().ok()?)));
    parsed.ok_or("write an agent's name, =, and none, read or propose")
}

#[derive(Subcommand)]
pub enum TaskCommand {
    /// Start a task, or give one a follow-up. The app or `sync` carries it out
    Start(Start),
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
pub struct Start {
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

fn ids(home: &Home, given: &[String]) -> Result<Vec<RepositoryId>> {
    given.iter().map(|name| Ok(owner::find_repository(home, name)?.id)).collect()
}

pub fn workspace(
    home: &Home,
    WorkspaceChoice { name, repositories, access, remove }: WorkspaceChoice,
) -> Result<Output> {
    let described = |workspace: &Workspace| {
        let names = workspace.repositories.iter().map(|id| Ok(home.journal.get::<Repository>(id)?.name));
        Ok(row("Workspace", format!("{}: {}", workspace.name, names.collect::<Result<Vec<_>>>()?.join(", "))))
    };
    let Some(name) = name else {
        let all: Vec<Workspace> = home.journal.all()?;
        let lines = all.iter().map(described).collect::<Result<Vec<_>>>()?;
        let text = if all.is_empty() { "No workspaces yet.".to_owned() } else { lines.join("\n") };
        return Ok(Output { json: json!({ "workspaces": all }), text });
    };
    let workspace = match &repositories[..] {
        _ if remove => owner::remove_workspace(home, &name)?,
        [] => start::workspace(&home.journal, &name)?,
        given => owner::set_workspace(home, &name, &ids(home, given)?)?,
    };
    access.iter().try_for_each(|(agent, level)| owner::set_workspace_access(home, &name, agent, *level))?;
    let mut output = Output { json: json!(workspace), text: described(&workspace)? };
    if repositories.is_empty() && access.is_empty() && !remove {
        let readiness = owner::readiness(home, &name)?;
        for it in &readiness {
            let said = it
                .problem
                .as_ref()
                .map_or(format!("into {}", it.target), |why| format!("{} {}", why.message, why.hint));
            output.text += &format!(
                "\n{}",
                row(
                    if it.problem.is_some() { "  not ready" } else { "  ready" },
                    format!("{}: {said}", it.name)
                )
            );
        }
        output.json["readiness"] = json!(readiness);
    }
    Ok(output)
}

pub fn task(home: &Home, command: TaskCommand) -> Result<Output> {
    let view = match command {
        TaskCommand::Start(start) => owner::start_task(home, &order(home, start)?)?,
        TaskCommand::List => {
            let tasks: Vec<_> = home.journal.latest_tasks(LISTED)?.iter().map(TaskLine::from).collect();
            let lines: Vec<_> = tasks
                .iter()
                .map(|it| row(&stage(it), format!("{} ({})", text::shortened(&it.title, 100), it.task_id)))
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
            owner::set_task_repositories(home, task.parse()?, &ids(home, &repositories)?)?
        }
        TaskCommand::Remove { task, discard } => {
            owner::remove_task(home, task.parse()?, discard)?;
            return Ok(Output {
                json: json!({ "task_id": task, "stage": "removed" }),
                text: "The task is removed.".to_owned(),
            });
        }
    };
    Ok(Output { json: json!(view), text: described(&view) })
}

fn order(home: &Home, start: Start) -> Result<TaskOrder> {
    let task_id = start.task.as_deref().map(str::parse).transpose()?;
    let usual = match task_id {
        Some(id) => task::get(&home.journal, id)?.budget,
        None => start::USUAL,
    };
    let seconds = start.time.map_or(Ok(usual.seconds), |time| u32::try_from(time.as_secs()));
    Ok(TaskOrder {
        mode: match (start.inspect, &start.reviewer) {
            (true, _) => TaskMode::Inspect,
            (false, None) => TaskMode::Implement,
            (false, Some(_)) => TaskMode::ImplementAndReview,
        },
        task_id,
        budget: Budget {
            rounds: start.rounds.unwrap_or(usual.rounds),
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

fn described(view: &TaskView) -> String {
    let TaskView { line, spent, budget, repositories, .. } = view;
    let mut facts = vec![
        row("Task", format!("{} in {}", line.task_id, line.workspace)),
        row("Stage", format!("{}, round {} of {}", line.stage, spent.rounds, budget.rounds)),
        row("Checkouts", format!("{} of {}", view.provisioned, repositories.len())),
        row("Checkpoint", &view.checkpoint),
    ];
    facts.extend(line.paused.iter().map(|why| row("Paused", format!("{} {}", why.message, why.hint))));
    facts.extend(view.proposal_id.map(|id| row("Delivery", format!("countersign show {id}"))));
    let part = |it: &PartView| {
        let url = it.pull_request.as_ref().map_or("", |pull| &pull.url);
        let unpublished = if it.unpublished { ", not published" } else { "" };
        let version = format!("version {}{unpublished} {url}", it.version);
        let said = it.problem.as_ref().map_or(version, |why| why.message.clone());
        row("Repository", format!("{}: {}", it.folder, said.trim_end()))
    };
    let sections = [
        quote(&view.instruction),
        facts,
        repositories.iter().filter(|it| it.version > 0 || it.problem.is_some()).map(part).collect(),
        view.review.iter().flat_map(|review| delivery::review(review, &view.checkpoint)).collect(),
        view.turned_down.iter().flat_map(delivery::turned_down).collect(),
        view.runs.iter().rev().flat_map(discussion::run).collect(),
    ];
    sections
        .iter()
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n"))
        .collect::<Vec<_>>()
        .join("\n\n")
}
