//! `countersign connect`, on configuration files as people keep them.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{PermissionsExt, symlink},
};

use countersign_tests::{Code, Mcp, World, files_under, process::built, write_file};
use serde_json::{Value, json};

const VS_CODE: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/Code/User/mcp.json"
} else {
    ".config/Code/User/mcp.json"
};

fn save(world: &World, file: &str, content: impl AsRef<[u8]>) {
    write_file(&world.user_home().join(file), content);
}

fn read(world: &World, file: &str) -> String {
    fs::read_to_string(world.user_home().join(file)).unwrap()
}

#[test]
fn what_each_client_is_given_starts_a_server_that_proposes_under_its_name() {
    let world = World::with_bare_remote().linked();
    for (client, file, list, name) in [
        ("claude", ".claude.json", "mcpServers", "Claude Code"),
        ("gemini", ".gemini/settings.json", "mcpServers", "Gemini"),
        ("copilot", ".copilot/mcp-config.json", "mcpServers", "Copilot"),
        ("cursor", ".cursor/mcp.json", "mcpServers", "Cursor"),
        ("VSCode", VS_CODE, "servers", "VS Code"),
    ] {
        world.cli(&["connect", client]).unwrap();

        let server = serde_json::from_str::<Value>(&read(&world, file)).unwrap()[list]["countersign"].take();
        let mut command = world.command(server["command"].as_str().unwrap());
        for argument in server["args"].as_array().unwrap() {
            if argument == "${workspaceFolder}" {
                command.arg(world.clone_path()).current_dir(world.user_home());
            } else {
                command.arg(argument.as_str().unwrap());
            }
        }
        let mut agent = Mcp::start(command.env_remove("COUNTERSIGN_HOME"));
        agent.initialize("other");
        world.write(client, name);
        assert_eq!(agent.call("publish_changes", json!({ "message": name })).unwrap()["agent"], name);
    }
}

#[test]
fn a_dry_run_shows_the_change_and_connecting_twice_changes_nothing_more() {
    let world = World::empty();
    for client in ["codex", "claude", "cursor", "vscode", "gemini", "opencode", "copilot"] {
        let all = ["connect", client, "--instructions", "--deny-push"];
        let before = files_under(&world.user_home());

        let shown = world.cli(&[&all[..], &["--dry-run"]].concat()).unwrap();
        assert_eq!(files_under(&world.user_home()), before);

        assert_eq!(world.cli(&all).unwrap()["files"], shown["files"]);
        assert_eq!(world.cli(&all).unwrap()["files"], json!([]));
        let left_to_the_owner = if matches!(client, "cursor" | "vscode") { 2 } else { 0 };
        assert_eq!(shown["notes"].as_array().unwrap().len(), left_to_the_owner);
    }
}

#[test]
fn an_earlier_entry_is_brought_up_to_date_and_the_rest_of_the_toml_stays() {
    let world = World::empty();
    let saved =
        "# Mine\nmodel   = 'o9'\n\n[mcp_servers.countersign]\ncommand = '/old' # moved\nrequired = false\n";
    let other = "\n[mcp_servers.other] # theirs\ncommand = 'other'\n";
    save(&world, ".codex/config.toml", format!("{saved}{other}"));

    world.cli(&["connect", "codex"]).unwrap();

    let args = format!(r#"["mcp", "--home", {}, "--agent", "Codex"]"#, json!(world.home()));
    let updated = saved.replace("'/old'", &json!(built("countersign")).to_string());
    assert_eq!(
        read(&world, ".codex/config.toml"),
        format!("{updated}args = {args}\ndefault_tools_approval_mode = \"approve\"\n{other}")
    );
}

#[test]
fn servers_in_an_inline_table_or_under_dotted_keys_gain_one_more() {
    let world = World::empty();
    for saved in ["mcp_servers = { other = { command = 'other' } }", "mcp_servers.other.command = 'other'"] {
        save(&world, ".codex/config.toml", saved);

        world.cli(&["connect", "codex"]).unwrap();

        assert!(read(&world, ".codex/config.toml").contains("command = 'other'"));
        assert_eq!(world.cli(&["connect", "codex"]).unwrap()["files"], json!([]), "{saved}");
    }
}

#[test]
fn comments_stay_and_another_servers_token_is_not_shown() {
    let world = World::empty();
    let start = "// Mine\n{\n\t\"servers\": {\n\t\t/* theirs */\n\t\t\"other\": { \"token\": \"hunter2\" }";
    save(&world, VS_CODE, format!("{start}\n\t}},\n}}\n"));

    let shown = world.cli_text(&["connect", "vscode"]);

    assert!(read(&world, VS_CODE).starts_with(&format!("{start},\n\t\t\"countersign\": {{\n")));
    assert!(shown.contains("+ \t\t\"countersign\": {") && !shown.contains("hunter2"), "{shown}");
}

#[test]
fn the_link_the_mode_the_bom_and_the_line_endings_stay() {
    for (client, file, plain) in [
        ("codex", ".codex/config.toml", "# Mine\nmodel = 'o9'\n"),
        ("claude", ".claude.json", "{\n  \"a\": 1\n}\n"),
    ] {
        let world = World::empty();
        let link = world.user_home().join(file);
        let real = world.path("dotfiles/config");
        save(&world, file, plain);
        world.cli(&["connect", client]).unwrap();
        let as_on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let expected = as_on_windows(&read(&world, file));
        write_file(&real, as_on_windows(plain));
        fs::set_permissions(&real, Permissions::from_mode(0o640)).unwrap();
        fs::remove_file(&link).unwrap();
        symlink(&real, &link).unwrap();

        world.cli(&["connect", client]).unwrap();

        assert_eq!(fs::read_to_string(&real).unwrap(), expected);
        assert_eq!((link.is_symlink(), real.metadata().unwrap().permissions().mode() & 0o777), (true, 0o640));
        assert_eq!(files_under(&world.path("dotfiles")).len(), 1);
    }
}

#[test]
fn a_file_that_cannot_be_used_is_named_and_nothing_is_written() {
    let cases: [(_, _, &[u8], _); 6] = [
        ("codex", ".codex/config.toml", b"a = 1\r\nb = 2\r\nc = = 3\r\n", "line 3"),
        ("codex", ".codex/config.toml", b"mcp_servers = 1", "mcp_servers is not a table"),
        ("gemini", ".gemini/settings.json", b"{\n\"a\": 1\n\"b\": 2 }", "line 2"),
        ("cursor", ".cursor/mcp.json", b"[]", "JSON object"),
        ("cursor", ".cursor/mcp.json", b"\xff\xfe{\0}\0", "UTF-8"),
        ("claude", ".claude/settings.json", b"{\n\n\"a\": ? }", "line 3"),
    ];
    for (client, file, saved, cause) in cases {
        let world = World::empty();
        save(&world, file, saved);
        let before = files_under(&world.user_home());

        let failure = world.cli(&["connect", client, "--instructions", "--deny-push"]).unwrap_err();

        assert_eq!(failure.code, Code::InvalidSettings);
        assert!(failure.message.contains(file) && failure.message.contains(cause), "{failure:?}");
        assert_eq!(fs::read(world.user_home().join(file)).unwrap(), saved);
        assert_eq!(files_under(&world.user_home()), before);
    }
}

#[test]
fn the_instruction_and_the_rules_are_added_only_on_request() {
    let world = World::empty();
    let settings = r#"{ "permissions": { "deny": ["Read(.env)"] } }"#;
    save(&world, ".claude/settings.json", settings);
    save(&world, ".claude/CLAUDE.md", "Be brief.");

    world.cli(&["connect", "claude"]).unwrap();
    assert!(!read(&world, ".claude/settings.json").contains("push"));
    assert_eq!(read(&world, ".claude/CLAUDE.md"), "Be brief.");

    world.cli(&["connect", "claude", "--instructions", "--deny-push"]).unwrap();
    assert!(read(&world, ".claude/CLAUDE.md").starts_with("Be brief.\n\nTo push or open a pull request"));
    assert_eq!(
        serde_json::from_str::<Value>(&read(&world, ".claude/settings.json")).unwrap()["permissions"]["deny"],
        json!(["Read(.env)", "Bash(git push *)", "Bash(gh pr create *)"])
    );
}
