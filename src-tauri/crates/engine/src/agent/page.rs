//! Cuts results into pages that a model's context can take. Every size is in bytes of JSON.

use countersign_model::{ChangeSetId, Code, Error, FeedbackId, Result, text};
use serde::Serialize;
use serde_json::Value;

use crate::feedback::Remark;

/// The size of a page. Some clients move a result of over 8,192 bytes into a file. This leaves room for its
/// other fields.
pub(super) const PAGE_BYTES: usize = 6000;

/// The least that a text is truncated to. Ids and digests are shorter, so they are never cut.
pub(super) const SHORTEST_TEXT_BYTES: usize = 70;

/// Parses a cursor: the offset of each of a result's lists, separated by dots.
pub(super) fn parse_cursor<const N: usize>(cursor: Option<&str>) -> Result<[usize; N]> {
    let Some(cursor) = cursor else { return Ok([0; N]) };
    let numbers: Option<Vec<usize>> = cursor.split('.').map(|number| number.parse().ok()).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        Code::InvalidArgument
            .because(format!("{} is not a cursor.", text::quoted(cursor)))
            .hint("Pass next_cursor as it was returned.")
    })
}

pub(super) fn size(value: &impl Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

/// Returns the longest prefix of `text` that fits in `bytes`.
pub(super) fn prefix_within(text: &str, bytes: usize) -> &str {
    let mut end = text.floor_char_boundary(bytes);
    // Escapes make JSON longer than its text.
    while end > 0 && size(&&text[..end]) > bytes {
        end = text.floor_char_boundary(end * 7 / 8);
    }
    &text[..end]
}

/// Returns the longest end of `text` that fits in `bytes`. The cause of a failure is at the end of its output.
pub(super) fn suffix_within(text: &str, bytes: usize) -> String {
    let backwards: String = text.chars().rev().collect();
    prefix_within(&backwards, bytes).chars().rev().collect()
}

/// Shortens the longest texts in `value` until it fits. Each that is cut ends in an ellipsis.
pub(super) fn truncate_to_fit(mut value: Value, bytes: usize) -> Value {
    let mut longest = bytes;
    while size(&value) > bytes && longest > SHORTEST_TEXT_BYTES {
        longest = (longest * 3 / 4).max(SHORTEST_TEXT_BYTES);
        truncate_strings(&mut value, longest);
    }
    value
}

fn truncate_strings(value: &mut Value, bytes: usize) {
    match value {
        Value::String(text) if size(text) > bytes => *text = format!("{}…", prefix_within(text, bytes - 3)),
        Value::Array(items) => items.iter_mut().for_each(|item| truncate_strings(item, bytes)),
        Value::Object(fields) => fields.values_mut().for_each(|field| truncate_strings(field, bytes)),
        _ => {}
    }
}

/// Returns as many of `items` as fit. The first is truncated if necessary, so paging always advances.
pub(super) fn take_fitting(mut items: impl Iterator<Item = Value>, bytes: usize) -> Vec<Value> {
    let first = items.next().map(|item| truncate_to_fit(item, bytes));
    let mut used = size(&first);
    let more = items.take_while(|item| {
        used += size(item) + 1;
        used <= bytes
    });
    first.into_iter().chain(more).collect()
}

/// Returns an error as JSON, truncated to one page.
pub fn page_of_failure(error: &Error) -> Value {
    truncate_to_fit(error.to_json(), PAGE_BYTES)
}

/// A tool's result, and the feedback that it delivers.
pub struct ToolResult {
    pub json: Value,
    /// The change set whose card it is.
    pub(super) change_set_id: Option<ChangeSetId>,
    /// The card's feedback that this result delivers to its end.
    pub(super) feedback: Vec<FeedbackId>,
}

impl ToolResult {
    pub fn of_card(json: Value, change_set_id: ChangeSetId, feedback: &[Remark]) -> Self {
        Self {
            json,
            change_set_id: Some(change_set_id),
            feedback: feedback.iter().map(|remark| remark.id).collect(),
        }
    }
}

impl From<Value> for ToolResult {
    fn from(json: Value) -> Self {
        Self { json, change_set_id: None, feedback: Vec::new() }
    }
}

/// The size limit of a whole result, with the unread feedback that is added to it.
pub const RESULT_BYTES: usize = 7900;
