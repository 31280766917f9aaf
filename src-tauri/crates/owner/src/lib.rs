//! The owner's side: all that decides, contacts a remote or holds a token.
//!
//! Every function blocks, and takes an open [`Home`](countersign_core::Home).

mod account;
mod address;
mod checks;
mod comments;
mod connection;
mod describe;
pub mod examine;
mod filters;
mod findings;
mod follow;
mod gh;
mod grants;
mod import;
mod keychain;
mod leftovers;
mod link;
mod network;
mod policy;
mod provider;
mod publish;
mod push_rules;
mod reject;
mod remote;
mod revise;
mod rules;
mod runs;
mod sample;
mod sandbox;
mod settings;
mod side_by_side;
mod signing;
mod socket;
mod store;
mod survey;
mod sync;
mod tasks;
mod token;

pub use account::{add_account, remove_account, replace_token, set_host};
pub use checks::{
    CheckSubject, CheckTrial, cancel_check, check_output, check_trials, clear_check_cache, run_check,
};
pub use comments::{comment, delete_comment, edit_comment};
pub use describe::describe;
pub use filters::{FilterStanding, filters, pin_filter, unpin_filter};
pub use follow::mark_ready;
pub use gh::gh_token;
pub use grants::{
    GrantUse, Grants, approve_when_checks_pass, grants, make_grant, pause_grants, revoke_grant,
};
pub use keychain::Keep;
pub use link::{
    LinkChoice, LinkOutcome, RemoteSuggestion, Suggestion, dismiss_link_request, follow_rename, inspect,
    link, unlink, unpublished_work,
};
pub use policy::{
    PolicyChange, PolicyForm, change_policy, edit_policy, mark_not_secret, set_checks, set_policy,
};
pub use provider::{TokenPage, token_page};
pub use publish::{Settlement, Stage, approve, settle};
pub use reject::{abandon, reject, request_changes};
pub use revise::{Revision, amend, revise};
pub use rules::{find_repository, set_access, set_commit_style};
pub use runs::{Preset, RunnerChange, remove_runner, retry_run, run_output, set_runner, start_run, stop_run};
pub use sample::create_sample;
pub use settings::{change_settings, read_settings};
pub use store::LostWork;
pub use sync::{Pace, sync};
pub use tasks::{
    RepositoryReadiness, cancel_task, pause_task, readiness, remove_task, remove_workspace,
    replace_task_instruction, resume_task, revise_task, set_task_repositories, set_workspace,
    set_workspace_access, start_task,
};
pub use token::Token;

use self::side_by_side::side_by_side;
