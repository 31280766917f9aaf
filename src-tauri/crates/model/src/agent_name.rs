//! Agents' names.

use crate::text;

const MAX_CHARACTERS: usize = 40;

/// Returns an agent's name as cards and commits show it. The name is self-reported, so it is sanitised.
pub fn normalize(name: &str) -> String {
    let plain: String = name.chars().filter(|c| c.is_alphanumeric() || " -_.".contains(*c)).collect();
    match plain.trim_matches(|c: char| !c.is_alphanumeric()) {
        "" => "agent".to_owned(),
        plain => text::shortened(plain, MAX_CHARACTERS).trim_end_matches(['…', ' ']).to_owned(),
    }
}

/// The name of an agent that proposes from the command line and gives none.
pub const UNNAMED: &str = "cli";

/// Stands where an agent's name would, on what the owner proposes. No agent can give it, as [`normalize`] drops brackets.
pub const OWNER: &str = "(owner)";
