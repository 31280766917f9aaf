//! What the journal holds. Each record is stored as the JSON of its type, so a field that is added
//! later needs a default, and any other change needs a migration.

use crate::{Result, event::Event};

pub trait Record: serde::Serialize + serde::de::DeserializeOwned {
    const TABLE: &str;
    /// The noun that error messages use for this type of record.
    const NOUN: &str;
    type Key: std::fmt::Display;

    fn key(&self) -> Self::Key;
}

/// A record with a state, which changes only through [`Self::apply`].
pub trait Lifecycle: Record {
    type Step;

    /// Applies a step, and returns the event to journal with the record.
    /// Fails, and changes nothing, if the present state does not allow the step.
    fn apply(&mut self, step: Self::Step) -> Result<Event>;
}

macro_rules! record {
    ($type:ty, $table:literal, $noun:literal, |$this:ident| -> $key:ty $body:block) => {
        impl $crate::record::Record for $type {
            const TABLE: &str = $table;
            const NOUN: &str = $noun;
            type Key = $key;

            fn key(&self) -> $key {
                let $this = self;
                $body
            }
        }
    };
}
pub(crate) use record;
