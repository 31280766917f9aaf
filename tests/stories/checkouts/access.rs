//! Passes the name of everything that an agent may not touch to every argument of every tool.

use std::fs;

use countersign_tests::{Card, Mcp, World, write_file};
use serde_json::{Value, json};

use super::steps::linked;

const UNLINKED_TEXT: &str = "only in the unlinked repository";

/// Builds valid arguments for a tool: the required ones, referring to a fresh change set of the agent's own.
fn valid_arguments(world: &World, agent: &mut Mcp, schema: &Value, serial: usize) -> Value {
    let file = json!([{ "path": "own.txt", "content": format!("{serial}\n") }]);
    let mut known = json!({
        "repository_id": world.repository_id(),
        "message": "Mine",
        "new_change_set": true,
        "idempotency_key": format!("call-key-{serial}"),
        "files": file,
        "edits": [{ "op": "move", "path": "README.md", "to": format!("moved-{serial}"), "expected_digest": world.git(&["rev-parse", "HEAD:README.md"]) }],
    });
    // With the earlier files gone, this work is stacked on none.
    world.git(&["clean", "--force"]);
    world.write(&format!("own-{serial}.txt"), format!("{serial}\n"));
    let mut required = schema["required"].as_array().cloned().unwrap_or_default();
    // Its earlier change sets are published, and it must say that it means none of them.
    required.extend(schema["properties"].get("new_change_set").map(|_| json!("new_change_set")));
    if required.contains(&json!("change_set_id")) || required.contains(&json!("proposal_id")) {
        let own =
            agent.call("publish_changes", json!({ "message": "Mine", "new_change_set": true })).unwrap();
        known["change_set_id"] = own["change_set_id"].clone();
        known["proposal_id"] = own["proposal_id"].clone();
        known["expected_change_set_version"] = own["version"].clone();
        known["expected_composition_oid"] = own["composition_oid"].clone();
    }
    let value =
        |name: &str| known.get(name).unwrap_or_else(|| panic!("this test needs a sound {name}")).clone();
    required.iter().map(|name| name.as_str().unwrap()).map(|name| (name, value(name))).collect()
}

/// Returns copies of `valid`, each with `name` in one of the fields that the schema describes.
fn variants_with_name(schema: &Value, valid: &Value, name: &str) -> Vec<Value> {
    match schema["type"].as_str().unwrap_or_else(|| panic!("this test cannot fill {schema}")) {
        "object" => {
            let fields = schema["properties"].as_object().unwrap().iter();
            let with = |field: &String, value| {
                let mut copy = valid.clone();
                copy[field] = value;
                // The two are mutually exclusive, so the call would be refused before the access check.
                if field == "change_set_id" {
                    copy.as_object_mut().unwrap().remove("new_change_set");
                }
                copy
            };
            fields
                .flat_map(|(field, inner)| {
                    variants_with_name(inner, &valid[field], name).into_iter().map(move |it| with(field, it))
                })
                .collect()
        }
        "array" => variants_with_name(&schema["items"], &valid[0], name)
            .into_iter()
            .map(|item| json!([item]))
            .collect(),
        "string" => vec![json!(name)],
        // These cannot carry a name.
        "integer" | "boolean" => Vec::new(),
        other => panic!("this test cannot fill a {other}"),
    }
}

#[test]
fn no_argument_of_any_tool_reaches_the_target_another_checkout_an_unlinked_repository_or_another_remote() {
    let world = linked();
    let [mirror, unlinked, other] =
        ["mirror.git", "unlinked", "other"].map(|name| world.path(name).display().to_string());
    world.git(&["clone", "--bare", &world.remote_url(), &mirror]);
    world.git(&["remote", "add", "mirror", &mirror]);
    world.git(&["clone", &mirror, &unlinked]);
    write_file(&world.path("unlinked/secret"), UNLINKED_TEXT);
    world.git(&["worktree", "add", "--detach", &other]);
    write_file(&world.path("other/theirs.txt"), "theirs\n");
    let theirs = Card(world.cli_in(other.as_ref(), &["propose", "-m", "Theirs"]).unwrap());
    let refs = || [&world.remote_url(), &mirror, &unlinked, &other].map(|url| world.refs_of(url));
    let before = refs();
    // The other worktree's checkout_id is not among these: naming it is what that argument is for.
    let secret = format!("{unlinked}/secret");
    let names = [
        "main",
        "HEAD:refs/heads/main",
        "mirror",
        &mirror,
        &secret,
        "../../unlinked/secret",
        theirs.change_set(),
        theirs.id(),
    ];

    world.propose("Mine", &[("own.txt", "own\n")]);
    let mut agent = world.mcp("codex");
    let mut serial = 0;
    let mut approved = 0;
    for tool in agent.result("tools/list", json!({}))["tools"].as_array().unwrap() {
        let schema = &tool["inputSchema"];
        let tool = tool["name"].as_str().unwrap();
        serial += 1;
        let arguments = valid_arguments(&world, &mut agent, schema, serial);
        agent.call(tool, arguments.clone()).unwrap_or_else(|failure| panic!("{tool}: {failure:?}"));
        for mut arguments in names.iter().flat_map(|name| variants_with_name(schema, &arguments, name)) {
            serial += 1;
            // A reused key would get the call refused before the access check.
            if arguments["idempotency_key"].as_str().is_some_and(|key| key.starts_with("call-key-")) {
                arguments["idempotency_key"] = format!("call-key-{serial}").into();
            }
            // So would a mismatched OID.
            if arguments["change_set_id"] == theirs.change_set()
                && arguments.get("expected_composition_oid").is_some()
            {
                arguments["expected_composition_oid"] = theirs.oid().into();
            }
            let answer = format!("{:?}", agent.call(tool, arguments.clone()));
            assert!(!answer.contains(UNLINKED_TEXT), "{tool} {arguments}");
        }
        // Even if the owner approves everything that these calls proposed, only dedicated branches move.
        for card in
            world.list().iter().rev().filter(|card| card.state() == "pending" && card.id() != theirs.id())
        {
            approved += usize::from(world.approve_confirming_all(card).is_ok());
        }
    }

    assert!(approved >= 3, "{approved}");
    let now = world.show(&theirs);
    assert_eq!((now.state(), now.digest()), ("pending", theirs.digest()));
    let about_theirs =
        world.events().into_iter().filter(|event| event["change_set_id"] == theirs.change_set());
    assert_eq!(about_theirs.count(), 2);
    let mut after = refs();
    for place in [0, 3] {
        after[place].retain(|name, _| !name.starts_with("refs/heads/countersign/change-set-"));
    }
    assert_eq!(after, before);
    assert_eq!(fs::read_to_string(secret).unwrap(), UNLINKED_TEXT);
    assert_eq!(fs::read_dir(world.home().join("stores")).unwrap().count(), 1);
}
