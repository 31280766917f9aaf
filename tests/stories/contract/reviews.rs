//! Colleagues' reviews on a published card, and the owner's answers.

use countersign_tests::{Card, Code, StandIn, World, eventually, forge::Forge};
use serde_json::json;

use super::*;

on_every_provider!(
    a_request_for_changes_waits_for_the_owner_until_it_is_taken_back,
    the_owner_answers_a_line_comment_once,
);

fn a_request_for_changes_waits_for_the_owner_until_it_is_taken_back(world: World) {
    let world = world.linked();
    let forge = world.forge();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    let ana = forge.add_writer().login;
    forge.review(&ana, 1, "Too few", ("src/limits.rs", "Make it five"));
    assert_eq!(after_sync(&world, &card).each("setbacks", "text"), [format!("{ana} requested changes")]);

    forge.approve(&ana, 1, false);
    forge.approve(&forge.add_member("bo", "write").login, 1, true);

    let approved = after_sync(&world, &card);
    let posts = approved["discussion"]["posts"].as_array().unwrap();
    let approvers: Vec<_> =
        posts.iter().filter(|it| it["kind"] == "approval").map(|it| &it["author"]).collect();
    assert_eq!((approvers, &approved["setbacks"]), (vec![&json!(ana)], &json!([])));
}

fn the_owner_answers_a_line_comment_once(world: World) {
    let world = world.linked();
    let forge = world.forge();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    let ana = forge.add_writer().login;
    forge.review(&ana, 1, "One question", ("src/limits.rs", "Why three?"));
    let posts = |card: Card| card["discussion"]["posts"].as_array().unwrap().clone();
    let asked = posts(after_sync(&world, &card)).into_iter().find(|it| it["kind"] == "line_comment").unwrap();
    assert_eq!(asked["commit"], card.oid());
    let unknown = owner(&world, &["reply", card.id(), "-m", "Hm", "--to", "note_1"]).unwrap_err();
    assert_eq!(unknown.code, Code::NotFound);

    let words = format!("The **bank** asks for it, @{ana}");
    let reply = owner(&world, &["reply", card.id(), "-m", &words, "--to", asked["id"].as_str().unwrap()]);

    assert_eq!(reply.unwrap()["state"], "published");
    let own: Vec<_> =
        posts(after_sync(&world, &card)).into_iter().filter(|it| it["author"] == forge.login()).collect();
    let [own] = &own[..] else { panic!("{own:#?}") };
    assert!(own["text"].as_str().unwrap().contains(&words), "{own:#}");
    assert_eq!((&own["path"], &own["line"]), (&asked["path"], &asked["line"]));
    // Gitea has no threads, so there the reply is a plain comment that links to the question.
    let linking =
        forge.comments(1).iter().filter(|(_, text)| text.contains(asked["id"].as_str().unwrap())).count();
    assert_eq!([forge.comments(1).len(), linking], [usize::from(forge.provider() == "gitea"); 2]);
    eventually("the mention", || forge.mentions(&ana).then_some(()));
}

#[test]
fn the_owner_edits_or_drops_an_agents_reply() {
    let world = World::with_gitea().linked();
    let forge = world.forge();
    world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer("");
    let ana = forge.add_writer().login;

    forge.comment(&ana, 1, "@codex rename RETRIES to ATTEMPTS");
    let drawn = world.only_waiting_card();
    let edited = Card(owner(&world, &["edit-reply", drawn.id(), "-m", "Done, as **asked**."]).unwrap());
    assert_click_refused(&world, &drawn, Code::StaleCard, "");
    world.assert_click_publishes(&edited);
    assert!(forge.comments(1)[1].1.starts_with("Done, as **asked**."));

    forge.comment(&ana, 1, "@codex rename ATTEMPTS to TRIES");
    let dropped = owner(&world, &["edit-reply", world.only_waiting_card().id(), "--drop"]).unwrap();
    world.assert_click_publishes(&Card(dropped));
    assert_eq!(forge.comments(1).len(), 3);
}

#[test]
fn a_conflict_with_the_target_waits_for_the_owner_until_it_is_dismissed() {
    let world = World::with_gitea().linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.colleague_pushes_to("main", &[NOTES]);
    assert_eq!(after_sync(&world, &card)["setbacks"], json!([]));

    world.colleague_pushes_to("main", &[FIVE_RETRIES]);
    assert_eq!(
        after_sync(&world, &card).each("setbacks", "text"),
        ["It conflicts with main in src/limits.rs"]
    );

    owner(&world, &["dismiss", card.id()]).unwrap();
    assert_eq!(after_sync(&world, &card)["setbacks"], json!([]));
}

#[test]
fn on_github_the_default_handle_summons_no_vendors_app() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer("handle = ''");
    let ana = forge.add_writer().login;

    forge.comment(&ana, 1, "@codex rename RETRIES to THEIRS");
    forge.comment(&ana, 1, "!codex rename RETRIES to ATTEMPTS");

    assert_eq!(world.only_waiting_card().text("reply"), "Rename RETRIES to ATTEMPTS");
    assert_eq!(world.runs().len(), 1);
}
