//! The server of an agent run, which is bound to that run's change set and role.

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

/// One says all that there is to say. More than this is a loop.
const MAX_REPLIES: usize = 3;

/// Who a server's tools are listed for.
#[derive(Clone, Copy, PartialEq)]
pub enum Audience {
    Ordinary { workspaces: bool },
    OnChangeSet,
    OnTask(Role),
}

impl Audience {
    /// A home that cannot be read is left for the first call to explain.
    pub fn of(home: &Path, run: Option<&str>) -> Self {
        let ask = || -> Result<Self> {
            let journal = Home::open(home)?.journal;
            Ok(match run.map(|id| journal.get::<Run>(&id.parse()?)).transpose()? {
                Some(run) if run.task_id().is_some() => Self::OnTask(run.role),
                Some(_) => Self::OnChangeSet,
                None => Self::Ordinary { workspaces: !journal.all::<Workspace>()?.is_empty() },
            })
        };
        ask().unwrap_or(if run.is_some() { Self::OnChangeSet } else { Self::Ordinary { workspaces: false } })
    }
}

impl Agent {
    /// Made afresh for each call, so a run that has ended or been stopped gets no further answer.
    pub fn bound(home: &Path, run: &str) -> Result<Self> {
        let home = Home::open(home)?;
        let run = running(&home.journal, run.parse()?)?;
        Ok(Self { name: run.agent.clone(), run: Some(run), ..Self::at(home) })
    }

    /// The same words twice are one reply.
    pub fn propose_reply(&self, request: &ProposeReply) -> Result<Answer> {
        let words = reply::words(&request.text)?;
        let (bound, change_set) =
            self.run.as_ref().and_then(|run| Some((run, run.change_set_id()?))).ok_or_else(|| {
                Code::AgentNotAllowed
                    .because("Only a run that Countersign started on a pull request can reply.")
                    .hint("Tell the user instead.")
            })?;
        let card: Proposal = self.home.journal.write_as_agent(&self.name, |journal| {
            let run = running(journal, bound.id)?;
            run::ensure_allowed(journal, &run)?;
            for id in &run.proposal_ids {
                let earlier: Proposal = journal.get(id)?;
                if earlier.reply() == Some(words.as_str()) {
                    return Ok(earlier);
                }
            }
            if run.proposal_ids.len() == MAX_REPLIES {
                return Err(Code::LimitExceeded
                    .because("A run has at most 3 replies.")
                    .hint("Finish the run."));
            }
            let change_set: ChangeSet = journal.get(&change_set)?;
            let id = reply::propose(journal, &change_set, &self.name, words)?;
            journal.add_reply_to_run(run.id, id)?;
            journal.get(&id)
        })?;
        self.answer((card.version_key(), Some(card.id)))
    }

    pub(super) fn reach(&self) -> Result<Option<Vec<(RepositoryId, ChangeSetId)>>> {
        self.run.as_ref().map(|run| self.home.journal.change_sets_of_run(&run)).transpose()
    }

    /// A run sees its own change set, or its task's.
    pub(super) fn ensure_within_binding(&self, change_set: ChangeSetId) -> Result<()> {
        if self.reach()?.is_some_and(|reach| reach.iter().all(|(_, id)| *id != change_set)) {
            return Err(Code::AgentNotAllowed
                .because("This run is not bound to that change set.")
                .hint("Work on your own."));
        }
        Ok(())
    }

    /// No tool composes or proposes code for a run, in any role.
    pub(super) fn ensure_unbound(&self, needs: Access) -> Result<()> {
        self.run.as_ref().filter(|_| needs == Access::Propose).map_or(Ok(()), |run| Err(no_tool(run.role)))
    }
}

fn no_tool(role: Role) -> Error {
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

pub(super) fn running(journal: &Journal, id: RunId) -> Result<Run> {
    let run: Run = journal.get(&id)?;
    if run.state() != RunState::Running {
        return Err(Code::AgentNotAllowed
            .because(format!("This run {}.", run.state().describe()))
            .hint("Exit."));
    }
    Ok(run)
}
