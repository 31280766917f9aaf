//! The real Claude Code and Codex, set up by `connect` alone: proposing, and being woken or resumed by feedback.

use std::{env::consts::ARCH, fs, path::Path};

use countersign_tests::{
    Card, World,
    process::{built, eventually},
    write_file, write_script,
};
use serde_json::{Value, json};

use super::scripted_client::{ScriptedClient, on_own_machine, script};

const PROMPT: &str = "Make payments retry more often";
const NOTE: &str = "Three is enough";
const WAKE_UP: &str = "The owner has requested changes in Countersign.";

struct Machine {
    client: ScriptedClient,
    world: World,
}

/// What the model was sent last in a turn, and what it saw of each call.
struct Turn {
    history: String,
    answers: Vec<String>,
}

impl Machine {
    fn with(client: &str, options: &[&str]) -> Self {
        // A client's sandbox has a /dev and a /tmp of its own.
        let world = World::empty_in(Path::new("/var/tmp")).and_bare_remote().linked();
        let processor = if ARCH == "aarch64" { "arm64" } else { "x64" };
        let (program, first) = match client {
            "claude" => (format!("@anthropic-ai/claude-code-linux-{processor}/claude"), ""),
            // This stands for the owner's answer to Codex's question about new hooks.
            _ => (
                "@openai/codex/bin/codex.js".to_owned(),
                r#"$([ "$1" = queue ] || echo --dangerously-bypass-hook-trust)"#,
            ),
        };
        let program = script("node_modules").join(program);
        write_script(
            &world.path("bin").join(client),
            &format!(r#"exec '{}' {first} "$@""#, program.display()),
        );
        let path = std::env::var("PATH").unwrap();
        write_file(
            &world.user_home().join(".profile"),
            format!("PATH='{}:{path}'", world.path("bin").display()),
        );
        world.cli(&[&["connect", client], options].concat()).unwrap();
        let client = ScriptedClient::start(&world, on_own_machine(&world, "session.js").arg(client));
        Self { client, world }
    }

    fn script(&mut self, steps: &[Value]) {
        self.client.step(json!({ "do": "script", "steps": steps }));
    }

    #[track_caller]
    fn run(&mut self, command: &[&str]) {
        let ended = self.client.step(json!({ "do": "run", "command": command }));
        assert_eq!(ended["status"], 0, "{ended:#}");
    }

    fn open(&mut self, command: &str) {
        self.client.step(json!({ "do": "open", "command": command }));
    }

    #[track_caller]
    fn turn(&mut self) -> Turn {
        let mut turn = self.client.step(json!({ "do": "turn" }));
        let history = turn["history"].as_str().unwrap().to_owned();
        Turn { history, answers: serde_json::from_value(turn["answers"].take()).unwrap() }
    }

    /// Requests changes, and checks that the agent's next turn has its history and brings the next version.
    #[track_caller]
    fn assert_revises(&mut self, first: &Card, edit: Value) {
        let id = first.change_set();
        self.script(&[
            call("read_change_set", json!({})),
            edit,
            call("publish_changes", json!({ "message": "Retry more", "change_set_id": id })),
        ]);
        self.run(&[
            built("countersign").to_str().unwrap(),
            "owner",
            "request-changes",
            first.id(),
            "-m",
            NOTE,
        ]);

        let Turn { history, answers } = self.turn();
        assert!(answers[0].contains(NOTE) && !answers.concat().contains(PROMPT), "{answers:#?}");
        let (before_reading, _) = history.split_once(NOTE).unwrap();
        assert!(before_reading.contains(PROMPT) && before_reading.contains(WAKE_UP), "{history}");
        let second = self.world.only_waiting_card();
        assert_eq!((second.change_set(), &second["version"]), (id, &json!(2)), "{answers:#?}");
        assert!(self.world.cli_text(&["show", second.id(), "--patch"]).contains("+RETRIES = 3"));
        let prompts = &super::hooks::session_of(&self.world, &second)["prompts"];
        assert_eq!(*prompts, json!([{ "version": 1, "text": PROMPT }]));
    }
}

fn call(tool: &str, args: Value) -> Value {
    json!({ "do": "call", "tool": tool, "args": args })
}

fn shell(command: &str) -> Value {
    json!({ "do": "shell", "command": command })
}

fn write(folder: &Path, retries: u32) -> Value {
    let args =
        json!({ "file_path": folder.join("retries.txt"), "content": format!("RETRIES = {retries}\n") });
    json!({ "do": "use", "tool": "Write", "args": args })
}

fn publish() -> Value {
    call("publish_changes", json!({ "message": "Retry more" }))
}

#[test]
fn an_idle_claude_code_revises_after_request_changes_with_no_keystroke() {
    let mut machine = Machine::with("claude", &[]);
    let clone = machine.world.clone_path();
    machine.script(&[write(&clone, 9), publish()]);
    machine.open(&format!("claude --permission-mode acceptEdits '{PROMPT}'"));
    machine.turn();
    let first = machine.world.only_waiting_card();
    let wait_until_idle = |world: &World| {
        eventually("the agent to listen", || (world.show(&first)["listening"] == true).then_some(()));
    };
    wait_until_idle(&machine.world);

    machine.assert_revises(&first, write(&clone, 3));

    wait_until_idle(&machine.world);
    assert!(machine.world.events().iter().all(|event| event["kind"] != "agent_woken"));
}

#[test]
fn a_proposal_after_enter_worktree_holds_that_worktrees_work_and_the_ended_session_is_resumed_there() {
    let mut machine = Machine::with("claude", &[]);
    let clone = machine.world.clone_path();
    let worktree = clone.join(".claude/worktrees/retries");
    // With an edit of its own in the old folder too, the server could not guess which one is meant.
    let enter = json!({ "do": "use", "tool": "EnterWorktree", "args": { "name": "retries" } });
    machine.script(&[write(&clone, 1), enter, write(&worktree, 9), publish()]);
    machine.run(&["claude", "--permission-mode", "acceptEdits", "-p", PROMPT]);
    machine.turn();
    let first = machine.world.only_waiting_card();
    assert_eq!((first.text("agent"), &first["checkout"]["name"]), ("Claude Code", &json!("retries")));
    assert!(machine.world.cli_text(&["show", first.id(), "--patch"]).contains("+RETRIES = 9"));

    machine.assert_revises(&first, write(&worktree, 3));

    assert_eq!(fs::read_to_string(clone.join("retries.txt")).unwrap(), "RETRIES = 1\n");
}

#[test]
fn headless_claude_code_is_denied_a_push_and_proposes_without_being_asked() {
    let mut machine = Machine::with("claude", &["--deny-push"]);
    machine.world.commit("Retry three times", &[super::THREE_RETRIES]);
    let before = machine.world.remote_refs();
    machine.script(&[shell("git push"), shell("git -C . push origin main"), publish()]);

    machine.run(&["claude", "--allowedTools", "Bash", "-p", PROMPT]);

    let answers = machine.turn().answers;
    assert!(answers[..2].iter().all(|answer| answer.contains("publish_changes tool")), "{answers:#?}");
    assert_eq!(machine.world.remote_refs(), before);
    assert_eq!(machine.world.only_waiting_card().paths(), ["src/limits.rs"]);
}

#[test]
fn a_codex_that_has_ended_is_resumed_with_its_history() {
    let mut machine = Machine::with("codex", &["--deny-push"]);
    machine.script(&[shell("echo 'RETRIES = 9' > retries.txt"), shell("git -C . push"), publish()]);
    machine.run(&["codex", "exec", "--sandbox", "workspace-write", PROMPT]);
    let answers = machine.turn().answers;
    assert!(answers[1].contains("publish_changes tool"), "{answers:#?}");

    machine.assert_revises(&machine.world.only_waiting_card(), shell("echo 'RETRIES = 3' > retries.txt"));
}

#[test]
fn an_idle_codex_revises_after_request_changes_with_no_keystroke() {
    let mut machine = Machine::with("codex", &[]);
    machine.script(&[shell("echo 'RETRIES = 9' > retries.txt"), publish()]);
    machine.open(&format!("codex --sandbox workspace-write '{PROMPT}'"));
    machine.turn();
    let first = machine.world.only_waiting_card();
    eventually("the turn's end", || {
        (super::hooks::session_of(&machine.world, &first)["reach"] == "wakes").then_some(())
    });

    machine.assert_revises(&first, shell("echo 'RETRIES = 3' > retries.txt"));
}

/// Lets the sandbox see the client, which is installed where no PATH leads.
fn sandboxed(client: &str) -> Machine {
    let machine = Machine::with(client, &["--deny-push"]);
    machine.world.set_policy(&format!("[sandbox]\nread = [{:?}]", script("node_modules"))).unwrap();
    machine
}

#[test]
fn in_the_sandbox_an_idle_claude_code_revises_what_it_pushed() {
    let mut machine = sandboxed("claude");
    let clone = machine.world.clone_path();
    machine.script(&[
        write(&clone, 9),
        shell("git add -A && git commit -m 'Retry more' && git push 2>&1 | tail -1"),
    ]);
    let countersign = built("countersign");
    machine.open(&format!(
        "{} sandbox claude --permission-mode acceptEdits --allowedTools=Bash '{PROMPT}'",
        countersign.display()
    ));
    machine.turn();
    let first = machine.world.only_waiting_card();
    eventually("the agent to listen", || (machine.world.show(&first)["listening"] == true).then_some(()));

    machine.assert_revises(&first, write(&clone, 3));
}

#[test]
fn a_sandboxed_claude_code_proposes_from_its_worktree_and_is_resumed_in_the_sandbox() {
    let mut machine = sandboxed("claude");
    let clone = machine.world.clone_path();
    let worktree = clone.join(".claude/worktrees/retries");
    let enter = json!({ "do": "use", "tool": "EnterWorktree", "args": { "name": "retries" } });
    machine.script(&[write(&clone, 1), enter, write(&worktree, 9), publish()]);
    let countersign = built("countersign");
    machine.run(&[
        countersign.to_str().unwrap(),
        "sandbox",
        "claude",
        "--permission-mode",
        "acceptEdits",
        "-p",
        PROMPT,
    ]);
    machine.turn();
    let first = machine.world.only_waiting_card();
    assert!(machine.world.cli_text(&["show", first.id(), "--patch"]).contains("+RETRIES = 9"));

    machine.assert_revises(&first, write(&worktree, 3));
}
