//! `countersign owner …`: off by default, and careful with the files that it is given.

use std::fs;

use countersign_tests::{Code, World, write_file};
use serde_json::json;

use super::steps::{linked, refusal};

#[test]
fn every_owner_command_is_off_until_the_settings_allow_it() {
    let world = linked();
    let card = world.propose("Retry", &[("src/limits.rs", "3\n")]);
    let events = world.events();
    let remote = world.remote_refs();
    let settings = world.home().join("settings.json");
    world.write("settings.json", r#"{ "terminal_approvals": true }"#);
    let url = world.remote_url();
    let commands = [
        &["account", "add", "--provider", "git", "--url", &url][..],
        &["account", "list"],
        &["account", "remove", "--url", &url],
        &["link", "."],
        &["policy", "payments"],
        &["access", "payments", "codex", "propose"],
        &["approve", card.id(), "--digest", card.digest()],
        &["reject", card.id(), "-m", "No"],
        &["sync"],
        &["sample"],
    ];

    for content in
        [None, Some("{}"), Some(r#"{"terminal_approvals":false}"#), Some(r#"{"terminal_approvals":"true"}"#)]
    {
        match content {
            Some(content) => write_file(&settings, content),
            None => fs::remove_file(&settings).unwrap(),
        }
        for command in commands {
            let mut process = world.countersign();
            process.env("COUNTERSIGN_TERMINAL_APPROVALS", "true").arg("owner").args(command);
            let failure = world.outcome(&mut process, "").unwrap_err();
            assert_eq!(failure.code, Code::TerminalApprovalsOff, "{command:?} with {content:?}");
            assert!(failure.hint.contains("wait"));
        }
    }
    let since: Vec<_> = world.events()[events.len()..].iter().map(|event| event["kind"].clone()).collect();
    assert_eq!((since, world.remote_refs()), (vec![json!("setting_changed")], remote));
    assert!(!world.cli_text(&["show", card.id()]).contains("owner approve"));
}

#[test]
fn an_edit_of_a_safety_setting_is_an_event_before_any_command_runs_under_it() {
    let world = linked();
    let seen = world.events().len();

    for content in [
        r#"{ "terminal_approvals": true, "zoom": 150 }"#,
        "{}",
        "{",
        "\u{feff}{ \"terminal_approvals\": true,\r\n\"notifications\": false }\r\n",
    ] {
        write_file(&world.home().join("settings.json"), content);
        let is_allowed = world.cli(&["owner", "account", "list"]).is_ok();
        assert_eq!(is_allowed, content.contains("true"), "{content}");
    }
    world.set_policy("").unwrap();

    let events = world.events().split_off(seen);
    let summaries: Vec<_> = events.iter().map(|event| json!([event["actor"], event["summary"]])).collect();
    assert_eq!(
        summaries,
        [
            json!(["countersign", "Found terminal approvals turned off in settings.json"]),
            json!(["countersign", "Found terminal approvals turned on in settings.json"]),
            json!(["countersign", "Found notifications turned off in settings.json"]),
            json!(["owner", "Set the policy of payments"]),
        ]
    );
    assert_eq!(events[1]["data"], json!({ "setting": "terminal_approvals", "value": true }));
}

#[test]
fn the_command_that_a_card_suggests_publishes_it() {
    let world = linked();
    let card = world.propose("Retry", &[("src/limits.rs", "3\n")]);
    let shown = world.cli_text(&["show", card.id()]);
    let suggested = shown.lines().find(|line| line.contains("owner approve")).unwrap();

    let published = world.cli_text(&suggested.split_whitespace().skip(1).collect::<Vec<_>>());

    assert!(published.contains("State        published") && published.contains("Receipt"), "{published}");
    assert_eq!(world.remote_tip(card.branch()).unwrap(), card.oid());
}

#[test]
fn a_policy_saved_on_windows_applies_and_prints_as_toml() {
    let world = linked();
    world.set_policy("\u{feff}# Reviewed by hand\r\nconfirm = [\r\n  'src/**',\r\n]\r\n").unwrap();

    let card = world.propose("Retry", &[("src/limits.rs", "3\n")]);

    assert_eq!(card.each("findings", "level"), ["confirm"]);
    assert_eq!(
        world.cli_text(&["owner", "policy", "payments"]),
        "# Reviewed by hand\nconfirm = [\n  'src/**',\n]\n"
    );
}

#[test]
fn an_empty_policy_file_says_that_no_rules_are_left() {
    let world = linked();
    world.set_policy("block = ['deploy/**']").unwrap();
    world.write("empty.toml", "");

    assert!(world.cli_text(&["owner", "policy", "payments", "--set", "empty.toml"]).contains("no rules"));
}

#[test]
fn a_policy_file_that_cannot_be_used_names_the_cause_and_changes_nothing() {
    let world = linked();
    world.set_policy("block = ['deploy/**']").unwrap();
    let utf16: Vec<u8> = "\u{feff}block = []".encode_utf16().flat_map(u16::to_le_bytes).collect();
    world.write("utf16.toml", utf16);
    world.write("latin1.toml", b"block = ['caf\xe9']");
    world.write("large.toml", "# é\n".repeat(60_000));
    world.write("typo.toml", "\nblok = []");

    for (file, code, cause) in [
        ("utf16.toml", Code::InvalidPolicy, "not UTF-8"),
        ("latin1.toml", Code::InvalidPolicy, "not UTF-8"),
        ("large.toml", Code::InvalidPolicy, "larger than 256 KiB"),
        ("typo.toml", Code::InvalidPolicy, "Line 2"),
        ("missing.toml", Code::InvalidArgument, "No such file"),
        ("src", Code::InvalidArgument, "Is a directory"),
    ] {
        let failure = world.cli(&["owner", "policy", "payments", "--set", file]).unwrap_err();
        assert_eq!(failure.code, code, "{file}");
        assert!(failure.message.contains(cause), "{failure}");
    }
    assert_eq!(world.cli(&["owner", "policy", "."]).unwrap()["policy"], "block = ['deploy/**']");
}

#[test]
fn an_account_is_added_listed_and_removed() {
    let world = World::with_gitea();
    let url = world.forge().url();
    let token = world.forge().token();
    for wrong in ["", &"x".repeat(20_000)] {
        assert_eq!(refusal(world.add_account(wrong)), Code::InvalidArgument);
    }

    let account = world.add_account(&format!("{token}\r\n")).unwrap();
    assert_eq!(world.cli(&["owner", "account", "list"]).unwrap()["accounts"], json!([account]));

    let remove = ["owner", "account", "remove", "--url", &format!("{url}/")];
    assert_eq!(world.cli(&remove), Ok(account));
    assert_eq!(refusal(world.cli(&remove)), Code::NotFound);
    assert!(!world.transcript().contains(token));
}
