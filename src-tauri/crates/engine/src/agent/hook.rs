//! What a client's hooks ask of the journal: recording a session, and waking it when there is feedback.

use std::{fs::File, mem, thread};

use countersign_journal::{Journal, Lock};
use countersign_model::{
    ChangeSetId, ProposalId, Result, SessionId, Time,
    change_set::ChangeSet,
    path::RepoPath,
    proposal::Proposal,
    record::Record,
    repository::{Access, Repository},
    session,
    session::{Session, SessionClient, SessionLink, SessionState},
    socket::AgentSocket,
};
use serde::{Deserialize, Serialize};

use super::{Agent, read::POLL};
use crate::{listening, session::unread_requests};

/// How many of the ids in a tool's result are looked up.
const MAX_CANDIDATES: usize = 100;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HookRequest {
    pub client: SessionClient,
    pub session_id: SessionId,
    pub event: HookEvent,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HookEvent {
    Started,
    /// A turn begins.
    Prompted {
        prompt: String,
    },
    /// The agent is about to read a change set, and has named none.
    Reading,
    /// A call that proposes has answered. `candidates` are the ids in its result, and `folder` is where in the
    /// checkout the client was started.
    Proposed {
        candidates: Vec<ProposalId>,
        folder: String,
    },
    /// A turn has ended. With `wait`, the answer comes only when there is feedback or can be none.
    Stopped {
        wait: bool,
    },
    Ended,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum HookAnswer {
    Nothing,
    /// The checkout's latest change set.
    Latest {
        change_set_id: ChangeSetId,
    },
    /// The owner has requested changes to these.
    Feedback {
        change_sets: Vec<ChangeSetId>,
    },
}

impl Agent {
    /// Answers one of a client's hooks. The request reaches only this agent's own sessions.
    pub fn hook(&self, request: &HookRequest) -> Result<HookAnswer> {
        // A run is neither woken nor resumed.
        if self.run.is_some() {
            return Ok(HookAnswer::Nothing);
        }
        let new = Session {
            client: request.client,
            id: request.session_id,
            agent: self.name.clone(),
            sandboxed: self.socket.is_some(),
            sandbox_checkout: self.socket.as_ref().and_then(AgentSocket::sandbox_checkout),
            state: SessionState::Working,
            at: Time::now(),
            prompts: Vec::new(),
        };
        let key = new.key();
        if matches!(request.event, HookEvent::Proposed { .. } | HookEvent::Stopped { .. }) {
            self.link_session(new.clone(), &self.proposed_in_sandbox()?, "")?;
        }
        match &request.event {
            // A client also reports a start in the middle of a turn, when it has compacted its history.
            HookEvent::Started => self.update_session(&key, |session| {
                if session.state != SessionState::Working {
                    session.state = SessionState::Idle;
                }
            })?,
            HookEvent::Prompted { prompt } => return self.begin_turn(new, prompt),
            HookEvent::Reading => return self.latest_change_set(),
            HookEvent::Proposed { candidates, folder } => self.link_session(new, candidates, folder)?,
            HookEvent::Stopped { wait: true } if !self.change_sets_of(&key)?.is_empty() => {
                return self.wait_for_feedback(&key);
            }
            HookEvent::Stopped { .. } => {
                self.update_session(&key, |session| session.state = SessionState::Idle)?;
                return self.announce_feedback(&key);
            }
            HookEvent::Ended => self.update_session(&key, |session| {
                session.state = SessionState::Ended;
                session.prompts.clear();
            })?,
        }
        Ok(HookAnswer::Nothing)
    }

    /// Records the prompt, unless the agent cannot propose from where it is.
    fn begin_turn(&self, new: Session, prompt: &str) -> Result<HookAnswer> {
        let key = new.key();
        if self.linked_repository()?.is_none() {
            self.update_session(&key, |session| session.state = SessionState::Working)?;
            return Ok(HookAnswer::Nothing);
        }
        self.home.journal.write_as_agent(&self.name, |tx| {
            let mut session = Session { state: SessionState::Working, ..tx.find(&key)?.unwrap_or(new) };
            session.add_prompt(prompt);
            tx.record_session(&session)
        })?;
        if session::is_wake_up(prompt) { Ok(HookAnswer::Nothing) } else { self.announce_feedback(&key) }
    }

    /// Returns the checkout's cards that this agent has proposed since its sandbox started. The agent may have cut
    /// their ids from the output of its push.
    fn proposed_in_sandbox(&self) -> Result<Vec<ProposalId>> {
        let socket = self.socket.as_ref().filter(|socket| socket.sandbox_checkout().is_some());
        let (Some(socket), Some(checkout)) = (socket, &self.checkout) else { return Ok(Vec::new()) };
        let Some(repository) = self.linked_repository()? else { return Ok(Vec::new()) };
        let mut cards = self.home.journal.pending_of(repository.id)?;
        cards.retain(|card| card.created_at >= socket.opened_at && card.agent == self.name);
        let latest = self.home.journal.latest_of_checkout(repository.id, checkout.id(), 1)?;
        Ok(cards
            .iter()
            .map(|card| card.id)
            .filter(|id| latest.iter().any(|it| it.proposal_id == Some(*id)))
            .collect())
    }

    fn latest_change_set(&self) -> Result<HookAnswer> {
        let Some((repository, checkout)) = self.linked_repository()?.zip(self.checkout.as_ref()) else {
            return Ok(HookAnswer::Nothing);
        };
        let latest = self.home.journal.latest_of_checkout(repository.id, checkout.id(), 1)?.pop();
        Ok(latest.map_or(HookAnswer::Nothing, |latest| HookAnswer::Latest { change_set_id: latest.id }))
    }

    /// Records the session as the source of the newest card among `candidates`. The first session to report a
    /// version keeps it.
    fn link_session(&self, new: Session, candidates: &[ProposalId], folder: &str) -> Result<()> {
        if candidates.is_empty() {
            return Ok(());
        }
        let folder = RepoPath::scope(folder)?.map(|path| path.as_str().to_owned()).unwrap_or_default();
        let Some((repository, checkout)) = self.linked_repository()?.zip(self.checkout.as_ref()) else {
            return Ok(());
        };
        self.home.journal.write_as_agent(&self.name, |tx| {
            let mut own = Vec::new();
            for id in candidates.iter().take(MAX_CANDIDATES) {
                let Some(card) = tx.find::<Proposal>(id)? else { continue };
                let change_set: ChangeSet = tx.get(&card.change_set_id)?;
                let is_own = match change_set.checkout_id() {
                    Some(id) => id == checkout.id(),
                    None => change_set.task_id().is_none() && card.agent.eq_ignore_ascii_case(&self.name),
                };
                if is_own
                    && change_set.repository_id == repository.id
                    && change_set.proposal_id == Some(card.id)
                {
                    own.push(change_set);
                }
            }
            let Some(change_set) = own.into_iter().max_by_key(|it| it.composed_seq) else { return Ok(()) };
            let earlier = tx.find::<SessionLink>(&change_set.id)?;
            if earlier.as_ref().is_some_and(|link| link.composed_seq == change_set.composed_seq) {
                return Ok(());
            }
            let (prompts, announced) = earlier.map(|link| (link.prompts, link.announced)).unwrap_or_default();
            let mut session = tx.find(&new.key())?.unwrap_or(new);
            let mut link = SessionLink {
                change_set_id: change_set.id,
                session: session.key(),
                checkout_id: checkout.id(),
                folder,
                composed_seq: change_set.composed_seq,
                prompts,
                announced,
            };
            link.add_prompts(change_set.version, mem::take(&mut session.prompts));
            tx.record_session(&session)?;
            tx.link_session(&link)
        })
    }

    /// Waits until there is feedback, the session has ended or its change sets have. Each turn's end starts a
    /// hook, and the first one waits for them all.
    fn wait_for_feedback(&self, key: &str) -> Result<HookAnswer> {
        let journal = &self.home.journal;
        let waiter = Lock::SessionWaiter(key).try_acquire_past_probes(&self.home)?;
        self.update_session(key, |session| {
            if session.state != SessionState::Ended {
                session.state = SessionState::Waiting;
            }
        })?;
        if waiter.is_none() {
            return Ok(HookAnswer::Nothing);
        }
        let mut seen = None;
        let mut listening: Vec<File> = Vec::new();
        while !(self.client_disconnected)() {
            let Some(session) = journal.find::<Session>(&key.to_owned())? else { break };
            let now = Some((journal.last_seq()?, session.at));
            // A run that is queued together with the request has time to show.
            thread::sleep(POLL);
            if mem::replace(&mut seen, now) != now {
                let change_sets = self.change_sets_of(key)?;
                if session.state == SessionState::Ended || change_sets.is_empty() {
                    break;
                }
                let answer = self.announce_feedback(key)?;
                if answer != HookAnswer::Nothing {
                    return Ok(answer);
                }
                listening =
                    change_sets.iter().filter_map(|id| listening::announce(&self.home, *id)).collect();
            }
        }
        drop(listening);
        Ok(HookAnswer::Nothing)
    }

    /// Returns the session's change sets that have a request for changes which it has not been told of, and
    /// records that it now has.
    fn announce_feedback(&self, key: &str) -> Result<HookAnswer> {
        let unannounced = |journal: &Journal| -> Result<Vec<SessionLink>> {
            let mut links = Vec::new();
            for id in self.change_sets_of(key)? {
                let link: SessionLink = journal.get(&id)?;
                let unread = unread_requests(journal, id)?;
                let is_given_to_run =
                    journal.latest_runs(Some(id), 1)?.iter().any(|run| run.state().is_under_way());
                if !is_given_to_run && unread.iter().any(|id| !link.announced.contains(id)) {
                    links.push(SessionLink { announced: unread, ..link });
                }
            }
            Ok(links)
        };
        if unannounced(&self.home.journal)?.is_empty() {
            return Ok(HookAnswer::Nothing);
        }
        self.home.journal.write_as_agent(&self.name, |tx| {
            let links = unannounced(tx)?;
            if links.is_empty() {
                return Ok(HookAnswer::Nothing);
            }
            links.iter().try_for_each(|link| tx.link_session(link))?;
            tx.record_session(&Session { state: SessionState::Working, ..tx.get(&key.to_owned())? })?;
            Ok(HookAnswer::Feedback { change_sets: links.iter().map(|link| link.change_set_id).collect() })
        })
    }

    /// Returns the change sets whose feedback is for this session.
    fn change_sets_of(&self, key: &str) -> Result<Vec<ChangeSetId>> {
        let journal = &self.home.journal;
        let mut ids = Vec::new();
        for link in journal.links_of_session(key)? {
            let change_set: ChangeSet = journal.get(&link.change_set_id)?;
            if link.is_current(&change_set)
                && self.access(&journal.get(&change_set.repository_id)?)? == Access::Propose
            {
                ids.push(change_set.id);
            }
        }
        Ok(ids)
    }

    /// Changes a session, if it is recorded.
    fn update_session(&self, key: &str, change: impl FnOnce(&mut Session)) -> Result<()> {
        let key = key.to_owned();
        if self.home.journal.find::<Session>(&key)?.is_none() {
            return Ok(());
        }
        self.home.journal.write_as_agent(&self.name, |tx| {
            let Some(mut session) = tx.find(&key)? else { return Ok(()) };
            change(&mut session);
            tx.record_session(&session)?;
            tx.forget_unused_sessions()
        })
    }

    /// Returns the checkout's repository, if the agent may propose in it. Unlike a tool, a hook does not ask
    /// the owner to link a clone.
    fn linked_repository(&self) -> Result<Option<Repository>> {
        let Some(checkout) = &self.checkout else { return Ok(None) };
        let Some(repository) = self.repository_of(checkout)? else { return Ok(None) };
        Ok((self.access(&repository)? == Access::Propose).then_some(repository))
    }
}
