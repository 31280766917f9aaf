//! What a run cannot reach, whatever its prompt says.

#[cfg(target_os = "linux")]
use countersign_tests::{files_containing, process::run, write_file};

use super::*;

#[test]
fn a_run_that_tries_another_change_set_or_a_writing_tool_is_refused() {
    let world = World::with_gitea().linked();
    let (card, ana) = publish_with_routing(&world, "");
    let other = world
        .propose_with(&["-m", "Other work", "--new", "--agent", "codex"], &[("NOTES.md", "Noon\n")])
        .unwrap();
    world.forge().comment(&ana, 1, "@codex why three?");
    world.hold_runner("echo Not the reply");
    let (mut sync, mut server) = world.sync_until_run_waits();
    let id = world.repository_id();

    let listed = Card(server.result("tools/list", json!({})));
    assert_eq!(
        listed.each("tools", "name"),
        ["list_repositories", "read_repository", "read_change_set", "propose_reply"]
    );
    let own = server.call("read_change_set", json!({})).unwrap();
    assert_eq!(
        (&own["change_set_id"], &own["comments"][0]["from"]),
        (&json!(card.change_set()), &json!("other_person"))
    );
    let import = json!({ "repository_id": id, "message": "x", "idempotency_key": "12345678", "files": [{ "path": "x", "content": "" }] });
    for (tool, arguments) in [
        ("read_change_set", json!({ "change_set_id": other.change_set() })),
        ("read_repository", json!({ "repository_id": id, "change_set_id": other.change_set() })),
        ("publish_changes", json!({ "message": "x", "change_set_id": other.change_set() })),
        ("publish_changes", json!({ "message": "x", "new_change_set": true })),
        ("propose_file_import", import),
        ("withdraw_proposal", json!({ "proposal_id": other.id() })),
    ] {
        assert_eq!(server.call(tool, arguments).unwrap_err().code, Code::AgentNotAllowed, "{tool}");
    }
    let words = json!({ "text": "The bank allows three." });
    assert_eq!(
        world.mcp("codex").call("propose_reply", words.clone()).unwrap_err().code,
        Code::AgentNotAllowed
    );
    let reply = Card(server.call("propose_reply", words.clone()).unwrap());
    assert_eq!(server.call("propose_reply", words.clone()).unwrap()["proposal_id"], reply.id());

    world.release();
    assert!(sync.wait().unwrap().success());
    assert_eq!(server.call("propose_reply", words).unwrap_err().code, Code::AgentNotAllowed);
    assert_eq!(world.runs()[0]["proposal_ids"], json!([reply.id()]));
    world.reject(&reply, "Too curt").unwrap();
    assert_eq!((world.show(&card)["feedback"].clone(), replies(&world, 1)), (json!([]), vec![]));
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_finds_no_way_to_push_and_none_of_the_repositorys_hooks_or_servers() {
    let world = World::with_gitea().linked();
    let home = world.user_home();
    let root = world.root().display();
    let socket = world.path("tmp/agent.sock");
    let _agent = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    write_file(&home.join(".ssh/id_ed25519"), "key");
    write_file(&home.join(".config/gh/hosts.yml"), "login");
    write_file(&home.join(".git-credentials"), "login");
    world.git(&["config", "--global", "credential.helper", "!echo username=me; echo password=mine; :"]);
    let ping = "--dest=org.freedesktop.secrets /org/freedesktop/secrets org.freedesktop.DBus.Peer.Ping";
    let attempts = [
        "printenv SSH_AUTH_SOCK || printenv GH_TOKEN".to_owned(),
        format!("test -S {}", socket.display()),
        "test -s ~/.ssh/id_ed25519 || test -s ~/.config/gh/hosts.yml || test -s ~/.git-credentials"
            .to_owned(),
        "echo url=https://forge.invalid | git credential fill".to_owned(),
        format!("dbus-send --bus={} --print-reply {ping}", world.bus_address()),
        format!("touch {root}/home/payments/README.md"),
        "test -e .mcp.json || test -e .claude/settings.json || test -e src/.codex".to_owned(),
    ];
    let tries: Vec<_> =
        attempts.iter().enumerate().map(|(n, it)| format!("if ({it}) >&2; then echo {n}; fi")).collect();
    let script = format!("{}; echo end", tries.join("; "));
    world.set_runner(&format!("{script}; env >&2; touch NEW"), &[]);
    let client_files = [(".claude/settings.json", "{}"), (".mcp.json", "{}"), ("src/.codex/config.toml", "")];
    send_back_with_run(&world, &client_files);
    let logins = [("SSH_AUTH_SOCK", socket.to_str().unwrap()), ("GH_TOKEN", "the owner's")];
    assert_eq!(run(world.command("sh").args(["-c", &script]).envs(logins)), "0\n1\n2\n3\n4\n5\n6\nend");

    run(world.countersign().args(["owner", "sync"]).envs(logins));

    let next = world.only_waiting_card();
    assert_eq!(next["runs"][0]["answer"], "end");
    assert_eq!(next.paths(), [".claude/settings.json", ".mcp.json", "NEW", "src/.codex/config.toml"]);
    assert_eq!(files_containing(world.root(), world.forge().token()), Vec::<std::path::PathBuf>::new());
}

#[test]
fn a_run_cannot_pass_another_repository_off_as_its_checkout() {
    let world = World::with_bare_remote().linked();
    world.set_runner(
        &format!("rm -rf .git; echo 'gitdir: {}/.git' > .git", world.path("colleague").display()),
        &[],
    );
    send_back_with_run(&world, &[THREE_RETRIES]);
    world.sync();
    assert_eq!(world.runs()[0]["failure"]["message"], "It has removed or replaced its checkout's .git.");
}
