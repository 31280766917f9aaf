//! `countersign disconnect`, and connecting again.

use std::{fs, os::unix::fs::symlink};

use countersign_tests::{Code, World, files_under, write_file};
use serde_json::{Value, json};

const CLIENTS: [&str; 7] = ["codex", "claude", "cursor", "vscode", "gemini", "opencode", "copilot"];

const SAVED: [(&str, &str); 8] = [
    (".codex/config.toml", "# Mine\nmodel = 'o9'\n\n[mcp_servers.other] # theirs\ncommand = 'other'\n"),
    (".codex/AGENTS.md", "Be brief.\n"),
    (".claude.json", "{\n  \"mcpServers\": {\n    \"other\": { \"command\": \"other\" }\n  }\n}\n"),
    (
        ".claude/settings.json",
        r#"{
  "permissions": {
    "deny": [
      "Bash(git push *)"
    ]
  },
  "hooks": {
    "Stop": [
      { "hooks": [{ "type": "command", "command": "say countersign hook claude" }] }
    ]
  }
}
"#,
    ),
    (".gemini/settings.json", "// Mine\n{\n\t\"theme\": \"dark\"\n}\n"),
    (".gemini/GEMINI.md", "# Rules\n\nBe brief.\n"),
    (
        ".config/opencode/opencode.jsonc",
        "{\n  // Mine\n  \"permission\": {\n    \"bash\": {\n      \"git push *\": \"deny\",\n    },\n  },\n}\n",
    ),
    (".copilot/copilot-instructions.md", "Be brief.\n"),
];

#[test]
fn disconnecting_leaves_each_file_as_it_was_before_connecting() {
    for as_saved in [str::to_owned, |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"))] {
        let world = World::empty();
        let home = world.user_home();
        SAVED.iter().for_each(|(file, text)| write_file(&home.join(file), as_saved(text)));
        let contents = || {
            let mut files = files_under(&home);
            files.sort();
            files.into_iter().map(|file| (fs::read_to_string(&file).unwrap(), file)).collect::<Vec<_>>()
        };
        let before = contents();

        for client in CLIENTS {
            assert_eq!(world.cli(&["disconnect", client]).unwrap()["files"], json!([]), "{client}");
            world.cli(&["connect", client, "--instructions", "--deny-push"]).unwrap();
            let connected = contents();
            let shown = world.cli(&["disconnect", client, "--dry-run"]).unwrap();
            assert!(connected != before && contents() == connected, "{client}");

            assert_eq!(world.cli(&["disconnect", client]).unwrap()["files"], shown["files"]);

            assert_eq!(contents(), before, "{client}");
        }
    }
}

#[test]
fn connecting_under_another_home_updates_each_hook_and_adds_none() {
    let world = World::empty();
    let file = world.user_home().join(".claude/settings.json");
    world.cli(&["connect", "claude", "--deny-push"]).unwrap();
    let before = fs::read_to_string(&file).unwrap();
    let other = world.path("Ann's home");

    world.cli(&["connect", "claude", "--home", other.to_str().unwrap()]).unwrap();

    let after = fs::read_to_string(&file).unwrap();
    assert_eq!((after.lines().count(), after.matches("Ann").count()), (before.lines().count(), 7));
    let settings: Value = serde_json::from_str(&after).unwrap();
    let command = settings["hooks"]["UserPromptSubmit"][0]["hooks"][0]["command"].as_str().unwrap();
    let input = json!({ "hook_event_name": "SessionEnd", "session_id": super::hooks::SESSION });
    assert!(world.output(world.command("sh").args(["-c", command]), &input.to_string()).status.success());
    assert!(other.join("journal.db").exists());
}

#[test]
fn a_linked_file_stays_and_one_that_does_not_parse_stops_the_disconnection() {
    let world = World::empty();
    let home = world.user_home();
    write_file(&world.path("dotfiles/claude.json"), "{}\n");
    symlink(world.path("dotfiles/claude.json"), home.join(".claude.json")).unwrap();
    world.cli(&["connect", "claude"]).unwrap();
    write_file(&home.join(".claude/settings.json"), "{\n?");

    assert_eq!(world.cli(&["disconnect", "claude"]).unwrap_err().code, Code::InvalidSettings);
    assert!(fs::read_to_string(home.join(".claude.json")).unwrap().contains("countersign"));

    fs::remove_file(home.join(".claude/settings.json")).unwrap();
    world.cli(&["disconnect", "claude"]).unwrap();
    assert!(home.join(".claude.json").is_symlink());
    assert_eq!(fs::read_to_string(home.join(".claude.json")).unwrap(), "{}\n");
}
