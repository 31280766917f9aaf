//! What a client sees of the server: its tools, its results, and its life.

use countersign_tests::{Code, Mcp, World};
use serde_json::{Value, json};

use super::steps::{import_of, linked, publish_changes, with};

fn tools() -> Vec<Value> {
    let world = World::empty();
    world.mcp_in(&world.user_home(), "codex").result("tools/list", json!({}))["tools"]
        .as_array()
        .unwrap()
        .clone()
}

/// Formats a tool as a row of the contract, where `?` marks an optional argument.
fn signature(tool: &Value) -> String {
    let schema = &tool["inputSchema"];
    let required = schema["required"].as_array().cloned().unwrap_or_default();
    let marked = |name: &String| format!("{name}{}", if required.contains(&json!(name)) { "" } else { "?" });
    let arguments: Vec<_> = schema["properties"].as_object().unwrap().keys().map(marked).collect();
    let hints = ["readOnlyHint", "destructiveHint", "openWorldHint"]
        .map(|hint| tool["annotations"][hint].to_string());
    format!("{}({}) {}", tool["name"].as_str().unwrap(), arguments.join(" "), hints.join(" "))
}

#[test]
fn the_tools_are_those_of_the_contract() {
    assert_eq!(
        tools().iter().map(signature).collect::<Vec<_>>(),
        [
            "list_repositories(cursor?) true false false",
            "read_repository(repository_id path? change_set_id? cursor?) true false false",
            "read_change_set(change_set_id? after_seq? wait_seconds? cursor?) true false false",
            "propose_file_import(repository_id message files idempotency_key change_set_id? \
             expected_change_set_version?) false true false",
            "edit_files(repository_id message edits idempotency_key change_set_id? \
             expected_change_set_version?) false true false",
            "propose_provider_publication(repository_id change_set_id expected_change_set_version \
             expected_composition_oid idempotency_key) false true true",
            "propose_native_publication(repository_id change_set_id expected_change_set_version \
             expected_composition_oid idempotency_key) false true true",
            "publish_changes(message expected_workspace_digest? paths? checkout_id? change_set_id? \
             new_change_set? resolved? notes? idempotency_key?) false true true",
            "withdraw_proposal(proposal_id) false false false",
        ]
    );
}

fn assert_plain(schema: &Value) {
    for keyword in ["$ref", "$defs", "$schema", "anyOf", "oneOf", "allOf", "format", "default"] {
        assert!(schema.get(keyword).is_none(), "{keyword} in {schema}");
    }
    match schema["type"].as_str() {
        Some("object") => {
            assert_eq!(schema["additionalProperties"], false, "{schema}");
            schema["properties"].as_object().unwrap().values().for_each(assert_plain);
        }
        Some("array") => assert_plain(&schema["items"]),
        other => assert!(matches!(other, Some("string" | "integer" | "boolean")), "{schema}"),
    }
}

#[test]
fn schemas_are_plain_and_state_their_limits() {
    let tools = tools();
    tools.iter().for_each(|tool| assert_plain(&tool["inputSchema"]));

    let import = &tools[3]["inputSchema"]["properties"];
    assert_eq!([&import["files"]["minItems"], &import["files"]["maxItems"]], [1, 20]);
    assert_eq!(import["files"]["items"]["required"], json!(["path", "content"]));
    assert_eq!(import["files"]["items"]["properties"]["content"]["maxLength"], 100_000);
    assert_eq!([&import["idempotency_key"]["minLength"], &import["idempotency_key"]["maxLength"]], [8, 128]);
    assert_eq!(tools[2]["inputSchema"]["properties"]["wait_seconds"]["maximum"], 45);
}

#[test]
fn the_first_line_of_the_instructions_is_enough_to_find_the_tool() {
    let world = World::empty();
    let server = Mcp::start(world.countersign().arg("mcp")).initialize("codex");

    let first_line = server["instructions"].as_str().unwrap().lines().next().unwrap();
    assert!(first_line.len() <= 250 && first_line.contains("publish_changes"), "{first_line}");
    assert_eq!(server["serverInfo"]["name"], "countersign");
}

#[test]
fn a_wrong_argument_is_a_tool_error_that_names_it() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let with_mode = json!({ "files": [{ "path": "a", "content": "a", "mode": "100755" }] });

    for (tool, arguments, named) in [
        ("list_repositories", json!({ "all": true }), "all"),
        ("publish_changes", json!({ "message": "Fix", "branch": "main" }), "branch"),
        ("publish_changes", json!({ "paths": ["src"] }), "message"),
        ("publish_changes", json!({ "message": "Fix", "paths": "src".repeat(10_000) }), "paths"),
        ("read_change_set", json!({ "after_seq": "3", "wait_seconds": 1 }), "after_seq"),
        ("read_change_set", json!({ "wait_seconds": -1 }), "wait_seconds"),
        ("read_change_set", json!({ "wait_seconds": 46 }), "wait_seconds"),
        ("propose_file_import", with(import_of(&world, "import-1", &[]), with_mode), "mode"),
    ] {
        let failure = agent.call(tool, arguments).unwrap_err();
        assert_eq!(failure.code, Code::InvalidArgument);
        assert!(failure.message.contains(named) && failure.message.len() < 500, "{failure}");
    }
    assert_eq!(world.list(), []);
}

#[test]
fn results_and_failures_come_as_structured_content_and_as_text() {
    let world = linked();
    let mut agent = world.mcp("codex");

    for (tool, failed) in [("list_repositories", false), ("publish_changes", true)] {
        let result = agent.result("tools/call", json!({ "name": tool }));
        let text: Value = serde_json::from_str(result["content"][0]["text"].as_str().unwrap()).unwrap();
        assert_eq!(text, result["structuredContent"]);
        assert_eq!(result["isError"], failed);
        assert_eq!(text["error"]["hint"].is_string(), failed);
    }
}

#[test]
fn an_agent_is_named_by_the_option_or_else_by_its_client() {
    let world = linked();
    let mut unnamed = Mcp::start(world.countersign().arg("mcp"));
    unnamed.initialize("claude-code\x1b\n<>");
    world.write("a.txt", "a\n");

    let first = publish_changes(&mut unnamed, json!({ "message": "One", "paths": null })).unwrap();
    world.write("b.txt", "b\n");
    let second = publish_changes(&mut world.mcp("reviewer"), json!({ "message": "Two" })).unwrap();

    assert_eq!([first.text("agent"), second.text("agent")], ["claude-code", "reviewer"]);
}

#[test]
fn a_client_that_discovers_and_never_initializes_is_served() {
    let world = linked();
    let mut agent = Mcp::start(world.countersign().arg("mcp"));
    let meta = json!({ "_meta": {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
        "io.modelcontextprotocol/clientInfo": { "name": "codex-mcp-client", "title": "Codex", "version": "1" },
    }});
    world.write("a.txt", "a\n");

    let server = agent.result("server/discover", meta.clone());
    let call = json!({ "name": "publish_changes", "arguments": { "message": "Add a" } });
    let card = &agent.result("tools/call", with(call, meta))["structuredContent"];

    assert!(server["instructions"].is_string());
    assert_eq!([&card["state"], &card["agent"]], ["pending", "Codex"]);
}

#[test]
fn a_line_that_is_no_message_gets_an_error_and_the_session_goes_on() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let call = |message: &[u8]| {
        let start = br#""method":"tools/call","params":{"name":"publish_changes","arguments":{"message":""#;
        [start, message, br#""}},"jsonrpc":"2.0""#].concat()
    };
    let id_first = |message: &[u8]| [br#"{"id":"first","#, &call(message)[..], b"}"].concat();
    let id_last = |message: &[u8]| [b"{", &call(message)[..], br#","id":77}"#].concat();

    for (line, code, id) in [
        (id_first(br"\ud83d"), -32700, json!("first")),
        (id_last(br"cut \ud83d"), -32700, json!(77)),
        (id_last(br"\ude00"), -32700, json!(77)),
        (id_last(b"f\xfcr"), -32700, json!(77)),
        (id_first(b"an \" unescaped quote"), -32700, json!("first")),
        (id_last("x".repeat(5 << 20).as_bytes()), -32600, json!(77)),
        (br#"{"jsonrpc":"2.0","id":8,"method":"#.into(), -32700, json!(8)),
        (br#"{"id":9,"method":"ping"}"#.into(), -32600, json!(9)),
        (b"not json".into(), -32700, Value::Null),
        (b"\xff\xfe".into(), -32700, Value::Null),
        (b"{}".into(), -32600, Value::Null),
        (b"[1]".into(), -32600, Value::Null),
    ] {
        agent.send(" \r");
        agent.send(r#"{"jsonrpc":"2.0","method":"$/setTrace","params":[1]}"#);
        agent.send(line);
        let reply = agent.receive();
        assert_eq!((&reply["error"]["code"], &reply["id"]), (&json!(code), &id), "{reply}");
    }

    assert_eq!(agent.request("tools/call", json!({ "name": "push" }))["error"]["code"], -32602);
    assert_eq!(agent.call("list_repositories", json!({})).unwrap()["repositories"][0]["name"], "payments");
    assert_eq!(world.list(), []);
}

#[test]
fn closing_the_input_ends_a_wait_and_then_the_server() {
    let world = linked();
    world.propose("Add a", &[("a.txt", "a\n")]);
    let client = json!({ "name": "codex", "version": "1" });
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let wait = json!({ "name": "read_change_set", "arguments": { "wait_seconds": 45 } });
    let input = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": wait }),
    ];

    let output =
        world.output(world.countersign().arg("mcp"), &input.map(|line| format!("{line}\n")).concat());

    let printed = String::from_utf8(output.stdout).unwrap();
    let messages: Vec<Value> = printed.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(output.status.success());
    assert_eq!(messages.len(), 2);
    assert_eq!(messages[1]["result"]["structuredContent"]["state"], "pending");
}

#[test]
fn a_server_that_gets_no_input_ends_without_a_word() {
    let world = World::empty();

    let output = world.output(world.countersign().args(["mcp", "--json"]), "");

    assert_eq!((output.status.code(), output.stdout, output.stderr), (Some(0), vec![], vec![]));
}

#[test]
fn a_message_over_four_mebibytes_is_refused_and_the_session_goes_on() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let of_size =
        |bytes: usize| json!({ "name": "publish_changes", "arguments": { "message": "x".repeat(bytes) } });

    assert_eq!(agent.request("tools/call", of_size(4 << 20))["error"]["code"], -32600);
    assert_eq!(agent.request("tools/call", of_size((4 << 20) - 200))["result"]["isError"], true);
    assert!(agent.call("list_repositories", json!({})).is_ok());
}
