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
    pull_requests::{Author, PullRequestApi, RemoteComment, ci_of, ci_result, ready_title},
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
struct Tested {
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
    fn said(self) -> Option<RemoteComment> {
        let (kind, body) = match self.body.as_str() {
            _ if self.internal => return None,
            _ if !self.system => (PostKind::Comment, Some(self.body)),
            "approved this merge request" => (PostKind::Approval, None),
            "requested changes" => (PostKind::ChangesRequested, None),
            _ => return None,
        };
        let author = self.author.map(|User { id, username }| Author { id, login: username });
        let said = RemoteComment::new(anchor(self.id), kind, author, body, self.created_at);
        Some(match self.position {
            Some(Position { new_path: Some(path), new_line }) => said.on_line(path, new_line),
            _ => said,
        })
    }
}

impl Gitlab {
    /// A pipeline on a trial merge, or in a fork, leaves no status on the commit here.
    fn pipeline(&self, on: &Hosted, number: u32, commit: ObjectId) -> Result<Vec<CiResult>> {
        let Tested { sha, head_pipeline } = self.api.get(&request(on, number))?.read()?;
        let commit = commit.to_string();
        let ours = |it: &Pipeline| {
            it.sha == commit || (it.name.ends_with("/merge") && sha.as_ref() == Some(&commit))
        };
        Ok(head_pipeline
            .filter(ours)
            .map(|it| ci_result("pipeline".into(), &it.status, it.web_url))
            .into_iter()
            .collect())
    }
}

impl PullRequestApi for Gitlab {
    fn open_pulls(&self, on: &Hosted) -> Result<Vec<Pull>> {
        let all = self.api.pages(&format!("{}/merge_requests?state=opened&per_page=", project(&on.id)))?;
        Ok(all.into_iter().map(|found| self.described(on, found)).collect())
    }

    fn ci(&self, on: &Hosted, number: u32, commit: ObjectId) -> Ci {
        let result = |it: Status| {
            let optional = it.allow_failure && ["failed", "manual"].contains(&&*it.status);
            ci_result(it.name, if optional { "skipped" } else { &it.status }, it.target_url)
        };
        let statuses =
            self.api.pages(&format!("{}/repository/commits/{commit}/statuses?per_page=", project(&on.id)));
        ci_of(
            commit,
            [statuses.map(|all| all.into_iter().map(result).collect()), self.pipeline(on, number, commit)],
        )
    }

    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let notes: Vec<Note> =
            self.api.pages(&format!("{}/notes?sort=asc&per_page=", request(on, number)))?;
        Ok(notes.into_iter().filter_map(Note::said).collect())
    }

    fn can_write(&self, on: &Hosted, author: &Author) -> Result<bool> {
        let member =
            self.api.get(&format!("{}/members/all/{}", project(&on.id), author.id))?.found::<Member>()?;
        Ok(member.is_some_and(|member| member.access_level >= DEVELOPER))
    }

    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String> {
        let posted = self.api.post(&format!("{}/notes", request(on, number)), &json!({ "body": body }))?;
        Ok(anchor(posted.accepted::<Id>()?.id))
    }

    fn mark_ready(&self, on: &Hosted, pull: &Pull) -> Result<()> {
        let title = json!({ "title": ready_title(&pull.title, &["draft:", "[draft]", "(draft)"]) });
        self.api
            .write(reqwest::Method::PUT, &request(on, pull.request.number), &title)?
            .accepted::<Value>()
            .map(drop)
    }

    fn head_ref(&self, number: u32) -> String {
        format!("refs/merge-requests/{number}/head")
    }
}

fn request(on: &Hosted, number: u32) -> String {
    format!("{}/merge_requests/{number}", project(&on.id))
}

fn anchor(note: i64) -> String {
    format!("note_{note}")
}
