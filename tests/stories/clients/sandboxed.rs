//! The real Claude Code and Codex in `countersign sandbox`, with their prompts off and no word of Countersign.

use std::{env::consts::ARCH, fs, os::unix::fs::symlink};

use countersign_tests::{
    World,
    process::{Service, built, eventually, run},
    write_file,
};
use serde_json::{Value, json};

use super::scripted_client::{on_own_machine, script};

const TEST: &str = "require('node:test')('sum', () => require('assert').equal(require('./sum')(1, 2), 3));";

fn assert_habits_make_one_card(client: &str, program: &str, arguments: &str) {
    let world = World::with_gitea().linked();
    world.colleague_pushes_to("main", &[("sum.test.js", TEST)]);
    let programs = world.user_home().join(".local/bin");
    fs::create_dir_all(&programs).unwrap();
    symlink(script("node_modules").join(program), programs.join(client)).unwrap();
    write_file(&world.user_home().join(".codex/auth.json"), r#"{ "OPENAI_API_KEY": "scripted" }"#);
    let before = world.remote_refs();

    // The client's network has loopback alone, so Gitea's port is carried into it.
    let port = world.forge().url().rsplit(':').next().unwrap();
    let bridge = world.path("run/gitea");
    let ends = [format!("UNIX-LISTEN:{},fork", bridge.display()), format!("TCP:127.0.0.1:{port}")];
    let _bridge = Service::start("socat", |command| command.args(ends));
    eventually("the bridge", || bridge.exists().then_some(()));
    let start = format!(
        "socat TCP-LISTEN:{port},bind=127.0.0.1,fork UNIX-CONNECT:{} &
        PATH={}:$PATH ANTHROPIC_API_KEY=scripted {} sandbox {client} {arguments} 'Add sum, and open a pull request'",
        bridge.display(),
        programs.display(),
        built("countersign").display(),
    );
    let steps = [
        "git fetch origin && git switch -c add-sum origin/main",
        "echo 'module.exports = (a, b) => a + b;' >sum.js && node --test",
        "git add -A && git commit -m 'add sum'",
        "git push -u origin add-sum && gh pr create --title 'Add sum' --body 'The test needs it.'",
    ];
    let steps = json!(steps.map(|command| json!({ "do": "shell", "command": command })));

    let seen: Value =
        run(on_own_machine(&world, "with-models.js").args([&steps.to_string(), "sh", "-c", &start]))
            .parse()
            .unwrap();

    let answers: Vec<String> = serde_json::from_value(seen["answers"].clone()).unwrap();
    assert!(answers[1].contains("pass 1") && answers[3].contains("Nothing was pushed"), "{answers:#?}");
    let card = world.only_waiting_card();
    assert_eq!((card.text("title"), card.paths()), ("Add sum", vec!["sum.js"]));
    assert_eq!((world.remote_refs(), world.forge().pull_requests().len()), (before, 0));
    assert_eq!(world.git(&["log", "-1", "--format=%s"]), "add sum");

    world.assert_click_publishes(&card);
    let [pull] = &world.forge().pull_requests()[..] else { panic!("there is not one pull request") };
    assert!(
        pull.draft && pull.title.ends_with("Add sum") && pull.body.contains("The test needs it."),
        "{pull:?}"
    );
}

#[test]
fn claude_codes_push_and_pull_request_become_one_card() {
    let program =
        format!("@anthropic-ai/claude-code-linux-{}/claude", if ARCH == "aarch64" { "arm64" } else { "x64" });
    assert_habits_make_one_card("claude", &program, "--dangerously-skip-permissions -p");
}

#[test]
fn codexs_push_and_pull_request_become_one_card() {
    let arguments = "exec --dangerously-bypass-approvals-and-sandbox $CODEX_MODEL_ARGUMENTS";
    assert_habits_make_one_card("codex", "@openai/codex/bin/codex.js", arguments);
}
