use std::fs;

use countersign_tests::{
    World,
    window::{Desktop, Window},
    write_file,
};
use serde_json::json;

#[test]
fn the_agents_page_applies_only_the_change_that_it_showed() {
    let world = World::with_bare_remote().linked();
    let config = world.user_home().join(".codex/config.toml");
    write_file(&config, "# Mine\n");
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Connect an agent");
    window.click("Connect Codex");
    window.tick("Deny it git push");
    window.shows_in(".file-edit", "prefix_rule");
    window.shows_in(".file-edit", "[mcp_servers.countersign]");
    window.screenshot("connect");
    assert_eq!(fs::read_to_string(&config).unwrap(), "# Mine\n");

    write_file(&config, "# Mine\n[mcp_servers.countersign]\ncommand = '/old'\n");
    window.click("Apply this change");
    window.shows_in("[role=alert]", "has changed since this was shown");
    window.shows_in(".file-edit .bad", "/old");
    window.click("Apply this change");
    window.shows("Restart it to load");
    window.click("Close");

    window.shows_in(".clients", "connected");
    assert_eq!(world.cli(&["connect", "codex", "--deny-push", "--dry-run"]).unwrap()["files"], json!([]));
    window.screenshot("agents");

    fs::remove_dir_all(world.path("payments.git")).unwrap();
    window.click("Check set-up");
    window.shows_in(".diagnosis.good", "answered list_repositories");
    window.shows_in(".diagnosis.good", "Notifications");
    window.shows_in(".diagnosis.bad", "There is no repository at payments.git");
    window.run("document.querySelector('.doctor').scrollIntoView()");
    window.screenshot("doctor");

    window.click("Disconnect Codex");
    window.shows_in(".file-edit .bad", "[mcp_servers.countersign]");
    window.click("Remove these lines");
    window.lacks("dialog");
    assert_eq!(fs::read_to_string(&config).unwrap(), "# Mine\n");
}

#[test]
fn an_import_that_asks_is_added_to_its_change_set_and_nothing_is_pushed() {
    let world = World::with_bare_remote().linked();
    world.set_policy("imports = 'ask'").unwrap();
    let mut agent = world.mcp("Codex");
    let before = world.remote_refs();
    let files =
        json!([{ "path": "docs/retries.md", "content": "# Retries\n\nA charge is tried three times.\n" }]);
    let import = json!({ "repository_id": world.repository_id(), "message": "Explain retries", "files": files,
                         "idempotency_key": "import-1" });
    let card = agent.call("propose_file_import", import).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("A charge is tried three times.");
    window.shows_in(".action-bar", "Nothing is pushed.");
    assert!(!window.texts(".action-bar")[0].contains("countersign/"));
    window.screenshot("import");

    window.click("Add to change set");

    window.click("Added to the change set");
    window.shows("These files are in the change set.");
    window.lacks(".action-bar");
    window.screenshot("import-applied");
    let read = agent.call("read_change_set", json!({ "change_set_id": card["change_set_id"] })).unwrap();
    assert_eq!((&read["version"], &read["imports"][0]["state"]), (&json!(1), &json!("applied")));
    assert_eq!(world.remote_refs(), before);
}

#[test]
fn a_socket_made_on_the_agents_page_answers_until_it_is_revoked() {
    let world = World::with_bare_remote().linked();
    let socket = world.path("run/devbox");
    let list = || world.cli(&["--socket", socket.to_str().unwrap(), "list"]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Connect an agent");
    window.click("Make a socket…");
    window.fill("The agent's name on cards", "devbox");
    window.fill("Path of the socket", socket.to_str().unwrap());
    window.tick("payments");
    window.screenshot("socket-form");
    window.click("Make the socket");

    window.shows_in(".sockets", "live · payments");
    window.screenshot("sockets");
    assert_eq!(list().unwrap()["proposals"], json!([]));

    window.click("Revoke devbox");
    window.lacks(".sockets h3");
    assert!(list().is_err() && !socket.exists());
}
