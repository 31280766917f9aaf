//! Countersign's concepts: ids, errors, records and their transitions, policy and the recheck.
//!
//! Nothing here reads or writes a file, a process or the network. Each concept has one module.

pub mod account;
pub mod agent_name;
pub mod branch;
pub mod change_set;
pub mod check;
pub mod commit;
pub mod dismissal;
mod error;
pub mod event;
pub mod feedback;
pub mod file;
pub mod finding;
pub mod git_setting;
pub mod grant;
pub mod hook;
mod id;
pub mod limits;
pub mod listing;
pub mod markdown;
pub mod message;
pub mod path;
pub mod patterns;
pub mod policy;
pub mod proposal;
pub mod proposal_context;
pub mod pull_request;
pub mod recheck;
pub mod record;
pub mod regexes;
pub mod repository;
pub mod request;
pub mod run;
pub mod secret;
pub mod session;
pub mod settings;
pub mod socket;
pub mod task;
pub mod text;
mod time;
pub mod trouble;
pub mod version;
pub mod viewed;

pub use error::{Code, Error, Result, io_error_without_path};
pub use id::{
    ChangeSetId, CheckoutId, FeedbackId, GrantId, ObjectId, ProposalId, RepositoryId, RunId, SessionId,
    SocketId, TaskId, digest,
};
pub use time::{Clock, Time};
