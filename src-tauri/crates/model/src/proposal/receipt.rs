//! Receipts: what an approved proposal has done.

use serde::{Deserialize, Serialize};
use specta::Type;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct Receipt {
    pub kind: ReceiptKind,
    /// The number of the event that recorded it.
    pub seq: u32,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum ReceiptKind {
    Grant,
    Waiver,
    Commit,
    Branch,
    Push,
    PullRequest,
    Reply,
}
