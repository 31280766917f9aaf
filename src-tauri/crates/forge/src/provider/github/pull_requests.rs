//! GitHub's API for existing pull requests: CI, comments and reviews.

use countersign_model::{
    Code, ObjectId, Result, Time,
    pull_request::{Ci, CiResult, PostKind},
    repository::Hosted,
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Github, api_address, repo};
use crate::provider::{
    Pull,
    api::escaped,
    pull_requests::{Author, PullRequestApi, RemoteComment, ci_result, collect_ci},
};

/// The GraphQL mutation that marks a draft as ready, which the REST API cannot do.
const MARK_READY: &str = "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";

#[derive(Deserialize)]
struct Status {
    context: String,
    state: String,
    target_url: Option<String>,
}

/// A check run, or a run of a workflow.
#[derive(Deserialize)]
struct Job {
    name: Option<String>,
    status: Option<String>,
    conclusion: Option<String>,
    html_url: Option<String>,
}

#[derive(Deserialize)]
struct Comment {
    id: i64,
    user: Option<Author>,
    body: Option<String>,
    created_at: Time,
}

#[derive(Deserialize)]
struct LineComment {
    #[serde(flatten)]
    comment: Comment,
    pull_request_review_id: Option<i64>,
    path: String,
    line: Option<u32>,
    original_line: Option<u32>,
}

#[derive(Deserialize)]
struct Review {
    id: i64,
    user: Option<Author>,
    body: Option<String>,
    state: String,
    /// A pending review has none.
    submitted_at: Option<Time>,
}

impl Github {
    fn jobs(&self, path: &str, list: &str) -> Result<Vec<CiResult>> {
        let result = |Job { name, status, conclusion, html_url }| {
            ci_result(name.unwrap_or_default(), &conclusion.or(status).unwrap_or_default(), html_url)
        };
        Ok(self.api.pages_of(path, list)?.into_iter().map(result).collect())
    }
}

impl PullRequestApi for Github {
    fn open_pulls(&self, on: &Hosted) -> Result<Vec<Pull>> {
        let all = self.api.pages(&format!("{}/pulls?state=open&per_page=", repo(&on.path)))?;
        Ok(all.into_iter().map(|found| self.to_pull(on, found)).collect())
    }

    fn ci(&self, on: &Hosted, _: u32, commit: ObjectId) -> Ci {
        let repo = repo(&on.path);
        let result = |status: Status| ci_result(status.context, &status.state, status.target_url);
        let statuses = self.api.pages_of(&format!("{repo}/commits/{commit}/status?per_page="), "/statuses");
        let checks = self.jobs(&format!("{repo}/commits/{commit}/check-runs?per_page="), "/check_runs");
        // A fine-grained token cannot read check runs. It may read the workflows among them.
        let workflows = checks.as_ref().is_err_and(|error| error.code == Code::AuthFailed).then(|| {
            self.jobs(&format!("{repo}/actions/runs?head_sha={commit}&per_page="), "/workflow_runs")
        });
        collect_ci(
            commit,
            workflows.into_iter().chain([statuses.map(|all| all.into_iter().map(result).collect()), checks]),
        )
    }

    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let repo = repo(&on.path);
        let comments: Vec<Comment> = self.api.pages(&format!("{repo}/issues/{number}/comments?per_page="))?;
        let convert = |comment: Comment| {
            RemoteComment::new(
                anchor(comment.id),
                PostKind::Comment,
                comment.user,
                comment.body,
                comment.created_at,
            )
        };
        let mut posts: Vec<_> = comments.into_iter().map(convert).collect();
        let reviews: Vec<Review> = self.api.pages(&format!("{repo}/pulls/{number}/reviews?per_page="))?;
        let mut line_comments: Vec<LineComment> = if reviews.is_empty() {
            Vec::new()
        } else {
            self.api.pages(&format!("{repo}/pulls/{number}/comments?per_page="))?
        };
        for Review { id, user, body, state, submitted_at } in reviews {
            let Some(at) = submitted_at.filter(|_| state != "PENDING") else { continue };
            let kind = match state.as_str() {
                "APPROVED" => PostKind::Approval,
                "CHANGES_REQUESTED" => PostKind::ChangesRequested,
                _ => PostKind::Review,
            };
            posts.push(RemoteComment::new(format!("pullrequestreview-{id}"), kind, user, body, at));
            for line_comment in
                line_comments.extract_if(.., |comment| comment.pull_request_review_id == Some(id))
            {
                let Comment { id, user, body, created_at } = line_comment.comment;
                let comment =
                    RemoteComment::new(format!("discussion_r{id}"), kind, user, body, created_at.max(at));
                posts.push(
                    comment.on_line(line_comment.path, line_comment.line.or(line_comment.original_line)),
                );
            }
        }
        Ok(posts)
    }

    fn can_write(&self, on: &Hosted, author: &Author) -> Result<bool> {
        let path = format!("{}/collaborators/{}/permission", repo(&on.path), escaped(&author.login));
        let found: Option<Value> = self.api.get(&path)?.found()?;
        Ok(found.is_some_and(|found| found["permission"] == "write" || found["permission"] == "admin"))
    }

    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String> {
        let path = format!("{}/issues/{number}/comments", repo(&on.path));
        Ok(anchor(self.api.post(&path, &json!({ "body": body }))?.accepted::<Comment>()?.id))
    }

    fn mark_ready(&self, _: &Hosted, pull: &Pull) -> Result<()> {
        let graph = self.api.at(api_address(&self.url).trim_end_matches("/v3"));
        let reply =
            graph.post("/graphql", &json!({ "query": MARK_READY, "variables": { "id": pull.node } }))?;
        // Its failures come with the status 200.
        if reply.explanation().is_empty() {
            reply.accepted::<Value>().map(drop)
        } else {
            Err(reply.refusal(Code::PullRequestRefused))
        }
    }
}

fn anchor(comment: i64) -> String {
    format!("issuecomment-{comment}")
}
