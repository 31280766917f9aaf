//! The team's git hooks and its rule for titles.

use countersign_tests::{Code, write_file, write_script};

use super::*;

const NEEDS_TICKET: &str = "grep -q '^PAY-[0-9]' \"$1\" || { echo 'Start with a ticket'; exit 1; }\n";

fn require_hooks(world: &World) -> Value {
    world.cli(&["owner", "hooks", "payments", "--require"]).unwrap()
}

fn checks_gate(card: &Card) -> &str {
    card.each("gates", "text")[card.each("gates", "name").iter().position(|name| *name == "checks").unwrap()]
}

fn with_files_on_main(world: World, files: &[(&str, &str)]) -> World {
    world.colleague_pushes_to("main", files);
    world.git(&["pull", "--ff-only"]);
    world.linked()
}

#[test]
fn a_refusing_commit_msg_hook_stops_the_card_even_if_the_change_edits_the_hook() {
    let world = with_files_on_main(World::with_gitea(), &[(".husky/commit-msg", NEEDS_TICKET)]);
    let card = world.propose("Retry more", &[THREE_RETRIES, (".husky/commit-msg", "exit 0\n")]);
    assert_eq!(checks_gate(&card), "Your commit-msg hook did not run");

    world.cli(&["owner", "hooks", world.repository_id(), "--require"]).unwrap();
    world.sync();

    let refused = world.show(&card);
    assert_states(&refused, &["failed"]);
    assert!(output(&world, &refused, "commit-msg hook").contains("Start with a ticket"));
    assert_eq!(world.approve_confirming_all(&refused).unwrap_err().code, Code::ChecksNotPassed);
    assert_eq!(world.remote_tip(card.branch()), None);

    let reworded =
        world.propose_with(&["-m", "PAY-212 Retry more", "--change-set", card.change_set()], &[]).unwrap();
    world.sync();
    world.assert_click_publishes(&world.show(&reworded));
}

#[test]
fn a_pre_commit_hook_sees_the_change_as_staged_and_fails_if_it_rewrites_a_file() {
    let hook = "git diff --cached --name-only | xargs sed -i.old 's/ *$//'\n";
    let world = with_files_on_main(World::with_bare_remote(), &[(".husky/pre-commit", hook)]);
    require_hooks(&world);

    let untidy = propose_and_check(&world, &[("src/limits.rs", "pub const RETRIES: u32 = 3;  \n")]);

    assert_states(&untidy, &["failed"]);
    assert!(output(&world, &untidy, "pre-commit hook").contains("\n+pub const RETRIES: u32 = 3;\n"));
    assert_states(&propose_and_check(&world, &[THREE_RETRIES]), &["passed"]);
}

#[test]
fn a_hook_that_only_the_clone_has_runs_as_the_owner_accepted_it() {
    let world = World::with_bare_remote().linked();
    let hook = world.clone_path().join(".git/hooks/pre-push");
    write_script(&hook, "read local new remote old; git diff $old $new | grep -q '= 5' && exit 1; exit 0");
    assert_eq!(require_hooks(&world)["hooks"][0]["check"]["name"], "pre-push hook");
    write_script(&hook, "exit 0");

    assert_states(&propose_and_check(&world, &[FIVE_RETRIES]), &["failed"]);
    assert_states(&propose_and_check(&world, &[THREE_RETRIES]), &["passed"]);
}

#[test]
fn a_hook_in_a_tracked_folder_that_the_clone_names_runs_as_the_target_has_it() {
    let world = World::with_bare_remote();
    write_script(&world.clone_path().join("tools/hooks/commit-msg"), NEEDS_TICKET);
    world.git(&["add", "tools"]);
    world.commit("Add a hook", &[]);
    world.git(&["push"]);
    world.git(&["config", "core.hooksPath", "tools/hooks"]);
    world.link();
    require_hooks(&world);

    let card = propose_and_check(&world, &[("tools/hooks/commit-msg", "#!/bin/sh\n")]);

    assert!(output(&world, &card, "commit-msg hook").contains("Start with a ticket"));
    assert_states(&card, &["failed"]);
}

#[test]
fn hooks_of_lefthook_and_pre_commit_are_found_whether_or_not_they_are_installed() {
    let lefthook = "\u{feff}pre-push:\r\n  jobs:\r\n    - run: make\r\n# commit-msg:\r\n";
    let files = [("lefthook.yml", lefthook), (".pre-commit-config.yaml", "repos: []\n")];
    let world = with_files_on_main(World::with_bare_remote(), &files);

    let found = world.cli(&["owner", "hooks", "payments"]).unwrap();

    let commands: Vec<_> =
        found["hooks"].as_array().unwrap().iter().map(|it| it["check"]["run"].as_str().unwrap()).collect();
    assert!(
        matches!(commands[..], [first, "lefthook run pre-push \"$@\""] if first.contains("pre-commit run")),
        "{commands:?}"
    );
}

#[test]
fn the_agent_hears_of_a_title_that_breaks_the_pattern_when_it_proposes() {
    let world = world_with("title_pattern = 'conventional'");

    let card = world.propose("Retry more", &[THREE_RETRIES]);

    assert_eq!(
        (card.each("findings", "rule"), card.each("findings", "level")),
        (vec!["title"], vec!["block"])
    );
    assert_eq!(world.approve(&card).unwrap_err().code, Code::PolicyBlocked);
    let reworded = ["-m", "fix(pay)!: retry more", "--change-set", card.change_set()];
    world.assert_click_publishes(&world.propose_with(&reworded, &[]).unwrap());
    assert_eq!(world.set_policy("title_pattern = '('").unwrap_err().code, Code::InvalidPolicy);
}

#[test]
fn with_routing_a_failed_check_starts_a_run_within_the_rounds() {
    let world = World::with_bare_remote().linked();
    let lint = "if grep -q RETRIES src/limits.rs; then echo 'rename RETRIES to TRIES'; else echo 'rename TRIES to GOES'; fi; exit 1";
    world.route_to_renamer(&format!("rounds = 1\n{}", check_table("lint", lint)));
    world.propose("Retry more", &[THREE_RETRIES]);

    let second = world.only_waiting_card();

    assert_eq!(world.composed(&second, "src/limits.rs"), "pub const TRIES: u32 = 3;");
    assert_states(&second, &["failed"]);
    assert_eq!(world.runs().len(), 1);
}

fn offered(world: &World) -> Vec<Value> {
    let found = world.cli(&["owner", "hooks", "payments"]).unwrap();
    found["hooks"].as_array().unwrap().iter().map(|it| it["check"].clone()).collect()
}

#[test]
fn lefthook_hooks_are_found_through_extends_remotes_and_the_clones_own_file() {
    let files = [
        ("lefthook.yml", "extends: [ci/*.yml]\nremotes:\n  - git_url: ../shared.git\n"),
        ("ci/base.yml", "extends:\n  - ./shared/hooks.yml\n"),
        ("shared/hooks.yml", "pre-commit:\n  jobs:\n    - run: make\n"),
        (".gitignore", "lefthook-local.yml\n"),
    ];
    let world = with_files_on_main(World::with_bare_remote(), &files);
    assert_eq!(
        checks_gate(&world.propose("Retry more", &[THREE_RETRIES])),
        "Your pre-commit hook did not run"
    );

    world.write("lefthook-local.yml", "commit-msg:\n  jobs:\n    - run: my-own\n");
    write_script(&world.clone_path().join(".git/hooks/pre-push"), "call_lefthook run pre-push");

    let [extended, local, remote] = &offered(&world)[..] else { panic!("three hooks are offered") };
    assert!(extended["from_target"].as_array().unwrap().contains(&json!("/shared/hooks.yml")));
    assert!(local["run"].as_str().unwrap().contains("- run: my-own\n"));
    assert!(remote["setup"].as_str().unwrap().contains("lefthook install"));
    assert!(remote["run"].as_str().unwrap().contains("finds no pre-push hook"));
}

fn requiring(hook: &str, script: &str) -> World {
    let world = with_files_on_main(World::with_bare_remote(), &[(&format!(".husky/{hook}"), script)]);
    require_hooks(&world);
    world
}

#[test]
fn a_hook_can_compare_with_the_local_target_branch() {
    let world = requiring("pre-push", "[ \"$(git diff --name-only HEAD main)\" = src/limits.rs ]\n");

    assert_states(&propose_and_check(&world, &[THREE_RETRIES]), &["passed"]);
}

#[test]
fn a_mode_that_a_hook_changes_counts_only_if_it_is_staged() {
    let hook = "chmod +x .husky/pre-commit\nif grep -q '= 5' src/limits.rs; then git add .husky; fi\n";
    let world = requiring("pre-commit", hook);

    assert_states(&propose_and_check(&world, &[THREE_RETRIES]), &["passed"]);
    assert_states(&propose_and_check(&world, &[FIVE_RETRIES]), &["failed"]);
}

#[test]
fn a_hook_runs_again_when_the_branch_is_renamed() {
    let world = requiring("pre-push", "if grep -q refs/heads/wip; then exit 1; fi\n");
    let card = propose_and_check(&world, &[THREE_RETRIES]);
    assert_states(&card, &["passed"]);

    world.cli(&["owner", "branch", card.id(), "wip/retries"]).unwrap();

    assert_eq!(world.approve(&world.show(&card)).unwrap_err().code, Code::ChecksNotPassed);
    world.sync();
    assert_states(&world.show(&card), &["failed"]);
}

#[test]
fn a_commit_msg_hook_fails_with_its_edit_until_the_message_has_it() {
    let world = requiring("commit-msg", "printf 'Change-Id: I1234  \\n\\n# Checked\\n' >> \"$1\"\n");

    let card = propose_and_check(&world, &[THREE_RETRIES]);

    assert_states(&card, &["failed"]);
    assert!(output(&world, &card, "commit-msg hook").contains("\n+Change-Id: I1234\n"));
    let edited = ["-m", "Retry more\n\nChange-Id: I1234", "--change-set", card.change_set()];
    let card = world.propose_with(&edited, &[]).unwrap();
    world.sync();
    assert_states(&world.show(&card), &["passed"]);
}

#[test]
fn a_hooks_output_is_shown_without_its_colours() {
    let world = requiring("pre-commit", "printf '\\033[01;31mbad\\033[m line\\r\\nend'; exit 1\n");

    let card = propose_and_check(&world, &[THREE_RETRIES]);

    assert!(output(&world, &card, "pre-commit hook").ends_with("\nbad line\nend"));
    assert!(card.each("checks", "output")[0].ends_with("\nbad line\nend"));
    let command = format!("countersign output {} 'pre-commit hook'\n", card.id());
    assert!(world.cli_text(&["show", card.id()]).contains(&command));
}

#[test]
fn a_lefthook_hook_installs_node_packages_only_if_it_needs_them() {
    let hooks = "pre-commit:\n  jobs:\n    - run: node --check {staged_files}\n\
        commit-msg:\n  jobs:\n    - run: commitlint --edit {1}\n\
        pre-push:\n  jobs:\n    - run: sh test.sh\n";
    let package = r#"{"devDependencies":{"@commitlint/cli":"1"}}"#;
    let files = [("lefthook.yml", hooks), ("test.sh", "npm test\n"), ("package.json", package)];
    let world = with_files_on_main(World::with_bare_remote(), &files);
    let setups = || offered(&world).iter().map(|check| check["setup"].clone()).collect::<Vec<_>>();
    assert_eq!(setups(), ["", "npm install", "npm install"]);

    world.colleague_pushes_to("main", &[("package.json", r#"{"devDependencies":{"lefthook":"2"}}"#)]);
    world.propose("Retry more", &[THREE_RETRIES]);
    world.sync();

    assert_eq!(setups(), ["npm install"; 3]);
}

#[test]
fn setting_a_policy_names_the_checks_that_it_takes_away() {
    let world = World::with_bare_remote().linked();
    world.set_policy("[[checks]]\nname = 'pre-commit hook'\nrun = 'true'").unwrap();
    write_file(&world.path("team.toml"), "block = ['deploy/**']");

    let said =
        world.cli_text(&["owner", "policy", "payments", "--set", world.path("team.toml").to_str().unwrap()]);

    assert!(said.contains("The check \"pre-commit hook\" is no longer in it."), "{said}");
}
