//! A proposal's transitions: which steps each kind allows, what they change, and their events.

use serde_json::json;

use super::{Approved, Proposal, kind::ProposalKind, state::ProposalState};
use crate::{
    Error, ObjectId, Result, Time,
    event::{Event, EventKind},
    grant::Grant,
    record::Lifecycle,
    repository::PublishTo,
    text,
};

/// An approval that has passed the recheck, and is about to be carried out.
#[derive(Clone, Debug)]
pub struct Intent {
    pub digest: String,
    /// The ids of the card's findings that were ticked.
    pub confirmed: Vec<String>,
    /// The grant that stands in for the click.
    pub grant: Option<Grant>,
    /// The branch that a publication pushes to, and the tip that it expects there.
    pub branch: String,
    pub lease: Option<ObjectId>,
}

#[derive(Clone, Debug)]
pub enum ProposalStep {
    /// The effect is about to start. This is journaled before anything leaves the machine.
    Begin(Intent),
    /// A reply needs no click of its own, because another approval covers it.
    QueueReply {
        pull_request: u32,
    },
    /// The effect definitely did not happen.
    Refuse(Error),
    /// Nobody knows whether the effect happened.
    MarkUncertain(Error),
    /// The commit is on the branch.
    MarkPushed {
        branch: String,
    },
    /// The branch is pushed, and the pull request could not be opened.
    MarkPullRequestPending(Error),
    /// Some parts of a delivery are published, and others are not.
    MarkPartlyDelivered(Error),
    /// The effect is complete. `notice` names something that the owner did not get as they approved it.
    Finish {
        notice: Option<Error>,
    },
    /// A reply is on the pull request.
    MarkPosted {
        pull_request: u32,
        url: String,
    },
    /// An import has become this version.
    Apply {
        version: u32,
        confirmed: Vec<String>,
    },
    RequestChanges {
        note: Option<String>,
        comments: usize,
    },
    /// The version does not merge, and the owner sends it back to the agent. One that is pushed keeps its state.
    ReportConflict(Error),
    Reject {
        note: Option<String>,
    },
    UndoRejection,
    Withdraw,
    /// It can no longer be carried out, as when its files leave the store. The reason becomes its note.
    Discard {
        reason: String,
    },
    /// A newer version has replaced it.
    Supersede,
}

impl Lifecycle for Proposal {
    type Step = ProposalStep;

    fn apply(&mut self, step: ProposalStep) -> Result<Event> {
        let next = next_state(&self.kind, self.state, &step).ok_or_else(|| self.state.not_pending())?;
        let event = self.event_for(&step);
        self.state = next;
        self.update_fields(step);
        Ok(event.about(self))
    }
}

/// Returns the state after `step`, or `None` if the step is not allowed.
fn next_state(kind: &ProposalKind, state: ProposalState, step: &ProposalStep) -> Option<ProposalState> {
    use ProposalState::*;
    use ProposalStep::*;

    let kind_specific = match kind {
        ProposalKind::Publication(_) => match (state, step) {
            (Pending | Uncertain, Begin(_)) => Some(Publishing),
            (Publishing | Uncertain, MarkUncertain(_)) => Some(Uncertain),
            (Publishing | Uncertain, MarkPushed { .. }) | (Pushed, MarkPullRequestPending(_)) => Some(Pushed),
            (Pushed, Finish { .. }) => Some(Published),
            (Pending, RequestChanges { .. } | ReportConflict(_)) => Some(ChangesRequested),
            (Published, RequestChanges { .. }) | (_, ReportConflict(_)) => Some(state),
            (Pending, Supersede) => Some(Superseded),
            _ => None,
        },
        ProposalKind::Import(_) => match (state, step) {
            (Pending, Apply { .. }) => Some(Applied),
            (Pending, RequestChanges { .. }) => Some(ChangesRequested),
            _ => None,
        },
        ProposalKind::Reply(_) => match (state, step) {
            (Pending | Uncertain, Begin(_)) => Some(Publishing),
            (Pending, QueueReply { .. }) | (Publishing | Uncertain, MarkUncertain(_)) => Some(Uncertain),
            (Publishing | Uncertain, MarkPosted { .. }) => Some(Published),
            _ => None,
        },
        // For a delivery, `Pushed` means that it is delivered in part.
        ProposalKind::Delivery(_) => match (state, step) {
            (Pending | Publishing | Pushed, Begin(_)) => Some(Publishing),
            (Publishing | Pushed, MarkPartlyDelivered(_)) => Some(Pushed),
            (Publishing | Pushed, Finish { .. }) => Some(Published),
            (Pushed, Refuse(_)) => Some(Pending),
            (Pending, RequestChanges { .. }) => Some(ChangesRequested),
            (Pushed, Withdraw) => Some(Withdrawn),
            _ => None,
        },
    };
    kind_specific.or(match (state, step) {
        (Publishing | Uncertain, Refuse(_)) => Some(Pending),
        // The card may have been decided while it was rechecked.
        (_, Refuse(_)) => Some(state),
        (Pending, Reject { .. }) => Some(Rejected),
        (Rejected, UndoRejection) => Some(Pending),
        (Pending, Withdraw) | (Pending | Publishing | Uncertain, Discard { .. }) => Some(Withdrawn),
        _ => None,
    })
}

impl Proposal {
    /// Updates the fields that `step` affects, other than the state, which is already set.
    fn update_fields(&mut self, step: ProposalStep) {
        match step {
            ProposalStep::Begin(intent) => {
                let at = self.approved.as_ref().map_or_else(Time::now, |first| first.at);
                let grant = intent.grant.map(|grant| grant.id);
                self.approved = Some(Approved { digest: intent.digest, at, grant });
                self.confirmed = intent.confirmed;
                self.last_refusal = None;
            }
            ProposalStep::QueueReply { .. } => {
                self.approved = Some(Approved { digest: String::new(), at: Time::now(), grant: None });
            }
            ProposalStep::Refuse(error) if self.is_pending() => {
                self.approved = None;
                self.confirmed.clear();
                self.last_refusal = Some(error);
            }
            ProposalStep::MarkUncertain(error)
            | ProposalStep::MarkPullRequestPending(error)
            | ProposalStep::MarkPartlyDelivered(error) => self.last_refusal = Some(error),
            ProposalStep::MarkPushed { .. } => self.last_refusal = None,
            ProposalStep::Finish { notice } => self.finish(notice),
            ProposalStep::MarkPosted { .. } => self.finish(None),
            ProposalStep::Apply { confirmed, .. } => self.confirmed = confirmed,
            ProposalStep::RequestChanges { note, .. } | ProposalStep::Reject { note } => {
                self.note = note;
                self.last_refusal = None;
            }
            ProposalStep::UndoRejection => {
                self.note = None;
                self.reopened_at = Some(Time::now());
            }
            ProposalStep::ReportConflict(error) => {
                self.note = Some(error.message.clone());
                self.last_refusal = Some(error);
            }
            ProposalStep::Discard { reason } => {
                self.note = Some(format!("{reason}."));
                self.last_refusal = None;
                self.approved = None;
            }
            ProposalStep::Refuse(_) | ProposalStep::Withdraw | ProposalStep::Supersede => {}
        }
    }

    fn finish(&mut self, notice: Option<Error>) {
        self.last_refusal = notice;
        self.duration_ms = self.elapsed_since_approval();
    }

    fn elapsed_since_approval(&self) -> Option<u32> {
        self.approved.as_ref().map(|approved| approved.at.elapsed_ms())
    }

    /// Builds the event of a step that is about to be taken.
    fn event_for(&self, step: &ProposalStep) -> Event {
        let subject = self.subject();
        match step {
            ProposalStep::Begin(intent) => self.approval_event(intent),
            ProposalStep::QueueReply { pull_request } => {
                Event::new(EventKind::ReplyOwed, format!("A reply on #{pull_request} is to be posted"))
            }
            ProposalStep::Refuse(error) => Event::failure(EventKind::Refused, error),
            ProposalStep::MarkUncertain(error) => Event::failure(EventKind::Uncertain, error),
            ProposalStep::MarkPushed { branch } => {
                let verb = if self.publish_to() == Some(PublishTo::Clone) { "Wrote" } else { "Pushed" };
                Event::new(EventKind::Pushed, format!("{verb} {} to {branch}", self.composition.short()))
                    .with(json!({ "composition_oid": self.composition }))
            }
            ProposalStep::MarkPullRequestPending(error) => Event::failure(EventKind::PullRequestOwed, error),
            ProposalStep::MarkPartlyDelivered(error) => Event::failure(EventKind::PartlyDelivered, error),
            ProposalStep::Finish { .. } => {
                let summary = match self.delivery() {
                    Some(delivery) => format!("Delivered to {} repositories", delivery.parts.len()),
                    None => format!("Published {subject}"),
                };
                Event::new(EventKind::Published, summary)
                    .with(json!({ "duration_ms": self.elapsed_since_approval() }))
            }
            ProposalStep::MarkPosted { pull_request, url } => {
                Event::new(EventKind::Replied, format!("Replied on #{pull_request}"))
                    .with(json!({ "url": url }))
            }
            ProposalStep::Apply { version, .. } => {
                Event::new(EventKind::Applied, format!("Let an import in, as version {version}"))
            }
            ProposalStep::RequestChanges { note, comments } => {
                let mut summary = format!("Requested changes to {subject}");
                if *comments > 0 {
                    summary += &format!(", with {}", text::count(*comments, "comment"));
                }
                Event::new(EventKind::ChangesRequested, summary).with(json!({ "note": note }))
            }
            ProposalStep::ReportConflict(error) => Event::failure(EventKind::ChangesRequested, error),
            ProposalStep::Reject { note } => {
                Event::new(EventKind::Rejected, format!("Rejected {subject}")).with(json!({ "note": note }))
            }
            ProposalStep::UndoRejection => {
                Event::new(EventKind::RejectionUndone, format!("Undid the rejection of {subject}"))
            }
            ProposalStep::Withdraw => Event::new(EventKind::Withdrawn, format!("Withdrew {subject}")),
            ProposalStep::Discard { reason } => Event::new(EventKind::Withdrawn, reason),
            ProposalStep::Supersede => {
                Event::new(EventKind::Superseded, format!("The proposal of {subject} is superseded"))
            }
        }
    }

    fn approval_event(&self, intent: &Intent) -> Event {
        let verb = if self.is_pending() { "Approved" } else { "Trying again with" };
        let mut summary = format!("{verb} {}", self.subject());
        let mut data = json!({
            "card_digest": intent.digest,
            "composition_oid": self.composition,
            "confirmed": intent.confirmed,
            "grant_id": intent.grant.as_ref().map(|grant| grant.id),
        });
        match &self.kind {
            ProposalKind::Publication(_) => {
                data["branch"] = json!(intent.branch);
                data["lease"] = json!(intent.lease);
            }
            ProposalKind::Delivery(delivery) => data["checkpoint"] = json!(delivery.checkpoint),
            ProposalKind::Reply(_) => summary = "Posting a reply".to_owned(),
            ProposalKind::Import(_) => {}
        }
        if let Some(grant) = &intent.grant {
            summary += &format!(" under the grant {}", text::quoted(&grant.name));
        }
        Event::new(EventKind::Approved, summary).with(data)
    }

    /// Returns how an event's summary refers to the proposal.
    fn subject(&self) -> String {
        match self.kind {
            ProposalKind::Publication(_) | ProposalKind::Import(_) => format!("version {}", self.version),
            ProposalKind::Reply(_) => "a reply".to_owned(),
            ProposalKind::Delivery(_) => "the delivery".to_owned(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{ProposalState::*, *};
    use crate::proposal::{Publication, Reply, TargetFacts};

    fn publication() -> ProposalKind {
        Publication::new(PublishTo::Remote, TargetFacts::at(ObjectId::from_bytes([0; 20]))).into()
    }

    fn begin() -> ProposalStep {
        let digest = String::new();
        ProposalStep::Begin(Intent {
            digest,
            confirmed: Vec::new(),
            grant: None,
            branch: String::new(),
            lease: None,
        })
    }

    #[test]
    fn a_push_in_flight_cannot_be_rejected_withdrawn_or_superseded() {
        for state in [Publishing, Uncertain, Pushed, Published] {
            for step in [ProposalStep::Reject { note: None }, ProposalStep::Withdraw, ProposalStep::Supersede]
            {
                assert_eq!(next_state(&publication(), state, &step), None);
            }
        }
    }

    #[test]
    fn a_decided_proposal_never_begins_a_push() {
        for state in [Publishing, Pushed, Published, Rejected, Withdrawn, Superseded] {
            assert_eq!(next_state(&publication(), state, &begin()), None);
        }
    }

    #[test]
    fn a_kind_cannot_take_another_kinds_steps() {
        let reply = ProposalKind::Reply(Reply::of_agent(String::new()));
        let pushed = ProposalStep::MarkPushed { branch: String::new() };
        let without_click = ProposalStep::QueueReply { pull_request: 1 };

        assert_eq!(next_state(&reply, Publishing, &pushed), None);
        assert_eq!(next_state(&reply, Pending, &without_click), Some(Uncertain));
        assert_eq!(next_state(&publication(), Pending, &without_click), None);
    }
}
