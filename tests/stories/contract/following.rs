//! CI results, comments, reviews and replies.

use countersign_tests::{Card, StandIn, World, forge::Forge};
use serde_json::json;

use super::*;

on_every_provider!(
    a_failure_on_the_second_page_shows_and_the_draft_is_marked_ready,
    a_writers_review_is_answered_on_the_same_branch_and_a_readers_comment_is_not,
    a_persons_pull_request_gets_a_reply_that_is_only_text,
);
on_both_stand_ins!(a_branch_in_another_repository_starts_no_run);

fn a_failure_on_the_second_page_shows_and_the_draft_is_marked_ready(world: World) {
    let world = world.linked();
    let ci = |card: &Card| card["discussion"]["ci"].clone();
    let forge = world.forge();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    assert_eq!(ci(&after_sync(&world, &card))["state"], "none");

    // The failure is in the middle, so neither order puts it on the first page.
    let page = forge.results_on_a_page();
    (0..=2 * page).for_each(|n| forge.report(card.oid(), &format!("job {n:03}"), n != page));
    let seen = ci(&after_sync(&world, &card));

    assert_eq!(
        (&seen["state"], &seen["results"][0]["name"]),
        (&json!("failed"), &json!(format!("job {page:03}")))
    );
    assert_eq!(seen["results"].as_array().unwrap().len(), 2 * page + 1);
    let read = world.mcp("cli").call("read_change_set", json!({})).unwrap();
    assert_eq!(read["ci"]["results"][0], seen["results"][0]);

    assert_eq!(owner(&world, &["ready", card.id()]).unwrap()["pull_request"]["draft"], false);
    let pull = only_pull_request(&world);
    assert_eq!((pull.draft, &*pull.title), (false, "Retry three times"));
}

fn a_writers_review_is_answered_on_the_same_branch_and_a_readers_comment_is_not(world: World) {
    let world = world.linked();
    let forge = world.forge();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer("");
    forge.comment(&forge.add_member("bo", "read").login, 1, "@codex rename RETRIES to STOLEN");
    forge.review(&forge.add_writer().login, 1, "One name", ("src/limits.rs", "rename RETRIES to ATTEMPTS"));

    let second = world.approve(&world.only_waiting_card()).unwrap();

    assert_eq!(world.remote_tip(first.branch()).as_deref(), Some(second.oid()));
    let posts = after_sync(&world, &first)["discussion"]["posts"].as_array().unwrap().clone();
    let on_line = posts.iter().find(|post| post["kind"] == "line_comment").unwrap();
    assert_eq!((&on_line["path"], &on_line["line"]), (&json!("src/limits.rs"), &json!(1)));
    assert!(posts.iter().any(|post| post["kind"] == "changes_requested"));
    assert_eq!(posts.iter().filter(|post| post["ours"] == true).count(), 1);
    assert!(forge.comments(1).last().unwrap().1.starts_with("Rename RETRIES to ATTEMPTS"));
    assert_eq!((world.runs().len(), only_pull_request(&world).number), (1, 1));
}

fn a_persons_pull_request_gets_a_reply_that_is_only_text(world: World) {
    let world = world.linked();
    let forge = world.forge();
    let ana = forge.add_writer().login;
    let bo = forge.add_member("bo", "read").login;
    world.route_to_renamer("");
    world.set_runner(&format!("printf '/close\\ncc @{bo} <img src=x>'"), &[]);
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/theirs"]);
    let head = world.colleague_pushes_to("theirs", &[NOTES]);
    let number = forge.open_by_hand("theirs");
    let refs = world.remote_refs();
    forge.comment(&ana, number, "What do you think, @codex?");

    let card = world.approve(&world.only_waiting_card()).unwrap();

    assert_eq!((card.oid(), card.paths()), (&*head, vec!["NOTES.md"]));
    let (author, words) = forge.comments(number).pop().unwrap();
    assert!(author == forge.login() && words.starts_with(&format!("\\/close\ncc `@{bo}` \\<img")), "{words}");
    assert!(!forge.mentions(&bo) && world.remote_refs() == refs);
}

fn a_branch_in_another_repository_starts_no_run(forge: StandIn) {
    let world = world_on(&forge).linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.route_to_renamer("");
    forge.move_head(1);
    forge.comment(&forge.add_writer().login, 1, "@codex rename RETRIES to ATTEMPTS");

    let run = after_sync(&world, &card)["runs"][0].clone();

    assert_eq!((&run["started_at"], &run["failure"]["code"]), (&json!(null), &json!("fork_head")));
    assert!(forge.comments(1)[1].1.starts_with("No run was started (fork_head)."));
    // The second poll, after the run, finds most responses unchanged.
    assert_eq!(forge.not_modified_responses() > 0, forge.either(true, false));
}

#[test]
fn on_github_a_token_that_cannot_read_check_runs_never_shows_a_pass() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    let card = world.publish("Retry three times", &[THREE_RETRIES]);
    world.add_account(&forge.token_with(json!({ "permissions": ["contents", "pull_requests"] }))).unwrap();
    forge.report(card.oid(), "a status", true);

    let ci = after_sync(&world, &card)["discussion"]["ci"].clone();

    assert_eq!((&ci["state"], &ci["results"][0]["state"]), (&json!("unknown"), &json!("passed")));
}
