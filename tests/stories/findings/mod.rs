//! Findings, from a proposal to the click. The scan's own cases are unit tests in the git crate.

mod context;
mod levels;
mod secrets;
mod weakened_checks;

use countersign_tests::{Card, Code, World};

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const WORKFLOW: (&str, &str) = (".github/workflows/test.yml", "on: push\n");

/// Returns each finding's level and rule.
fn findings_of(card: &Card) -> Vec<String> {
    let both = card.each("findings", "level").into_iter().zip(card.each("findings", "rule"));
    both.map(|(level, rule)| format!("{level} {rule}")).collect()
}

/// Asserts that the click is refused although every finding is confirmed, and the remote is left as it was.
#[track_caller]
fn assert_blocked(world: &World, card: &Card) {
    let before = world.remote_refs();
    let now = world.show(card);
    let refusal = world.approve_confirming_all(&now).unwrap_err();
    assert_eq!((refusal.code, world.remote_refs()), (Code::PolicyBlocked, before), "{refusal:?}");
}
