//! A proposal's states.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{Code, Error};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ProposalState {
    Pending,
    Publishing,
    /// The push had no answer, or its publisher died.
    Uncertain,
    /// The branch is pushed, and the pull request is still to be opened.
    Pushed,
    Published,
    /// An import that the owner accepted into its change set.
    Applied,
    /// It went back to the agent, with the reason in its note.
    ChangesRequested,
    Rejected,
    Withdrawn,
    Superseded,
}

impl ProposalState {
    /// Returns the error for an operation that needs a pending proposal.
    pub fn not_pending(self) -> Error {
        Code::NotPending.because(format!("This proposal is {self}, not pending."))
    }

    /// Whether a push may be on its way, so that nothing may be composed on the change set.
    pub fn is_in_flight(self) -> bool {
        matches!(self, Self::Publishing | Self::Uncertain)
    }

    /// Whether its commit has reached the branch.
    pub fn is_pushed(self) -> bool {
        matches!(self, Self::Pushed | Self::Published)
    }
}
