//! Why background work runs.

use countersign_forge::provider::Priority;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trigger {
    /// Time has passed or an event has come. Only what is due is done.
    Schedule,
    /// The owner asked for it. Everything is fetched afresh, and what failed is tried again.
    Request,
}

impl Trigger {
    pub fn priority(self) -> Priority {
        match self {
            Self::Schedule => Priority::Background,
            Self::Request => Priority::Click,
        }
    }
}
