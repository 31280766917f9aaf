//! Text in the scripts that Countersign writes for a check.

/// Quotes text for `sh`. Neither a path nor a validated variable holds the zero byte that cannot be quoted.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}
