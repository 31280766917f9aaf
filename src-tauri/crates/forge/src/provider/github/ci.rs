//! GitHub's CI results: commit statuses, check runs, and the runs of Actions workflows.

use std::collections::{BTreeMap, HashSet};

use countersign_model::{
    Result,
    pull_request::{Ci, CiResult, CiState},
};
use serde::Deserialize;

use super::{Github, repo};
use crate::provider::{
    ci::{CiApi, CiSubject, ci_result, collect_ci, with_required},
    response::if_readable,
};

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
    target_url: Option<String>,
}

/// What a check run, a workflow's run and its jobs have in common.
#[derive(Deserialize)]
struct Job {
    id: i64,
    name: Option<String>,
    status: Option<String>,
    conclusion: Option<String>,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct CheckRun {
    #[serde(flatten)]
    job: Job,
    check_suite: Option<super::Id>,
    app: Option<App>,
}

#[derive(Deserialize)]
struct App {
    slug: Option<String>,
}

#[derive(Deserialize)]
struct WorkflowRun {
    #[serde(flatten)]
    job: Job,
    workflow_id: i64,
    event: String,
    check_suite_id: Option<i64>,
}

#[derive(Default, Deserialize)]
struct Jobs {
    jobs: Vec<Job>,
}

const ACTIONS: &str = "github-actions";

impl Job {
    /// `log` says where its log is: under `jobs` or `runs`.
    fn result(&self, log: Option<&str>) -> CiResult {
        let status = self.conclusion.as_ref().or(self.status.as_ref()).map_or("", String::as_str);
        let result = ci_result(self.name.clone().unwrap_or_default(), status, self.html_url.clone());
        CiResult { job: log.map(|kind| format!("{kind}/{}", self.id)), ..result }
    }
}

impl CheckRun {
    fn app(&self) -> Option<&str> {
        self.app.as_ref()?.slug.as_deref()
    }

    fn suite(&self) -> Option<i64> {
        self.check_suite.as_ref().map(|suite| suite.id)
    }
}

/// Returns the results of the newest run of each workflow and event, and the newest of each other app's checks. A
/// commit keeps those of the runs that were superseded, such as the one that marking a draft as ready cancels.
fn newest(mut checks: Vec<CheckRun>, mut runs: Vec<WorkflowRun>) -> Vec<CiResult> {
    runs.sort_by_key(|run| run.job.id);
    let mut superseded = HashSet::new();
    let mut newest_runs = BTreeMap::new();
    for run in &runs {
        superseded.extend(
            newest_runs.insert((run.workflow_id, &run.event), run).and_then(|old| old.check_suite_id),
        );
    }
    checks.retain(|check| check.suite().is_none_or(|suite| !superseded.contains(&suite)));
    checks.sort_by_key(|check| check.job.id);
    // Two workflows can each have a job of the same name.
    let newest_checks: BTreeMap<_, _> = checks
        .iter()
        .map(|check| {
            ((check.app(), check.suite().filter(|_| check.app() == Some(ACTIONS)), &check.job.name), check)
        })
        .collect();

    let result_of = |check: &CheckRun| check.job.result((check.app() == Some(ACTIONS)).then_some("jobs"));
    let mut results: Vec<_> = newest_checks.values().map(|check| result_of(check)).collect();
    for run in newest_runs.into_values() {
        let mut own = run.job.result(Some("runs"));
        if run.job.conclusion.as_deref() == Some("action_required") {
            own =
                CiResult { name: format!("{} (awaits approval)", own.name), state: CiState::Running, ..own };
        }
        // A run shows by itself where its checks say less: those of its later jobs do not exist yet.
        let its_checks = newest_checks
            .values()
            .filter(|check| check.suite().is_some() && check.suite() == run.check_suite_id);
        if its_checks.map(|check| result_of(check).state).min().is_none_or(|worst| own.state < worst) {
            results.push(own);
        }
    }
    results
}

impl CiApi for Github {
    fn ci(&self, CiSubject { on, commit, base, .. }: &CiSubject) -> Ci {
        let repo = repo(&on.path);
        let result = |status: Status| ci_result(status.context, &status.state, status.target_url);
        let statuses = self.api.pages_of(&format!("{repo}/commits/{commit}/status?per_page="), "/statuses");
        // A fine-grained token cannot read check runs. It may read the workflows among them.
        let checks =
            self.api.pages_of(&format!("{repo}/commits/{commit}/check-runs?per_page="), "/check_runs");
        let runs = self
            .api
            .pages_if_found(&format!("{repo}/actions/runs?head_sha={commit}&per_page="), "/workflow_runs");
        let errors = [runs.as_ref().err(), checks.as_ref().err()]
            .map(|error| error.cloned().map_or(Ok(Vec::new()), Err));
        let lists = [
            statuses.map(|all| all.into_iter().map(result).collect()),
            Ok(newest(checks.unwrap_or_default(), runs.unwrap_or_default())),
        ];
        let ci = collect_ci(*commit, lists.into_iter().chain(errors));
        with_required(ci, || self.required_checks(on, base), |required, name| required == name)
    }

    fn raw_log(&self, subject: &CiSubject, result: &CiResult) -> Result<Option<Vec<u8>>> {
        let actions = format!("{}/actions", repo(&subject.on.path));
        let job = match result.job.clone() {
            Some(run) if run.starts_with("runs/") => {
                let Jobs { jobs } = if_readable(self.api.get(&format!("{actions}/{run}/jobs?per_page=100")))?;
                jobs.iter()
                    .find(|job| job.conclusion.as_deref() == Some("failure"))
                    .and_then(|job| job.result(Some("jobs")).job)
            }
            job => job,
        };
        job.map_or(Ok(None), |job| self.api.log_tail(&format!("{actions}/{job}/logs")))
    }
}
