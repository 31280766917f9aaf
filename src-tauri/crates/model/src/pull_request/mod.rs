//! Pull requests: their text, and what has been read from them.

mod ci;
mod options;
mod poll;
mod post;
mod setback;
mod template;
mod text;

use serde::{Deserialize, Serialize};
use specta::Type;

pub use self::{
    ci::{Ci, CiChange, CiResult, CiState},
    options::PullRequestOptions,
    poll::{PullRequestPoll, PullRequestWatch, Routing, TrialMerge},
    post::{Post, PostKind, SeenPost},
    setback::{Setback, SetbackKind},
    template::Template,
    text::{MAX_TITLE_CHARACTERS, PullRequestText},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
pub struct PullRequest {
    pub number: u32,
    pub url: String,
    pub draft: bool,
}
