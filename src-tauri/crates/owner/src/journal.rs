//! The owner's write access to the journal. This is the only place that creates an `OwnerKey`.

use countersign_journal::{Journal, OwnerTx};
use countersign_model::{Result, event::Actor};
use countersign_owner_key::OwnerKey;

pub trait OwnerJournal {
    /// Runs `changes` as one durable transaction, which can write any record.
    fn write<T>(&self, actor: &Actor, changes: impl FnOnce(&OwnerTx) -> Result<T>) -> Result<T>;
}

impl OwnerJournal for Journal {
    fn write<T>(&self, actor: &Actor, changes: impl FnOnce(&OwnerTx) -> Result<T>) -> Result<T> {
        self.write_with_key(&OwnerKey::new(), actor, changes)
    }
}
