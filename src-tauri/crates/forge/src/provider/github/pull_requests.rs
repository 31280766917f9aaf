//! GitHub's API for existing pull requests: comments, reviews and labels.

use countersign_model::{Code, Result, Time, file::Side, pull_request::PostKind, repository::Hosted};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{ApiPull, Github, api_address, repo};
use crate::provider::{
    Issue, IssueApi, Pull,
    api::escaped,
    pull_requests::{Author, PullRequestApi, RemoteComment, review_request},
    response::Response,
};

/// The GraphQL mutation that marks a draft as ready, which the REST API cannot do.
const MARK_READY: &str = "mutation($id: ID!) { markPullRequestReadyForReview(input: { pullRequestId: $id }) { clientMutationId } }";
/// The GraphQL query for whether a reviewer can push, which anybody may ask.
const REVIEWER_CAN_PUSH: &str = "query($owner: String!, $name: String!, $number: Int!, $login: String!) { \
    repository(owner: $owner, name: $name) { pullRequest(number: $number) { \
    reviews(author: $login, last: 1) { nodes { authorCanPushToRepository } } } } }";
const LINE_COMMENT_ANCHOR: &str = "discussion_r";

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
    side: Option<String>,
    original_line: Option<u32>,
    original_commit_id: Option<String>,
    in_reply_to_id: Option<i64>,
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

impl LineComment {
    /// `submitted_at` is when its review made it visible.
    fn into_remote_comment(self, submitted_at: Option<Time>) -> RemoteComment {
        let Comment { id, user, body, created_at } = self.comment;
        let at = submitted_at.map_or(created_at, |at| at.max(created_at));
        let side = if self.side.as_deref() == Some("LEFT") { Side::Old } else { Side::New };
        RemoteComment::new(format!("{LINE_COMMENT_ANCHOR}{id}"), PostKind::LineComment, user, body, at)
            .on_line(self.path, (side, self.original_line), self.original_commit_id)
    }
}

impl Github {
    fn graphql(&self, query: &str, variables: &Value) -> Result<Response> {
        let graph = self.api.at(api_address(&self.url).trim_end_matches("/v3"));
        graph.post("/graphql", &json!({ "query": query, "variables": variables }))
    }

    /// Returns whether somebody who has reviewed a pull request can push. `None` if they have not reviewed it.
    fn reviewer_can_push(&self, on: &Hosted, number: u32, login: &str) -> Result<Option<bool>> {
        let (owner, name) = on.path.split_once('/').unwrap_or_default();
        let variables = json!({ "owner": owner, "name": name, "number": number, "login": login });
        let answer: Value = self.graphql(REVIEWER_CAN_PUSH, &variables)?.read()?;
        Ok(answer["data"]["repository"]["pullRequest"]["reviews"]["nodes"][0]["authorCanPushToRepository"]
            .as_bool())
    }
}

impl Comment {
    fn into_remote_comment(self) -> RemoteComment {
        RemoteComment::new(anchor(self.id), PostKind::Comment, self.user, self.body, self.created_at)
    }
}

impl IssueApi for Github {
    fn issue(&self, on: &Hosted, number: u32) -> Result<Option<Issue>> {
        self.api.get(&format!("{}/issues/{number}", repo(&on.path)))?.found()
    }

    fn issue_comments(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let comments = self.api.pages(&format!("{}/issues/{number}/comments?per_page=", repo(&on.path)))?;
        Ok(comments.into_iter().map(Comment::into_remote_comment).collect())
    }

    fn pull_text(&self, on: &Hosted, number: u32) -> Result<Option<Issue>> {
        self.api.get(&format!("{}/pulls/{number}", repo(&on.path)))?.found()
    }
}

impl PullRequestApi for Github {
    fn updated_pulls(&self, on: &Hosted, since: Time) -> Result<Vec<Pull>> {
        let path = format!("{}/pulls?state=all&sort=updated&direction=desc&per_page=", repo(&on.path));
        let all = self.api.pages_while(&path, |found: &ApiPull| found.updated_at >= since)?;
        Ok(all.into_iter().map(|found| self.to_pull(on, found)).collect())
    }

    fn posts(&self, on: &Hosted, number: u32) -> Result<Vec<RemoteComment>> {
        let repo = repo(&on.path);
        let mut posts = self.issue_comments(on, number)?;
        let reviews: Vec<Review> = self.api.pages(&format!("{repo}/pulls/{number}/reviews?per_page="))?;
        let mut line_comments: Vec<LineComment> =
            self.api.pages(&format!("{repo}/pulls/{number}/comments?per_page="))?;
        for Review { id, user, body, state, submitted_at } in reviews {
            let Some(at) = submitted_at.filter(|_| state != "PENDING") else { continue };
            let kind = match state.as_str() {
                "APPROVED" => PostKind::Approval,
                "CHANGES_REQUESTED" => PostKind::ChangesRequested,
                _ => PostKind::Review,
            };
            posts.push(RemoteComment::new(format!("pullrequestreview-{id}"), kind, user, body, at));
            let its_own = line_comments.extract_if(.., |comment| comment.pull_request_review_id == Some(id));
            posts.extend(its_own.map(|comment| comment.into_remote_comment(Some(at))));
        }
        let of_no_review =
            line_comments.into_iter().filter(|comment| comment.pull_request_review_id.is_none());
        posts.extend(of_no_review.map(|comment| comment.into_remote_comment(None)));
        Ok(posts)
    }

    /// Only those who can push may ask about another's permission, which the owner of a fork cannot.
    fn can_write(&self, on: &Hosted, number: u32, author: &Author) -> Result<bool> {
        let path = format!("{}/collaborators/{}/permission", repo(&on.path), escaped(&author.login));
        match self.api.get(&path) {
            Err(error) if error.code == Code::PermissionDenied => {
                self.reviewer_can_push(on, number, &author.login)?.ok_or_else(|| {
                    error.hint("Without push access, GitHub says so only of those who submit a review.")
                })
            }
            response => {
                let found: Option<Value> = response?.found()?;
                Ok(found
                    .is_some_and(|found| found["permission"] == "write" || found["permission"] == "admin"))
            }
        }
    }

    fn reply(&self, on: &Hosted, number: u32, body: &str) -> Result<String> {
        let path = format!("{}/issues/{number}/comments", repo(&on.path));
        Ok(anchor(self.api.post(&path, &json!({ "body": body }))?.accepted::<Comment>()?.id))
    }

    fn reply_in_thread(&self, on: &Hosted, number: u32, post: &str, body: &str) -> Result<Option<String>> {
        let Some(id) = post.strip_prefix(LINE_COMMENT_ANCHOR) else { return Ok(None) };
        let comments = format!("{}/pulls/{number}/comments", repo(&on.path));
        let all: Vec<LineComment> = self.api.pages(&format!("{comments}?per_page="))?;
        let Some(answered) = all.iter().find(|it| it.comment.id.to_string() == id) else { return Ok(None) };
        // Only the first comment of a thread takes replies.
        let path = format!("{comments}/{}/replies", answered.in_reply_to_id.unwrap_or(answered.comment.id));
        let posted: Comment = self.api.post(&path, &json!({ "body": body }))?.accepted()?;
        Ok(Some(format!("{LINE_COMMENT_ANCHOR}{}", posted.id)))
    }

    fn request_reviews(&self, on: &Hosted, number: u32, reviewers: &[String]) -> Result<()> {
        let path = format!("{}/pulls/{number}/requested_reviewers", repo(&on.path));
        self.api.post(&path, &review_request(reviewers))?.accepted::<Value>().map(drop)
    }

    fn add_labels(&self, on: &Hosted, number: u32, labels: &[String]) -> Result<()> {
        let path = format!("{}/issues/{number}/labels", repo(&on.path));
        self.api.post(&path, &json!({ "labels": labels }))?.accepted::<Value>().map(drop)
    }

    fn mark_ready(&self, _: &Hosted, pull: &Pull) -> Result<()> {
        let reply = self.graphql(MARK_READY, &json!({ "id": pull.node }))?;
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
