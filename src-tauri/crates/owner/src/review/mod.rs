//! What the owner does on a card besides approving it.

mod comments;
mod describe;
mod reject;
mod viewed;

pub use self::{
    comments::{comment, delete_comment, edit_comment},
    describe::describe,
    reject::{abandon, reject, request_changes},
    viewed::set_viewed,
};
