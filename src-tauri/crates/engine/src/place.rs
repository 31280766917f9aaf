//! Where something is shown in the window.

use countersign_model::{ProposalId, RepositoryId, TaskId};
use serde::{Deserialize, Serialize};
use specta::Type;

/// The page that an item of the tray, a notification or a row of Activity leads to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "page", rename_all = "snake_case")]
pub enum Place {
    /// The inbox, with no particular card.
    Start,
    Card {
        id: ProposalId,
    },
    Task {
        id: TaskId,
    },
    Repository {
        id: RepositoryId,
    },
    Agents,
}
