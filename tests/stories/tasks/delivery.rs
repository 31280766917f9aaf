//! One card, one approval, and a receipt for each repository.

use countersign_tests::forge::{Exchange, Forge};

use super::*;

fn assert_nothing_pushed(world: &World, forges: &[Gitea]) {
    for forge in forges {
        assert_eq!((world.refs_of(&forge.clone_url()).len(), forge.pull_requests()), (2, vec![]));
    }
}

#[test]
fn a_task_that_an_agent_starts_is_reviewed_and_delivered_on_one_approval() {
    let (world, forges) = shop(Gitea::create());
    let mut agent = world.mcp("planner");
    let mut request = json!({
        "workspace": "Shop", "instruction": "Name the currency", "mode": "implement_and_review",
        "implementer": "codex", "reviewer": "claude", "request_id": "request-1",
    });
    assert_eq!(agent.call("start_task", request.clone()).unwrap_err().code, Code::AgentNotAllowed);
    world.cli(&["owner", "workspace", "shop", "--access", "planner=propose"]).unwrap();
    let task = Card(agent.call("start_task", request.clone()).unwrap()).text("task_id").to_owned();
    assert_eq!(agent.call("start_task", request.clone()).unwrap()["task_id"], task);
    request["instruction"] = "Something else".into();
    assert_eq!(agent.call("start_task", request).unwrap_err().code, Code::IdempotencyConflict);

    let card = world.delivery_of(&task);

    let round = ["codex implementer succeeded", "claude reviewer succeeded"];
    assert_eq!(runs(&world.task(&task)), [round, round].concat());
    assert_eq!(world.list().iter().map(Card::id).collect::<Vec<_>>(), [card.id()]);
    let review = &card["delivery"]["review"];
    assert_eq!(
        (&review["verdict"], &review["checkpoint"]),
        (&json!("approve"), &card["delivery"]["checkpoint"])
    );
    assert_eq!(parts(&card).iter().map(|part| part["version"].clone()).collect::<Vec<_>>(), [1, 2, 1]);
    assert!(world.cli_text(&["show", card.id(), "--patch"]).contains("+euros"));
    assert_eq!(world.approve(&parts(&card)[0]).unwrap_err().code, Code::NotPending);
    assert_nothing_pushed(&world, &forges);

    let delivered = world.approve(&card).unwrap();

    assert_eq!(delivered.state(), "published");
    Gitea::assert_delivered(&world, &forges);
    for (part, forge) in parts(&delivered).iter().zip(&forges) {
        assert_eq!(part.each("receipts", "kind")[..4], ["commit", "branch", "push", "pull_request"]);
        assert_eq!(world.refs_of(&forge.clone_url())[&part.full_branch()], part.oid());
    }
    world.approve(&card).unwrap();
    world.sync();
    Gitea::assert_delivered(&world, &forges);
    let read = agent.call("read_task", json!({ "task_id": task })).unwrap();
    assert_eq!(read["stage"], "delivered");
    assert!(!read.to_string().contains(world.root().to_str().unwrap()));
}

#[test]
fn an_edit_after_the_review_blocks_delivery() {
    let (world, forges) = shop(Gitea::create());
    let task = world.start_task(REVIEWED);
    let card = world.delivery_of(&task);

    import_into(&world, "codex", &task).unwrap();

    assert_eq!(world.approve(&card).unwrap_err().code, Code::StaleVersion);
    world.sync();
    assert!(pause_message(&world.task(&task)).contains("voids its review"));
    assert!(world.approve(&world.show(&card)).is_err());
    assert_nothing_pushed(&world, &forges);

    control(&world, "resume", &task, &[]).unwrap();
    let next = world.delivery_of(&task);
    assert_ne!(next["delivery"]["checkpoint"], card["delivery"]["checkpoint"]);
    assert_eq!(next["delivery"]["review"]["checkpoint"], next["delivery"]["checkpoint"]);
    assert_eq!(parts(&next)[0].paths(), ["CURRENCY", "NOTES.md"]);
}

#[test]
fn every_repository_is_rechecked_before_the_first_push() {
    let (world, forges) = shop(Gitea::create());
    let card = world.delivery_of(&world.start_task(&[]));
    forges[2].set_write_access(false);

    let refusal = world.approve(&card).unwrap_err();

    assert!(refusal.message.starts_with("In docs: "), "{refusal}");
    assert_nothing_pushed(&world, &forges);
    forges[2].set_write_access(true);
    world.approve(&world.show(&card)).unwrap();
    Gitea::assert_delivered(&world, &forges);
}

#[test]
fn retry_finishes_a_delivery_whose_second_push_failed() {
    let (gitea, relay) = Gitea::behind_relay();
    let (world, forges) = shop(gitea);
    let card = world.delivery_of(&world.start_task(&[]));
    relay.intercept(|request| match (request.name.as_str(), request.nth) {
        ("POST git-receive-pack", 2) => Exchange::status(403),
        _ => request.forward(),
    });

    let partial = world.approve(&card).unwrap();

    assert_eq!(partial.state(), "pushed");
    assert_eq!(
        parts(&partial).iter().map(Card::state).collect::<Vec<_>>(),
        ["published", "pending", "published"]
    );
    world.sync();
    assert_nothing_pushed(&world, &forges[1..2]);

    assert_eq!(world.approve(&card).unwrap().state(), "published");
    Gitea::assert_delivered(&world, &forges);
    assert_eq!(relay.count("POST git-receive-pack"), 4);
}

#[test]
fn a_delivery_that_a_crash_cut_off_goes_on_under_its_approval() {
    let (gitea, relay) = Gitea::behind_relay();
    let (world, forges) = shop(gitea);
    let card = world.delivery_of(&world.start_task(&[]));
    let (reached, second_pull) = std::sync::mpsc::channel();
    relay.intercept(move |request| {
        let reply = request.forward();
        if (request.name.as_str(), request.nth) != ("POST pulls", 2) {
            return reply;
        }
        let (unblock, blocked) = std::sync::mpsc::channel::<()>();
        reached.send(unblock).unwrap();
        let _ = blocked.recv();
        Vec::new()
    });
    let approve = ["owner", "approve", card.id(), "--digest", card.digest(), "--json"];
    let mut click = world.countersign().args(approve).spawn().unwrap();
    let unblock = second_pull.recv().unwrap();
    click.kill().unwrap();
    click.wait().unwrap();
    drop(unblock);

    world.sync();

    assert_eq!(world.show(&card).state(), "published");
    Gitea::assert_delivered(&world, &forges);
}

#[test]
fn the_owners_request_goes_to_the_implementer_and_its_answer_is_reviewed_again() {
    let world = World::with_small_workspace();
    let task = world.start_task(REVIEWED);
    let card = world.delivery_of(&task);
    world.set_runner("grep -c 'Say it louder' > payments/HEARD", &[]);
    world.comment(&parts(&card)[0], "CURRENCY", "1", "Say it louder").unwrap();

    world.request_changes(&card, "").unwrap();

    let next = world.delivery_of(&task);
    assert!(world.cli_text(&["show", next.id(), "--patch"]).contains("+++ b/HEARD\n@@ -0,0 +1 @@\n+1"));
    assert_eq!(runs(&world.task(&task)).len(), 6);
    assert_eq!(world.approve(&card).unwrap_err().code, Code::StaleVersion);
}
