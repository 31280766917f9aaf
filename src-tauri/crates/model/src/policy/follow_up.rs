//! Which posts and failures start a run.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    account::ProviderKind,
    pull_request::{Post, PostKind},
    regexes,
};

const MAX_ROUNDS: u32 = 100;

/// The policy's `[follow_up]` table. Having one turns routing on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(deny_unknown_fields)]
pub struct FollowUp {
    pub agent: String,
    /// The word that addresses the agent. If empty, it is the provider's default.
    #[serde(default)]
    pub handle: String,
    /// The most runs that start by themselves on one change set.
    #[serde(default = "default_rounds")]
    pub rounds: u32,
    #[serde(default = "enabled")]
    pub failed_ci: bool,
    #[serde(default = "enabled")]
    pub failed_checks: bool,
}

fn enabled() -> bool {
    true
}

fn default_rounds() -> u32 {
    10
}

impl FollowUp {
    /// Returns the word that addresses the agent. On GitHub, `@codex` and `@claude` summon the vendors' own apps, so
    /// the default there is no mention.
    pub fn handle(&self, provider: ProviderKind) -> String {
        let mark = if provider == ProviderKind::Github { '!' } else { '@' };
        match self.handle.trim() {
            "" => format!("{mark}{}", self.agent.trim().replace(' ', "-")),
            handle => handle.to_owned(),
        }
    }

    /// Validates the table, and describes the first problem, if any.
    pub fn mistake(&self) -> Option<String> {
        let handle = self.handle(ProviderKind::Git);
        Some(if self.agent.trim().is_empty() {
            "follow_up needs the name of an agent".to_owned()
        } else if !(2..=40).contains(&handle.chars().count()) || handle.contains([' ', '\t', '\n', '`', '>'])
        {
            "the handle must be one word of 2 to 40 characters, such as @codex".to_owned()
        } else if !(1..=MAX_ROUNDS).contains(&self.rounds) {
            format!("rounds must be from 1 to {MAX_ROUNDS}")
        } else {
            return None;
        })
    }

    /// Whether a post asks for the agent. On a pull request of ours, a submitted review needs no handle,
    /// unless it is a bare approval.
    pub fn is_asked_by(&self, post: &Post, provider: ProviderKind, on_ours: bool) -> bool {
        let is_review = match post.kind {
            PostKind::Comment => false,
            PostKind::LineComment | PostKind::ChangesRequested => true,
            PostKind::Review | PostKind::Approval => !post.text.trim().is_empty(),
        };
        (on_ours && is_review) || self.is_addressed_in(&post.text, provider)
    }

    /// Whether the text mentions the handle. Quoting an earlier request, or showing the handle as code, is
    /// not a new request.
    fn is_addressed_in(&self, text: &str, provider: ProviderKind) -> bool {
        static CODE_OR_QUOTE: LazyLock<Regex> =
            LazyLock::new(|| regexes::compile(r"(?m)(?s:```.*?```)|`[^`\n]*`|^ *>.*"));
        let prose = CODE_OR_QUOTE.replace_all(text, " ").to_lowercase();
        let handle = self.handle(provider).to_lowercase();
        let is_name_char = |c: char| c.is_alphanumeric() || "_-/@".contains(c);
        prose.match_indices(&handle).any(|(at, _)| {
            !prose[..at].ends_with(is_name_char) && !prose[at + handle.len()..].starts_with(is_name_char)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_whole_handle_in_the_writers_own_prose_addresses_the_agent() {
        let rule = FollowUp {
            agent: "Codex".into(),
            handle: String::new(),
            rounds: 1,
            failed_ci: true,
            failed_checks: true,
        };
        for asks in ["@codex rename it", "Please, @CODEX.", "> old\r\n\r\n(@codex)", "`x` @codex `y`"] {
            assert!(rule.is_addressed_in(asks, ProviderKind::Gitea), "{asks}");
        }
        for idle in [
            "codex",
            "@codex-bot",
            "@codex/team",
            "me@codex.dev",
            "`@codex`",
            "> @codex do",
            "```\n@codex\n```",
        ] {
            assert!(!rule.is_addressed_in(idle, ProviderKind::Gitea), "{idle}");
        }
    }
}
