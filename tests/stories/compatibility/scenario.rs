//! A scenario that stores every kind of record, and records the shape of every response.

use std::collections::{BTreeMap, BTreeSet};

use countersign_journal::Home;
use countersign_system::settings::Settings;
use countersign_tests::{Card, Mcp, World, forge::Gitea, write_file};
use serde_json::{Value, json};

/// For each command or tool, its fields as `.path.to[].field: type`.
#[derive(Default)]
struct Shapes(BTreeMap<String, BTreeSet<String>>);

impl Shapes {
    fn record(&mut self, call: &str, place: &str, value: &Value) {
        let kind = match value {
            // The fields of `data` depend on the event or policy, so they are not recorded.
            Value::Object(_) if place.ends_with(".data") => "object",
            Value::Object(fields) => {
                return fields
                    .iter()
                    .for_each(|(name, it)| self.record(call, &format!("{place}.{name}"), it));
            }
            Value::Array(items) => {
                items.iter().for_each(|it| self.record(call, &format!("{place}[]"), it));
                "array"
            }
            Value::Null => "null",
            Value::Bool(_) => "boolean",
            Value::Number(_) => "number",
            Value::String(_) => "string",
        };
        self.0.entry(call.to_owned()).or_default().insert(format!("{place}: {kind}"));
    }

    #[track_caller]
    fn cli(&mut self, world: &World, command: &str, arguments: &[&str]) -> Card {
        let answer = world.cli(&[&command.split(' ').collect::<Vec<_>>(), arguments].concat()).unwrap();
        self.record(command, "", &answer);
        Card(answer)
    }

    #[track_caller]
    fn tool(&mut self, agent: &mut Mcp, tool: &str, arguments: Value) -> Card {
        let answer = agent.call(tool, arguments).unwrap();
        self.record(tool, "", &answer);
        Card(answer)
    }
}

/// Returns each tool's input schema, without descriptions.
fn schemas(agent: &mut Mcp) -> Vec<(String, Value)> {
    fn strip_descriptions(schema: &mut Value) {
        match schema {
            Value::Object(fields) => {
                fields.retain(|name, value| name != "description" || !value.is_string());
                fields.values_mut().for_each(strip_descriptions);
            }
            Value::Array(items) => items.iter_mut().for_each(strip_descriptions),
            _ => {}
        }
    }
    let mut listed = agent.result("tools/list", json!({}));
    strip_descriptions(&mut listed);
    let named = |tool: &Value| (tool["name"].as_str().unwrap().to_owned(), tool["inputSchema"].clone());
    listed["tools"].as_array().unwrap().iter().map(named).collect()
}

/// Runs the scenario. Returns its world, and the tool schemas and response shapes that it saw.
pub fn run_scenario() -> (World, Value) {
    let (world, _) = World::with_three_repositories(Gitea::create());
    let mut shapes = Shapes::default();
    let settings = Settings { zoom: 110, terminal_approvals: true, ..Settings::default() };
    write_file(&world.home().join("settings.json"), json!(settings).to_string());
    set_up(&world, &mut shapes);
    review_and_publish(&world, &mut shapes);
    let mut tools = BTreeMap::from_iter(without_a_checkout(&world, &mut shapes));
    tools.extend(with_runs(&world, &mut shapes));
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
