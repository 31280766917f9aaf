//! The title and body of a pull request, escaped so that an agent's text cannot act as markup or commands.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{message::Message, regexes, text};

/// Providers cut or refuse titles over 255 characters, and a draft's prefix needs room.
pub const MAX_TITLE_CHARACTERS: usize = 240;
/// With the longest escaped message, this stays under GitHub's 65,536 characters.
const MAX_TEMPLATE_CHARACTERS: usize = 20_000;

/// Where providers look for a template. The first that exists is used.
pub const TEMPLATES: [&str; 6] = [
    ".forgejo/pull_request_template.md",
    ".gitea/pull_request_template.md",
    ".github/pull_request_template.md",
    ".gitlab/merge_request_templates/default.md",
    "pull_request_template.md",
    "docs/pull_request_template.md",
];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Type)]
pub struct PullRequestText {
    pub title: String,
    pub body: String,
}

impl PullRequestText {
    /// Builds the text for a message, followed by the repository's template if it has one.
    pub fn new(message: &Message, template: Option<&[u8]>) -> Self {
        let mut parts: Vec<String> = vec![escape_body(message.body())];
        if let Some(template) = template {
            let template = text::readable(template).replace("\r\n", "\n");
            let template = template.trim_start_matches('\u{feff}').trim();
            parts.push(text::shortened(template, MAX_TEMPLATE_CHARACTERS));
        }
        parts.retain(|part| !part.is_empty());
        let title = escape_mentions(&text::one_line(message.title()).replace('`', "'"));
        Self { title: truncate_title(&title), body: parts.join("\n\n") }
    }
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

/// Escapes whatever Markdown or a provider would act on. Lists and paragraphs read the same either way.
pub fn escape_body(body: &str) -> String {
    static INLINE: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"[\\`*~\[<&|$]|\b_|_\b"));
    // A slash starts a GitLab quick action; the others start a heading, a quotation or a rule.
    static LEADING: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"^(?:[/#>=]|-+\s*$|--)"));
    let lines = body.lines().map(|line| {
        let words = text::visible(line.trim_start());
        // Four spaces would start a code block, in which the escapes would show.
        let indent = " ".repeat((line.len() - line.trim_start().len()).min(2));
        let escaped = INLINE.replace_all(&words, r"\$0");
        format!("{indent}{}", escape_mentions(&LEADING.replace(&escaped, r"\$0")))
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// Wraps each mention in a code span, where no provider sends a notification for it.
fn escape_mentions(line: &str) -> String {
    static MENTION: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"(^|[^A-Za-z0-9])(@[\w./@-]*)"));
    MENTION.replace_all(line, "$1`$2`").into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_prose_is_sent_as_it_is() {
        let prose = "Retry up to 5 times (see #12).\n\n- keeps max_tries\n- mails ops@example.com";
        assert_eq!(escape_body(prose), prose);
    }

    #[test]
    fn commands_mentions_and_markup_become_text() {
        for (written, sent) in [
            ("/merge", r"\/merge"),
            ("      /approve", r"  \/approve"),
            ("cc @ana, @org/team", "cc `@ana`, `@org/team`"),
            ("`@ana`", r"\``@ana`\`"),
            ("![x](http://host/x.png)", r"!\[x](http://host/x.png)"),
            ("<!-- hidden --> &#64;ana", r"\<!-- hidden --> \&#64;ana"),
            ("# Approved\n---", "\\# Approved\n\\---"),
            ("**bold** _it_", r"\*\*bold\*\* \_it\_"),
        ] {
            assert_eq!(escape_body(written), sent);
        }
    }

    #[test]
    fn a_long_title_is_cut_between_words() {
        let title = truncate_title(&escape_mentions(&"@somebody ".repeat(40)));
        assert!(title.ends_with("`@somebody`…") && title.chars().count() <= MAX_TITLE_CHARACTERS, "{title}");
    }
}
