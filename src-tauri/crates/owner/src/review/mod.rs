//! What the owner does on a card besides approving it.

mod comments;
mod describe;
mod options;
mod reject;
mod replies;
mod setbacks;
mod undo_rejection;
mod viewed;

pub(crate) use self::setbacks::mark_handled;
pub use self::{
    comments::{comment, delete_comment, edit_comment},
    describe::describe,
    options::{set_pull_request_defaults, set_pull_request_options},
    reject::{abandon, reject, request_changes},
    replies::{edit_reply, reply},
    setbacks::{dismiss, dismiss_setbacks},
    undo_rejection::undo_rejection,
    viewed::set_viewed,
};
