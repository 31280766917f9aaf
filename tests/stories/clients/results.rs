//! The largest possible results: each fits a page, loses nothing, and reveals nothing about the host.

use countersign_tests::{Card, Mcp, World};
use serde_json::{Value, json};

/// Calls a tool, and asserts that its result or failure fits a page and reveals nothing about the host.
#[track_caller]
fn page(world: &World, agent: &mut Mcp, tool: &str, arguments: &Value) -> Card {
    let mut result = agent.result("tools/call", json!({ "name": tool, "arguments": arguments }));
    let text = result["content"][0]["text"].as_str().unwrap();
    assert!(text.len() < 8000, "{tool} gave {} bytes: {text}", text.len());
    for private in [world.root().to_str().unwrap(), "fatal:"] {
        assert!(!text.contains(private), "{tool} gave away {private}: {text}");
    }
    Card(result["structuredContent"].take())
}

fn pages(world: &World, agent: &mut Mcp, tool: &str, mut arguments: Value) -> Vec<Card> {
    let mut pages = vec![page(world, agent, tool, &arguments)];
    while let Some(cursor) = pages.last().unwrap().get("next_cursor") {
        arguments["cursor"] = cursor.clone();
        pages.push(page(world, agent, tool, &arguments));
    }
    pages
}

/// Returns a path near the maximum length, made of a character that JSON escapes to two.
fn long_path(number: usize) -> String {
    format!("{0}/{0}/{0}/{0}{number}", "\"".repeat(200))
}

#[test]
fn a_card_with_long_everything_comes_in_pages() {
    let world = World::with_bare_remote().linked();
    world.set_policy("confirm = ['*']").unwrap();
    let message = format!("{}\n\n{}", "🦀".repeat(5000), "\u{1}".repeat(14_000));
    for number in 0..4 {
        world.commit(&message, &[(&long_path(number), "long")]);
    }
    (0..100).for_each(|number| world.write(&format!("many/{number}"), number.to_string()));
    let mut agent = world.mcp("codex");
    let card = page(&world, &mut agent, "publish_changes", &json!({ "message": message }));
    let note = "🦀\u{1}".repeat(1000);
    world.reject(&card, &note).unwrap();

    let read = pages(&world, &mut agent, "read_change_set", json!({}));

    assert_eq!(read.iter().map(|page| page.text("note")).collect::<String>(), note);
    assert_eq!(read.iter().flat_map(|page| page.paths()).count(), 104);
    let findings: Vec<_> = read.iter().flat_map(|page| page.each("findings", "id")).collect();
    assert_eq!(findings, world.show(&card).each("findings", "id"));

    let again =
        page(&world, &mut agent, "publish_changes", &json!({ "message": format!("Again {message}") }));
    world.approve_confirming(&again, &findings).unwrap();
    assert_eq!(page(&world, &mut agent, "read_change_set", &json!({})).state(), "published");
}

#[test]
fn long_feedback_comes_in_pages_and_loses_no_word() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Long", &[(&long_path(0), &"\u{1}".repeat(3000))]);
    let texts: Vec<_> = (0..12).map(|number| format!("{number}{}.", "🦀\u{1}".repeat(number * 90))).collect();
    for text in &texts {
        world.comment(&card, &long_path(0), "1", text).unwrap();
    }
    let note = "\u{1}".repeat(2000);
    world.request_changes(&card, &note).unwrap();
    let mut agent = world.mcp("codex");

    let other = page(&world, &mut agent, "list_repositories", &json!({}));
    assert!(other.text("more_feedback").contains(card.change_set()));
    let read = pages(&world, &mut agent, "read_change_set", json!({}));

    assert_eq!(
        read.iter().flat_map(|page| page.each("feedback", "text")).collect::<String>(),
        note + &texts.concat()
    );
    assert_eq!(page(&world, &mut agent, "list_repositories", &json!({})).get("more_feedback"), None);
}

#[test]
fn imports_edits_and_files_with_long_paths_fit() {
    let world = World::with_bare_remote().linked();
    world.set_policy("confirm = ['*']").unwrap();
    let mut agent = world.mcp("codex");
    let id = world.repository_id();
    let content = "\"\u{1b}".repeat(2000);
    let files: Vec<_> =
        (0..20).map(|number| json!({ "path": long_path(number), "content": content })).collect();
    let import =
        json!({ "repository_id": id, "message": "Import", "files": files, "idempotency_key": "import-1" });
    let set = page(&world, &mut agent, "propose_file_import", &import)["change_set_id"].clone();

    let path = json!({ "repository_id": id, "change_set_id": set, "path": long_path(0) });
    let read = pages(&world, &mut agent, "read_repository", path);
    assert_eq!(read.iter().map(|page| page.text("content")).collect::<String>(), content);

    let edits = json!([{ "op": "move", "path": long_path(0), "to": long_path(99), "expected_digest": read[0]["digest"] }]);
    let edit = json!({ "repository_id": id, "change_set_id": set, "message": "Move", "edits": edits, "idempotency_key": "edit-one" });
    let version = page(&world, &mut agent, "edit_files", &edit);
    for tool in ["propose_native_publication", "propose_provider_publication"] {
        let pinned = json!({ "repository_id": id, "change_set_id": set, "expected_change_set_version": 2,
                             "expected_composition_oid": version.oid(), "idempotency_key": "publication" });
        let card = page(&world, &mut agent, tool, &pinned);
        let withdrawn = page(&world, &mut agent, "withdraw_proposal", &json!({ "proposal_id": card.id() }));
        assert_eq!(withdrawn.state(), "withdrawn");
    }
}

#[test]
fn many_worktrees_and_repositories_come_in_pages() {
    let world = World::with_bare_remote().linked();
    let policy = world.path("long.toml");
    countersign_tests::write_file(&policy, format!("block = {}", json!(vec!["deploy/production/**"; 2000])));
    for number in 0..30 {
        let worktree = world.path(&format!("{number}{}", "w".repeat(240)));
        world.git(&["worktree", "add", "--detach", "--no-checkout", worktree.to_str().unwrap()]);
    }
    for number in 0..8 {
        let clone = world.path(&format!("{number}{}", "c".repeat(240)));
        world.git(&["clone", &format!("file://{}", world.remote_url()), clone.to_str().unwrap()]);
        let linked = Card(world.cli(&["owner", "link", clone.to_str().unwrap()]).unwrap());
        world.cli(&["owner", "access", linked.text("repository_id"), "codex", "read"]).unwrap();
        world
            .cli(&["owner", "policy", linked.text("repository_id"), "--set", policy.to_str().unwrap()])
            .unwrap();
    }

    let read = pages(&world, &mut world.mcp("codex"), "list_repositories", json!({}));

    assert_eq!(read[0]["repositories"][0]["checkouts"][0]["current"], true);
    let listed = read.iter().flat_map(|page| page["repositories"].as_array().unwrap());
    let (own, others): (Vec<_>, Vec<_>) =
        listed.partition(|entry| entry["repository_id"] == world.repository_id());
    assert_eq!(own.iter().flat_map(|entry| entry["checkouts"].as_array().unwrap()).count(), 31);
    assert_eq!((others.len(), &others[0]["policy"]["abridged"]), (8, &json!(true)));
}

#[test]
fn failures_are_short_and_name_no_path_of_the_host() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Retry", &[super::THREE_RETRIES]);
    let mut agent = world.mcp("codex");
    let long = "\u{1}".repeat(50_000);
    let mut fails = |tool: &str, arguments: Value| {
        let failure = page(&world, &mut agent, tool, &arguments);
        assert!(failure["error"]["hint"].is_string(), "{tool}: {failure:?}");
    };

    fails("read_repository", json!({ "repository_id": long, "path": long }));
    fails("publish_changes", json!({ "message": "Retry", long.clone(): 1 }));
    fails(
        "publish_changes",
        json!({ "message": "Retry", "paths": (0..1000).map(long_path).collect::<Vec<_>>() }),
    );
    world.write(".git/index", "damaged");
    fails("publish_changes", json!({ "message": "Retry" }));
    std::fs::remove_dir_all(world.home().join("stores")).unwrap();
    fails("read_repository", json!({ "repository_id": world.repository_id() }));

    std::fs::remove_dir_all(world.path("payments.git")).unwrap();
    world.approve(&card).unwrap_err();
    assert_eq!(page(&world, &mut agent, "read_change_set", &json!({})).state(), "pending");
    assert!(page(&world, &mut agent, "list_repositories", &json!({}))["repositories"].is_array());
}
