//! Changes as the `git` program lists them, for objects that are not in the store yet.

use countersign_model::{ObjectId, Result};

use crate::{command, command::Git, failure};

pub const FORMAT: [&str; 5] = ["-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none"];

/// One changed path in git's raw diff output.
#[derive(PartialEq)]
pub struct Change {
    pub path: Vec<u8>,
    pub added: bool,
    /// The mode, in octal, and the object. Both are zeros where there is no file.
    old: (String, String),
    new: (String, String),
}

impl Change {
    /// Whether the new side is a regular file.
    pub fn is_file(&self) -> bool {
        self.new.0.starts_with("100")
    }

    /// Returns the new object's id, in hexadecimal. It is all zeros for a deletion.
    pub fn new_id(&self) -> &str {
        &self.new.1
    }

    /// Formats the new side as a line for `update-index --index-info`.
    pub fn index_info(&self) -> Vec<u8> {
        [format!("{} {}\t", self.new.0, self.new.1).as_bytes(), &self.path].concat()
    }
}

/// Lists the changes between two trees or commits.
pub fn between(git: Git, from: ObjectId, to: ObjectId) -> Result<Vec<Change>> {
    changes(&git.args(["diff-tree"]).args(FORMAT).args([from.to_string(), to.to_string()]).run()?)
}

/// Parses output in [`FORMAT`].
pub fn changes(listed: &[u8]) -> Result<Vec<Change>> {
    let change = |pair: &[&[u8]]| {
        let line = String::from_utf8_lossy(pair[0]);
        let [old_mode, new_mode, old, new, status] = line.split(' ').collect::<Vec<_>>()[..] else {
            return Err(failure::from_stderr("Listing changes", &line));
        };
        let old = (old_mode.into(), old.into());
        let new = (new_mode.into(), new.into());
        Ok(Change { path: pair[1].to_vec(), added: status == "A", old, new })
    };
    command::entries(listed).collect::<Vec<_>>().chunks_exact(2).map(change).collect()
}

/// Returns the new size of each changed file, without reading the content.
pub fn sizes(git: Git, changes: &[Change]) -> Result<Vec<u64>> {
    if changes.is_empty() {
        return Ok(Vec::new());
    }
    let input: String = changes.iter().flat_map(|change| [&change.new.1, "\n"]).collect();
    let output = git.args(["cat-file", "--batch-check=%(objectsize)"]).input(input).run()?;
    // A deleted file or a submodule's commit is answered with "missing".
    Ok(String::from_utf8_lossy(&output).lines().map(|line| line.parse().unwrap_or(0)).collect())
}
