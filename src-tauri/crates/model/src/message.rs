//! A version's message, and the trailer that ties its commit to one change set.

use serde::{Deserialize, Serialize};

use crate::{ChangeSetId, Code, Result, commit::Identity};

/// The longest message allowed. Once escaped, it still fits the smallest pull request body of any provider
/// (65,536 characters).
pub const MAX_CHARACTERS: usize = 20_000;

const TRAILER: &str = "Countersign-Change-Set";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Message(String);

impl Message {
    pub fn new(text: &str) -> Result<Self> {
        let invalid = |why: &str| Err(Code::InvalidArgument.because(format!("The message {why}.")));
        if text.chars().count() > MAX_CHARACTERS {
            return invalid("is longer than 20,000 characters");
        }
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        let text = text.trim();
        if text.is_empty() {
            return invalid("is empty: its first line becomes the title");
        }
        if text.contains('\0') {
            return invalid("holds a NUL character");
        }
        if text.lines().any(is_trailer) {
            return Err(Code::ContractViolation
                .because(format!("The message holds a {TRAILER} line, which only Countersign writes."))
                .hint("Remove that line. To update a change set, pass its id."));
        }
        Ok(Self(text.to_owned()))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn title(&self) -> &str {
        self.0.lines().next().unwrap_or_default().trim_end()
    }

    pub fn body(&self) -> &str {
        self.0.split_once('\n').map_or("", |(_, body)| body.trim_start_matches('\n'))
    }

    /// Returns the message with another first line.
    pub fn with_title(&self, title: &str) -> Result<Self> {
        Self::new(&format!("{title}\n\n{}", self.body()))
    }

    /// Returns the full commit message, with the sign-off and the change set's trailer.
    pub fn for_commit(&self, change_set: ChangeSetId, signed_off_by: Option<&Identity>) -> String {
        let sign_off =
            signed_off_by.map(|Identity { name, email }| format!("Signed-off-by: {name} <{email}>\n"));
        format!("{}\n\n{}{TRAILER}: {change_set}\n", self.0, sign_off.unwrap_or_default())
    }
}

/// Whether a commit's message ends with this change set's trailer, and names no other.
pub fn belongs_to(commit_message: &str, change_set: ChangeSetId) -> bool {
    commit_message.ends_with(&format!("\n{TRAILER}: {change_set}\n"))
        && commit_message.lines().filter(|line| is_trailer(line)).count() == 1
}

fn is_trailer(line: &str) -> bool {
    line.split_once(':').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case(TRAILER))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_saved_on_windows_equals_a_clean_one() {
        let saved = Message::new("\u{feff}Title\r\n\r\nBody\r\n").unwrap();
        assert_eq!(saved, Message::new("Title\n\nBody").unwrap());
        assert_eq!((saved.title(), saved.body()), ("Title", "Body"));
    }

    #[test]
    fn a_commit_belongs_to_the_change_set_of_its_only_trailer() {
        let (ours, theirs) = (ChangeSetId::random(), ChangeSetId::random());
        let commit = Message::new("Title").unwrap().for_commit(ours, None);
        assert!(belongs_to(&commit, ours));
        assert!(!belongs_to(&commit, theirs));
        assert!(!belongs_to(&format!("countersign-change-set : {theirs}\n{commit}"), ours));
    }
}
