//! Decides whether a check's or an agent's processes go on.

use countersign_journal::Journal;
use countersign_model::Result;

/// Returns a callback that says whether to go on, and asks `is_wanted` only when the journal has a new event.
pub fn while_wanted(
    journal: &Journal,
    mut is_wanted: impl FnMut() -> Result<bool>,
) -> impl FnMut() -> Result<bool> {
    let mut last_seq = 0;
    move || {
        let previous_seq = std::mem::replace(&mut last_seq, journal.last_seq()?);
        Ok(last_seq == previous_seq || is_wanted()?)
    }
}
