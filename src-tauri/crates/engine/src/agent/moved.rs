//! Detects a clone that has moved since it was linked.

use countersign_model::{Code, Result, repository::Repository, text};

use super::Agent;
use crate::clone;

impl Agent {
    /// Fails, and asks the owner for a link, if the agent's checkout seems to be `linked` in a new place.
    pub(super) fn ensure_not_moved(&self, linked: &Repository) -> Result<()> {
        let Some(checkout) =
            self.checkout.as_ref().filter(|_| self.socket.is_none() && !linked.git_dir.exists())
        else {
            return Ok(());
        };
        if self.home.journal.repository_at(&checkout.git_dir)?.is_some()
            || !clone::shares_history(&self.home, linked, checkout)?
        {
            return Ok(());
        }
        self.request_link(checkout)?;
        Err(Code::NotLinked
            .because(format!("{} has moved, or was cloned again, since it was linked.", text::one_line(&linked.name)))
            .hint("Ask the owner to link it again: the Countersign window offers it. Its change sets are kept, so then repeat this call."))
    }
}
