//! The official TypeScript SDK's client, and what the server advertises to it.

use countersign_tests::{
    World,
    process::{built, installed},
};
use serde_json::{Value, json};

use super::{
    THREE_RETRIES,
    scripted_client::{ScriptedClient, script},
};

fn connect(world: &World, version: &str) -> ScriptedClient {
    let mut command = world.command(installed("node"));
    command
        .arg(script("sdk.js"))
        .arg(version)
        .arg(built("countersign"))
        .args(["mcp", "--home"])
        .arg(world.home());
    ScriptedClient::start(world, &mut command)
}

fn call(client: &mut ScriptedClient, tool: &str, args: &Value) -> Value {
    client.step(json!({ "do": "call", "tool": tool, "args": args }))["structuredContent"].take()
}

fn import(world: &World, key: &str, files: Value) -> Value {
    json!({ "repository_id": world.repository_id(), "message": "Import", "files": files, "idempotency_key": key })
}

fn publication(version: &Value) -> Value {
    json!({
        "repository_id": version["repository_id"],
        "change_set_id": version["change_set_id"],
        "expected_change_set_version": version["version"],
        "expected_composition_oid": version["composition_oid"],
        "idempotency_key": "publication",
    })
}

#[test]
fn the_sdk_calls_every_tool_after_the_2025_handshake() {
    calls_every_tool("legacy", "2025-11-25");
}

#[test]
fn the_sdk_calls_every_tool_after_the_2026_discovery() {
    calls_every_tool("2026-07-28", "2026-07-28");
}

fn calls_every_tool(version: &str, protocol: &str) {
    let world = World::with_bare_remote().linked();
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    let mut client = connect(&world, version);
    let listed = client.step(json!({ "do": "list" }));
    let mut called = Vec::new();
    let mut call = |tool: &'static str, args: Value| {
        called.push(tool);
        let result = call(&mut client, tool, &args);
        assert!(result.is_object() && result.get("error").is_none(), "{tool}: {result}");
        result
    };

    let id = call("list_repositories", json!({}))["repositories"][0]["repository_id"].take();
    let file = call("read_repository", json!({ "repository_id": id, "path": "src/pay.rs" }));
    let first =
        call("propose_file_import", import(&world, "import-1", json!([{ "path": "a", "content": "a" }])));
    let edits = json!([{ "op": "delete", "path": "src/pay.rs", "expected_digest": file["digest"] }]);
    let second = call(
        "edit_files",
        json!({ "repository_id": id, "message": "Edit", "edits": edits, "idempotency_key": "edit-one",
                "change_set_id": first["change_set_id"] }),
    );
    let card = call("propose_provider_publication", publication(&second));
    assert_eq!(card["summary"]["files"], 2);
    assert_eq!(
        call("withdraw_proposal", json!({ "proposal_id": card["proposal_id"] }))["state"],
        "withdrawn"
    );
    assert_eq!(call("propose_native_publication", publication(&second))["effect"], "native_publication");
    let published = call("publish_changes", json!({ "message": "Retry" }));
    assert_eq!(call("read_change_set", json!({}))["proposal_id"], published["proposal_id"]);

    let mut tools: Vec<String> = serde_json::from_value(listed["tools"].clone()).unwrap();
    tools.sort();
    called.sort_unstable();
    assert_eq!(tools, called);
    assert_eq!(listed["protocol"], protocol);
}

#[test]
fn the_advertised_schema_and_the_server_agree() {
    const IMPORT: &str = "propose_file_import";
    const NATIVE: &str = "propose_native_publication";
    const PROVIDER: &str = "propose_provider_publication";
    let world = World::with_bare_remote().linked();
    let mut client = connect(&world, "legacy");
    let files =
        |count: u32| (0..count).map(|name| json!({ "path": name.to_string(), "content": "a" })).collect();
    let file = |content: String| json!([{ "path": "a", "content": content }]);
    let pinned = publication(&call(&mut client, IMPORT, &import(&world, "to-publish", files(1))));
    let with = |name: &str, value: Value| {
        let mut changed = pinned.clone();
        changed[name] = value;
        changed.as_object_mut().unwrap().retain(|_, value| !value.is_null());
        changed
    };
    let mut validate_and_call = |tool: &str, args: &Value| {
        let valid = client.step(json!({ "do": "validate", "tool": tool, "args": args }));
        (valid, call(&mut client, tool, args)["error"]["code"].take())
    };

    let accepted = [
        ("20 files", IMPORT, import(&world, "twenty-files", files(20))),
        ("100,000 characters", IMPORT, import(&world, "long-file", file("a".repeat(100_000)))),
        ("all five arguments", NATIVE, pinned.clone()),
    ];
    for (case, tool, args) in accepted {
        assert_eq!(validate_and_call(tool, &args), (json!(true), Value::Null), "{case}");
    }
    let refused = [
        ("21 files", IMPORT, import(&world, "a-new-key", files(21))),
        ("100,001 characters", IMPORT, import(&world, "a-new-key", file("a".repeat(100_001)))),
        (
            "mode",
            IMPORT,
            import(&world, "a-new-key", json!([{ "path": "a", "content": "a", "mode": "100755" }])),
        ),
        ("delete", IMPORT, import(&world, "a-new-key", json!([{ "path": "README.md", "delete": true }]))),
        ("a 7-character key", IMPORT, import(&world, "1234567", files(1))),
        ("no OID", PROVIDER, with("expected_composition_oid", Value::Null)),
        ("version 0", PROVIDER, with("expected_change_set_version", json!(0))),
        ("draft", PROVIDER, with("draft", json!(false))),
        ("target_branch", PROVIDER, with("target_branch", json!("main"))),
    ];
    for (case, tool, args) in refused {
        assert_eq!(validate_and_call(tool, &args), (json!(false), json!("invalid_argument")), "{case}");
    }
    let japanese = import(&world, "japanese", file("語".repeat(100_000)));
    assert_eq!(validate_and_call(IMPORT, &japanese), (json!(true), json!("import_too_large")));
}

#[test]
fn the_tool_definitions_keep_to_their_token_budget() {
    let world = World::empty();
    let counts = connect(&world, "legacy").step(json!({ "do": "count" }));
    let tokens = |tool: &str| counts[tool].as_u64().unwrap();

    let four = [
        "read_repository",
        "propose_file_import",
        "propose_provider_publication",
        "propose_native_publication",
    ];
    let four: u64 = four.into_iter().map(tokens).sum();
    let all: u64 = counts.as_object().unwrap().keys().map(|tool| tokens(tool)).sum();

    println!("read_repository and the propose_ tools: {four} tokens. All tools: {all}.");
    assert!(four < 989 && all < 2500, "{counts}");
}
