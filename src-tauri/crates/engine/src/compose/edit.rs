//! One edit of a file that an agent sends without a checkout. A model reads the doc comments of its fields.

use countersign_model::{Code, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub op: Op,
    pub path: String,
    /// From read_repository. The same for each edit of one file.
    pub expected_digest: String,
    /// For replace: text that occurs exactly once.
    pub old: Option<String>,
    /// For replace.
    pub new: Option<String>,
    /// For move: the new path.
    pub to: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Op {
    Replace,
    Delete,
    Move,
    SetExecutable,
    ClearExecutable,
}

/// An [`Op`] with the fields that it takes. A flat schema cannot say which those are.
pub enum Operation<'a> {
    Replace { old: &'a str, new: &'a str },
    Delete,
    Move { to: &'a str },
    SetExecutable,
    ClearExecutable,
}

impl Edit {
    /// Validates that the edit has the fields which its `op` takes.
    pub fn operation(&self) -> Result<Operation<'_>> {
        Ok(match (self.op, self.old.as_deref(), self.new.as_deref(), self.to.as_deref()) {
            (Op::Replace, Some(old), Some(new), None) if !old.is_empty() => Operation::Replace { old, new },
            (Op::Move, None, None, Some(to)) => Operation::Move { to },
            (Op::Delete, None, None, None) => Operation::Delete,
            (Op::SetExecutable, None, None, None) => Operation::SetExecutable,
            (Op::ClearExecutable, None, None, None) => Operation::ClearExecutable,
            _ => {
                return Err(Code::InvalidArgument.because("An edit has the wrong fields for its op.").hint(
                    "replace takes old, which is not empty, and new. move takes to. The others take neither.",
                ));
            }
        })
    }
}
