use countersign_tests::{
    World, eventually,
    forge::{Exchange, Forge, Gitea},
    window::{Desktop, Window},
};

#[test]
fn a_task_over_three_repositories_ends_in_three_linked_draft_pull_requests() {
    let (world, forges) = World::with_three_repositories(Gitea::create());
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Tasks");
    window.click("Add a workspace");
    window.fill("Name", "shop");
    for repository in ["payments", "client", "docs"] {
        window.tick(repository);
    }
    window.screenshot("workspace-form");
    window.click("Save workspace");
    window.choose("Access of codex", "May read and propose");
    window.click("Check readiness");
    window.shows("3 of 3 repositories ready");
    window.screenshot("workspaces");
    window.click("Start a task");
    window.fill("Instruction", "Name the currency");
    window.choose("Implementer", "codex");
    window.choose("Reviewer", "codex");
    window.click("Start");
    window.shows("codex has a hand in this task");
    window.choose("Reviewer", "claude");
    window.screenshot("task-form");

    window.click("Start");

    window.shows("Its delivery card waits for you.");
    window.shows("round 2 of 4");
    window.screenshot("task");
    window.click("Open the delivery card");
    window.click("Reviewed by claude");
    window.shows("claude approved this work.");
    window.screenshot("delivery-overview");
    window.click("Files");
    window.click("client");
    window.shows_in(".comment", "This is right now.");
    window.shows("If one fails, the others go on.");
    window.screenshot("delivery-card");
    window.click("Push 3 branches");
    window.shows("Delivered to 3 repositories.");
    window.screenshot("delivered");
    window.click("Open the task");
    window.shows_in("[role=status]", "delivered");
    assert_eq!(window.texts(".task-parts [role=link]"), ["Draft pull request #1"; 3]);
    window.click("Tasks");
    window.shows_in(".task-list", "delivered");
    window.screenshot("tasks");
    eventually("the last link", || (!forges[2].comments(1).is_empty()).then_some(()));
    Gitea::assert_delivered(&world, &forges);
}

#[test]
fn after_a_failed_second_push_and_a_restart_retry_delivers_the_rest() {
    let (gitea, relay) = Gitea::behind_relay();
    let (world, forges) = World::with_three_repositories(gitea);
    world.cli(&["owner", "workspace", "shop", "payments", "client", "docs"]).unwrap();
    world.delivery_of(&world.start_task(&[]));
    relay.intercept(|request| match (request.name.as_str(), request.nth) {
        ("POST git-receive-pack", 2) => Exchange::status(403),
        _ => request.forward(),
    });
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Push 3 branches");
    window.shows("Delivered to 2 of 3 repositories.");
    drop(window);

    let window = Window::open(&desktop);
    window.shows("Delivered to 2 of 3 repositories.");
    window.click("client");
    window.screenshot("partly-delivered");
    assert!(forges[1].pull_requests().is_empty());
    window.click("Retry");

    window.shows("Delivered to 3 repositories.");
    eventually("the last link", || (!forges[2].comments(1).is_empty()).then_some(()));
    Gitea::assert_delivered(&world, &forges);
}

#[test]
fn the_owner_pauses_revises_cancels_and_removes_a_task() {
    let world = World::with_small_workspace();
    world.set_runner("cat; touch payments/HALF; sleep 600", &[]);
    world.start_task(&[]);
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Tasks");
    window.click("Name the currency");
    window.shows("Checkouts: 2 of 2");
    window.shows_in("[role=log]", "Name the currency");
    window.click("Pause");
    window.shows("You paused it.");
    window.screenshot("task-paused");
    window.click("Resume");

    window.fill("An addition", "Also use ISO names");
    window.click("Add to the instruction");
    window.shows_in("[role=log]", "Also use ISO names");
    assert_eq!(window.texts("main h1"), ["Name the currency"]);
    window.click("Edit");
    assert_eq!(window.value("Whole instruction"), "Name the currency\n\nAlso use ISO names");
    window.fill("Whole instruction", "Name it in euros");
    window.screenshot("task-instruction");
    window.click("Save the instruction");
    window.shows_in("h1", "Name it in euros");
    window.click("Cancel the task");
    eventually("the run's end", || (world.runs()[0]["state"] == "stopped").then_some(()));
    window.click("Remove");
    window.shows("There is unpublished work in payments");
    window.click("Remove, and discard that work");

    window.shows("Workspaces");
    window.lacks(".task-list");
}

#[test]
fn a_delivery_is_ticked_in_each_repository_and_its_rejection_overrules_the_review() {
    let world = World::with_small_workspace();
    world.set_runner(
        "echo '* @ana' | tee payments/CODEOWNERS > client/CODEOWNERS; echo euros > client/CURRENCY",
        &[],
    );
    world.delivery_of(&world.start_task(&["--reviewer", "claude"]));
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);

    window.click("payments: 1 finding to confirm");
    window.tick("CODEOWNERS");

    window.shows("client: Confirm 1 finding first");
    window.click("client");
    assert!(!window.is_ticked("CODEOWNERS"));

    window.click("Reject");
    window.fill("Note for the agent", "Leave the owners alone");
    window.click("Reject this");
    window.shows("You rejected this delivery.");
    window.shows("Leave the owners alone");
    window.click("Open the task");
    window.shows("You rejected its last delivery.");
    window.shows("Leave the owners alone");
    window.lacks(".notice.good");
    window.screenshot("task-rejected");
}
