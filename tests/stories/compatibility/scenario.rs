//! A scenario that stores every kind of record, and records the shape of every response.

use std::collections::BTreeMap;

use countersign_journal::Home;
use countersign_system::settings::Settings;
use countersign_tests::{
    Card, Mcp, World, eventually,
    forge::{Forge, Gitea},
    write_file,
};
use serde_json::{Value, json};

use super::shapes::{Shapes, schemas};

/// Runs the scenario. Returns its world, and the tool schemas and response shapes that it saw.
pub fn run_scenario() -> (World, Value) {
    let (world, [_, _, docs]) = World::with_three_repositories(Gitea::create());
    let mut shapes = Shapes::default();
    let settings = Settings { zoom: 110, terminal_approvals: true, ..Settings::default() };
    write_file(&world.home().join("settings.json"), json!(settings).to_string());
    set_up(&world, &mut shapes);
    review_and_publish(&world, &mut shapes);
    let mut tools = BTreeMap::from_iter(without_a_checkout(&world, &mut shapes));
    tools.extend(with_runs(&world, &mut shapes));
    let top = stack_and_amend(&world, &mut shapes);
    follow_up(&world, &docs, &top, &mut shapes);
    for command in [
        "list",
        "events",
        "owner sync",
        "owner account list",
        "owner run list",
        "owner task list",
        "owner workspace",
    ] {
        shapes.cli(&world, command, &[]);
    }
    shapes.record("a failure", ".error", &json!(world.cli(&["show", "nothing"]).unwrap_err()));
    (world, json!({ "tools": tools, "shapes": shapes.0 }))
}

fn set_up(world: &World, shapes: &mut Shapes) {
    write_file(
        &world.path("policy.toml"),
        "[[checks]]\nname = 'lint'\nrun = 'echo Tidy'\n[follow_up]\nagent = 'codex'\n",
    );
    shapes.cli(world, "owner link", &["."]);
    shapes.cli(world, "owner policy", &["payments", "--set", world.path("policy.toml").to_str().unwrap()]);
    shapes.cli(world, "owner host", &["http://git.example.invalid", "--allow-http"]);
    shapes.cli(world, "owner commits", &["payments", "--branch-prefix", "agents/"]);
    shapes.cli(world, "owner filter", &["payments"]);
    shapes.cli(world, "owner access", &["payments", "intern", "read"]);
    shapes.cli(world, "owner agent", &["codex"]);
    let grant = shapes.cli(world, "owner grant add", &["payments", "tidier", "--name", "Small fixes"]);
    // A live grant would read differently once it has expired.
    shapes.cli(world, "owner grant revoke", &[grant.text("id")]);
    shapes.cli(world, "owner grant pause", &[]);
    shapes.cli(
        world,
        "owner workspace",
        &["shop", "payments", "client", "docs", "--access", "planner=propose"],
    );
    shapes.cli(world, "owner workspace", &["shop"]);
    shapes.cli(world, "connect", &["codex", "--dry-run"]);
    world
        .cli_in(&world.path("colleague"), &["propose", "-m", "From a clone that is not linked"])
        .unwrap_err();
}

fn review_and_publish(world: &World, shapes: &mut Shapes) {
    world.write("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
    world.write("CODEOWNERS", "* @owner\n");
    world.write("NOTES.md", "Noon\n");
    let first = shapes.cli(world, "propose", &["-m", "Retry three times", "--agent", "codex"]);
    countersign_owner::set_viewed(
        &Home::open(&world.home()).unwrap(),
        first.id().parse().unwrap(),
        "CODEOWNERS",
        true,
    )
    .unwrap();
    let card = shapes.cli(world, "owner leave-out", &[first.id(), "NOTES.md"]);
    shapes.cli(world, "owner comment add", &[card.id(), "src/limits.rs", "1", "-m", "Five"]);
    shapes.cli(world, "owner request-changes", &[card.id(), "-m", "See the comment"]);
    shapes.cli(world, "wait", &[card.id(), "--timeout", "1"]);
    let mut agent = world.mcp("codex");
    world.write("src/limits.rs", "pub const RETRIES: u32 = 5;\n");
    let card = shapes.tool(&mut agent, "publish_changes", json!({ "message": "Retry five times" }));
    let card = shapes.cli(world, "owner reword", &[card.id(), "-m", "Retry more often"]);
    shapes.cli(world, "owner check", &[card.id(), "lint"]);
    shapes.cli(world, "output", &[card.id(), "lint"]);
    let card = shapes.cli(world, "owner describe", &[card.id(), "--title", "More retries"]);
    let finding = card.each("findings", "id")[0];
    shapes.cli(world, "owner approve", &[card.id(), "--digest", card.digest(), "--confirm", finding]);
    world.forge().report(card.oid(), "unit tests", true);
    world.forge().comment(&world.forge().add_writer().login, 1, "Looks right");
    world.sync();
    shapes.cli(world, "show", &[card.id(), "--patch"]);
    shapes.tool(&mut world.mcp("codex"), "read_change_set", json!({ "change_set_id": card.change_set() }));
}

fn without_a_checkout(world: &World, shapes: &mut Shapes) -> Vec<(String, Value)> {
    let agent = &mut world.mcp("planner");
    let id = shapes.tool(agent, "list_repositories", json!({}))["repositories"][0]["repository_id"].clone();
    shapes.tool(agent, "read_repository", json!({ "repository_id": id }));
    let file = shapes.tool(agent, "read_repository", json!({ "repository_id": id, "path": "README.md" }));
    let edits =
        json!([{ "op": "move", "path": "README.md", "to": "README", "expected_digest": file["digest"] }]);
    let files = json!([{ "path": "LICENSE", "content": "MIT\n" }]);
    for (composing, content, proposing) in [
        ("edit_files", ("edits", edits), "propose_native_publication"),
        ("propose_file_import", ("files", files), "propose_provider_publication"),
    ] {
        let call = json!({ "repository_id": id, "message": "Tidy up", content.0: content.1, "idempotency_key": composing });
        let version = shapes.tool(agent, composing, call);
        let pinned = json!({
            "repository_id": id, "change_set_id": version.change_set(), "expected_change_set_version": 1,
            "expected_composition_oid": version.oid(), "idempotency_key": proposing,
        });
        let card = shapes.tool(agent, proposing, pinned);
        if composing == "edit_files" {
            shapes.tool(agent, "withdraw_proposal", json!({ "proposal_id": card.id() }));
        }
    }
    schemas(agent)
}

/// Runs a task and a follow-up. Returns the schemas of the tools that runs are offered.
fn with_runs(world: &World, shapes: &mut Shapes) -> Vec<(String, Value)> {
    let agent = &mut world.mcp("planner");
    let request = json!({
        "workspace": "shop", "instruction": "Name the currency", "mode": "implement_and_review",
        "implementer": "codex", "reviewer": "claude", "request_id": "request-1",
    });
    let task = shapes.tool(agent, "start_task", request).text("task_id").to_owned();
    let card = world.delivery_of(&task);
    shapes.cli(world, "show", &[card.id()]);
    shapes.cli(world, "owner approve", &[card.id(), "--digest", card.digest()]);
    world.sync();
    shapes.cli(world, "owner task show", &[&task]);
    shapes.tool(agent, "read_task", json!({ "task_id": task }));
    shapes.tool(agent, "list_workspaces", json!({}));

    let waiting = world.list().into_iter().find(|card| card.state() == "pending").unwrap();
    let reviewer = world.runs().into_iter().find(|run| run["role"] == "reviewer").unwrap();
    world.set_runner("echo MIT OR Apache-2.0 > LICENSE", &[]);
    shapes.cli(world, "owner request-changes", &[waiting.id(), "-m", "Name both", "--run", "codex"]);
    world.sync();
    let tools_of_run = |run: &Value| {
        let mut server = Mcp::start(world.countersign().args(["mcp", "--run", run["id"].as_str().unwrap()]));
        server.initialize("test-client");
        schemas(&mut server)
    };
    [tools_of_run(&reviewer), tools_of_run(&world.runs()[0])].concat()
}

/// Publishes an edited stack of two in `docs`, from a session that a hook reports. Returns its top card.
fn stack_and_amend(world: &World, shapes: &mut Shapes) -> Card {
    let clone = world.user_home().join("docs");
    let hook = |event: &str, mut fields: Value| {
        fields["hook_event_name"] = event.into();
        fields["session_id"] = "7c9e6679-7425-40de-944b-e07fc1f90ae7".into();
        fields["cwd"] = json!(clone);
        assert!(
            world.output(world.countersign().args(["hook", "gemini"]), &fields.to_string()).status.success()
        );
    };
    write_file(
        &world.path("policy.toml"),
        "[[checks]]\nname = 'spell'\nrun = '! grep -r Ratez .'\nenv = { LC_ALL = 'C' }\n",
    );
    world.cli(&["owner", "policy", "docs", "--set", world.path("policy.toml").to_str().unwrap()]).unwrap();
    shapes.cli(
        world,
        "owner commits",
        &["docs", "--branch-template", "{login}/{title}", "--author", "agent"],
    );
    shapes.cli(world, "owner pull-requests", &["docs", "--draft", "true"]);
    shapes.cli(world, "owner hooks", &["docs"]);

    hook("BeforeAgent", json!({ "prompt": "Describe the rates" }));
    write_file(&clone.join("rates.md"), "Rates\n");
    let propose =
        ["propose", "-m", "Describe the rates", "--agent", "gemini", "--note", "rates.md:1:A heading"];
    let lower = Card(world.cli_in(&clone, &propose).unwrap());
    let response = json!({ "llmContent": lower.0.to_string() });
    hook(
        "AfterTool",
        json!({ "tool_name": "run_shell_command", "tool_input": { "command": "countersign propose" }, "tool_response": response }),
    );
    shapes.cli(world, "owner reject", &[lower.id(), "-m", "Not now"]);
    shapes.cli(world, "owner undo-reject", &[lower.id()]);
    write_file(&world.path("edited.md"), "Rates\nIn cents\n");
    let lower = shapes.cli(
        world,
        "owner edit",
        &[lower.id(), "rates.md", "--file", world.path("edited.md").to_str().unwrap()],
    );
    let lower = shapes.cli(world, "owner branch", &[lower.id(), "docs/rates"]);
    world.sync();
    world.approve_confirming_all(&world.show(&lower)).unwrap();

    write_file(&clone.join("fees.md"), "Ratez\n");
    let upper = Card(
        world.cli_in(&clone, &["propose", "-m", "Describe the fees", "--agent", "gemini", "--new"]).unwrap(),
    );
    assert_eq!(upper["stacked_on"], lower.change_set());
    world.sync();
    let upper = shapes.cli(world, "owner check", &[upper.id(), "spell", "--waive", "It is a name"]);
    world.approve_confirming_all(&upper).unwrap()
}

/// Answers a failure on a pull request, and stores the records that nothing else has.
fn follow_up(world: &World, forge: &Gitea, card: &Card, shapes: &mut Shapes) {
    forge.report(card.oid(), "links", false);
    shapes.cli(world, "owner refresh", &[card.id()]);
    shapes.cli(world, "owner reply", &[card.id(), "-m", "That site is down"]);
    shapes.cli(world, "owner dismiss", &[card.id()]);
    shapes.cli(world, "owner ready", &[card.id()]);
    write_file(&world.user_home().join("client/TODO"), "Round down\n");
    let own = shapes.cli(world, "owner propose", &["client", "-m", "Note what is left"]);
    shapes.cli(world, "owner retarget", &[own.id(), "develop"]);

    let home = Home::open(&world.home()).unwrap();
    countersign_owner::dismiss(&home, card.change_set().parse().unwrap()).unwrap();

    // It is killed, so that its record stays.
    let socket = world.path("devbox/socket");
    let mut listen = world.countersign();
    let mut listener =
        listen.args(["owner", "listen"]).arg(&socket).args(["--agent", "devbox", "docs"]).spawn().unwrap();
    eventually("the socket", || shapes.cli(world, "owner sockets", &[])["sockets"].get(0).cloned());
    listener.kill().and_then(|()| listener.wait()).unwrap();
}
