//! `countersign doctor`.

use std::process::Command;

use countersign_tests::{World, write_file, write_script};
use serde_json::Value;

/// Runs `doctor`, and returns its exit status and its checks. Whatever did not pass must say what to do.
fn doctor(world: &World, command: &mut Command) -> (i32, Value) {
    let output = world.output(command.args(["doctor", "--json"]), "");
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report.get("error").is_none(), output.status.success());
    let by_name = report["checks"].as_array().unwrap().iter().map(|check| {
        assert_eq!(check["hint"].is_null(), check["state"] == "passed", "{check}");
        (check["name"].as_str().unwrap().split(' ').next().unwrap().to_owned(), check.clone())
    });
    (output.status.code().unwrap(), by_name.collect())
}

#[test]
fn a_sound_set_up_passes_and_is_left_as_it_was() {
    let world = World::with_gitea().linked();
    world.cli(&["connect", "codex"]).unwrap();
    let before = (world.events(), world.remote_refs(), world.clone_fingerprint());

    let (status, checks) = doctor(&world, &mut world.countersign());

    assert_eq!(status, 0, "{checks:#}");
    for name in ["Git", "Home", "Keychain", "Sandbox", "MCP", "Codex", "Account", "Repository", "Other"] {
        assert_eq!(checks[name]["state"], "passed", "{name}: {checks:#}");
    }
    assert!(world.cli_text(&["doctor"]).contains("ok      Repository payments: "));
    assert_eq!((world.events(), world.remote_refs(), world.clone_fingerprint()), before);
    assert!(!world.transcript().contains(world.forge().token()));
}

#[test]
fn lost_write_access_and_a_stopped_keychain_fail() {
    let world = World::with_gitea().linked();

    world.forge().set_write_access(false);
    let (status, checks) = doctor(&world, &mut world.countersign());
    assert_eq!((status, checks["Repository"]["code"].as_str()), (1, Some("permission_denied")));

    world.stop_keychain();
    let (_, checks) = doctor(&world, &mut world.countersign());
    assert_eq!(checks["Keychain"]["state"], "attention");
    assert_eq!(checks["Account"]["code"], "keychain_unavailable");
}

#[test]
fn a_missing_target_and_a_missing_remote_are_told_apart() {
    let world = World::with_bare_remote().linked();
    let code = || doctor(&world, &mut world.countersign()).1["Repository"]["code"].take();
    assert_eq!(code(), Value::Null);

    world.git_in(&world.path("payments.git"), &["branch", "--move", "main", "trunk"]);
    assert_eq!(code(), "base_not_on_target");

    std::fs::remove_dir_all(world.path("payments.git")).unwrap();
    assert_eq!(code(), "unreachable");
}

#[test]
fn an_old_git_fails_and_a_client_with_another_home_is_noted() {
    let world = World::empty();
    write_script(&world.path("bin/git"), "[ \"$1\" = --version ] && echo git version 2.9.5");
    world.cli(&["connect", "gemini", "--home", world.path("elsewhere").to_str().unwrap()]).unwrap();

    let (status, checks) = doctor(&world, &mut world.countersign());

    assert_eq!((status, checks["Git"]["message"].as_str()), (1, Some("Its version is 2.9.5.")));
    assert_eq!(checks["Gemini"]["hint"], "Run `countersign connect gemini`.");
}

#[cfg(target_os = "linux")]
#[test]
fn a_bare_desktop_and_a_sandbox_that_cannot_start_are_only_noted() {
    let world = World::empty();
    write_script(&world.path("bin/bwrap"), "echo No permissions to create a namespace >&2; exit 1");

    let (status, checks) = doctor(&world, &mut world.countersign());

    assert_eq!(status, 0);
    for name in ["Tray", "Notifications", "Sandbox", "Clients"] {
        assert_eq!(checks[name]["state"], "attention", "{name}");
    }
}

#[test]
fn other_ways_to_push_are_named_but_neither_used_nor_shown() {
    let world = World::with_bare_remote().linked();
    let used = format!("touch '{}'", world.path("used").display());
    world.git(&["config", "credential.helper", &format!("!{used}; echo password=hunter2")]);
    write_script(&world.path("bin/gh"), &used);
    write_file(&world.user_home().join(".config/gh/hosts.yml"), "example.invalid:\n  oauth_token: hunter2\n");
    write_file(&world.path("agent.sock"), "");
    let mut command = world.countersign();
    command.env("SSH_AUTH_SOCK", world.path("agent.sock")).env("GH_TOKEN", "hunter2");

    let (status, checks) = doctor(&world, &mut command);

    assert_eq!(status, 0);
    for name in ["Credential", "gh", "SSH", "Token"] {
        assert_eq!(checks[name]["state"], "attention", "{name}");
    }
    assert!(!world.transcript().contains("hunter2") && !world.path("used").exists());
}
