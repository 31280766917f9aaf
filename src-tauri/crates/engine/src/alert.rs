//! What waits for the owner and has no card.

use countersign_journal::Journal;
use countersign_model::{
    ChangeSetId, Error, RepositoryId, Result, TaskId, repository::Repository, request::LinkRequest, secret,
    trouble::Trouble,
};
use serde::Serialize;
use specta::Type;

use crate::{place::Place, run};

#[derive(Debug, Serialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Alert {
    LinkRequest(LinkRequest),
    Trouble(RepositoryTrouble),
    PausedTask {
        task_id: TaskId,
        title: String,
        workspace: String,
    },
    /// A run on a change set with no card, such as somebody else's pull request.
    FailedRun {
        change_set_id: ChangeSetId,
        title: String,
        repository: String,
        agent: String,
    },
}

#[derive(Debug, Serialize, Type)]
pub struct RepositoryTrouble {
    pub repository_id: RepositoryId,
    pub repository: String,
    pub error: Error,
}

impl Alert {
    /// Returns the alerts whose label holds each word of `search`.
    pub fn matching(journal: &Journal, search: &str) -> Result<Vec<Self>> {
        let mut alerts: Vec<_> = journal.all()?.into_iter().map(Self::LinkRequest).collect();
        alerts.extend(troubles(journal)?.into_iter().map(Self::Trouble));
        for task in journal.active_tasks()?.into_iter().filter(|task| task.paused().is_some()) {
            let title = secret::mask(task.title());
            alerts.push(Self::PausedTask { task_id: task.id, title, workspace: task.workspace });
        }
        for change_set in journal.open_with_failed_runs()? {
            if change_set.proposal_id.is_none()
                && let Some(failed) = run::unattended_failure(journal, &change_set)?
            {
                let subject =
                    change_set.pull_request.map(|pull| format!(" on pull request #{}", pull.number));
                alerts.push(Self::FailedRun {
                    change_set_id: change_set.id,
                    title: format!("A run{} failed", subject.unwrap_or_default()),
                    repository: journal.get::<Repository>(&change_set.repository_id)?.name,
                    agent: failed.agent,
                });
            }
        }
        let search = search.to_lowercase();
        alerts.retain(|alert| {
            let label = alert.label().to_lowercase();
            search.split_whitespace().all(|word| label.contains(word))
        });
        Ok(alerts)
    }

    /// Says in one line what waits, and where.
    pub fn label(&self) -> String {
        match self {
            Self::LinkRequest(LinkRequest { path, agent }) => {
                format!("{agent} asks to link {}", path.display())
            }
            Self::Trouble(trouble) => format!("{}: Background work is failing", trouble.repository),
            Self::PausedTask { title, workspace, .. } => format!("Paused in {workspace}: {title}"),
            Self::FailedRun { title, repository, .. } => format!("{repository}: {title}"),
        }
    }

    pub fn place(&self) -> Place {
        match self {
            Self::LinkRequest(_) => Place::Start,
            Self::Trouble(trouble) => Place::Repository { id: trouble.repository_id },
            Self::PausedTask { task_id, .. } => Place::Task { id: *task_id },
            Self::FailedRun { .. } => Place::Agents,
        }
    }
}

/// Returns the repositories whose background work is failing or stuck, each once.
pub fn troubles(journal: &Journal) -> Result<Vec<RepositoryTrouble>> {
    let mut listed: Vec<RepositoryTrouble> = Vec::new();
    for Trouble { repository_id, error, .. } in journal.all()? {
        if listed.iter().all(|other| other.repository_id != repository_id) {
            let repository = journal.get::<Repository>(&repository_id)?.name;
            listed.push(RepositoryTrouble { repository_id, repository, error });
        }
    }
    Ok(listed)
}
