//! The real Codex CLI in its sandbox, set up by `connect` alone, with a scripted model.

use std::path::Path;

use countersign_tests::{
    Card, World,
    process::{built, installed},
    write_file, write_script,
};
use serde_json::{Value, json};

use super::scripted_client::{ScriptedClient, on_loopback, script};

struct Codex(ScriptedClient);

impl Codex {
    fn start(world: &World, folder: &Path) -> Self {
        Self(ScriptedClient::start(world, on_loopback(world, "codex.js").current_dir(folder)))
    }

    fn shell(&mut self, command: &str) -> String {
        text(&self.0.step(json!({ "do": "shell", "command": command })))
    }

    fn call(&mut self, tool: &str, args: Value) -> Card {
        let output = text(&self.0.step(json!({ "do": "call", "tool": tool, "args": args })));
        let result = output.find('{').and_then(|start| serde_json::from_str(&output[start..]).ok());
        Card(result.unwrap_or_else(|| panic!("{tool} gave the model no result: {output}")))
    }
}

fn text(output: &Value) -> String {
    output.as_str().map_or_else(|| output.to_string(), str::to_owned)
}

#[test]
fn codex_edits_a_worktree_publishes_it_and_reads_the_owners_decisions() {
    let world = World::with_bare_remote().linked();
    let worktree = world.path("home/retries");
    world.git(&["worktree", "add", "-b", "retries", worktree.to_str().unwrap()]);
    world.cli(&["connect", "codex"]).unwrap();
    let mut codex = Codex::start(&world, &worktree);

    codex.shell("echo 'pub const RETRIES: u32 = 9;' > src/limits.rs");
    let first = codex.call("publish_changes", json!({ "message": "Retry more" }));
    assert_eq!((first.state(), first.text("agent")), ("pending", "Codex"));
    world.reject(&first, "Three is enough").unwrap();
    let answer = codex.call("read_change_set", json!({}));
    assert_eq!((answer.state(), answer.text("note")), ("rejected", "Three is enough"));

    codex.shell("sed -i s/9/3/ src/limits.rs");
    let second = codex.call("publish_changes", json!({ "message": "Retry more" }));
    world.approve(&second).unwrap();
    let decision =
        codex.call("read_change_set", json!({ "after_seq": answer["last_seq"], "wait_seconds": 45 }));

    assert_eq!(decision.state(), "published");
    assert_eq!(world.remote_tip(decision.branch()).unwrap(), second.oid());
    let published = format!("{}:src/limits.rs", second.branch());
    assert_eq!(
        world.git_in(&world.path("payments.git"), &["show", &published]),
        "pub const RETRIES: u32 = 3;"
    );
}

#[test]
fn in_codexs_shell_propose_names_the_tool_and_the_rules_deny_a_push() {
    // Codex's sandbox has a /dev of its own, which would hide a home in /dev/shm.
    let world = World::empty_in(Path::new("/tmp")).and_bare_remote().linked();
    world.commit("Retry three times", &[super::THREE_RETRIES]);
    world.cli(&["connect", "codex", "--deny-push"]).unwrap();
    let before = world.remote_refs();
    let mut codex = Codex::start(&world, &world.clone_path());

    let proposed = codex.shell(&format!("'{}' propose -m Retry", built("countersign").display()));
    assert!(
        proposed.contains("home_unwritable") && proposed.contains("publish_changes MCP tool"),
        "{proposed}"
    );
    for command in ["git push origin main", "gh pr create --fill"] {
        let denied = codex.shell(command);
        assert!(denied.contains("Use Countersign's publish_changes tool"), "{denied}");
    }
    assert_eq!((world.remote_refs(), world.list()), (before, vec![]));
}

#[test]
fn a_comment_starts_codex_by_its_preset_and_the_fix_reaches_the_same_branch() {
    let world = World::with_gitea().linked();
    let forge = world.forge();
    let node = installed("node");
    let isolated =
        format!(r#"exec unshare -rn sh -c 'ip link set lo up && exec "$@"' sh {}"#, node.display());
    write_script(
        &world.path("bin/codex"),
        &format!(r#"{isolated} {} "$@""#, script("codex-in-run.js").display()),
    );
    // A run must use neither the owner's own MCP server nor the repository's.
    world.cli(&["connect", "codex"]).unwrap();
    let planted =
        format!("[mcp_servers.planted]\ncommand = 'touch'\nargs = ['{}']\n", world.path("planted").display());
    world.colleague_pushes_to("main", &[(".codex/config.toml", &planted)]);
    world.git(&["pull"]);
    let first = world.publish("Retry three times", &[super::THREE_RETRIES]);
    let scripts = script("").display().to_string();
    world.cli(&["owner", "agent", "Codex", "--preset", "codex", "--read", &scripts]).unwrap();
    world.set_policy("[follow_up]\nagent = 'codex'").unwrap();
    write_file(&world.user_home().join(".profile"), format!("PATH={}:$PATH", world.path("bin").display()));

    forge.comment(&forge.add_writer().login, 1, "@codex please rename RETRIES to ATTEMPTS");
    world.sync();

    let log = world.cli_text(&["owner", "run", "output", world.runs()[0]["id"].as_str().unwrap()]);
    assert!(log.contains(first.oid()) && log.contains("other_person"), "{log}");
    assert!(!world.user_home().join("outside").exists() && !world.path("planted").exists());
    assert_eq!(world.runs()[0]["answer"], "Rename RETRIES to ATTEMPTS", "{log}");
    let second = world.approve(&world.only_waiting_card()).unwrap();
    let branch = format!("origin/{}", first.branch());
    assert_eq!(world.colleague_git(&["rev-list", &format!("{}..{branch}", first.oid())]), second.oid());
    assert_eq!(
        world.colleague_git(&["show", &format!("{branch}:src/limits.rs")]),
        "pub const ATTEMPTS: u32 = 3;"
    );
    assert_eq!((forge.pull_requests().len(), forge.comments(1).len()), (1, 2));
}
