//! Gitea's and Forgejo's commit statuses, and the logs of their Actions.

use countersign_model::{
    Result,
    pull_request::{Ci, CiResult},
};
use serde::Deserialize;
use serde_json::Value;
use url::Url;

use super::{Gitea, repo};
use crate::{
    provider::{
        api::escaped_path,
        ci::{CiApi, CiSubject, ci_result, collect_ci, with_required},
        response::if_readable,
    },
    push_rule::glob,
};

const RUNS: &str = "/actions/runs/";

#[derive(Deserialize)]
struct Status {
    id: i64,
    context: String,
    status: String,
    target_url: Option<String>,
}

#[derive(Default, Deserialize)]
struct Branch {
    enable_status_check: bool,
    status_check_contexts: Option<Vec<String>>,
}

#[derive(Default, Deserialize)]
struct Runs {
    workflow_runs: Option<Vec<Run>>,
}

#[derive(Deserialize)]
struct Run {
    id: i64,
    html_url: String,
}

/// Returns the number that a run has in the address of its page, or of one of its jobs'.
fn run_number(url: &str) -> Option<&str> {
    url.rsplit_once(RUNS)?.1.split('/').next()
}

impl CiApi for Gitea {
    /// Reads the newest status of each name. The reply's own `state` covers one page alone, and no reply says
    /// whether another follows.
    fn ci(&self, CiSubject { on, commit, base, .. }: &CiSubject) -> Ci {
        let statuses =
            self.api.pages_until_empty(&format!("{}/commits/{commit}/status?limit=", repo(on)), "/statuses");
        let result = |status: Status| {
            // Actions give an address without the host.
            let url = status.target_url.filter(|url| !url.is_empty());
            let url = url.and_then(|url| Some(Url::parse(&self.url).ok()?.join(&url).ok()?.to_string()));
            let job = url.as_deref().and_then(run_number).map(|_| status.id.to_string());
            CiResult { job, ..ci_result(status.context, &status.status, url) }
        };
        let required = || {
            let branch: Branch =
                if_readable(self.api.get(&format!("{}/branches/{}", repo(on), escaped_path(base))))?;
            Ok(branch.status_check_contexts.filter(|_| branch.enable_status_check).unwrap_or_default())
        };
        // In these patterns a star goes past a slash.
        let matches = |pattern: &str, name: &str| {
            glob(&pattern.replace('*', "**")).is_some_and(|glob| glob.is_match(name))
        };
        with_required(
            collect_ci(*commit, [statuses.map(|all| all.into_iter().map(result).collect())]),
            required,
            matches,
        )
    }

    /// Finds the job by its run and its name, which a status has as "workflow / job (event)". Forgejo shows jobs from
    /// version 16, and lists them bare. Gitea 1.25 lists runs only to the repository's owners.
    fn raw_log(
        &self,
        CiSubject { on, commit, .. }: &CiSubject,
        result: &CiResult,
    ) -> Result<Option<Vec<u8>>> {
        let actions = format!("{}/actions", repo(on));
        let number = result.url.as_deref().and_then(run_number);
        let runs: Runs = if_readable(self.api.get(&format!("{actions}/runs?head_sha={commit}&limit=50")))?;
        let Some(run) =
            runs.workflow_runs.into_iter().flatten().find(|run| run_number(&run.html_url) == number)
        else {
            return Ok(None);
        };
        let answer: Value = if_readable(self.api.get(&format!("{actions}/runs/{}/jobs", run.id)))?;
        let mut jobs = answer.get("jobs").unwrap_or(&answer).as_array().into_iter().flatten();
        let name = result.name.rsplit_once(" (").map_or(&*result.name, |(name, _)| name);
        let is_named =
            |job: &&Value| job["name"].as_str().is_some_and(|own| name.ends_with(&format!(" / {own}")));
        match jobs.find(is_named).and_then(|job| job["id"].as_i64()) {
            Some(job) => self.api.log_tail(&format!("{actions}/jobs/{job}/logs")),
            None => Ok(None),
        }
    }
}
