//! The two ways in which the terminal shows text: a labelled row, and a quotation.

use countersign_model::text::one_line;

pub fn row(label: &str, value: impl ToString) -> String {
    format!("{label:<13}{}", one_line(&value.to_string()))
}

pub fn quote(words: &str) -> Vec<String> {
    words.lines().map(|line| format!("│ {line}").trim_end().to_owned()).collect()
}
