//! Gitea's API for existing pull requests: comments, reviews and labels.

use countersign_model::{Code, Result, Time, file::Side, pull_request::PostKind, repository::Hosted, text};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiPull, Gitea, repo};
use crate::provider::{
    Issue, IssueApi, Pull,
    api::escaped,
    pull_requests::{Author, PullRequestApi, RemoteComment, ready_title, review_request},
};

const WRITERS: [&str; 3] = ["write", "admin", "owner"];

#[derive(Deserialize)]
struct Comment {
    id: i64,
    user: Option<Author>,
    body: Option<String>,
    created_at: Time,
    /// Only a line comment has these.
    #[serde(default)]
    path: String,
    position: Option<u32>,
    /// The line on the old side, if `position` is 0.
    original_position: Option<u32>,
    commit_id: Option<String>,
}

#[derive(Deserialize)]
struct Review {
    id: i64,
    user: Option<Author>,
    body: Option<String>,
    state: String,
    submitted_at: Time,
    comments_count: u32,
    #[serde(default)]
    dismissed: bool,
    commit_id: Option<String>,
}

#[derive(Deserialize)]
struct Permission {
    permission: String,
}

impl Comment {
    fn into_remote_comment(self) -> RemoteComment {
        let comment =
            RemoteComment::new(anchor(self.id), PostKind::Comment, self.user, self.body, self.created_at);
        let line = match self.original_position {
            Some(old @ 1..) => (Side::Old, Some(old)),
            _ => (Side::New, self.position),
        };
        if self.path.is_empty() { comment } else { comment.on_line(self.path, line, self.commit_id) }
    }
}

impl IssueApi for Gitea {
    fn issue(&self, on: &Hosted, number: u32) -> Result<Option<Issue>> {
        self.api.get(&format!("{}/issues/{number}", repo(on)))?.found()
    }

    fn issue_comments(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        // This list ignores paging, and is always whole.
        let comments: Vec<Comment> =
            self.api.get(&format!("{}/issues/{number}/comments", repo(on)))?.read()?;
        Ok(comments.into_iter().map(Comment::into_remote_comment).collect())
    }

    fn pull_text(&self, on: &Hosted, number: u32) -> Result<Option<Issue>> {
        self.api.get(&format!("{}/pulls/{number}", repo(on)))?.found()
    }
}

impl PullRequestApi for Gitea {
    fn updated_pulls(&self, on: &Hosted, since: Time) -> Result<Vec<Pull>> {
        let path = format!("{}/pulls?state=all&sort=recentupdate&limit=", repo(on));
        let all = self.api.pages_while(&path, |found: &ApiPull| found.updated_at >= since)?;
        Ok(all.into_iter().map(|found| self.to_pull(on, found)).collect())
    }

    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let mut posts = self.issue_comments(on, number)?;
        let reviews = format!("{}/pulls/{number}/reviews", repo(on));
        for review in self.api.pages::<Review>(&format!("{reviews}?limit="))? {
            let kind = match review.state.as_str() {
                "APPROVED" | "REQUEST_CHANGES" if review.dismissed => PostKind::Review,
                "APPROVED" => PostKind::Approval,
                "REQUEST_CHANGES" => PostKind::ChangesRequested,
                "COMMENT" => PostKind::Review,
                _ => continue,
            };
            let id = review.id;
            let at = review.submitted_at;
            posts.push(RemoteComment::new(
                format!("pullrequestreview-{id}"),
                kind,
                review.user,
                review.body,
                at,
            ));
            if review.comments_count > 0 {
                let line_comments: Vec<Comment> =
                    self.api.get(&format!("{reviews}/{id}/comments"))?.read()?;
                posts.extend(line_comments.into_iter().map(|comment| {
                    // A comment's own commit is the one that last changed its line.
                    let commit_id = review.commit_id.clone();
                    Comment { created_at: comment.created_at.max(at), commit_id, ..comment }
                        .into_remote_comment()
                }));
            }
        }
        Ok(posts)
    }

    /// Returns whether the author has write access. Only an administrator may ask about another user. Anyone
    /// may ask who can be assigned: the writers, and the members of any team that reads pull requests.
    fn can_write(&self, on: &Hosted, _: u32, author: &Author) -> Result<bool> {
        match self.api.get(&format!("{}/collaborators/{}/permission", repo(on), escaped(&author.login))) {
            Err(error) if error.code == Code::PermissionDenied => {
                let assignees: Vec<Author> = self.api.get(&format!("{}/assignees", repo(on)))?.read()?;
                if assignees.iter().all(|assignee| assignee.id != author.id) {
                    Ok(false)
                } else if self.all_teams_write(on)? {
                    Ok(true)
                } else {
                    Err(error.hint(
                        "Where a team only reads a repository, only its administrators can ask who writes.",
                    ))
                }
            }
            reply => {
                Ok(reply?.found::<Permission>()?.is_some_and(|found| WRITERS.contains(&&*found.permission)))
            }
        }
    }

    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String> {
        let posted =
            self.api.post(&format!("{}/issues/{number}/comments", repo(on)), &json!({ "body": body }))?;
        Ok(anchor(posted.accepted::<Comment>()?.id))
    }

    fn request_reviews(&self, on: &Hosted, number: u32, reviewers: &[String]) -> Result<()> {
        let path = format!("{}/pulls/{number}/requested_reviewers", repo(on));
        self.api.post(&path, &review_request(reviewers))?.accepted::<Value>().map(drop)
    }

    /// Gitea passes over a name that no label has, so the labels are read back.
    fn add_labels(&self, on: &Hosted, number: u32, labels: &[String]) -> Result<()> {
        let path = format!("{}/issues/{number}/labels", repo(on));
        let set: Option<Vec<Value>> = self.api.post(&path, &json!({ "labels": labels }))?.accepted()?;
        let is_set = |name: &&String| set.iter().flatten().any(|label| label["name"] == **name);
        let missing: Vec<_> = labels.iter().filter(|name| !is_set(name)).collect();
        if missing.is_empty() {
            return Ok(());
        }
        Err(Code::PullRequestRefused.because(format!("{} has no label {}.", on.path, text::listed(&missing))))
    }

    fn mark_ready(&self, on: &Hosted, pull: &Pull) -> Result<()> {
        let title = json!({ "title": ready_title(&pull.title, &["wip:", "[wip]"]) });
        let path = format!("{}/pulls/{}", repo(on), pull.request.number);
        self.api.write(reqwest::Method::PATCH, &path, &title)?.accepted::<Value>().map(drop)
    }
}

impl Gitea {
    fn all_teams_write(&self, on: &Hosted) -> Result<bool> {
        let reply = self.api.get(&format!("{}/teams", repo(on)))?;
        // That is the answer for a person's repository.
        if reply.status() == reqwest::StatusCode::METHOD_NOT_ALLOWED {
            return Ok(true);
        }
        let writes = |team: &Value| {
            team["units_map"]["repo.code"].as_str().is_some_and(|access| WRITERS.contains(&access))
        };
        Ok(reply.read::<Vec<Value>>()?.iter().all(writes))
    }
}

fn anchor(comment: i64) -> String {
    format!("issuecomment-{comment}")
}
