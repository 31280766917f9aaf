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
        let (prose, trailers) = self.split_trailers();
        let trailers = NAMES_A_PERSON.replace_all(&trailers, "");
        let message = format!("{prose}\n\n{trailers}");
        message.split_once('\n').map_or("", |(_, body)| body.trim_start_matches('\n')).trim_end().to_owned()
    }

    /// Returns the message without its trailers, and the trailers.
    ///
    /// Git reads no trailer in a paragraph that also has a line such as `Closes #12`, so they are taken out of it.
    fn split_trailers(&self) -> (String, String) {
        static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"\n\s*\n"));
        static KEY: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"^[A-Za-z0-9-]+ *:(\s|$)"));
        /// A key that no sentence starts with.
        static SURE_KEY: LazyLock<Regex> =
            LazyLock::new(|| regexes::compile(r"(?i)^([a-z-]+-(by|id|to|on|with)|cc|refs): "));

        let Some(gap) = BLANK_LINE.find_iter(&self.0).last() else { return (self.0.clone(), String::new()) };
        let (before, last) = (&self.0[..gap.start()], &self.0[gap.end()..]);
        // An indented line continues the one above it.
        let mut entries: Vec<String> = Vec::new();
        for line in last.lines() {
            match entries.last_mut().filter(|_| line.starts_with([' ', '\t'])) {
                Some(entry) => *entry += &format!("\n{line}"),
                None => entries.push(line.to_owned()),
            }
        }
        let keyed = entries.iter().filter(|entry| KEY.is_match(entry)).count();
        let is_signed_off = entries.iter().any(|entry| entry.starts_with("Signed-off-by: "));
        if keyed == entries.len() || (is_signed_off && keyed * 4 >= entries.len()) {
            return (before.to_owned(), last.to_owned());
        } else if !entries.iter().any(|entry| SURE_KEY.is_match(entry)) {
            return (self.0.clone(), String::new());
        }
        let at_end =
            entries.split_off(entries.iter().rposition(|it| !KEY.is_match(it)).map_or(0, |at| at + 1));
        let (trailers, prose): (Vec<_>, Vec<_>) = entries.into_iter().partition(|it| SURE_KEY.is_match(it));
        (format!("{before}\n\n{}", prose.join("\n")), [trailers, at_end].concat().join("\n"))
    }

    /// Returns the full commit message. Countersign's trailers join the agent's own.
    pub fn for_commit(&self, change_set: ChangeSetId, style: &CommitStyle, agent: &str) -> String {
        let (prose, own) = self.split_trailers();
        let ours = [
            (style.is_by_owner() && agent != crate::agent_name::OWNER)
                .then(|| format!("Assisted-by: {agent}")),
            style.sign_off.then(|| format!("Signed-off-by: {}", style.committer)),
            Some(format!("{TRAILER}: {change_set}")),
        ];
        let is_new = |trailer: &&String| own.lines().all(|line| line != *trailer);
        let trailers: Vec<_> =
            own.lines().chain(ours.iter().flatten().filter(is_new).map(String::as_str)).collect();
        format!("{prose}\n\n{}\n", trailers.join("\n"))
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
    fn a_trailer_beside_a_footer_that_git_does_not_know_stays_a_trailer() {
        const BOB: &str = "Co-authored-by: Bob <bob@example.com>";
        for footer in ["Closes #12", "BREAKING CHANGE: the old\nflag is gone"] {
            for last in [format!("{footer}\n{BOB}"), format!("{BOB}\n{footer}")] {
                let message = Message::new(&format!("Title\n\nWhy.\n\n{last}")).unwrap();
                let commit = message.for_commit(ChangeSetId::random(), &style(), "codex");
                assert!(
                    commit.starts_with(&format!("Title\n\nWhy.\n\n{footer}\n\n{BOB}\nAssisted-by")),
                    "{commit}"
                );
                assert_eq!(message.description(), format!("Why.\n\n{footer}"));
            }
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
