//! The table of tools. Each row parses, makes one call to the engine, and presents.

use countersign_engine::agent::{Agent, Audience, ToolResult, page_of_card};
use countersign_model::{Result, repository::PublishTo, run::Role};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::arguments;

pub(crate) fn all() -> Vec<Tool> {
    vec![
        Tool::new(
            "list_repositories",
            ToolEffect::Reads,
            "List the repositories you may use, with their ids and policy. For the one you were started \
             in, also its checkouts and the current workspace_digest.",
            Agent::list_repositories,
        ),
        Tool::new(
            "read_repository",
            ToolEffect::Reads,
            "List a folder or read a file, on the target branch or in a change set. It does not see \
             unproposed edits. While there is a next_cursor, there is more.",
            Agent::read_repository,
        ),
        Tool::new(
            "read_change_set",
            ToolEffect::Reads,
            "Read a change set's card: state, findings, events, the pull request with its comments and failed CI logs, and the owner's feedback \
             (path, line, quote, text). To wait for the owner, pass the last result's last_seq as after_seq, with wait_seconds.",
            Agent::read_change_set,
        ),
        Tool::new(
            "propose_file_import",
            ToolEffect::Composes,
            "Write whole text files into a change set, with no checkout. The owner sees nothing until you \
             pass the returned version and composition_oid to propose_provider_publication.",
            |agent, request| page_of_card(&agent.propose_file_import(request)?),
        ),
        Tool::new(
            "edit_files",
            ToolEffect::Composes,
            "Like propose_file_import, for files that exist: replace text in one, delete or move it, or change \
             its executable bit.",
            |agent, request| page_of_card(&agent.edit_files(request)?),
        ),
        Tool::new(
            "propose_provider_publication",
            ToolEffect::Proposes,
            "Ask the owner to push one exact version of a change set to its dedicated branch and open a \
             draft pull request. Use it after propose_file_import. Returns a pending card at once.",
            |agent, request| page_of_card(&agent.propose_publication(request, PublishTo::Remote)?),
        ),
        Tool::new(
            "propose_native_publication",
            ToolEffect::Proposes,
            "Like propose_provider_publication, but the branch is written into the owner's clone, and nothing \
             leaves the machine.",
            |agent, request| page_of_card(&agent.propose_publication(request, PublishTo::Clone)?),
        ),
        Tool::new(
            "publish_changes",
            ToolEffect::Proposes,
            "Use instead of git push. Folds this checkout's changes, committed or not, into one commit, and \
             asks the owner to push it and open a draft pull request. Only message is needed: a title, then the \
             description in Markdown, following the repository's pull request template if it has one. Returns a \
             pending card at once; call again after further edits to replace it.",
            |agent, request| page_of_card(&agent.publish_changes(request)?),
        ),
        Tool::new(
            "withdraw_proposal",
            ToolEffect::Records,
            "Take back a pending proposal. The change set and its versions stay.",
            |agent, request| page_of_card(&agent.withdraw_proposal(request)?),
        ),
        Tool::new(
            "propose_reply",
            ToolEffect::Proposes,
            "Reply on this run's pull request, once the owner allows it. Without this call, your last message is the reply.",
            |agent, request| page_of_card(&agent.propose_reply(request)?),
        ),
        Tool::new(
            "list_workspaces",
            ToolEffect::Reads,
            "List the workspaces of repositories that you may use, their latest tasks, and the agents that Countersign can start.",
            Agent::list_workspaces,
        ),
        Tool::new(
            "start_task",
            ToolEffect::Proposes,
            "Have Countersign start agents on a task across a workspace's repositories, or give a task a follow-up. It ends in one delivery card, which only the owner approves. Returns at once.",
            Agent::start_task,
        ),
        Tool::new(
            "read_task",
            ToolEffect::Reads,
            "Read a task: its stage, checkpoint, review, answer and pull requests. Each repository's change_set_id works with read_repository and edit_files.",
            Agent::read_task,
        ),
        Tool::new(
            "submit_review",
            ToolEffect::Records,
            "Give your verdict on the checkpoint that you were started for. Call it once. Nothing that you print counts as a verdict.",
            Agent::submit_review,
        ),
    ]
}

/// The kind of effect that a tool has. Clients decide from this whether to ask before calling it.
#[derive(Clone, Copy, PartialEq)]
enum ToolEffect {
    Reads,
    /// Changes only the journal, and destroys nothing.
    Records,
    /// Changes a change set, on this machine.
    Composes,
    /// Asks the owner for an effect outside Countersign.
    Proposes,
}

type Call = dyn Fn(&Agent, JsonObject) -> Result<ToolResult> + Send;

pub(crate) struct Tool {
    pub name: &'static str,
    effect: ToolEffect,
    description: &'static str,
    schema: fn() -> JsonObject,
    pub call: Box<Call>,
}

impl Tool {
    /// Defines a tool. The request's type gives both the advertised schema and the parser, so they cannot
    /// differ.
    fn new<Request: DeserializeOwned + JsonSchema + 'static, Output: Into<ToolResult> + 'static>(
        name: &'static str,
        effect: ToolEffect,
        description: &'static str,
        call: fn(&Agent, &Request) -> Result<Output>,
    ) -> Self {
        let call =
            Box::new(move |agent: &Agent, input| call(agent, &arguments::parse(input)?).map(Into::into));
        Self { name, effect, description, schema: arguments::schema::<Request>, call }
    }

    /// Whether to list the tool for this audience. This is only a convenience: the engine refuses the others,
    /// whoever calls them.
    pub fn is_listed(&self, audience: Audience) -> bool {
        let has_tasks = audience == Audience::Ordinary { workspaces: true };
        match self.name {
            "propose_reply" => audience == Audience::OnChangeSet,
            "list_workspaces" | "start_task" => has_tasks,
            "read_task" => has_tasks || matches!(audience, Audience::OnTask(_)),
            "submit_review" => audience == Audience::OnTask(Role::Reviewer),
            _ => self.effect == ToolEffect::Reads || matches!(audience, Audience::Ordinary { .. }),
        }
    }

    pub fn listing(&self) -> rmcp::model::Tool {
        let annotations = ToolAnnotations::new()
            .read_only(self.effect == ToolEffect::Reads)
            .destructive(matches!(self.effect, ToolEffect::Composes | ToolEffect::Proposes))
            .open_world(self.effect == ToolEffect::Proposes);
        rmcp::model::Tool::new(self.name, self.description, (self.schema)()).with_annotations(annotations)
    }
}
