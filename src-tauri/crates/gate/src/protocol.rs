//! What the two ends of a socket say to each other.

use std::path::PathBuf;

use countersign_engine::agent::{HookRequest, request::PublishChanges};
use countersign_model::{ObjectId, Result, repository::Repository};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const VERSION: u32 = 1;

/// The first message of a connection.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request {
    pub version: u32,
    pub caller: Option<Caller>,
    pub call: Call,
}

/// The checkout that a call comes from.
#[derive(Debug, Serialize, Deserialize)]
pub struct Caller {
    pub root: PathBuf,
    /// Each remote's name and address.
    pub remotes: Vec<(String, String)>,
    /// Some of its commits, by which its repository is known.
    pub commits: Vec<ObjectId>,
}

/// All that an agent can ask for. None of it decides.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Call {
    /// Which tools to list.
    Audience,
    Tool {
        name: String,
        arguments: Map<String, Value>,
    },
    Hook(HookRequest),
    Propose(PublishChanges),
    ProposePatch {
        here: PathBuf,
        message: Option<String>,
        change_set: Option<String>,
    },
    Withdraw {
        proposal: String,
    },
    List,
    Show {
        proposal: String,
        patch: bool,
    },
    Output {
        proposal: String,
        check: String,
    },
    Wait {
        proposal: String,
        timeout: Option<u32>,
    },
    Push {
        description: Option<String>,
    },
    ListRefs {
        url: String,
    },
    Fetch {
        url: String,
        names: Vec<String>,
        haves: Vec<ObjectId>,
    },
    Read(Reading),
}

/// A question for the provider, as `gh` and `glab` ask it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Reading {
    pub topic: Topic,
    pub subject: Subject,
    /// The repository that the command named, which must be the caller's own.
    pub repository: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Issue,
    Pull,
    Checks,
    Diff,
    /// With the run that the command named, if any.
    FailedLogs(Option<u64>),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Subject {
    Number(u32),
    /// The pull request, or else the card, of one of the caller's branches.
    Branch(String),
}

/// What the owner's end says next.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Step {
    /// Answer with the checkout's state, or why it cannot be read.
    Describe {
        repository: Box<Repository>,
        tip: ObjectId,
    },
    /// Send a pack of what these commits do not reach.
    SendPack {
        known: Vec<ObjectId>,
    },
    /// Send this LFS content, or an empty file.
    SendLfsContent {
        oid: String,
    },
    SendPatch,
    /// A pack follows.
    TakePack,
    /// The call's result. Answer with anything once it has been passed on.
    Done(Result<Reply>),
}

/// A call's result, as JSON and as text for a terminal.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Reply {
    pub json: Value,
    pub text: String,
}
