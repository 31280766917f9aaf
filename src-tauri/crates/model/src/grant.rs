//! Grants: permissions to publish without a click.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{GrantId, ProposalId, RepositoryId, Time, record::record};

/// The owner's revocable permission to publish without a click.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Grant {
    pub id: GrantId,
    /// The name shown in receipts and notifications.
    pub name: String,
    pub repository_id: RepositoryId,
    pub scope: GrantScope,
    pub created_at: Time,
    pub expires_at: Time,
    pub revoked: bool,
}

record!(Grant, "grants", "grant", |grant| -> GrantId { grant.id });

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum GrantScope {
    Standing {
        limits: GrantLimits,
    },
    /// "Push when the checks pass": one card as the owner read it, with their ticks.
    Card {
        proposal_id: ProposalId,
        digest: String,
        confirmed: Vec<String>,
    },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct GrantLimits {
    pub agent: String,
    /// Path patterns, as in the policy. Every changed file must match one, unless there are none.
    pub paths: Vec<String>,
    pub files: u32,
    /// The most changed lines, counting additions and deletions together.
    pub lines: u32,
    /// The most publications in any 24 hours.
    pub per_day: u32,
    /// Whether it posts an implementer's replies too.
    #[serde(default)]
    pub replies: bool,
    /// The targets that it covers. With none, it covers the repository's default target.
    pub targets: Vec<String>,
}

/// The single switch that pauses all grants.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct GrantSwitch {
    pub paused: bool,
}

impl GrantSwitch {
    pub const KEY: &str = "grants";
}

record!(GrantSwitch, "switches", "switch", |_switch| -> &'static str { GrantSwitch::KEY });

impl Grant {
    /// Whether the grant is neither revoked nor expired.
    pub fn is_live(&self) -> bool {
        !self.revoked && !self.expires_at.is_past()
    }
}
