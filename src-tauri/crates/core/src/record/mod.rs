//! What the journal holds. Each record is stored as the JSON of its type, so a field that is added
//! later needs a default, and any other change needs a migration.

mod account;
mod change_set;
mod check;
mod event;
mod feedback;
mod grant;
mod listing;
mod proposal;
mod pull;
mod repository;
mod request;
mod run;
mod settings;
mod task;
mod version;
mod viewed;

pub use account::*;
pub use change_set::*;
pub use check::*;
pub use event::*;
pub use feedback::*;
pub use grant::*;
pub use listing::*;
pub use proposal::*;
pub use pull::*;
pub use repository::*;
pub use request::*;
pub use run::*;
pub use settings::*;
pub use task::*;
pub use version::*;
pub use viewed::*;

pub trait Record: serde::Serialize + serde::de::DeserializeOwned {
    const TABLE: &str;
    /// What an error message calls it.
    const NOUN: &str;
    type Key: std::fmt::Display;

    fn key(&self) -> Self::Key;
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
use record;
