//! GitLab's pipelines, and the logs of their jobs.

use countersign_model::{
    Result,
    pull_request::{Ci, CiResult},
};
use serde::Deserialize;

use super::{Gitlab, merge_request_path, project};
use crate::provider::{
    api::escaped,
    ci::{CiApi, CiSubject, ci_result, collect_ci},
};

#[derive(Deserialize)]
struct Status {
    id: i64,
    name: String,
    status: String,
    #[serde(default)]
    allow_failure: bool,
    target_url: Option<String>,
    pipeline_id: Option<i64>,
}

#[derive(Deserialize)]
struct MergeRequestHead {
    head_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Pipeline {
    id: i64,
    project_id: Option<i64>,
    sha: String,
    status: String,
    web_url: Option<String>,
    #[serde(rename = "ref")]
    name: String,
}

#[derive(Deserialize)]
struct Commit {
    parent_ids: Vec<String>,
}

impl Gitlab {
    /// Returns the merge request's head pipeline, unless that is still the one of an earlier commit.
    fn pipeline(&self, CiSubject { on, number, commit, .. }: &CiSubject) -> Result<Option<Pipeline>> {
        let head: MergeRequestHead = self.api.get(&merge_request_path(on, *number))?.read()?;
        let commit = commit.to_string();
        let Some(pipeline) = head.head_pipeline else { return Ok(None) };
        if pipeline.sha == commit {
            return Ok(Some(pipeline));
        } else if !pipeline.name.ends_with("/merge") && !pipeline.name.ends_with("/train") {
            return Ok(None);
        }
        let path = format!("{}/repository/commits/{}", project(&on.id), escaped(&pipeline.sha));
        let trial_merge: Option<Commit> = self.api.get(&path)?.found()?;
        Ok(trial_merge.filter(|merge| merge.parent_ids.contains(&commit)).map(|_| pipeline))
    }

    /// Returns the jobs of the newest pipeline that `query` selects. A commit keeps those of all its pipelines.
    fn jobs(&self, project_id: &str, query: &str) -> Result<Vec<CiResult>> {
        let mut statuses: Vec<Status> =
            self.api.pages(&format!("{}/repository/commits/{query}per_page=", project(project_id)))?;
        let newest = statuses.iter().map(|status| status.pipeline_id).max().flatten();
        statuses.retain(|status| status.pipeline_id == newest);
        let result = |status: Status| {
            let optional =
                status.allow_failure && ["failed", "canceled", "manual"].contains(&&*status.status);
            let word = if optional { "skipped" } else { &status.status };
            CiResult {
                job: Some(format!("{project_id}/jobs/{}", status.id)),
                ..ci_result(status.name, word, status.target_url)
            }
        };
        Ok(statuses.into_iter().map(result).collect())
    }
}

impl CiApi for Gitlab {
    fn ci(&self, subject: &CiSubject) -> Ci {
        let CiSubject { on, commit, .. } = subject;
        let lists = match self.pipeline(subject) {
            Ok(Some(Pipeline { id, project_id, sha, status, web_url, .. })) => {
                // It can be on a trial merge, or in a fork.
                let project_id = project_id.map_or(on.id.clone(), |id| id.to_string());
                let jobs = self.jobs(&project_id, &format!("{}/statuses?pipeline_id={id}&", escaped(&sha)));
                [jobs, Ok(vec![ci_result("pipeline".into(), &status, web_url)])]
            }
            other => [self.jobs(&on.id, &format!("{commit}/statuses?")), other.map(|_| Vec::new())],
        };
        collect_ci(*commit, lists)
    }

    fn raw_log(&self, _: &CiSubject, result: &CiResult) -> Result<Option<Vec<u8>>> {
        result.job.as_ref().map_or(Ok(None), |job| self.api.log_tail(&format!("/projects/{job}/trace")))
    }
}
