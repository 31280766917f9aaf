//! Steps that several of these stories share.

use countersign_tests::{Card, Code, Mcp, Outcome, World};
use serde_json::{Value, json};

pub const NO_SUCH_ID: &str = "00000000-0000-4000-8000-000000000000";

pub fn linked() -> World {
    World::with_bare_remote().linked()
}

/// Returns the code of an expected failure, which must have a message and a hint.
#[track_caller]
pub fn refusal<T: std::fmt::Debug>(outcome: Outcome<T>) -> Code {
    let failure = outcome.unwrap_err();
    assert!(!failure.message.is_empty() && !failure.hint.is_empty(), "{failure:?}");
    failure.code
}

/// Returns `arguments` with the fields of `more` added or replaced.
pub fn with(mut arguments: Value, more: Value) -> Value {
    arguments.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    arguments
}

/// Builds the arguments of `propose_file_import`.
pub fn import_of(world: &World, key: &str, files: &[(&str, &str)]) -> Value {
    let files: Vec<_> =
        files.iter().map(|(path, content)| json!({ "path": path, "content": content })).collect();
    json!({ "repository_id": world.repository_id(), "message": "Import", "files": files, "idempotency_key": key })
}

/// Builds the arguments of `propose_provider_publication`, pinned to this version.
pub fn publication_of(version: &Card, key: &str) -> Value {
    json!({
        "repository_id": version["repository_id"],
        "change_set_id": version.change_set(),
        "expected_change_set_version": version["version"],
        "expected_composition_oid": version.oid(),
        "idempotency_key": key,
    })
}

pub fn import(agent: &mut Mcp, arguments: Value) -> Outcome<Card> {
    agent.call("propose_file_import", arguments).map(Card)
}

pub fn propose_publication(agent: &mut Mcp, arguments: Value) -> Outcome<Card> {
    agent.call("propose_provider_publication", arguments).map(Card)
}

pub fn publish_changes(agent: &mut Mcp, arguments: Value) -> Outcome<Card> {
    agent.call("publish_changes", arguments).map(Card)
}

pub fn repositories(agent: &mut Mcp) -> Vec<Value> {
    agent.call("list_repositories", json!({})).unwrap()["repositories"].as_array().unwrap().clone()
}
