//! A task over time: targets move, branches are merged, runs fail, and the instruction changes.

use super::*;

const LIMITS: &str = "src/limits.rs";

/// Starts a task whose implementer runs this script.
fn start_task_running(world: &World, script: &str) -> String {
    world.set_runner(script, &[]);
    world.start_task(&[])
}

/// Starts and delivers a task. Returns its id, and the card of its first part.
fn delivered(world: &World, script: &str) -> (String, Card) {
    let task = start_task_running(world, script);
    let card = world.approve(&world.delivery_of(&task)).unwrap();
    world.sync();
    (task, parts(&card).remove(0))
}

fn merge(world: &World, part: &Card) {
    world.colleague_git(&["push", "origin", &format!("{}:refs/heads/main", part.oid())]);
    world.sync();
}

#[test]
fn a_repository_that_the_task_has_not_changed_follows_its_target() {
    let world = World::with_small_workspace();
    let (task, _) = delivered(&world, "touch client/FIRST");
    let target = world.colleague_pushes_to("main", &[(LIMITS, "theirs\n")]);
    world.sync();

    follow_up(&world, &task, "Go on", "echo ours >> payments/src/limits.rs").unwrap();

    let part = &parts(&world.delivery_of(&task))[0];
    assert_eq!((part.text("base_oid"), &*world.composed(part, LIMITS)), (&*target, "theirs\nours"));
}

#[test]
fn an_implementer_finishes_the_merge_with_a_target_that_clashes() {
    let world = World::with_small_workspace();
    let task = start_task_running(&world, "echo ours | tee payments/BOTH > payments/src/limits.rs");
    let card = world.delivery_of(&task);
    let target = world.colleague_pushes_to("main", &[(LIMITS, "theirs\n"), ("BOTH", "theirs\n")]);
    world.sync();
    world.set_runner(
        "cat; sed -i.old '/^[<=>]/d' payments/BOTH payments/src/limits.rs; find . -name '*.old' -delete",
        &[],
    );

    world.request_changes(&card, "Settle the clash").unwrap();

    let part = &parts(&world.delivery_of(&task))[0];
    assert_eq!((part.text("base_oid"), part.paths()), (&*target, vec!["BOTH", LIMITS]));
    assert_eq!([LIMITS, "BOTH"].map(|path| world.composed(part, path)), ["ours\ntheirs"; 2]);
    assert!(Card(world.task(&task)).text("answer").contains("  payments/BOTH\n  payments/src/limits.rs"));
}

#[test]
fn a_version_after_a_delivery_can_be_taken_back_and_a_request_keeps_the_instruction() {
    let world = World::with_small_workspace();
    let (task, first) = delivered(&world, "touch payments/FIRST");
    follow_up(&world, &task, "Add a note", "touch payments/NOTE").unwrap();
    let card = world.delivery_of(&task);
    world.set_runner("cat; mv payments/NOTE client", &[]);

    world.request_changes(&card, "It belongs in the client").unwrap();

    let delivered = world.approve(&world.delivery_of(&task)).unwrap();
    assert_eq!(parts(&delivered).iter().map(Card::paths).collect::<Vec<_>>(), [["NOTE"]]);
    assert_eq!(world.remote_tip(first.branch()).as_deref(), Some(first.oid()));
    assert!(world.list().iter().any(|card| card.id() == first.id()));
    let shown = Card(world.task(&task));
    assert!(["Add a note", "It belongs in the client"].iter().all(|it| shown.text("answer").contains(it)));
    assert_eq!(shown["repositories"][0]["unpublished"], false);

    follow_up(&world, &task, "Go on", "touch payments/LAST").unwrap();
    let last = &parts(&world.approve(&world.delivery_of(&task)).unwrap())[0];
    assert_eq!(world.colleague_git(&["rev-parse", &format!("{}^", last.oid())]), first.oid());
}

#[test]
fn undoing_what_was_delivered_is_delivered_too() {
    let world = World::with_small_workspace();
    let (task, first) = delivered(&world, "touch payments/FIRST");

    follow_up(&world, &task, "It belongs in the client", "mv payments/FIRST client").unwrap();

    assert_eq!(world.approve_confirming_all(&world.delivery_of(&task)).unwrap().state(), "published");
    assert_eq!(world.colleague_git(&["diff", "origin/main", &format!("origin/{}", first.branch())]), "");
}

#[test]
fn a_task_goes_on_after_a_merge_and_the_edits_that_it_sets_aside_count_as_unpublished() {
    let world = World::with_small_workspace();
    let (task, first) = delivered(&world, "touch payments/FIRST");
    follow_up(&world, &task, "Go on", "echo half > payments/HALF; false").unwrap();
    world.sync();
    merge(&world, &first);
    world.set_runner("touch payments/SECOND", &[]);

    control(&world, "resume", &task, &[]).unwrap();

    let second = parts(&world.approve(&world.delivery_of(&task)).unwrap()).remove(0);
    assert_eq!((second.text("base_oid"), second.paths()), (first.oid(), vec!["SECOND"]));
    let aside = std::fs::read_dir(world.home().join("tasks").join(&task).join("earlier")).unwrap();
    assert_eq!(aside.map(|it| it.unwrap().path().join("HALF").exists()).collect::<Vec<_>>(), [true]);
    world.sync();
    assert_eq!(
        control(&world, "remove", &task, &[]).unwrap_err().message,
        "There is unpublished work in payments."
    );
}

#[test]
fn work_after_a_merge_or_an_inspection_is_titled_by_its_own_instruction() {
    let world = World::with_small_workspace();
    let (merged, first) = delivered(&world, "touch payments/FIRST");
    merge(&world, &first);
    let inspected = world.start_task(&["--inspect"]);
    world.sync();

    for task in [merged, inspected] {
        follow_up(&world, &task, "Add a note", "touch payments/NOTE").unwrap();
        assert_eq!(titles(&world.delivery_of(&task)), ["Add a note"]);
    }
}

#[test]
fn an_answer_to_the_implementers_question_does_not_become_the_title() {
    let world = World::with_small_workspace();
    let task = start_task_running(&world, "echo Which one?");
    world.sync();

    follow_up(&world, &task, "Euros", "touch payments/EUROS").unwrap();

    assert_eq!(titles(&world.delivery_of(&task)), ["Name the currency"]);
}

#[test]
fn replacing_a_paused_tasks_instruction_sets_it_to_work_and_retitles_every_part() {
    let world = World::with_small_workspace();
    let task = world.start_task(&["--reviewer", "claude", "--rounds", "1"]);
    world.sync();
    world.set_runner("echo euros > client/CURRENCY", &[]);

    control(&world, "revise", &task, &["--replace", "-m", "Use euros"]).unwrap();

    assert_eq!(titles(&world.delivery_of(&task)), ["Use euros"; 2]);
    assert_eq!(world.task(&task)["instruction"], "Use euros");
}

#[test]
fn revising_adds_to_the_instruction_and_keeps_the_titles() {
    let world = World::with_small_workspace();
    let task = start_task_running(&world, "cat; touch payments/CURRENCY client/CURRENCY");

    control(&world, "revise", &task, &["-m", "Also use ISO names"]).unwrap();

    assert_eq!(titles(&world.delivery_of(&task)), ["Name the currency"; 2]);
    let shown = Card(world.task(&task));
    assert!(shown.text("answer").contains("The instruction:\nName the currency\n\nAlso use ISO names\n"));
}

#[test]
fn a_run_finds_an_earlier_runs_edits_and_none_of_its_hooks() {
    let world = World::with_small_workspace();
    let litter = "mkdir .codex payments/.claude; touch .mcp.json payments/.mcp.json payments/HALF; \
        ln -s \"$HOME/editor\" payments/.vscode; false";
    let owners = world.user_home().join("editor/mcp.json");
    countersign_tests::write_file(&owners, "{}");
    let task = start_task_running(&world, litter);
    world.sync();
    world.set_runner("rm payments/.vscode; echo $(LC_ALL=C ls -A . payments)", &[]);

    control(&world, "resume", &task, &[]).unwrap();

    world.sync();
    assert_eq!(
        world.task(&task)["answer"],
        ".: client payments payments: .git .gitignore HALF README.md src"
    );
    assert!(owners.exists());
}

#[test]
fn a_repository_that_has_left_the_task_is_not_in_the_next_runs_folder() {
    let world = World::with_small_workspace();
    let (task, _) = delivered(&world, "touch payments/FIRST");
    control(&world, "repositories", &task, &["payments"]).unwrap();

    follow_up(&world, &task, "Look around", "ls").unwrap();

    world.sync();
    assert_eq!(world.task(&task)["answer"], "payments");
}

#[test]
fn a_comments_run_and_a_tasks_implementer_take_turns() {
    let (world, _) = shop(Gitea::create());
    let (task, _) = delivered(&world, "touch payments/FIRST");
    world.cli(&["owner", "agent", "other", "--run", "touch ASKED"]).unwrap();
    countersign_tests::write_file(
        &world.path("policy.toml"),
        "[follow_up]\nagent = 'other'\nhandle = '@other'",
    );
    world
        .cli(&["owner", "policy", "payments", "--set", world.path("policy.toml").to_str().unwrap()])
        .unwrap();
    follow_up(&world, &task, "Add a note", "touch payments/NOTE").unwrap();
    world.forge().comment(&world.forge().add_writer().login, 1, "@other please add a file");

    let card = world.delivery_of(&task);

    assert_eq!(
        Card(json!({ "runs": world.runs() }))
            .each("runs", "state")
            .iter()
            .filter(|it| **it == "queued")
            .count(),
        1
    );
    world.approve(&card).unwrap();
    assert_eq!(world.only_waiting_card().paths(), ["ASKED", "FIRST", "NOTE"]);
}
