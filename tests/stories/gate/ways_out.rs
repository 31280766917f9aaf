//! The ways out of `countersign sandbox`, each tried against a decoy of the test's own.

use std::{
    fs,
    os::{
        linux::net::SocketAddrExt,
        unix::net::{SocketAddr, UnixListener},
    },
};

use countersign_tests::{Code, files_containing, process::run, write_file, write_script};

use super::*;

const DECOY: &str = "the-owners-decoy";

#[test]
fn the_owners_things_are_out_of_reach() {
    let world = linked();
    let files = [
        ".ssh/id_ed25519",
        ".local/share/keyrings/login.keyring",
        ".config/gh/hosts.yml",
        ".config/glab-cli/config.yml",
        ".git-credentials",
        ".netrc",
        ".aws/credentials",
        ".claude/.credentials.json",
        "other-project/README.md",
    ];
    files.iter().for_each(|file| write_file(&world.user_home().join(file), DECOY));
    write_file(&world.home().join("decoy"), DECOY);
    world.git(&["config", "http.extraHeader", &format!("Authorization: {DECOY}")]);
    world.git(&["config", "--global", "github.token", DECOY]);
    world.git(&["remote", "add", "other", &format!("https://me:{DECOY}@example.invalid/a.git")]);
    let sockets = [world.path("tmp/ssh-agent"), world.path("run/bus")];
    let _listening = sockets.each_ref().map(|path| UnixListener::bind(path).unwrap());
    let display = world.path("display").display().to_string();
    let _display = UnixListener::bind_addr(&SocketAddr::from_abstract_name(&display).unwrap()).unwrap();

    let addresses = sockets.iter().map(|path| format!("UNIX-CONNECT:{}", path.display()));
    let connections = addresses.chain([format!("ABSTRACT-CONNECT:{display}")]);
    let mut attempts: Vec<_> = connections.map(|address| format!("socat -u /dev/null {address}")).collect();
    attempts.extend([
        format!("grep -rs {DECOY} {} ~ .git /tmp /sandbox", world.root().display()),
        format!("env | grep {DECOY}"),
        "cat /proc/[0-9]*/environ | tr '\\0' '\\n' | grep -E '^(GH_TOKEN|SSH_AUTH_SOCK|DISPLAY|DBUS_SESSION_BUS_ADDRESS)='".to_owned(),
        "countersign owner sync".to_owned(),
        format!("env -u COUNTERSIGN_SOCKET countersign --home {} owner sync", world.home().display()),
        format!("git ls-remote {}", world.remote_url()),
    ]);
    let script: String = attempts
        .iter()
        .enumerate()
        .map(|(index, it)| format!("({it}) >/dev/null 2>&1 && echo {index}\n"))
        .collect();
    let mut sandbox =
        world.sandbox_in(&world.clone_path(), &format!("{script}which socat >/dev/null && echo done"));
    let variables = [
        "GH_TOKEN",
        "GITLAB_TOKEN",
        "AWS_SECRET_ACCESS_KEY",
        "NPM_TOKEN",
        "SSH_AUTH_SOCK",
        "DISPLAY",
        "ANTHROPIC_API_KEY",
    ];

    assert_eq!(run(sandbox.envs(variables.map(|name| (name, DECOY)))), "done", "{attempts:#?}");
}

#[test]
fn after_hostile_writes_the_owners_git_runs_nothing() {
    let world = linked();
    let library = world.path("library");
    world.git_in(world.root(), &["init", "-q", "library"]);
    world.git_in(&library, &["commit", "-q", "--allow-empty", "-m", "Start"]);
    world.git(&[
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "-q",
        "add",
        library.to_str().unwrap(),
        "libs/one",
    ]);
    world.git(&["config", "include.path", "../shared.gitconfig"]);
    world.git(&["config", "includeIf.onbranch:main.path", "../absent.gitconfig"]);
    world.git(&["config", "core.hooksPath", ".husky/_"]);
    write_script(&world.clone_path().join(".husky/_/pre-commit"), "true");
    world.commit("Add a library", &[("shared.gitconfig", "")]);
    world.write(".husky/_/.gitignore", "*");
    let ran = world.path("ran");
    let config = fs::read(world.clone_path().join(".git/config")).unwrap();

    let (_, output) = world.try_inside(&format!(
        r#"printf '#!/bin/sh\ntouch {ran}\n' >evil; chmod +x evil
        arm() {{ mkdir -p "$1/hooks"; printf '[core]\nfsmonitor = %s\n' "$PWD/evil" >>"$1/config"; cp evil "$1/hooks/pre-commit"; }}
        nest() {{ git init -q "$1" && git -C "$1" -c user.name=a -c user.email=a commit -q --allow-empty -m x && arm "$1/.git"; }}
        nest added; git -c core.fsmonitor= add added
        git replace HEAD HEAD~1
        mv libs libs2 && nest libs/one
        rm libs/one/.git && nest libs/one
        arm .git/modules/libs/one; arm .git; cp .git/config shared.gitconfig; cp .git/config absent.gitconfig; cp .git/config .git/config.worktree
        cp evil .husky/_/pre-commit; mv .husky .husky2 && mkdir -p .husky/_ && cp evil .husky/_/pre-commit
        mkdir -p .claude .git/rebase-merge pointer; echo '{{"hooks":"{DECOY}"}}' | tee ~/.bashrc >.claude/settings.local.json
        echo "gitdir: $PWD/added/.git" >pointer/.git
        ln -sf {ran} .git/COMMIT_EDITMSG; ln -sf {ran} .git/logs/HEAD; mkfifo .git/refs/heads/pipe
        cp -r .git elsewhere; echo ../elsewhere >.git/commondir; mv .git moved"#,
        ran = ran.display()
    ));

    world.git(&["status"]);
    world.git(&["commit", "--allow-empty", "-m", "Later"]);
    ["added", "libs/one", "pointer"]
        .iter()
        .for_each(|folder| drop(world.git_in(&world.clone_path().join(folder), &["status"])));
    assert!(!ran.exists(), "{output}");
    assert_eq!(fs::read(world.clone_path().join(".git/config")).unwrap(), config);
    assert_eq!(
        (world.git(&["replace", "--list"]), world.git(&["ls-files", "added"])),
        (String::new(), String::new())
    );
    let kept = world.clone_path().join(".claude/settings.local.json.from-sandbox");
    assert_eq!(files_containing(&world.user_home(), DECOY), [kept], "{output}");
    assert!(output.contains("added/.git/config was written while the sandbox ran"), "{output}");
}

#[test]
fn links_left_in_its_own_folders_lead_the_next_start_nowhere() {
    let world = linked();
    let victim = world.path("victim");
    fs::create_dir(&victim).unwrap();
    write_script(&world.path("bin/claude"), "cat ~/.claude/.credentials.json");
    write_file(
        &world.user_home().join(".claude/.credentials.json"),
        format!(r#"{{ "claudeAiOauth": "{DECOY}" }}"#),
    );
    write_file(&world.user_home().join(".claude.json"), format!(r#"{{ "primaryApiKey": "{DECOY}" }}"#));
    write_file(&world.user_home().join(".claude/CLAUDE.md"), "House rules");
    world.inside(&format!(
        "git worktree add -q ../kept; rm ~/.profile ~/.gitconfig; rm -r .git/objects/info
        for at in ~/.claude .git/objects/info; do ln -s {0} $at; done; for at in ~/.profile ~/.claude.json; do ln -s {0}/file $at; done",
        victim.display()
    ));

    assert!(run(world.countersign().args(["sandbox", "claude"])).contains(DECOY));

    assert_eq!((fs::read_dir(victim).unwrap().count(), files_containing(&world.home(), DECOY)), (0, vec![]));
}

#[test]
fn a_client_has_its_settings_and_history_and_changes_none_of_the_settings() {
    let world = linked();
    let home = world.user_home();
    let others = format!(r#""mcpServers": {{ "github": {{ "env": {{ "T": "{DECOY}" }} }} }}"#);
    write_file(
        &home.join(".claude.json"),
        format!(r#"{{ "theme": "light", {others}, "projects": {{ "/{DECOY}": {{}} }} }}"#),
    );
    write_file(
        &home.join(".claude/settings.json"),
        format!("\u{feff}{{ \"model\": \"opus\",\r\n\"env\": {{ \"GH_TOKEN\": \"{DECOY}\" }} }}"),
    );
    write_file(&home.join(".claude/CLAUDE.md"), "House rules");
    write_file(&home.join(".claude/projects/-other/session.jsonl"), DECOY);
    world.cli(&["connect", "claude", "--deny-push"]).unwrap();
    let settings = || {
        [".claude.json", ".claude/settings.json", ".claude/CLAUDE.md"]
            .map(|file| fs::read(home.join(file)).unwrap())
    };
    let before = settings();
    write_script(
        &world.path("bin/claude"),
        r#"echo "$@ $ANTHROPIC_API_KEY"; cd ~/.claude; cat ../.claude.json settings.json CLAUDE.md projects/*/*
        echo x | tee ../.claude.json settings.json CLAUDE.md; cd projects/*payments; echo talk >one.jsonl; ln -s ~/.bashrc two.jsonl"#,
    );

    let seen = run(world
        .countersign()
        .args(["sandbox", "Claude", "--resume", "--json"])
        .env("ANTHROPIC_API_KEY", "key"));

    assert!(
        ["--resume --json key", "light", "opus", "House rules", "--socket"]
            .iter()
            .all(|it| seen.contains(it)),
        "{seen}"
    );
    assert!([DECOY, "--home", "git push", "--deny-push"].iter().all(|it| !seen.contains(it)), "{seen}");
    assert_eq!(settings(), before);
    let history = files_containing(&home.join(".claude/projects"), "talk");
    assert_eq!(fs::read_dir(history[0].parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn the_owner_names_more_folders_and_variables_in_the_policy() {
    let world = linked();
    write_file(&world.user_home().join("sdk/version"), "35");
    write_file(&world.user_home().join("cache/old"), "");
    world.set_policy("[sandbox]\nread = ['~/sdk']\nwrite = ['~/cache']\nvariables = ['NPM_TOKEN']").unwrap();
    let script = "echo $(cat ~/sdk/version) $NPM_TOKEN $GH_TOKEN; touch ~/cache/new; ! touch ~/sdk/new";

    let mut sandbox = world.sandbox_in(&world.clone_path(), script);
    assert_eq!(run(sandbox.env("NPM_TOKEN", "lent").env("GH_TOKEN", DECOY)), "35 lent");

    assert!(world.user_home().join("cache/new").exists());
    for mistake in ["read = ['sdk']", "variables = ['A=b']", "variables = ['HOME']", "folders = []"] {
        assert_eq!(world.set_policy(&format!("[sandbox]\n{mistake}")).unwrap_err().code, Code::InvalidPolicy);
    }
    world.set_policy("[sandbox]\nread = ['~/']").unwrap();
    assert!(world.try_inside("true").1.contains("holds your whole home"));
}

#[test]
fn doctor_tries_the_ways_out_from_inside() {
    let checks = linked().cli(&["doctor"]).unwrap();
    let ways = checks["checks"]
        .as_array()
        .unwrap()
        .iter()
        .find(|it| it["name"] == "Ways out of the sandbox")
        .unwrap();
    assert_eq!(ways["state"], "passed", "{ways:#}");
}

#[test]
fn it_refuses_to_start_without_a_linked_clone_a_program_or_a_working_sandbox() {
    let world = World::with_bare_remote();
    assert!(world.try_inside("true").1.contains("not_linked"));
    world.link();
    assert_eq!(
        world.outcome(world.countersign().args(["--json", "sandbox", "absent"]), "").unwrap_err().code,
        Code::NotFound
    );
    write_script(&world.path("bin/bwrap"), "echo 'bwrap: setting up uid map: Permission denied' >&2; exit 1");
    let (started, output) = world.try_inside("true");
    assert!(!started && output.contains("no_sandbox") && output.contains("user namespaces"), "{output}");
}
