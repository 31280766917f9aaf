//! The pattern that a policy asks titles to match.

use regex::Regex;

use crate::text;

/// The name that stands for Conventional Commits.
const CONVENTIONAL: &str = "conventional";
const CONVENTIONAL_PATTERN: &str =
    r"^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()]+\))?!?: \S";

fn compile(pattern: &str) -> Result<Regex, regex::Error> {
    Regex::new(if pattern.eq_ignore_ascii_case(CONVENTIONAL) { CONVENTIONAL_PATTERN } else { pattern })
}

pub fn validation_error(pattern: &str) -> Option<String> {
    let error = compile(pattern).err()?.to_string();
    let why = error.lines().last().unwrap_or_default().trim_start_matches("error: ");
    Some(format!("title_pattern is neither \"{CONVENTIONAL}\" nor a regular expression: {why}"))
}

pub fn matches(pattern: &str, title: &str) -> bool {
    compile(pattern).is_ok_and(|regex| regex.is_match(title))
}

/// Returns one sentence on what a title must look like.
pub fn describe(pattern: &str) -> String {
    if pattern.eq_ignore_ascii_case(CONVENTIONAL) {
        "The title must follow Conventional Commits, as in \"fix(bank): retry when busy\".".to_owned()
    } else {
        format!("The title must match {}.", text::one_line(&text::shortened(pattern, 300)))
    }
}
