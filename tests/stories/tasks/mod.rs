//! Tasks across repositories: the workflow, its access limits, and the delivery.

mod agents;
mod control;
mod decisions;
mod delivery;
mod follow_ups;
mod review;
mod workspaces;

use countersign_tests::{Card, Code, Outcome, World, forge::Gitea, write_file};
use serde_json::{Value, json};

const REVIEWED: &[&str] = &["--reviewer", "claude"];

/// Creates the workspace `shop`, with three repositories on Gitea.
fn shop(gitea: Gitea) -> (World, [Gitea; 3]) {
    let (world, forges) = World::with_three_repositories(gitea);
    world.cli(&["owner", "workspace", "shop", "payments", "client", "docs"]).unwrap();
    (world, forges)
}

fn control(world: &World, verb: &str, task: &str, more: &[&str]) -> Outcome {
    world.cli(&[&["owner", "task", verb, task], more].concat())
}

/// Starts a follow-up on the task, in which `codex` runs this script.
fn follow_up(world: &World, task: &str, instruction: &str, script: &str) -> Outcome {
    world.set_runner(script, &[]);
    world.cli(&[
        "owner",
        "task",
        "start",
        "shop",
        "-m",
        instruction,
        "--implementer",
        "codex",
        "--task",
        task,
    ])
}

fn parts(card: &Card) -> Vec<Card> {
    card["delivery"]["parts"].as_array().unwrap().iter().cloned().map(Card).collect()
}

fn titles(card: &Card) -> Vec<String> {
    parts(card).iter().map(|part| part.text("title").to_owned()).collect()
}

/// An agent with no checkout adds a file to the task's first repository.
fn import_into(world: &World, agent: &str, task: &str) -> Outcome {
    let part = &world.task(task)["repositories"][0];
    let mut import = json!({
        "repository_id": part["repository_id"],
        "change_set_id": part["change_set_id"],
        "message": "Name the currency",
        "idempotency_key": format!("{:016x}", fastrand::u64(..)),
        "files": [{ "path": "NOTES.md", "content": "Noon\n" }],
    });
    if part["version"] != 0 {
        import["expected_change_set_version"] = part["version"].clone();
    }
    world.mcp(agent).call("propose_file_import", import)
}

/// The agent `cli` proposes a patch on this part's change set, from the repository's clone.
fn patch(world: &World, repository: &str, part: &Card) -> Outcome<Card> {
    let file = world.path("small.patch");
    let diff = "diff --git a/SMALL b/SMALL\nnew file mode 100644\n--- /dev/null\n+++ b/SMALL\n@@ -0,0 +1 @@\n+small\n";
    write_file(&file, diff);
    let propose = [
        "propose",
        "-m",
        "A small fix",
        "--patch",
        file.to_str().unwrap(),
        "--change-set",
        part.change_set(),
    ];
    world.cli_in(&world.user_home().join(repository), &propose).map(Card)
}

/// Lists the task's runs, oldest first, each as `agent role state`.
fn runs(task: &Value) -> Vec<String> {
    let describe =
        |run: &Value| ["agent", "role", "state"].map(|field| run[field].as_str().unwrap()).join(" ");
    task["runs"].as_array().unwrap().iter().rev().map(describe).collect()
}

fn pause_message(task: &Value) -> &str {
    task["paused"]["message"].as_str().unwrap_or_else(|| panic!("it is not paused: {task:#}"))
}
