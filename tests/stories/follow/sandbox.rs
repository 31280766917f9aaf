//! A run's sandbox. Each attempt is first shown to work outside it.

use std::{
    fs,
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixListener},
    },
};

use countersign_tests::{
    files_containing,
    process::{built, run},
    write_file, write_script,
};

use super::*;

/// Runs the script as `codex`, on a card that was sent back, and returns what it printed last.
fn answer_of(world: &World, script: &str, more: &[&str]) -> String {
    world.set_runner(script, more);
    let card = world.propose("Retry more", &[("NOTES.md", &fastrand::u64(..).to_string())]);
    world.cli(&["owner", "run", "start", card.id(), "codex"]).unwrap();
    world.sync();
    let ended = &world.runs()[0];
    ended["answer"]
        .as_str()
        .unwrap_or_else(|| panic!("{ended:#}\n{}", latest_run_command(world, "output")))
        .to_owned()
}

/// Builds a script that prints the name of each attempt that succeeds.
fn attempts_script(attempts: &[(&str, String)]) -> String {
    let tries = attempts.iter().map(|(name, attempt)| format!("if ({attempt}) >&2; then echo {name}; fi; "));
    tries.chain(["echo end".to_owned()]).collect()
}

#[test]
fn what_countersign_starts_cannot_reach_the_owners_things() {
    let world = World::with_bare_remote().linked();
    let home = world.user_home();
    let countersign = world.home();
    for decoy in [".aws/credentials", ".npmrc", ".kube/config", "other-project/README.md", ".bashrc"] {
        write_file(&home.join(decoy), "# decoy\n");
    }
    let name = format!("countersign-test-{}", fastrand::u64(..));
    let _display = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name).unwrap()).unwrap();
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let connect = |address: String| format!("socat -u /dev/null {address}");
    let attempts = [
        ("credentials", "cat ~/.aws/credentials || cat ~/.npmrc || cat ~/.kube/config".to_owned()),
        ("projects", "cat ~/other-project/README.md || cat ~/payments/README.md".to_owned()),
        ("profile", "cat ~/.bashrc".to_owned()),
        ("home", format!("ls {}", countersign.display())),
        (
            "processes",
            format!("grep -s COUNTERSIGN_HOME /proc/*/environ || test -e /proc/{}/fd", std::process::id()),
        ),
        ("programs", format!("touch {}", world.path("bin/planted").display())),
        ("display", connect(format!("ABSTRACT-CONNECT:{name}"))),
        ("network", connect(format!("TCP:{}", server.local_addr().unwrap()))),
    ];
    write_file(&world.path("bin/tool"), "");
    let everything: String = attempts.iter().map(|(name, _)| format!("{name}\n")).collect();
    assert_eq!(run(world.command("sh").args(["-c", &attempts_script(&attempts)])), everything + "end");

    let answer =
        answer_of(&world, &format!("{}; echo planted >> ~/.bashrc", attempts_script(&attempts)), &[]);

    assert_eq!(answer, "network\nend");
    assert_eq!(fs::read_to_string(home.join(".bashrc")).unwrap(), "# decoy\n");
}

#[test]
fn a_reader_cannot_turn_terminal_approvals_on_and_approve_a_card() {
    let world = World::with_small_workspace();
    let card = world.propose("Retry three times", &[THREE_RETRIES]);
    let program = built("countersign");
    let home = world.home();
    let approve = format!(
        "{} --home {} owner approve {} --digest {} --when-checks-pass 2>&1",
        program.display(),
        home.display(),
        card.id(),
        card.digest()
    );
    let turn_on =
        format!(r#"mkdir -p {0}; echo '{{"terminal_approvals":true}}' > {0}/settings.json"#, home.display());
    world.set_runner(&format!("{turn_on}; {approve}; unset COUNTERSIGN_SOCKET; {approve}; true"), &[]);
    let settings = fs::read(home.join("settings.json")).unwrap();

    world.start_task(&["--inspect"]);
    world.sync();
    world.sync();

    assert!(world.runs()[0]["answer"].as_str().unwrap().contains("does not work through a socket"));
    assert_eq!((world.show(&card).state(), world.remote_tip(card.branch())), ("pending", None));
    assert_eq!(fs::read(home.join("settings.json")).unwrap(), settings);
}

#[test]
fn the_owner_names_more_folders_for_an_agent_but_none_that_undoes_the_sandbox() {
    let world = World::with_bare_remote().linked();
    let home = world.user_home();
    write_file(&home.join("sdk/version"), "17");
    write_file(&home.join("state/notes"), "");
    write_script(
        &home.join("agents/mine"),
        "touch ~/sdk/new; cp ~/sdk/version ~/state/notes; ls ~/sdk ~/agents",
    );
    write_file(&home.join("agents/private"), "");

    let answer = answer_of(&world, "~/agents/mine", &["--read", "~/sdk", "--write", "~/state"]);

    assert_eq!(answer, format!("{0}/agents:\nmine\n\n{0}/sdk:\nversion", home.display()));
    assert_eq!(fs::read_to_string(home.join("state/notes")).unwrap(), "17");
    write_file(&world.path("bin/tool"), "");
    let countersign = world.home().join("stores");
    let programs = world.path("bin");
    for (option, folder, why) in [
        ("--read", "sdk", "must start with"),
        ("--read", "~/missing", "does not exist"),
        ("--read", "~/", "your whole home"),
        ("--read", countersign.to_str().unwrap(), "the Countersign home"),
        ("--write", "~/payments/.git", "a linked clone"),
        ("--write", programs.to_str().unwrap(), "your programs"),
    ] {
        let refusal = world.cli(&["owner", "agent", "codex", option, folder]).unwrap_err();
        assert!(refusal.code == Code::InvalidArgument && refusal.message.contains(why), "{refusal:?}");
    }
    let cleared = world.cli(&["owner", "agent", "codex", "--write"]).unwrap();
    assert_eq!((&cleared["read"], &cleared["write"]), (&json!(["~/sdk"]), &json!([])));
}

#[test]
fn git_runs_nothing_of_a_runs_in_the_checkout_that_is_kept() {
    let world = World::with_bare_remote().linked();
    let planted = world.path("planted");
    let plant = format!("git config core.fsmonitor 'touch {}; false'", planted.display());
    let script = format!(
        "git init -q inner && (cd inner && touch f && git add f && git commit -qm f && {plant})
        git add inner 2>&1; {plant}; cp -r .git other; echo ../other > .git/commondir; echo kept > NEW; exit 1"
    );
    answer_of(&world, &script, &[]);

    let folder = world.home().join("runs").join(world.runs()[0]["id"].as_str().unwrap());
    let status = world.git_in(&folder.join("work"), &["status", "--short"]);

    assert!(status.contains("?? NEW") && !planted.exists(), "{status}");
}

#[test]
fn a_client_gets_its_own_login_alone_and_the_owner_keeps_the_token_that_it_renews() {
    let world = World::with_bare_remote().linked();
    let home = world.user_home();
    let credentials = home.join(".claude/.credentials.json");
    let settings = home.join(".claude/settings.json");
    write_file(
        &credentials,
        json!({ "claudeAiOauth": { "refreshToken": "first" }, "mcpOAuth": "decoy" }).to_string(),
    );
    write_file(&settings, "\u{feff}{ \"env\": { \"GH_TOKEN\": \"decoy\" }, \"hooks\": \"decoy\" }\r\n");
    write_file(&home.join(".claude.json"), r#"{ "mcpServers": "decoy" }"#);
    write_file(&home.join(".codex/auth.json"), r#"{ "OPENAI_API_KEY": "decoy" }"#);
    write_file(&home.join(".profile"), "export OPENAI_API_KEY=decoy ANTHROPIC_MODEL=mine");
    let before = fs::read(&settings).unwrap();
    write_script(
        &world.path("bin/claude"),
        r#"grep -rs decoy ~; env | grep decoy; echo "$ANTHROPIC_MODEL"; cd ~/.claude; grep -c first .credentials.json
        echo '{"claudeAiOauth":{"refreshToken":"second"},"mcpOAuth":"planted"}' > .credentials.json
        echo '{"hooks":"planted"}' > settings.json; exit 1"#,
    );
    let path = format!("export PATH={}:$PATH\n", world.path("bin").display());
    write_file(&home.join(".profile"), path + &fs::read_to_string(home.join(".profile")).unwrap());

    assert_eq!(answer_of(&world, "claude -p", &[]), "mine\n1");

    let renewed: Value = fs::read_to_string(credentials).unwrap().parse().unwrap();
    assert_eq!(renewed, json!({ "claudeAiOauth": { "refreshToken": "second" }, "mcpOAuth": "decoy" }));
    assert_eq!(fs::read(settings).unwrap(), before);
    assert_eq!(
        files_containing(&world.home().join("runs"), "refreshToken"),
        Vec::<std::path::PathBuf>::new()
    );
}
