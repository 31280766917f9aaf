//! Attaches unread feedback to the next result that an agent receives.

use countersign_model::{
    Result,
    change_set::ChangeSet,
    proposal::Proposal,
    repository::{Access, Repository},
};
use serde_json::json;

use super::{Agent, card_page, page, page::ToolResult};
use crate::feedback::Remark;

/// The space reserved for the note that more feedback is waiting.
const MORE_FEEDBACK_BYTES: usize = 200;

impl Agent {
    /// Marks the feedback in a result as read, and adds to it what else is unread, as far as that fits
    /// into `bytes`. Returns what it has added.
    pub fn attach_unread_feedback(&self, result: &mut ToolResult, bytes: usize) -> Vec<Remark> {
        // Nobody would get the result, so its feedback stays unread.
        if (self.client_disconnected)() {
            return Vec::new();
        }
        self.add_unread(result, bytes).unwrap_or_else(|error| {
            error.log();
            Vec::new()
        })
    }

    fn add_unread(&self, result: &mut ToolResult, bytes: usize) -> Result<Vec<Remark>> {
        let mut read = Vec::new();
        let mut added = Vec::new();
        let mut listed = Vec::new();
        let mut waiting = None;
        let mut room = bytes.saturating_sub(page::size(&result.json) + MORE_FEEDBACK_BYTES);
        for unread in self.home.journal.unread_feedback()? {
            let id = unread.id;
            let change_set = self.home.journal.get::<ChangeSet>(&unread.change_set_id)?;
            if !self.receives_feedback_on(&change_set)? {
                continue;
            }
            if result.change_set_id == Some(change_set.id) {
                // The card has it, on this page or on a further one.
                read.extend(result.feedback.contains(&id).then_some(id));
            } else if change_set.checkout_id().is_none() || self.is_in_checkout_of(&change_set) {
                let remark = Remark::from(unread);
                let mut item = card_page::remark(&remark);
                item["change_set_id"] = json!(change_set.id);
                match room.checked_sub(page::size(&item) + 1).filter(|_| waiting.is_none()) {
                    Some(rest) => {
                        room = rest;
                        read.push(id);
                        listed.push(item);
                        added.push(remark);
                    }
                    None => waiting = waiting.or(Some(change_set.id)),
                }
            }
        }
        if !listed.is_empty() {
            result.json["unread_feedback"] = listed.into();
        }
        if let Some(id) = waiting {
            result.json["more_feedback"] = format!("Call read_change_set with change_set_id {id}.").into();
        }
        self.mark_read(&read);
        Ok(added)
    }

    /// Returns whether feedback on this change set is meant for this agent. Any other reader only observes
    /// it.
    pub(super) fn receives_feedback_on(&self, change_set: &ChangeSet) -> Result<bool> {
        let journal = &self.home.journal;
        if self.access(&journal.get::<Repository>(&change_set.repository_id)?)? == Access::None {
            return Ok(false);
        }
        if let Some(run) = &self.run {
            return Ok(run.change_set_id() == Some(change_set.id));
        }
        if self.is_in_checkout_of(change_set) {
            return Ok(true);
        }
        let card = match change_set.proposal_id {
            Some(id) => Some(journal.get::<Proposal>(&id)?),
            None => journal.imports_of(change_set.id)?.pop(),
        };
        Ok(card.is_some_and(|card| card.agent.eq_ignore_ascii_case(&self.name)))
    }

    fn is_in_checkout_of(&self, change_set: &ChangeSet) -> bool {
        self.checkout.as_ref().is_some_and(|checkout| change_set.checkout_id() == Some(checkout.id()))
    }
}
