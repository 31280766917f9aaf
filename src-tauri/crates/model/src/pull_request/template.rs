//! A repository's template for pull requests.

use crate::{account::ProviderKind, text};

const MAX_CHARACTERS: usize = 20_000;

pub struct Template {
    pub path: String,
    pub text: String,
}

impl Template {
    /// Returns where a provider looks for a template, in any letter case. The first that exists is used.
    pub fn paths(provider: ProviderKind) -> &'static [&'static str] {
        const GITHUB: &str = ".github/pull_request_template.md";
        const GITEA: &str = ".gitea/pull_request_template.md";
        const ROOT: &str = "pull_request_template.md";
        const DOCS: &str = "docs/pull_request_template.md";
        match provider {
            ProviderKind::Github => &[GITHUB, ROOT, DOCS],
            ProviderKind::Gitlab => &[".gitlab/merge_request_templates/default.md"],
            ProviderKind::Gitea => &[ROOT, GITEA, GITHUB],
            ProviderKind::Forgejo => &[ROOT, ".forgejo/pull_request_template.md", GITEA, GITHUB, DOCS],
            ProviderKind::Git => &[],
        }
    }

    pub fn new(path: String, content: &[u8]) -> Self {
        let text = text::readable(content).replace("\r\n", "\n");
        Self { path, text: text::shortened(text.trim_start_matches('\u{feff}').trim(), MAX_CHARACTERS) }
    }

    /// Whether a description has at least half of the template's headings or, if that has none, of its lines. A
    /// template of comments alone only gives advice, so any description fills it.
    pub fn is_filled_by(&self, description: &str) -> bool {
        let mut pieces = self.text.split("<!--");
        let mut shown = pieces.next().unwrap_or_default().to_owned();
        shown.extend(pieces.filter_map(|piece| Some(piece.split_once("-->")?.1)));
        let has_headings = shown.lines().any(|line| line.starts_with('#'));
        let prompts = shown.lines().filter(|line| !has_headings || line.starts_with('#'));
        let prompts: Vec<_> = prompts.map(words).filter(|prompt| !prompt.is_empty()).collect();
        let lines: Vec<_> = description.lines().map(words).collect();
        let is_answered = |prompt: &&String| {
            lines.iter().any(|line| line == *prompt || (!has_headings && line.starts_with(*prompt)))
        };
        !description.trim().is_empty() && prompts.iter().filter(is_answered).count() * 2 >= prompts.len()
    }
}

/// Returns a line's letters and digits in lower case, without a task's tick.
fn words(line: &str) -> String {
    line.to_lowercase().replace("[x]", "").chars().filter(|c| c.is_alphanumeric()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_template_is_filled_by_a_description_that_follows_it() {
        let is_filled = |template: &str, description| {
            Template::new(String::new(), template.as_bytes()).is_filled_by(description)
        };
        let sections = "\u{feff}## What\r\n<!--\r\n# Not this\r\n-->\r\n## Why?\r\n## Screenshots\r\n";
        assert!(is_filled(sections, "### what\nA\n\n**Why**\nB"));
        assert!(!is_filled(sections, "What it does is retry.\n\n## Testing"));
        assert!(is_filled("Ticket:\n- [ ] Tests added", "Ticket: PAY-1\n- [x] Tests added"));
        assert!(is_filled("<!-- Say why. -->", "Because.") && !is_filled("<!-- Say why. -->", ""));
    }
}
