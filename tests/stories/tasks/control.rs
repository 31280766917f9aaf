//! A task's limits, and how the owner resumes, cancels and removes it.

use super::*;

#[test]
fn running_out_of_rounds_pauses_until_the_owner_resumes() {
    let world = World::with_small_workspace();
    let task = world.start_task(&["--reviewer", "claude", "--rounds", "1"]);

    world.sync();

    assert_eq!(pause_message(&world.task(&task)), "It has used its 1 round.");
    assert_eq!(world.task(&task)["review"]["verdict"], "request_changes");
    control(&world, "resume", &task, &[]).unwrap();
    assert_eq!(world.delivery_of(&task)["delivery"]["review"]["verdict"], "approve");
}

#[test]
fn running_out_of_time_ends_the_run_and_pauses() {
    let world = World::with_small_workspace();
    world.set_runner("sleep 600", &[]);
    let task = world.start_task(&["--time", "1s"]);

    world.sync();

    let task = world.task(&task);
    assert_eq!(runs(&task), ["codex implementer timed_out"]);
    assert!(pause_message(&task).starts_with("The run of codex"));
}

#[test]
fn cancelling_keeps_the_files_and_another_agent_goes_on_from_them() {
    let world = World::with_small_workspace();
    world.hold_runner("");
    let held = Card(world.cli(&["owner", "agent", "codex"]).unwrap()).text("command").to_owned();
    world.set_runner(&format!("echo half > payments/HALF; {held}"), &[]);
    let task = world.start_task(&[]);
    let (mut sync, _) = world.sync_until_run_waits();
    assert_eq!(control(&world, "remove", &task, &["--discard"]).unwrap_err().code, Code::Busy);

    control(&world, "cancel", &task, &[]).unwrap();

    assert!(sync.wait().unwrap().success());
    assert_eq!(control(&world, "remove", &task, &[]).unwrap_err().code, Code::UnpublishedWork);
    world.cli(&["owner", "agent", "other", "--run", "touch client/REST"]).unwrap();
    world
        .cli(&["owner", "task", "start", "shop", "-m", "Finish", "--implementer", "other", "--task", &task])
        .unwrap();
    let files: Vec<_> = parts(&world.delivery_of(&task)).iter().map(|it| it.paths().join(" ")).collect();
    assert_eq!(files, ["HALF", "REST"]);
}

#[test]
fn a_restart_resumes_from_the_receipts_and_replays_no_run() {
    let world = World::with_small_workspace();
    world.hold_runner("echo cents > payments/CURRENCY");
    let task = world.start_task(&[]);
    let (mut sync, _) = world.sync_until_run_waits();

    sync.kill().unwrap();
    sync.wait().unwrap();
    world.release();
    world.sync();

    assert_eq!(runs(&world.task(&task)), ["codex implementer interrupted"]);
    control(&world, "resume", &task, &[]).unwrap();
    assert_eq!(parts(&world.delivery_of(&task)).len(), 1);
}

#[test]
fn removal_names_unpublished_work_and_leaves_published_branches() {
    let world = World::with_small_workspace();
    let kept = world.start_task(&[]);
    let dropped = world.start_task(&[]);
    world.approve(&world.delivery_of(&kept)).unwrap();
    let refs = world.remote_refs();

    let refusal = control(&world, "remove", &dropped, &[]).unwrap_err();

    assert_eq!(refusal.message, "There is unpublished work in payments, client.");
    control(&world, "remove", &dropped, &["--discard"]).unwrap();
    control(&world, "remove", &kept, &[]).unwrap();
    assert_eq!(world.cli(&["owner", "task", "list"]).unwrap()["tasks"], json!([]));
    assert_eq!(std::fs::read_dir(world.home().join("tasks")).unwrap().count(), 0);
    assert!(world.list().iter().all(|card| card.state() != "pending"));
    assert_eq!((refs.len(), world.remote_refs()), (2, refs));
}

#[test]
fn a_task_keeps_its_repositories_and_changing_them_voids_its_review() {
    let world = World::with_small_workspace();
    let task = world.start_task(REVIEWED);
    let card = world.delivery_of(&task);
    world.link_copy("docs");
    world.cli(&["owner", "workspace", "shop", "payments", "docs"]).unwrap();
    assert_eq!(Card(world.task(&task)).each("repositories", "folder"), ["payments", "client"]);

    let changed = control(&world, "repositories", &task, &["payments", "client", "docs"]).unwrap();

    assert_ne!(changed["checkpoint"], changed["review"]["checkpoint"]);
    assert_eq!(world.approve(&card).unwrap_err().code, Code::StaleVersion);
    control(&world, "resume", &task, &[]).unwrap();
    assert_eq!(world.delivery_of(&task)["delivery"]["review"]["checkpoint"], changed["checkpoint"]);
}
