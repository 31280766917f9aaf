//! The conversations in which agents propose, as their clients' hooks report them.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    ChangeSetId, CheckoutId, FeedbackId, SessionId, Time, change_set::ChangeSet, record::record, secret, text,
};

const MAX_PROMPT_CHARACTERS: usize = 4000;
const MAX_PROMPTS_OF_VERSION: usize = 5;
const MAX_PROMPTS_OF_CHANGE_SET: usize = 20;
const WAKE_UP: &str = "The owner has requested changes in Countersign.";

/// A client whose sessions can be resumed. It is displayed as its program's name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SessionClient {
    Claude,
    Codex,
    Gemini,
}

/// One conversation of an agent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub client: SessionClient,
    pub id: SessionId,
    pub agent: String,
    /// Whether it runs in Countersign's sandbox, and so must be resumed there.
    pub sandboxed: bool,
    /// The checkout that its sandbox was started in. A session on another machine has none, and cannot be resumed.
    pub sandbox_checkout: Option<CheckoutId>,
    pub state: SessionState,
    /// When a hook last reported on it.
    pub at: Time,
    /// The owner's prompts since its last proposal.
    pub prompts: Vec<String>,
}

// The key keeps a confined agent from naming a session that is not its own.
record!(Session, "sessions", "session", |session| -> String {
    let place = if session.sandboxed { "sandbox" } else { "host" };
    format!("{place}/{}/{}/{}", session.agent.to_lowercase(), session.client, session.id)
});

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum SessionState {
    Working,
    /// It is between turns, and no hook waits for feedback.
    Idle,
    /// It is between turns, and a hook waits for feedback. If that hook is gone, so is the client.
    Waiting,
    Ended,
}

/// The session that a change set came from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionLink {
    pub change_set_id: ChangeSetId,
    /// The session's key.
    pub session: String,
    pub checkout_id: CheckoutId,
    /// Where in the checkout the client was started.
    pub folder: String,
    /// The change set's `composed_seq` when the session proposed.
    pub composed_seq: u32,
    pub prompts: Vec<Prompt>,
    /// The feedback that the session has been woken for, so that it is woken once.
    pub announced: Vec<FeedbackId>,
}

record!(SessionLink, "session_links", "session", |link| -> ChangeSetId { link.change_set_id });

/// What the owner told an agent. Only the window shows it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Prompt {
    /// The version that followed it.
    pub version: u32,
    pub text: String,
}

impl Session {
    /// Keeps a prompt for the next proposal, unless it is a client's notice or a wake-up.
    pub fn add_prompt(&mut self, prompt: &str) {
        let prompt = prompt.trim();
        if !prompt.is_empty() && !is_wake_up(prompt) && !prompt.starts_with("<task-notification>") {
            self.prompts.push(text::shortened(&secret::mask(prompt), MAX_PROMPT_CHARACTERS));
            keep_first_and_latest(&mut self.prompts, MAX_PROMPTS_OF_VERSION);
        }
    }
}

impl SessionLink {
    /// Whether the session made the agents' newest version of an open change set. If another agent has made one
    /// since, the feedback is that agent's.
    pub fn is_current(&self, change_set: &ChangeSet) -> bool {
        change_set.is_open() && change_set.composed_seq == self.composed_seq
    }

    pub fn add_prompts(&mut self, version: u32, prompts: Vec<String>) {
        self.prompts.extend(prompts.into_iter().map(|text| Prompt { version, text }));
        keep_first_and_latest(&mut self.prompts, MAX_PROMPTS_OF_CHANGE_SET);
    }
}

/// The first prompt usually states the task.
fn keep_first_and_latest<T>(prompts: &mut Vec<T>, most: usize) {
    if prompts.len() > most {
        prompts.drain(1..=prompts.len() - most);
    }
}

/// Returns what wakes an agent. It arrives as the user's words, so it holds nothing that anybody wrote.
pub fn wake_up(change_sets: &[ChangeSetId]) -> String {
    let ids: Vec<_> = change_sets.iter().map(ChangeSetId::to_string).collect();
    format!(
        "{WAKE_UP} Call read_change_set with change_set_id {}, address the owner's feedback in the result, and \
         propose again with publish_changes and the same change_set_id.",
        ids.join(" and with ")
    )
}

pub fn is_wake_up(prompt: &str) -> bool {
    prompt.contains(WAKE_UP)
}
