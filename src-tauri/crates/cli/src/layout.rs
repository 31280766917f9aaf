//! Text layout for the terminal: labelled rows, quotations and sections.

use countersign_model::text::one_line;

/// Formats a label and its value as one aligned line.
pub fn row(label: &str, value: impl ToString) -> String {
    format!("{label:<13}{}", one_line(&value.to_string()))
}

/// Prefixes each line with a bar, to mark the text as someone else's.
pub fn quote(text: &str) -> Vec<String> {
    text.lines().map(|line| format!("│ {line}").trim_end().to_owned()).collect()
}

/// Joins the non-empty sections, with a blank line between them.
pub fn join_sections(sections: &[Vec<String>]) -> String {
    let non_empty = sections.iter().filter(|lines| !lines.is_empty());
    non_empty.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
}
