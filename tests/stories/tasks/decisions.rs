//! The owner's decision on a delivery holds for each repository in it.

use countersign_tests::forge::{Exchange, Forge};
use rusqlite::Connection;

use super::*;

fn states(cards: &[Card]) -> Vec<&str> {
    cards.iter().map(Card::state).collect()
}

/// Delivers a task and follows it up, has `decide` deal with the second delivery, and then grants an agent that adds
/// a patch in the second repository. Returns why the patch's card waits.
fn obstacle_after(decide: impl FnOnce(&World, &str, &Card)) -> String {
    let world = World::with_small_workspace();
    let task = world.start_task(&[]);
    let first = parts(&world.approve(&world.delivery_of(&task)).unwrap()).remove(1);
    world.sync();
    follow_up(&world, &task, "Go on", "touch payments/UNWANTED client/UNWANTED").unwrap();
    decide(&world, &task, &world.delivery_of(&task));
    world.sync();
    world.cli(&["owner", "grant", "add", "client", "cli"]).unwrap();

    let card = patch(&world, "client", &first).unwrap();

    assert_eq!(world.only_waiting_card().id(), card.id());
    let refs = world.refs_of(world.path("client.git").to_str().unwrap());
    assert_eq!(refs[&first.full_branch()], first.oid());
    world.show(&card)["grant"]["obstacle"].as_str().unwrap().to_owned()
}

#[test]
fn no_grant_pushes_any_repository_of_a_rejected_delivery() {
    let why = obstacle_after(|world, _, card| {
        assert_eq!(states(&parts(&world.reject(card, "Not this").unwrap())), ["rejected"; 2]);
    });

    assert_eq!(why, "The owner turned down an earlier version.");
}

#[test]
fn a_rejected_delivery_waits_again_when_that_is_undone_unless_the_task_has_gone_on() {
    let world = World::with_small_workspace();
    let task = world.start_task(&[]);
    let first = world.delivery_of(&task);
    let undo = |card: &Card| world.cli(&["owner", "undo-reject", card.id()]).map(Card);
    world.reject(&first, "Not this").unwrap();
    world.sync();
    follow_up(&world, &task, "Go on", "touch payments/MORE").unwrap();
    undo(&first).unwrap_err();
    let card = world.delivery_of(&task);
    world.reject(&card, "Nor this").unwrap();
    world.sync();

    undo(&parts(&card)[0]).unwrap_err();
    let again = undo(&card).unwrap();

    assert_eq!(states(&parts(&again)), ["pending"; 2]);
    assert!(world.task(&task)["turned_down"].is_null());
    assert_eq!(world.delivery_of(&task).id(), card.id());
    assert_eq!(states(&parts(&world.approve(&again).unwrap())), ["published"; 2]);
}

#[test]
fn no_grant_pushes_any_repository_of_a_delivery_that_was_sent_back() {
    let why = obstacle_after(|world, task, card| {
        assert_eq!(
            states(&parts(&world.request_changes(card, "Not yet").unwrap())),
            ["changes_requested"; 2]
        );
        control(world, "cancel", task, &[]).unwrap();
    });

    assert_eq!(why, "The owner turned down an earlier version.");
}

#[test]
fn no_grant_pushes_a_file_of_a_rejected_delivery_from_a_new_change_set() {
    let world = World::with_small_workspace();
    world.reject(&world.delivery_of(&world.start_task(&[])), "Not this").unwrap();
    world.cli(&["owner", "grant", "add", "client", "cli"]).unwrap();
    let clone = world.user_home().join("client");
    write_file(&clone.join("CURRENCY"), "cents\n");

    world.cli_in(&clone, &["propose", "-m", "Name the currency"]).unwrap();

    assert_eq!(
        world.only_waiting_card()["grant"]["obstacle"],
        "It changes CURRENCY, which the owner turned down on an earlier card."
    );
}

#[test]
fn no_grant_pushes_the_work_of_a_cancelled_task() {
    let why = obstacle_after(|world, task, _| {
        control(world, "cancel", task, &[]).unwrap();
    });

    assert_eq!(why, "It holds work of a task that the owner has not approved.");
}

#[test]
fn a_rejections_note_is_on_the_task_and_reaches_the_next_implementer_once() {
    let world = World::with_small_workspace();
    let task = world.start_task(REVIEWED);

    world.reject(&world.delivery_of(&task), "Keep the old names").unwrap();

    let shown = world.cli_text(&["owner", "task", "show", &task]);
    assert!(shown.contains("The owner rejected its last delivery\n│ Keep the old names"), "{shown}");
    world.cli(&["owner", "workspace", "shop", "--access", "planner=read"]).unwrap();
    let read = world.mcp("planner").call("read_task", json!({ "task_id": task })).unwrap();
    assert_eq!(read["turned_down"]["note"], "Keep the old names");

    follow_up(&world, &task, "Try again", "grep -c 'Keep the old names'").unwrap();

    world.delivery_of(&task);
    let now = world.task(&task);
    assert_eq!((&now["answer"], &now["turned_down"]), (&json!("1"), &Value::Null));
}

#[test]
fn a_part_cannot_be_approved_for_when_its_checks_pass() {
    let world = World::with_small_workspace();
    let part = &parts(&world.delivery_of(&world.start_task(&[])))[0];

    let click = world.cli(&["owner", "approve", part.id(), "--digest", part.digest(), "--when-checks-pass"]);

    assert_eq!(click.unwrap_err().hint, "Use the task's delivery card.");
    assert_eq!(world.cli(&["owner", "grant", "list"]).unwrap()["grants"], json!([]));
}

#[test]
fn the_same_finding_in_two_repositories_is_confirmed_in_each() {
    let world = World::with_small_workspace();
    world.set_runner("echo '* @ana' | tee payments/CODEOWNERS > client/CODEOWNERS", &[]);
    let card = world.delivery_of(&world.start_task(&[]));
    let [in_payments, in_client] = card.each("findings", "id")[..] else { panic!("{:#}", card.0) };

    let refusal = world.approve_confirming(&card, &[in_payments]).unwrap_err();

    assert_eq!(refusal.message, "In client: You have not confirmed CODEOWNERS (codeowners).");
    let delivered = world.approve_confirming(&card, &[in_payments, in_client]).unwrap();
    assert_eq!(delivered.state(), "published");
    for (part, id) in parts(&delivered).iter().zip([in_payments, in_client]) {
        assert_eq!((part.each("findings", "id"), &part["confirmed"]), (vec![id], &json!([id])));
    }
}

#[test]
fn cancelling_a_partly_delivered_task_lists_each_part_and_pushes_no_more() {
    let (gitea, relay) = Gitea::behind_relay();
    let (world, forges) = shop(gitea);
    let task = world.start_task(&[]);
    let card = world.delivery_of(&task);
    relay.intercept(|request| match (request.name.as_str(), request.nth) {
        ("POST pulls", 2) | ("POST git-receive-pack", 3) => Exchange::status(403),
        _ => request.forward(),
    });
    let partial = parts(&world.approve(&card).unwrap());
    assert_eq!(states(&partial), ["published", "pushed", "pending"]);
    assert_eq!(import_into(&world, "planner", &task).unwrap_err().message, "The task is delivered in part.");

    control(&world, "cancel", &task, &[]).unwrap();

    let listed = world.list();
    let state_of = |part: &Card| listed.iter().find(|card| card.id() == part.id()).map(Card::state);
    assert_eq!(partial.iter().filter_map(state_of).collect::<Vec<_>>(), ["published", "pushed", "withdrawn"]);
    assert_eq!(world.approve(&partial[1]).unwrap().state(), "published");
    world.sync();
    assert_eq!(forges.each_ref().map(|forge| forge.pull_requests().len()), [1, 1, 0]);
    assert_eq!(world.refs_of(&forges[2].clone_url()).len(), 2);
}

#[test]
fn a_step_that_fails_halfway_leaves_none_of_its_writes() {
    let world = World::with_small_workspace();
    let task = world.start_task(REVIEWED);
    let sql = |sql| Connection::open(world.home().join("journal.db")).unwrap().execute_batch(sql).unwrap();
    // A delivery's listing is written after its event and its card.
    sql("CREATE TRIGGER fail BEFORE INSERT ON listings
         WHEN (SELECT body ->> 'kind' FROM proposals WHERE key = new.key) = 'delivery'
         BEGIN SELECT raise(ABORT, 'The write failed'); END");

    world.sync();

    let paused = world.task(&task);
    assert!(paused["paused"].is_object() && paused["proposal_id"].is_null(), "{paused:#}");
    assert!(world.events().iter().all(|event| !event.to_string().contains("ready for delivery")));
    sql("DROP TRIGGER fail");
    control(&world, "resume", &task, &[]).unwrap();
    let card = world.delivery_of(&task);
    assert_eq!(world.list().iter().map(Card::id).collect::<Vec<_>>(), [card.id()]);
    assert_eq!(runs(&world.task(&task)), runs(&paused));
}
