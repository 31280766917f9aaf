//! The owner's transactions, which can write any record.

use std::ops::Deref;

use countersign_model::{
    Result,
    event::{Actor, Event},
    record::{Lifecycle, Record},
    request::PollRequest,
    viewed::Viewed,
};
use countersign_owner_key::OwnerKey;

use crate::{agent_tx::AgentTx, database::Journal};

/// A transaction that can write any record, and do everything that an [`AgentTx`] can. A record changes only
/// under an event.
pub struct OwnerTx<'a>(AgentTx<'a>);

/// An event that this transaction has appended, under which records can be stored.
pub struct Appended<'a> {
    pub(crate) journal: &'a Journal,
    pub seq: u32,
}

impl Journal {
    /// Runs `changes` as one durable transaction, whose events name `actor`.
    pub fn write_with_key<T>(
        &self,
        _: &OwnerKey,
        actor: &Actor,
        changes: impl FnOnce(&OwnerTx) -> Result<T>,
    ) -> Result<T> {
        self.write_as(actor, |tx| changes(&OwnerTx(tx)))
    }
}

impl<'a> Deref for OwnerTx<'a> {
    type Target = AgentTx<'a>;

    fn deref(&self) -> &AgentTx<'a> {
        &self.0
    }
}

impl<'a> OwnerTx<'a> {
    pub fn append(&self, event: Event) -> Result<Appended<'a>> {
        Ok(Appended { journal: self.0.journal, seq: self.append_event(event)? })
    }

    /// Applies a lifecycle step to a record, and stores the record under that step's event.
    pub fn advance<R: Lifecycle>(&self, record: &mut R, step: R::Step) -> Result<Appended<'a>> {
        let event = self.append(record.apply(step)?)?;
        event.put(record)?;
        Ok(event)
    }

    /// Stores a record without an event, for a change such as the time of a poll that found nothing new.
    pub fn put_without_event(&self, record: &impl Record) -> Result<()> {
        self.put(record)
    }

    /// Deletes a request for a poll, unless a newer one has taken its place.
    pub fn answer_poll_request(&self, request: &PollRequest) -> Result<()> {
        if self.find::<PollRequest>(&request.repository_id)?.as_ref() == Some(request) {
            self.delete::<PollRequest>(&request.repository_id)?;
        }
        Ok(())
    }

    /// Sets or clears a viewed mark. It appends no event, since the owner's bookmark must not wake an agent.
    pub fn mark_viewed(&self, mark: &Viewed, viewed: bool) -> Result<()> {
        if viewed { self.put(mark) } else { self.delete::<Viewed>(&mark.key()) }
    }
}

impl Appended<'_> {
    pub fn put<R: Record>(&self, record: &R) -> Result<()> {
        self.journal.put(record)
    }

    pub fn delete<R: Record>(&self, key: &R::Key) -> Result<()> {
        self.journal.delete::<R>(key)
    }
}
