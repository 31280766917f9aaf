//! The owner's side: every decision, and everything that starts a push, a check or an agent.
//!
//! Every function blocks, and takes an open [`Home`](countersign_journal::Home).

mod account;
mod automation;
mod branch;
mod catch_up;
mod change_set;
mod checks;
mod commits;
pub mod confine;
pub mod diagnostics;
mod failure_runs;
mod filters;
mod findings;
mod grants;
mod journal;
mod link;
mod maintenance;
mod open;
mod policy;
mod poll;
mod propose;
mod publish;
mod push_rules;
mod remote_state;
mod repository;
mod review;
mod revise;
#[cfg(test)]
mod rule_tests;
mod sample;
mod scheduler;
mod settings;
mod shell;
pub mod sockets;
mod store;
mod supervision;
mod sync;
mod trigger;
mod wake;

pub use account::{
    AddedAccount, NewToken, TokenScope, add_account, remove_account, remove_token, replace_token, set_host,
};
pub use automation::{
    follow::mark_ready,
    runs::{Preset, RunnerChange, remove_runner, retry_run, run_output, set_runner, start_run, stop_run},
    tasks::{
        RepositoryReadiness, cancel_task, pause_task, readiness, remove_task, remove_workspace,
        replace_task_instruction, resume_task, revise_task, set_task_repositories, set_workspace,
        set_workspace_access, start_task,
    },
};
pub use branch::rename_branch;
pub use catch_up::catch_up;
pub use checks::{
    CheckSubject, CheckTrial, cancel_check, check_output, check_trials, clear_check_cache, require_hooks,
    run_check, waive_check,
};
pub use commits::{follow_git_config, set_commit_settings};
pub use countersign_forge::{
    Token,
    keychain::{Keep, forget_copies as forget_tokens, remember_tokens},
    provider::{TokenPage, token_page},
    sign_in::tool_for as sign_in_tool,
};
pub use filters::{FilterStatus, filters, pin_filter, unpin_filter};
pub use grants::{
    GrantUse, Grants, approve_when_checks_pass, grants, make_grant, pause_grants, revoke_grant,
};
pub use link::{
    LinkChoice, LinkOutcome, RemoteSuggestion, Suggestion, dismiss_link_request, follow_rename, inspect,
    link, unlink, unpublished_work,
};
pub use open::{checkout_text, open_editor, open_terminal};
pub use policy::{PolicyChange, PolicyForm, change_policy, edit_policy, mark_not_secret, set_policy};
pub use propose::{OwnCheckout, checkouts, propose};
pub use publish::{PullRequestChoice, Stage, approve, settle};
pub use repository::{find_repository, set_access};
pub use review::{
    abandon, comment, delete_comment, describe, dismiss, dismiss_setbacks, edit_comment, edit_reply, reject,
    reply, request_changes, set_pull_request_defaults, set_pull_request_options, set_viewed, undo_rejection,
};
pub use revise::{Revision, amend, retarget, revise, send_conflict_back};
pub use sample::create_sample;
pub use scheduler::{Scheduler, sync};
pub use settings::{change_settings, read_settings};
pub use shell::shell_variables;
pub use store::LostWork;
pub use sync::refresh;
pub use wake::{resume_agent, wake_agent};
