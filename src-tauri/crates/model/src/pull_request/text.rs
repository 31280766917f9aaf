//! The title and body of a pull request. An agent's words in them can format, and never act.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use specta::Type;

use super::template::Template;
use crate::{agent_name, markdown, message::Message, regexes, text};

/// Providers cut or refuse titles over 255 characters, and a draft's prefix needs room.
pub const MAX_TITLE_CHARACTERS: usize = 240;
/// With the longest template, this stays under GitHub's 65,536 characters.
const MAX_DESCRIPTION_CHARACTERS: usize = 44_000;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PullRequestText {
    pub title: String,
    pub body: String,
}

impl PullRequestText {
    /// Builds the text for an agent's message. A template that the message has not filled in follows it.
    pub fn new(message: &Message, agent: &str, unfilled: Option<&Template>) -> Self {
        let is_named = ![agent_name::UNNAMED, agent_name::OWNER].contains(&agent);
        let credit = is_named.then(|| markdown::neutralize(&format!("Assisted by {agent}.")));
        let parts = [
            Some(description(message.description())),
            unfilled.map(|template| template.text.clone()),
            credit,
        ];
        let parts: Vec<_> = parts.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        Self { title: Self::title_of(message), body: parts.join("\n\n") }
    }

    pub fn title_of(message: &Message) -> String {
        let title = text::one_line(message.title());
        // A title is not Markdown, but providers show its backticks as code, each in its own way.
        let has_mention = escape_mentions(&title) != title;
        truncate_title(&if has_mention { escape_mentions(&title.replace('`', "'")) } else { title })
    }
}

/// Returns the inert form of a description. Escapes can make it too long, and then its end is left to the commit.
fn description(written: String) -> String {
    let sent = markdown::neutralize(&written);
    if sent.chars().count() <= MAX_DESCRIPTION_CHARACTERS {
        return sent;
    }
    description(text::shortened(&written, written.chars().count() * 3 / 4))
}

/// Truncates a long title at a space, so that no mention loses its closing backtick.
fn truncate_title(title: &str) -> String {
    let cut = text::shortened(title, MAX_TITLE_CHARACTERS - 1);
    match cut.rsplit_once(' ') {
        _ if cut == title => cut,
        Some((words, _)) => format!("{words}…"),
        None => cut.replace('@', ""),
    }
}

/// Wraps each mention in a code span, where no provider sends a notification for it.
fn escape_mentions(line: &str) -> String {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"(^|[^A-Za-z0-9])(@[\w./@-]*)"));
    MENTION.replace_all(line, "$1`$2`").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(message: &str, agent: &str) -> PullRequestText {
        PullRequestText::new(&Message::new(message).unwrap(), agent, None)
    }

    #[test]
    fn the_body_names_the_agent_and_leaves_people_to_the_commit() {
        let sent = text("Fix `pay`\n\nWhy.\n\nRefs: PAY-1\nCo-authored-by: A <a@example.com>", "claude");
        assert_eq!((&*sent.title, &*sent.body), ("Fix `pay`", "Why.\n\nRefs: PAY-1\n\nAssisted by claude."));
    }

    #[test]
    fn a_description_fits_however_much_it_is_escaped() {
        let sent = text(&format!("Title\n\n{}", "[".repeat(19_000)), agent_name::UNNAMED);
        assert!(sent.body.len() <= MAX_DESCRIPTION_CHARACTERS + 3 && sent.body.ends_with('…'));
    }

    #[test]
    fn a_long_title_is_cut_between_words() {
        let title = truncate_title(&escape_mentions(&"@somebody ".repeat(40)));
        assert!(title.ends_with("`@somebody`…") && title.chars().count() <= MAX_TITLE_CHARACTERS, "{title}");
    }
}
