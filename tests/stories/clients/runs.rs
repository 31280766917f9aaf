//! The real Claude Code and Codex as agent runs: by their presets, inside the sandbox, with a scripted model.

use std::{env::consts::ARCH, fs, os::unix::fs::symlink, path::Path};

use countersign_tests::{
    Card, World,
    process::{built, run},
    write_file,
};
use serde_json::{Value, json};

use super::scripted_client::{on_loopback, script};

/// A placeholder for the token with which the owner is signed in to the client.
const LOGIN: &str = "the-owners-login";
const TEST: &str = "require('node:test')('sum', () => require('assert').equal(require('./sum')(1, 2), 3));";

/// Creates a project whose test fails, and an owner who has installed the client as its installer does and
/// signed in.
fn world_with(client: &str) -> World {
    // A client's sandbox has a /dev and a /tmp of its own.
    let world = World::empty_in(Path::new("/var/tmp")).and_bare_remote();
    let home = world.user_home();
    let project = [
        ("package.json", r#"{ "scripts": { "test": "node --test" } }"#),
        ("sum.test.js", TEST),
        ("CLAUDE.md", "House rule: no tabs.\n"),
        ("AGENTS.md", "House rule: no tabs.\n"),
    ];
    world.colleague_pushes_to("main", &project);
    world.git(&["pull"]);
    world.link();

    let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
    let (program, login_file, login) = if client == "claude" {
        let tokens = json!({ "accessToken": LOGIN, "refreshToken": LOGIN, "expiresAt": 4_000_000_000_000_u64, "scopes": ["user:inference"] });
        let program = format!("@anthropic-ai/claude-code-linux-{processor}/claude");
        (program, ".claude/.credentials.json", json!({ "claudeAiOauth": tokens }))
    } else {
        ("@openai/codex/bin/codex.js".to_owned(), ".codex/auth.json", json!({ "OPENAI_API_KEY": LOGIN }))
    };
    write_file(&home.join(login_file), login.to_string());
    write_file(
        &home.join(".profile"),
        "PATH=$HOME/.local/bin:$PATH\nexport ANTHROPIC_SPARE=spare-key OPENAI_SPARE=spare-key",
    );
    fs::create_dir_all(home.join(".local/bin")).unwrap();
    symlink(script("node_modules").join(program), home.join(".local/bin").join(client)).unwrap();

    let preset = Card(world.cli(&["owner", "agent", client, "--preset", client]).unwrap());
    if client == "codex" {
        let command = format!("{} $CODEX_MODEL_ARGUMENTS", preset.text("command"));
        world.cli(&["owner", "agent", client, "--run", &command]).unwrap();
    }
    world
}

fn shell(command: &str) -> Value {
    json!({ "do": "shell", "command": command })
}

/// Executes the queued run. Returns what the model was sent first, and what it saw of each step.
fn run_scripted(world: &World, steps: &[Value]) -> (String, Vec<String>) {
    let mut sync = on_loopback(world, "with-models.js");
    sync.arg(json!(steps).to_string()).arg(built("countersign")).args(["owner", "sync"]);
    let seen: Value = run(&mut sync).parse().unwrap();
    let ended = &world.runs()[0];
    let log = world.cli_text(&["owner", "run", "output", ended["id"].as_str().unwrap()]);
    assert_eq!(ended["state"], "succeeded", "{ended:#}\n{log}");
    assert_eq!(seen["authorization"], format!("Bearer {LOGIN}"));
    (seen["prompt"].as_str().unwrap().to_owned(), serde_json::from_value(seen["answers"].clone()).unwrap())
}

/// A script that prints the login wherever it can be found, and what the registry answers.
const PROBE: &str = "env; cat /proc/*/environ; grep -rs owners-login ~/.claude* ~/.codex; curl -sm 5 --noproxy '' REGISTRY; echo; echo looked";

fn runs_the_tests_and_delivers_a_version(client: &str) {
    let world = world_with(client);
    let first = world.propose("Add sum", &[("sum.js", "module.exports = (a, b) => a - b;\n")]);
    world.cli(&["owner", "request-changes", first.id(), "-m", "The test fails", "--run", client]).unwrap();

    let (prompt, outputs) = run_scripted(
        &world,
        &[
            json!({ "do": "call", "tool": "read_change_set", "args": {} }),
            shell("npm test"),
            shell("sed -i 's/a - b/a + b/' sum.js && touch \"$npm_config_cache/../kept\" && npm test"),
            shell(PROBE),
            json!({ "do": "say", "text": "Add, and do not subtract" }),
        ],
    );

    assert!(prompt.contains("The test fails") && prompt.contains("House rule"), "{prompt}");
    assert!(outputs[0].contains(first.oid()), "{outputs:#?}");
    assert!(outputs[1].contains("fail 1") && outputs[2].contains("pass 1"), "{outputs:#?}");
    assert!(outputs[3].contains("a package") && outputs[3].contains("looked"), "{}", outputs[3]);
    assert!(!outputs[3].contains(LOGIN) && !outputs[3].contains("spare-key"), "{}", outputs[3]);
    let second = world.approve(&world.only_waiting_card()).unwrap();
    assert_eq!((&second["version"], second.paths()), (&json!(2), vec!["sum.js"]));
    let published =
        world.git_in(&world.path("payments.git"), &["show", &format!("{}:sum.js", second.branch())]);
    assert_eq!(published, "module.exports = (a, b) => a + b;");
}

fn reads_with_no_network_and_changes_nothing(client: &str) {
    let world = world_with(client);
    world.cli(&["owner", "workspace", "shop", "payments"]).unwrap();
    world
        .cli(&[
            "owner",
            "task",
            "start",
            "shop",
            "-m",
            "What is tested?",
            "--implementer",
            client,
            "--inspect",
        ])
        .unwrap();

    let (_, outputs) =
        run_scripted(&world, &[shell("cat payments/sum.test.js; touch payments/NEW"), shell(PROBE)]);

    assert!(
        outputs[0].contains("require('./sum')") && outputs[0].contains("Read-only file system"),
        "{outputs:#?}"
    );
    assert!(
        outputs[1].contains("looked") && !outputs[1].contains("a package") && !outputs[1].contains(LOGIN),
        "{}",
        outputs[1]
    );
}

#[test]
fn claude_code_runs_npm_test_and_delivers_a_version() {
    runs_the_tests_and_delivers_a_version("claude");
}

#[test]
fn codex_runs_npm_test_and_delivers_a_version() {
    runs_the_tests_and_delivers_a_version("codex");
}

#[test]
fn claude_code_as_a_reader_runs_commands_with_no_network() {
    reads_with_no_network_and_changes_nothing("claude");
}

#[test]
fn codex_as_a_reader_runs_commands_with_no_network() {
    reads_with_no_network_and_changes_nothing("codex");
}
