//! Escaping untrusted text, and formatting counts and lists.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex, bytes};

use crate::{regexes, secret};

static HIDDEN: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"[\p{Cc}\p{Cf}\p{Zl}\p{Zp}--\n\t]"));
static ESCAPE: LazyLock<bytes::Regex> =
    LazyLock::new(|| regexes::compile_bytes(r"\\(x(?:5C|[89A-F][0-9A-F]))"));

/// Converts any bytes to text, without guessing an encoding. A byte that is not UTF-8 becomes `\xE9`, and a
/// backslash that would read as such becomes `\x5C`. [`unescaped`] gives the bytes back.
pub fn escaped(bytes: &[u8]) -> String {
    let bytes = ESCAPE.replace_all(bytes, &br"\x5C$1"[..]);
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text.extend(chunk.invalid().iter().map(|byte| format!(r"\x{byte:02X}")));
    }
    text
}

/// Reverses [`escaped`].
pub fn unescaped(text: &str) -> Vec<u8> {
    let byte = |found: &bytes::Captures| hex::decode(&found[1][1..]).unwrap_or_default();
    ESCAPE.replace_all(text.as_bytes(), byte).into_owned()
}

/// Returns valid UTF-8 as it is, and anything else [`escaped`].
pub fn readable(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| escaped(bytes).into(), Cow::from)
}

/// Spells out what a terminal would act on or hide: escapes, carriage returns, and
/// bidirectional and invisible characters. Line feeds and tabs stay.
pub fn visible(text: &str) -> Cow<'_, str> {
    HIDDEN.replace_all(text, |found: &Captures| found[0].escape_default().to_string())
}

/// Returns a program's output without colours and cursor movements. A line that it drew again becomes a new line.
pub fn without_terminal_codes(output: &str) -> String {
    static CODES: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(r"\x1b(\[[0-?]*[ -/]*[@-~]|\]8;[^\x07\x1b\n]*(\x07|\x1b\\)|\([A-Z0-9]|[78])")
    });
    static RETURNS: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"\r*\n\r*|\r+"));
    RETURNS.replace_all(&CODES.replace_all(output, ""), "\n").into_owned()
}

/// Like [`visible`], for a place that must stay one line.
pub fn one_line(text: &str) -> String {
    visible(text).replace('\n', "\\n").replace('\t', " ")
}

/// Returns JSON that is safe to print: what [`visible`] spells out is escaped, and parses back unchanged.
pub fn json(value: &serde_json::Value) -> String {
    let escaped = |found: &Captures| -> String {
        found[0].encode_utf16().map(|unit| format!("\\u{unit:04x}")).collect()
    };
    HIDDEN.replace_all(&value.to_string(), escaped).into_owned()
}

/// Truncates text to this many characters, and adds an ellipsis if it was longer.
pub fn shortened(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Quotes a caller's value for an error message: masked, truncated and on one line.
pub fn quoted(text: &str) -> String {
    format!("\"{}\"", one_line(&shortened(&secret::mask(text), 120)))
}

/// Quotes text as one word for `sh`. Text with a zero byte, which no path or argument can hold, gives nothing.
pub fn shell_word(text: &str) -> String {
    shlex::try_quote(text).unwrap_or_default().into_owned()
}

/// Whether a word is in a list that white space separates.
pub fn is_one_of(list: &str, word: impl AsRef<[u8]>) -> bool {
    list.split_whitespace().any(|listed| listed.as_bytes() == word.as_ref())
}

/// Formats a number with its noun, as in "1 file" or "2 files".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Formats a list, as in "a, b, c and 4 more".
pub fn listed(items: &[impl AsRef<str>]) -> String {
    const MAX_SHOWN: usize = 3;
    let shown: Vec<_> = items.iter().take(MAX_SHOWN).map(|item| one_line(item.as_ref())).collect();
    match items.len().saturating_sub(MAX_SHOWN) {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// Returns the start of some lines of a file, with their secrets masked, to quote on a card or in an error.
pub fn excerpt(lines: &str) -> String {
    const MAX_CHARACTERS: usize = 3000;
    shortened(secret::mask(lines).trim_end(), MAX_CHARACTERS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_direction_controls_are_spelled_out() {
        assert_eq!(visible("a\x1b[2J\rb\u{202e}c\n\t日本"), "a\\u{1b}[2J\\rb\\u{202e}c\n\t日本");
        assert_eq!(one_line("a\nb"), "a\\nb");
    }

    #[test]
    fn output_loses_its_colours_and_carriage_returns_but_no_words() {
        let output =
            "\x1b[01;31m\x1b[Kbad\x1b(B\x1b[m\r\n\r10%\r100%\r\r\n\x1b]8;;file:///a\x1b\\a.js\x1b]8;;\x07";
        assert_eq!(without_terminal_codes(output), "bad\n10%\n100%\na.js");
    }

    #[test]
    fn json_hides_nothing_and_loses_nothing() {
        let value = serde_json::json!("\x1b\x7f\u{9b}\u{202e}\u{e0041}日本");
        assert_eq!(json(&value), r#""\u001b\u007f\u009b\u202e\udb40\udc41日本""#);
        assert_eq!(serde_json::from_str::<serde_json::Value>(&json(&value)).unwrap(), value);
    }

    #[test]
    fn long_lists_and_texts_are_cut() {
        assert_eq!(listed(&["a", "b", "c", "d", "e"]), "a, b, c and 2 more");
        assert_eq!(shortened("日本語です", 3), "日本語…");
    }
}
