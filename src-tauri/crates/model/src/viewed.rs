//! The owner's viewed marks.

use serde::{Deserialize, Serialize};

use crate::{ChangeSetId, file::FileChange, record::record};

/// A file's change, as it was when the owner marked it as viewed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Viewed {
    pub change_set_id: ChangeSetId,
    pub file: FileChange,
}

record!(Viewed, "viewed", "viewed mark", |mark| -> String {
    format!("{}/{}", mark.change_set_id, mark.file.path)
});
