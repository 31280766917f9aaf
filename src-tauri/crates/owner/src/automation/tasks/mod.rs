//! Tasks: the owner's commands, and the workflow that runs between them.

mod checkouts;
mod control;
mod delivery;
mod description;
mod freeze;
mod parts;
mod run;
mod undo;
mod workflow;
mod workspace;

pub(crate) use self::{
    checkouts::folders_of,
    delivery::invalidate_checkpoint,
    run::{TaskRun, prepare_run},
    workflow::advance,
};
pub use self::{
    control::{
        cancel_task, pause_task, remove_task, replace_task_instruction, resume_task, revise_task,
        set_task_repositories, start_task,
    },
    workspace::{RepositoryReadiness, readiness, remove_workspace, set_workspace, set_workspace_access},
};
