//! GitLab's API for existing merge requests: notes, reviewers and labels.

use countersign_model::{Code, Result, Time, file::Side, pull_request::PostKind, repository::Hosted, text};
use reqwest::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{DEVELOPER, Gitlab, Id, Member, MergeRequest, User, merge_request_path, project};
use crate::provider::{
    Issue, IssueApi, Pull,
    api::escaped,
    pull_requests::{Author, PullRequestApi, RemoteComment, ready_title},
};

#[derive(Deserialize)]
struct Discussion {
    id: String,
    notes: Vec<Id>,
}

#[derive(Deserialize)]
struct Reviewers {
    reviewers: Option<Vec<Id>>,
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
    old_line: Option<u32>,
    head_sha: Option<String>,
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
            Some(Position { new_path: Some(path), new_line, old_line, head_sha }) => {
                let line = if new_line.is_some() { (Side::New, new_line) } else { (Side::Old, old_line) };
                comment.on_line(path, line, head_sha)
            }
            _ => comment,
        })
    }

    /// Whether it records that an earlier approval of this user's no longer counts.
    fn takes_back_approval_of(&self, login: &str) -> bool {
        let is_own = self.author.as_ref().is_some_and(|author| author.username == login);
        let names_them = || self.body.split([' ', ',']).any(|word| word.strip_prefix('@') == Some(login));
        self.system
            && ((is_own && self.body == "unapproved this merge request")
                || (self.body.starts_with("reset approvals from") && names_them()))
    }
}

impl Gitlab {
    fn update(&self, on: &Hosted, number: u32, changes: &Value) -> Result<Value> {
        self.api.write(Method::PUT, &merge_request_path(on, number), changes)?.accepted()
    }
}

impl IssueApi for Gitlab {
    fn issue(&self, on: &Hosted, number: u32) -> Result<Option<Issue>> {
        let found: Option<Issue> = self.api.get(&format!("{}/issues/{number}", project(&on.id)))?.found()?;
        Ok(found.filter(|issue| !issue.confidential))
    }

    fn issue_comments(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let notes =
            self.api.pages(&format!("{}/issues/{number}/notes?sort=asc&per_page=", project(&on.id)))?;
        Ok(notes.into_iter().filter_map(Note::into_remote_comment).collect())
    }

    fn pull_text(&self, on: &Hosted, number: u32) -> Result<Option<Issue>> {
        self.api.get(&merge_request_path(on, number))?.found()
    }
}

impl PullRequestApi for Gitlab {
    fn updated_pulls(&self, on: &Hosted, since: Time) -> Result<Vec<Pull>> {
        let path = format!("{}/merge_requests?state=all&order_by=updated_at&per_page=", project(&on.id));
        let all = self.api.pages_while(&path, |found: &MergeRequest| found.updated_at >= since)?;
        Ok(all.into_iter().map(|found| self.to_pull(on, found)).collect())
    }

    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let mut posts: Vec<RemoteComment> = Vec::new();
        for note in
            self.api.pages::<Note>(&format!("{}/notes?sort=asc&per_page=", merge_request_path(on, number)))?
        {
            for RemoteComment { post, .. } in &mut posts {
                if post.kind == PostKind::Approval && note.takes_back_approval_of(&post.author) {
                    post.kind = PostKind::Review;
                }
            }
            posts.extend(note.into_remote_comment());
        }
        Ok(posts)
    }

    fn can_write(&self, on: &Hosted, _: u32, author: &Author) -> Result<bool> {
        let member =
            self.api.get(&format!("{}/members/all/{}", project(&on.id), author.id))?.found::<Member>()?;
        Ok(member.is_some_and(|member| member.access_level >= DEVELOPER))
    }

    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String> {
        let posted =
            self.api.post(&format!("{}/notes", merge_request_path(on, number)), &json!({ "body": body }))?;
        Ok(anchor(posted.accepted::<Id>()?.id))
    }

    fn reply_in_thread(&self, on: &Hosted, number: u32, post: &str, body: &str) -> Result<Option<String>> {
        let discussions = format!("{}/discussions", merge_request_path(on, number));
        let all: Vec<Discussion> = self.api.pages(&format!("{discussions}?per_page="))?;
        let Some(thread) = all.iter().find(|it| it.notes.iter().any(|note| anchor(note.id) == post)) else {
            return Ok(None);
        };
        let posted = self
            .api
            .post(&format!("{discussions}/{}/notes", escaped(&thread.id)), &json!({ "body": body }))?;
        Ok(Some(anchor(posted.accepted::<Id>()?.id)))
    }

    /// GitLab takes the whole list, and passes over those who cannot review, so it is read before and after.
    fn request_reviews(&self, on: &Hosted, number: u32, reviewers: &[String]) -> Result<()> {
        let ids = |answer: Reviewers| {
            answer.reviewers.into_iter().flatten().map(|user| user.id).collect::<Vec<_>>()
        };
        let mut wanted = Vec::new();
        for login in reviewers {
            let found: Vec<Id> = self.api.get(&format!("/users?username={}", escaped(login)))?.read()?;
            wanted.push((login, found.first().map(|user| user.id)));
        }
        let mut all = ids(self.api.get(&merge_request_path(on, number))?.read()?);
        all.extend(wanted.iter().filter_map(|(_, id)| *id));
        let set = ids(self
            .api
            .write(Method::PUT, &merge_request_path(on, number), &json!({ "reviewer_ids": all }))?
            .accepted()?);
        wanted.retain(|(_, id)| id.is_none_or(|id| !set.contains(&id)));
        let missing: Vec<_> = wanted.into_iter().map(|(login, _)| login).collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Code::PullRequestRefused
            .because(format!("GitLab did not take {} as a reviewer.", text::listed(&missing))))
    }

    fn add_labels(&self, on: &Hosted, number: u32, labels: &[String]) -> Result<()> {
        self.update(on, number, &json!({ "add_labels": labels.join(",") })).map(drop)
    }

    fn mark_ready(&self, on: &Hosted, pull: &Pull) -> Result<()> {
        let title = ready_title(&pull.title, &["draft:", "[draft]", "(draft)"]);
        self.update(on, pull.request.number, &json!({ "title": title })).map(drop)
    }

    fn head_ref(&self, number: u32) -> String {
        format!("refs/merge-requests/{number}/head")
    }
}

fn anchor(note: i64) -> String {
    format!("note_{note}")
}
