//! The session behind a card: how feedback reaches it, and the owner's prompts. This is for the window. It is no
//! part of [`Card`](crate::card::Card), so that no agent can read a prompt.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::PathBuf,
};

use countersign_journal::{Home, Journal, Lock};
use countersign_model::{
    ChangeSetId, FeedbackId, ProposalId, Result,
    change_set::ChangeSet,
    feedback::{FeedbackState, Subject},
    proposal::Proposal,
    record::Record,
    repository::Access,
    secret,
    session::{Prompt, Session, SessionClient, SessionLink, SessionState},
};
use serde::Serialize;
use specta::Type;

use crate::listening::is_listening;

const OUTPUT_BYTES: u64 = 1500;

/// What a request for changes does to the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Type)]
#[serde(rename_all = "snake_case")]
pub enum Reach {
    /// No session is known. The feedback comes with the agent's next call.
    Nobody,
    /// An agent waits in a call, and gets it at once.
    Listening,
    /// The session is idle, and starts a turn.
    Wakes,
    /// The session is told when its turn ends.
    Working,
    /// The session is idle and cannot be woken. It is told with the owner's next prompt.
    Open,
    /// The session has ended, and can be resumed.
    Ended,
}

#[derive(Clone, Debug, Serialize, Type)]
pub struct SessionView {
    pub reach: Reach,
    /// The name of the session's agent, if one is known.
    pub agent: Option<String>,
    pub sandboxed: bool,
    /// The prompts that led to this version and the earlier ones, oldest first.
    pub prompts: Vec<Prompt>,
    /// The end of what the client printed, if Countersign started it and it left the feedback unread.
    pub output: Option<String>,
}

/// The session that a change set's feedback is for.
pub struct Recipient {
    pub session: Session,
    pub link: SessionLink,
}

impl SessionView {
    pub fn read(home: &Home, id: ProposalId) -> Result<Self> {
        let card: Proposal = home.journal.get(&id)?;
        let change_set: ChangeSet = home.journal.get(&card.change_set_id)?;
        let link = home.journal.find::<SessionLink>(&change_set.id)?;
        let mut prompts = link.map(|link| link.prompts).unwrap_or_default();
        prompts.retain(|prompt| prompt.version <= card.version);
        let Some(recipient) = Recipient::of(&home.journal, &change_set)? else {
            let reach = if is_listening(home, change_set.id) { Reach::Listening } else { Reach::Nobody };
            return Ok(Self { reach, agent: None, sandboxed: false, prompts, output: None });
        };
        let reach = recipient.reach(home);
        let unread = unread_requests(&home.journal, change_set.id)?;
        let output =
            unread.last().filter(|_| reach != Reach::Working).and_then(|id| end_of_output(home, *id));
        let Session { agent, sandboxed, .. } = recipient.session;
        Ok(Self { reach, agent: Some(agent), sandboxed, prompts, output })
    }
}

impl Recipient {
    pub fn of(journal: &Journal, change_set: &ChangeSet) -> Result<Option<Self>> {
        let link = journal.find::<SessionLink>(&change_set.id)?.filter(|link| link.is_current(change_set));
        let Some(link) = link else { return Ok(None) };
        let session: Session = journal.get(&link.session)?;
        let access = journal.access(change_set.repository_id, &session.agent)?;
        Ok(access.is_none_or(|access| access == Access::Propose).then_some(Self { session, link }))
    }

    pub fn reach(&self, home: &Home) -> Reach {
        let Session { client, sandboxed, sandbox_checkout, state, .. } = self.session;
        let key = self.session.key();
        let has_waiter = Lock::SessionWaiter(&key).is_held(home);
        match state {
            SessionState::Waiting | SessionState::Idle if has_waiter => Reach::Wakes,
            _ if !has_waiter && is_listening(home, self.link.change_set_id) => Reach::Listening,
            _ if Lock::SessionResumed(&key).is_held(home) => Reach::Working,
            SessionState::Working => Reach::Working,
            SessionState::Idle if client == SessionClient::Codex && !sandboxed => Reach::Wakes,
            SessionState::Idle => Reach::Open,
            _ if sandboxed && sandbox_checkout.is_none() => Reach::Nobody,
            SessionState::Waiting | SessionState::Ended => Reach::Ended,
        }
    }
}

/// Returns the requests for changes that no agent has read. A rejection or an amendment starts no turn.
pub fn unread_requests(journal: &Journal, change_set: ChangeSetId) -> Result<Vec<FeedbackId>> {
    let mut feedback = journal.feedback_of(change_set)?;
    feedback.retain(|it| it.state == FeedbackState::Unread && it.subject == Subject::ChangesRequested);
    Ok(feedback.iter().map(|it| it.id).collect())
}

/// Returns the file for the output of a client that is started for this request.
pub fn output_file(home: &Home, request: FeedbackId) -> PathBuf {
    home.scratch_folder().join(format!("resumed-{request}.log"))
}

fn end_of_output(home: &Home, request: FeedbackId) -> Option<String> {
    let mut file = File::open(output_file(home, request)).ok()?;
    file.seek(SeekFrom::Start(file.metadata().ok()?.len().saturating_sub(OUTPUT_BYTES))).ok()?;
    let mut end = Vec::new();
    file.take(OUTPUT_BYTES).read_to_end(&mut end).ok()?;
    Some(secret::mask(String::from_utf8_lossy(&end).trim()))
}
