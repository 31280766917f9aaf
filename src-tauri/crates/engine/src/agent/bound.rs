//! Binds an agent to the run that started it, which limits it to that run's change set and role.

use std::path::Path;

use countersign_journal::{Home, Journal};
use countersign_model::{
    ChangeSetId, Code, Error, RepositoryId, Result, RunId,
    change_set::ChangeSet,
    proposal::Proposal,
    repository::Access,
    run::{Role, Run, RunState},
    task::Workspace,
};

use super::{Agent, Answer, request::ProposeReply};
use crate::{reply, run};

/// The most replies that one run may propose. One is normally enough, so more suggests a loop.
const MAX_REPLIES: usize = 3;

/// The kind of client that a server lists its tools for.
#[derive(Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Audience {
    Ordinary { workspaces: bool },
    OnChangeSet,
    OnTask(Role),
}

impl Audience {
    /// Determines the audience. If the home cannot be read, falls back to a default and leaves the first call
    /// to report the error.
    pub fn of(home: &Path, run: Option<&str>) -> Self {
        let look_up = || -> Result<Self> {
            let journal = Home::open(home)?.journal;
            Ok(match run.map(|id| journal.get::<Run>(&id.parse()?)).transpose()? {
                Some(run) => Self::of_run(&run),
                None => Self::Ordinary { workspaces: !journal.all::<Workspace>()?.is_empty() },
            })
        };
        look_up().unwrap_or(if run.is_some() {
            Self::OnChangeSet
        } else {
            Self::Ordinary { workspaces: false }
        })
    }

    fn of_run(run: &Run) -> Self {
        if run.task_id().is_some() { Self::OnTask(run.role) } else { Self::OnChangeSet }
    }
}

impl Agent {
    /// Returns the audience of an agent that calls through a socket. Tasks reach beyond a socket's repositories.
    pub fn audience_on_socket(&self) -> Audience {
        self.run.as_ref().map_or(Audience::Ordinary { workspaces: false }, Audience::of_run)
    }

    /// Creates an agent bound to a running run. It is created for each call, so a run that has ended or been
    /// stopped gets no further answer.
    pub fn bound(home: &Path, run: &str) -> Result<Self> {
        let home = Home::open(home)?;
        let run = running(&home.journal, run.parse()?)?;
        Ok(Self { name: run.agent.clone(), run: Some(run), ..Self::with_home(home) })
    }

    /// Proposes a reply on the run's pull request. Repeating the same text returns the earlier card.
    pub fn propose_reply(&self, request: &ProposeReply) -> Result<Answer> {
        let words = reply::words(&request.text)?;
        let (bound, change_set) =
            self.run.as_ref().and_then(|run| Some((run, run.change_set_id()?))).ok_or_else(|| {
                Code::AgentNotAllowed
                    .because("Only a run that Countersign started on a pull request can reply.")
                    .hint("Tell the user instead.")
            })?;
        let card: Proposal = self.home.journal.write_as_agent(&self.name, |tx| {
            let run = running(tx, bound.id)?;
            run::ensure_allowed(tx, &run)?;
            for id in &run.proposal_ids {
                let earlier: Proposal = tx.get(id)?;
                if earlier.reply() == Some(words.as_str()) {
                    return Ok(earlier);
                }
            }
            if run.proposal_ids.len() == MAX_REPLIES {
                return Err(Code::LimitExceeded
                    .because("A run has at most 3 replies.")
                    .hint("Finish the run."));
            }
            let change_set: ChangeSet = tx.get(&change_set)?;
            let id = reply::propose(tx, &change_set, &self.name, words)?;
            tx.add_reply_to_run(run.id, id)?;
            tx.get(&id)
        })?;
        self.answer((card.version_key(), Some(card.id)))
    }

    /// Returns the change sets that the run is bound to, or `None` if the agent is not in a run.
    pub(super) fn bound_change_sets(&self) -> Result<Option<Vec<(RepositoryId, ChangeSetId)>>> {
        self.run.as_ref().map(|run| self.home.journal.change_sets_of_run(run)).transpose()
    }

    /// Fails if the agent is in a run and the change set is neither the run's nor its task's.
    pub(super) fn ensure_within_binding(&self, change_set: ChangeSetId) -> Result<()> {
        if self.bound_change_sets()?.is_some_and(|bound| bound.iter().all(|(_, id)| *id != change_set)) {
            return Err(Code::AgentNotAllowed
                .because("This run is not bound to that change set.")
                .hint("Work on your own."));
        }
        Ok(())
    }

    /// Fails if a run needs `Propose` access: no tool composes or proposes code for a run, in any role.
    pub(super) fn ensure_unbound(&self, needs: Access) -> Result<()> {
        self.run
            .as_ref()
            .filter(|_| needs == Access::Propose)
            .map_or(Ok(()), |run| Err(not_for_runs_error(run.role)))
    }
}

fn not_for_runs_error(role: Role) -> Error {
    Code::AgentNotAllowed
        .because(format!("This tool is not for a run, and this one is bound as {role}."))
        .hint(match role {
            Role::Implementer => {
                "Edit the files in your folder. When you exit, they become the next version."
            }
            Role::Reviewer => "Read the change, and call submit_review.",
            Role::Reader => "Read the change, and answer in your last message.",
        })
}

/// Returns the run, or fails if it is not running.
pub(super) fn running(journal: &Journal, id: RunId) -> Result<Run> {
    let run: Run = journal.get(&id)?;
    if run.state() != RunState::Running {
        return Err(Code::AgentNotAllowed
            .because(format!("This run {}.", run.state().describe()))
            .hint("Exit."));
    }
    Ok(run)
}
