use std::{collections::HashSet, time::Duration};

use countersign_engine::card::Card;
use countersign_model::{
    Error, ProposalId, RunId,
    change_set::ChangeSet,
    pull_request::PullRequest,
    repository::Repository,
    run::{Run, Runner},
};
use countersign_owner as owner;
use countersign_owner::{Preset, RunnerChange};
use serde::Serialize;
use specta::Type;
use tauri::AppHandle;

use super::in_home;

const MAX_LISTED: u32 = 10;

#[derive(Serialize, Type)]
pub struct Runners {
    runners: Vec<Runner>,
    presets: Vec<Preset>,
}

/// A run, with its repository, pull request and card. A run on someone else's pull request has no card until
/// it replies.
#[derive(Serialize, Type)]
pub struct RunWithContext {
    run: Run,
    /// Whether this is the newest run of its change set.
    newest: bool,
    repository: String,
    pull_request: Option<PullRequest>,
    proposal_id: Option<ProposalId>,
}

#[tauri::command]
#[specta::specta]
pub async fn runners(app: AppHandle) -> Result<Runners, Error> {
    in_home(app, |home| Ok(Runners { runners: home.journal.all()?, presets: Preset::ALL.to_vec() })).await
}

#[tauri::command]
#[specta::specta]
pub async fn set_runner(
    app: AppHandle,
    name: String,
    command: String,
    minutes: u32,
    read: Vec<String>,
    write: Vec<String>,
) -> Result<Runner, Error> {
    let limit = Some(Duration::from_mins(minutes.into()));
    let change = RunnerChange { command: Some(command), limit, read: Some(read), write: Some(write) };
    in_home(app, move |home| owner::set_runner(home, &name, change)).await
}

#[tauri::command]
#[specta::specta]
pub async fn remove_runner(app: AppHandle, name: String) -> Result<Runner, Error> {
    in_home(app, move |home| owner::remove_runner(home, &name)).await
}

#[tauri::command]
#[specta::specta]
pub async fn latest_runs(app: AppHandle) -> Result<Vec<RunWithContext>, Error> {
    in_home(app, |home| {
        let mut runs = Vec::new();
        let mut seen = HashSet::new();
        for run in home.journal.latest_runs(None, MAX_LISTED)? {
            // Skip a task's runs, which are shown on the task's page.
            let Some(id) = run.change_set_id() else { continue };
            let ChangeSet { repository_id, pull_request, proposal_id, .. } = home.journal.get(&id)?;
            let repository = home.journal.get::<Repository>(&repository_id)?.name;
            let proposal_id = run.proposal_ids.last().copied().or(proposal_id);
            runs.push(RunWithContext { run, newest: seen.insert(id), repository, pull_request, proposal_id });
        }
        Ok(runs)
    })
    .await
}

#[tauri::command]
#[specta::specta]
pub async fn start_run(app: AppHandle, id: ProposalId, agent: String) -> Result<Card, Error> {
    in_home(app, move |home| owner::start_run(home, id, &agent)).await
}

#[tauri::command]
#[specta::specta]
pub async fn stop_run(app: AppHandle, id: RunId) -> Result<Run, Error> {
    in_home(app, move |home| owner::stop_run(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn retry_run(app: AppHandle, id: RunId) -> Result<Run, Error> {
    in_home(app, move |home| owner::retry_run(home, id)).await
}

#[tauri::command]
#[specta::specta]
pub async fn run_output(app: AppHandle, id: RunId) -> Result<String, Error> {
    in_home(app, move |home| owner::run_output(home, id)).await
}
