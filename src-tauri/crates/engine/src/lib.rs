//! Composing, the views, and all that an agent's process may do.
//!
//! Nothing here contacts a remote, reads the keychain or decides. The compiler holds it to the last of those,
//! as the examples below show. This crate can write through an agent's named operations:
//!
//! ```
//! # use countersign_journal::Journal;
//! # use countersign_model::{Result, proposal::Proposal};
//! fn withdraw(journal: &Journal, card: &Proposal) -> Result<()> {
//!     journal.write_as_agent("codex", |tx| tx.withdraw(card.id))
//! }
//! ```
//!
//! It cannot store a grant:
//!
//! ```compile_fail,E0624
//! # use countersign_journal::Journal;
//! # use countersign_model::{Result, grant::Grant};
//! fn grant(journal: &Journal, grant: &Grant) -> Result<()> {
//!     journal.write_as_agent("codex", |tx| tx.put(grant))
//! }
//! ```
//!
//! Nor a policy, which is a field of its repository:
//!
//! ```compile_fail,E0599
//! # use countersign_journal::Journal;
//! # use countersign_model::{Result, event::Event, repository::Repository};
//! fn set_policy(journal: &Journal, event: Event, repository: &Repository) -> Result<()> {
//!     journal.write_as_agent("codex", |tx| tx.append(event)?.put(repository))
//! }
//! ```
//!
//! Nor a decision:
//!
//! ```compile_fail,E0599
//! # use countersign_journal::Journal;
//! # use countersign_model::{Result, proposal::{Proposal, ProposalStep}};
//! fn reject(journal: &Journal, card: &mut Proposal) -> Result<()> {
//!     journal.write_as_agent("codex", |tx| tx.advance(card, ProposalStep::Reject { note: None }).map(drop))
//! }
//! ```
//!
//! Those take the owner's transaction, which takes a key:
//!
//! ```
//! # use countersign_journal::OwnerTx;
//! # use countersign_model::{Result, event::Event, grant::Grant, proposal::{Proposal, ProposalStep}};
//! fn decide(tx: &OwnerTx, event: Event, grant: &Grant, card: &mut Proposal) -> Result<()> {
//!     tx.append(event)?.put(grant)?;
//!     tx.advance(card, ProposalStep::Reject { note: None }).map(drop)
//! }
//! ```
//!
//! And this crate cannot make the key, by its name or without it:
//!
//! ```compile_fail,E0433
//! let key = countersign_owner_key::OwnerKey::new();
//! ```
//!
//! ```compile_fail,E0277
//! # use countersign_journal::Journal;
//! # use countersign_model::{Result, event::Actor};
//! fn decide(journal: &Journal) -> Result<()> {
//!     journal.write_with_key(&Default::default(), &Actor::Owner, |_| Ok(()))
//! }
//! ```

pub mod activity;
pub mod agent;
pub mod alert;
pub mod branch;
pub mod card;
pub mod catch_up;
pub mod clone;
pub mod compose;
pub mod context;
pub mod feedback;
pub mod git_config;
pub mod grant;
pub mod inbox;
pub mod listening;
pub mod place;
mod poll;
pub mod rejection;
pub mod reply;
pub mod run;
pub mod session;
pub mod setbacks;
pub mod since;
pub mod task;
mod template;
pub mod viewed;
