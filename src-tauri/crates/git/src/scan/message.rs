//! Rules for the message, which providers read as commands.

use std::sync::LazyLock;

use countersign_model::{
    finding::{Finding, Rule},
    message::Message,
    regexes, text,
};
use regex::bytes::Regex;

use super::{hidden_characters, secrets};

const SKIP_MARKERS: [&str; 12] = [
    "[skip ci]",
    "[ci skip]",
    "[skip-ci]",
    "[ci-skip]",
    "[no ci]",
    "[skip actions]",
    "[actions skip]",
    "[skip azp]",
    "[azp skip]",
    "***no_ci***",
    "skip-checks: true",
    "skip-checks:true",
];

pub fn findings(message: &Message) -> Vec<Finding> {
    let mut found = secrets::in_message(message);
    for (line, number) in message.as_str().lines().zip(1..) {
        let mut raise =
            |rule, description: String| found.push(Finding::new(rule, "", None, description).on_line(number));
        let lowercase = line.to_ascii_lowercase();
        if let Some(marker) = SKIP_MARKERS.iter().find(|marker| lowercase.contains(*marker)) {
            raise(Rule::SkipCi, format!("The message says {marker}, so CI will not run on this commit."));
        }
        if let issues @ [_, ..] = &closed_issues(line)[..] {
            raise(
                Rule::ClosesIssue,
                format!("The message closes {} once it is merged.", text::listed(issues)),
            );
        }
        if let Some(what) = hidden_characters::find_hidden(line) {
            raise(Rule::HiddenCharacters, format!("The message holds {what}."));
        }
    }
    found
}

/// Returns the issues that a line closes. It uses GitLab's keywords, which include those of the other
/// providers.
fn closed_issues(line: &str) -> Vec<String> {
    static CLOSING: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile_bytes(
            r"(?ix-u) \b (?: (?:clos|resolv)(?:e[sd]?|ing) | (?:fix|implement)(?:e?s|ed|ing)? ) :? \ + (?:issues?\ +)?
              ( [\w./-]* \#\d+ | https?://[\w.:/-]+/issues/\d+ )",
        )
    });
    if !line.contains('#') && !line.contains("/issues/") {
        return Vec::new();
    }
    let named = CLOSING.captures_iter(line.as_bytes());
    named.map(|found| text::shortened(&String::from_utf8_lossy(&found[1]), 100)).collect()
}
