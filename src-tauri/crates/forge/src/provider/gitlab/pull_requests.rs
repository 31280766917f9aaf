//! GitLab's API for existing merge requests: pipelines and notes.

use countersign_model::{
    ObjectId, Result, Time,
    pull_request::{Ci, CiResult, PostKind},
    repository::Hosted,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{DEVELOPER, Gitlab, Id, Member, User, project};
use crate::provider::{
    Pull,
    pull_requests::{Author, PullRequestApi, RemoteComment, ci_result, collect_ci, ready_title},
};

#[derive(Deserialize)]
struct Status {
    name: String,
    status: String,
    #[serde(default)]
    allow_failure: bool,
    target_url: Option<String>,
}

#[derive(Deserialize)]
struct MergeRequestHead {
    sha: Option<String>,
    head_pipeline: Option<Pipeline>,
}

#[derive(Deserialize)]
struct Pipeline {
    sha: String,
    status: String,
    web_url: Option<String>,
    #[serde(rename = "ref")]
    name: String,
}

#[derive(Deserialize)]
struct Note {
    id: i64,
    author: Option<User>,
    body: String,
    created_at: Time,
    /// GitLab wrote it, to record what its author did.
    system: bool,
    /// Only members see it, and a reply would repeat it to everybody.
    #[serde(default)]
    internal: bool,
    position: Option<Position>,
}

#[derive(Deserialize)]
struct Position {
    new_path: Option<String>,
    new_line: Option<u32>,
}

impl Note {
    fn into_remote_comment(self) -> Option<RemoteComment> {
        let (kind, body) = match self.body.as_str() {
            _ if self.internal => return None,
            _ if !self.system => (PostKind::Comment, Some(self.body)),
            "approved this merge request" => (PostKind::Approval, None),
            "requested changes" => (PostKind::ChangesRequested, None),
            _ => return None,
        };
        let author = self.author.map(|User { id, username }| Author { id, login: username });
        let comment = RemoteComment::new(anchor(self.id), kind, author, body, self.created_at);
        Some(match self.position {
            Some(Position { new_path: Some(path), new_line }) => comment.on_line(path, new_line),
            _ => comment,
        })
    }
}

impl Gitlab {
    /// Reads the merge request's head pipeline. A pipeline on a trial merge, or in a fork, leaves no status
    /// on the commit here.
    fn pipeline(&self, on: &Hosted, number: u32, commit: ObjectId) -> Result<Vec<CiResult>> {
        let MergeRequestHead { sha, head_pipeline } =
            self.api.get(&merge_request_path(on, number))?.read()?;
        let commit = commit.to_string();
        let is_for_commit = |pipeline: &Pipeline| {
            pipeline.sha == commit || (pipeline.name.ends_with("/merge") && sha.as_ref() == Some(&commit))
        };
        Ok(head_pipeline
            .filter(is_for_commit)
            .map(|pipeline| ci_result("pipeline".into(), &pipeline.status, pipeline.web_url))
            .into_iter()
            .collect())
    }
}

impl PullRequestApi for Gitlab {
    fn open_pulls(&self, on: &Hosted) -> Result<Vec<Pull>> {
        let all = self.api.pages(&format!("{}/merge_requests?state=opened&per_page=", project(&on.id)))?;
        Ok(all.into_iter().map(|found| self.to_pull(on, found)).collect())
    }

    fn ci(&self, on: &Hosted, number: u32, commit: ObjectId) -> Ci {
        let result = |status: Status| {
            let optional = status.allow_failure && ["failed", "manual"].contains(&&*status.status);
            ci_result(status.name, if optional { "skipped" } else { &status.status }, status.target_url)
        };
        let statuses =
            self.api.pages(&format!("{}/repository/commits/{commit}/statuses?per_page=", project(&on.id)));
        collect_ci(
            commit,
            [statuses.map(|all| all.into_iter().map(result).collect()), self.pipeline(on, number, commit)],
        )
    }

    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let notes: Vec<Note> =
            self.api.pages(&format!("{}/notes?sort=asc&per_page=", merge_request_path(on, number)))?;
        Ok(notes.into_iter().filter_map(Note::into_remote_comment).collect())
    }

    fn can_write(&self, on: &Hosted, author: &Author) -> Result<bool> {
        let member =
            self.api.get(&format!("{}/members/all/{}", project(&on.id), author.id))?.found::<Member>()?;
        Ok(member.is_some_and(|member| member.access_level >= DEVELOPER))
    }

    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String> {
        let posted =
            self.api.post(&format!("{}/notes", merge_request_path(on, number)), &json!({ "body": body }))?;
        Ok(anchor(posted.accepted::<Id>()?.id))
    }

    fn mark_ready(&self, on: &Hosted, pull: &Pull) -> Result<()> {
        let title = json!({ "title": ready_title(&pull.title, &["draft:", "[draft]", "(draft)"]) });
        self.api
            .write(reqwest::Method::PUT, &merge_request_path(on, pull.request.number), &title)?
            .accepted::<Value>()
            .map(drop)
    }

    fn head_ref(&self, number: u32) -> String {
        format!("refs/merge-requests/{number}/head")
    }
}

fn merge_request_path(on: &Hosted, number: u32) -> String {
    format!("{}/merge_requests/{number}", project(&on.id))
}

fn anchor(note: i64) -> String {
    format!("note_{note}")
}
