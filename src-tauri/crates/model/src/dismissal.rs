//! What the owner has taken off the inbox.

use serde::{Deserialize, Serialize};

use crate::{ChangeSetId, ProposalId, RunId, record::record};

/// A change set's newest card and run when the owner dismissed it. A later card or run is listed again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Dismissal {
    pub change_set_id: ChangeSetId,
    pub proposal_id: Option<ProposalId>,
    pub run_id: Option<RunId>,
}

record!(Dismissal, "dismissals", "dismissal", |dismissal| -> ChangeSetId { dismissal.change_set_id });
