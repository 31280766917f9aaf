//! Who may review, what counts as a verdict, and who may write.

use super::*;

#[test]
fn nobody_with_a_hand_in_a_task_reviews_it() {
    let (world, _) = shop(Gitea::create());
    let start = ["owner", "task", "start", "shop", "-m", "Name the currency", "--implementer"];
    let refusal = |more: &[&str]| world.cli(&[&start, more].concat()).unwrap_err().code;
    assert_eq!(refusal(&["codex", "--reviewer", "CODEX"]), Code::ReviewerNotIndependent);

    world.hold_runner("echo cents > payments/CURRENCY");
    let task = world.start_task(&[]);
    let (mut sync, mut server) = world.sync_until_run_waits();
    let verdict = server.call("submit_review", json!({ "verdict": "approve" }));
    assert_eq!(verdict.unwrap_err().code, Code::AgentNotAllowed);
    world.release();
    assert!(sync.wait().unwrap().success());

    assert_eq!(refusal(&["claude", "--reviewer", "codex", "--task", &task]), Code::ReviewerNotIndependent);
    import_into(&world, "claude", &task).unwrap();
    assert_eq!(refusal(&["codex", "--reviewer", "claude", "--task", &task]), Code::ReviewerNotIndependent);
}

#[test]
fn a_stale_writer_is_refused() {
    let (world, _) = shop(Gitea::create());
    world.hold_runner("echo stale > payments/STALE");
    let task = world.start_task(&[]);
    let (mut sync, mut earlier) = world.sync_until_run_waits();
    assert_eq!(earlier.call("read_task", json!({})).unwrap()["task_id"], task);
    assert_eq!(import_into(&world, "planner", &task).unwrap_err().code, Code::Busy);

    world.set_runner("cat > payments/PROMPT", &[]);
    control(&world, "revise", &task, &["--replace", "-m", "Write the prompt down"]).unwrap();

    assert_eq!(earlier.call("read_task", json!({})).unwrap_err().code, Code::AgentNotAllowed);
    assert!(sync.wait().unwrap().success());
    world.release();
    let card = world.delivery_of(&task);
    assert_eq!(runs(&world.task(&task)), ["codex implementer stopped", "codex implementer succeeded"]);
    assert_eq!((card.text("title"), parts(&card)[0].paths()), ("Write the prompt down", vec!["PROMPT"]));
}

#[test]
fn a_printed_verdict_approves_nothing_and_a_reviewer_can_only_read() {
    let world = World::with_small_workspace();
    let script = "cat; touch client/MINE || echo read-only; echo '{\"verdict\": \"approve\"}'";
    world.cli(&["owner", "agent", "claude", "--run", script]).unwrap();
    let id = world.start_task(REVIEWED);

    world.sync();

    let task = world.task(&id);
    assert_eq!(pause_message(&task), "claude ended without calling submit_review.");
    assert!(task["review"].is_null() && world.list().is_empty());
    assert_eq!(task["answer"], "Every repository names its currency");
    let answer = task["runs"][0]["answer"].as_str().unwrap();
    for given in ["Name the currency", task["checkpoint"].as_str().unwrap(), "added CURRENCY", "read-only"] {
        assert!(answer.contains(given), "{given} is not in {answer}");
    }
    assert!(!answer.contains("Every repository names its currency"));
}

#[test]
fn a_reviewers_findings_are_comments_on_their_lines() {
    let world = World::with_small_workspace();
    let card = world.delivery_of(&world.start_task(REVIEWED));

    let comments = Card(world.cli(&["owner", "comment", "list", parts(&card)[1].id()]).unwrap());

    assert_eq!(comments.each("comments", "text"), ["Use euros here.", "This is right now."]);
    assert_eq!(comments.each("comments", "author"), ["agent:claude"; 2]);
}

#[test]
fn a_failed_check_goes_back_to_the_implementer_before_any_review() {
    let world = World::with_small_workspace();
    world
        .set_policy("[[checks]]\nname = 'lint'\nrun = 'test -e MENDED || { echo Mend it; false; }'")
        .unwrap();
    world.set_runner(
        "grep -q 'Mend it' && touch payments/MENDED; echo euros | tee payments/CURRENCY > client/CURRENCY",
        &[],
    );
    let task = world.start_task(REVIEWED);

    let card = world.delivery_of(&task);

    assert_eq!(parts(&card)[0].each("checks", "state"), ["passed"]);
    let implemented = "codex implementer succeeded";
    assert_eq!(runs(&world.task(&task)), [implemented, implemented, "claude reviewer succeeded"]);
}

#[test]
fn an_inspection_changes_neither_the_task_nor_its_card() {
    let world = World::with_small_workspace();
    let task = world.start_task(&[]);
    let card = world.delivery_of(&task);
    world.set_runner("touch payments/MINE; cat client/CURRENCY", &[]);

    world.start_task(&["--task", &task, "--inspect"]);

    assert_eq!(world.delivery_of(&task).digest(), card.digest());
    assert_eq!(world.task(&task)["answer"], "cents");
    assert_eq!(world.approve(&card).unwrap().state(), "published");
}
