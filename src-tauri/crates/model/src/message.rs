//! A version's message, and the trailer that ties its commit to one change set.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::{ChangeSetId, Code, Result, commit::CommitStyle, regexes};

/// The longest message allowed.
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

    /// Joins the messages of commits, oldest first, as a squash does. Returns `None` if there are none.
    pub fn of_commits(messages: &[String]) -> Option<Self> {
        let joined = messages.iter().map(|message| message.trim()).collect::<Vec<_>>().join("\n\n");
        let lines: Vec<_> = joined.lines().filter(|line| !is_trailer(line)).collect();
        Self::new(&crate::text::shortened(&lines.join("\n"), MAX_CHARACTERS - 1)).ok()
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

    /// Returns the body for a pull request: without the trailers that name people, which the commit has.
    pub fn description(&self) -> String {
        static NAMES_A_PERSON: LazyLock<Regex> =
            LazyLock::new(|| regexes::compile(r"(?im)^[a-z-]+-by: .*\n?"));
        let trailers = self.trailers().unwrap_or_default();
        let prose = self.body().strip_suffix(trailers).unwrap_or(self.body());
        format!("{prose}{}", NAMES_A_PERSON.replace_all(trailers, "")).trim_end().to_owned()
    }

    /// Returns the last paragraph, if git reads it as trailers.
    fn trailers(&self) -> Option<&str> {
        static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"\n\s*\n"));
        static KEY: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"^[A-Za-z0-9-]+ *:(\s|$)"));
        let last = &self.0[BLANK_LINE.find_iter(&self.0).last()?.end()..];
        let lines: Vec<_> = last.lines().filter(|line| !line.starts_with([' ', '\t'])).collect();
        let keyed = lines.iter().filter(|line| KEY.is_match(line)).count();
        let is_signed_off = lines.iter().any(|line| line.starts_with("Signed-off-by: "));
        (keyed > 0 && (keyed == lines.len() || (is_signed_off && keyed * 4 >= lines.len()))).then_some(last)
    }

    /// Returns the full commit message. Countersign's trailers join the agent's own.
    pub fn for_commit(&self, change_set: ChangeSetId, style: &CommitStyle, agent: &str) -> String {
        let own = self.trailers();
        let ours = [
            style.is_by_owner().then(|| format!("Assisted-by: {agent}")),
            style.sign_off.then(|| format!("Signed-off-by: {}", style.committer)),
            Some(format!("{TRAILER}: {change_set}")),
        ];
        let is_new = |trailer: &String| own.is_none_or(|own| own.lines().all(|line| line != trailer));
        let ours: Vec<_> = ours.into_iter().flatten().filter(is_new).collect();
        format!("{}\n{}{}\n", self.0, if own.is_some() { "" } else { "\n" }, ours.join("\n"))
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
    use crate::commit::{CommitAuthor, GitConfig};

    fn style() -> CommitStyle {
        let committer = GitConfig::default().identity;
        CommitStyle { committer, author: Some(CommitAuthor::Owner), sign_off: false, signed: false }
    }

    #[test]
    fn our_trailers_join_the_agents_and_never_a_title_or_prose() {
        for (message, separator) in [
            ("Title\n\nWhy.\n\nRefs: PAY-1\nCo-authored-by: A <a@example.com>", "\n"),
            ("Title\n\nFixes #1\nSigned-off-by: A <a@example.com>", "\n"),
            ("fix: a title", "\n\n"),
            ("Title\n\nNote: this is\nprose.", "\n\n"),
            ("Title\n\nhttps://example.com", "\n\n"),
        ] {
            let commit = Message::new(message).unwrap().for_commit(ChangeSetId::random(), &style(), "codex");
            assert!(commit.starts_with(&format!("{message}{separator}Assisted-by: codex\n")), "{commit}");
        }
    }

    #[test]
    fn a_message_saved_on_windows_equals_a_clean_one() {
        let saved = Message::new("\u{feff}Title\r\n\r\nBody\r\n").unwrap();
        assert_eq!(saved, Message::new("Title\n\nBody").unwrap());
        assert_eq!((saved.title(), saved.body()), ("Title", "Body"));
    }

    #[test]
    fn a_commit_belongs_to_the_change_set_of_its_only_trailer() {
        let (ours, theirs) = (ChangeSetId::random(), ChangeSetId::random());
        let commit = Message::new("Title").unwrap().for_commit(ours, &style(), "codex");
        assert!(belongs_to(&commit, ours));
        assert!(!belongs_to(&commit, theirs));
        assert!(!belongs_to(&format!("countersign-change-set : {theirs}\n{commit}"), ours));
    }
}
