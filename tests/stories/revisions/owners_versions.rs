//! `owner take-in` and `owner update`, and the agent's revisions after them.

use countersign_tests::{Card, Code, World};
use serde_json::json;

use super::steps::*;

#[test]
fn a_colleagues_commit_is_shown_taken_in_and_kept_in_the_same_pull_request() {
    let world = World::with_gitea().linked();
    let first = world.publish("Retry", &[(LIMITS, "3\n")]);
    let second = world.revise(&first, &[(LIMITS, "5\n")]);
    let theirs = world.colleague_pushes_to(first.branch(), &[("notes.txt", "theirs\n")]);

    assert_eq!(refusal(world.approve(&second)), Code::BranchMoved);
    let refused = world.show(&second);
    assert_eq!(refused.each("their_commits", "oid"), [&theirs]);
    assert_eq!(refused["remedies"], json!(["take_in_their_commits"]));

    let third = owner(&world, "take-in", &second).unwrap();
    assert_eq!(parents(&world, &third), theirs);
    assert_eq!(pushed_diff(&world, &third), ["notes.txt: theirs", "src/limits.rs: 5"]);
    assert_eq!(world.show(&third)["their_commits"], json!([]));

    let fourth = world.revise(&first, &[(LIMITS, "7\n")]);
    assert_eq!(pushed_diff(&world, &fourth), ["notes.txt: theirs", "src/limits.rs: 7"]);
    assert_eq!(world.show(&fourth)["pull_request"], first["pull_request"]);
    assert_eq!(world.forge().pull_requests().len(), 1);
}

#[test]
fn a_rebased_branch_is_taken_in_and_the_agent_revises_before_the_click() {
    let world = linked();
    let first = world.publish("Retry", &[(LIMITS, "3\n")]);
    let second = world.revise(&first, &[(LIMITS, "5\n")]);
    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    colleague_rewrites(&world, &first, &[&["rebase", "origin/main"]]);

    let third = owner(&world, "take-in", &second).unwrap();
    assert_eq!(third.paths(), [LIMITS]);

    let fourth = world.revise(&first, &[("notes.txt", "mine\n")]);
    assert_eq!(pushed_diff(&world, &fourth), ["notes.txt: mine", "src/limits.rs: 5"]);
}

#[test]
fn an_update_to_the_target_lasts_through_the_agents_next_revisions() {
    for (published, update_pushed) in [(false, false), (false, true), (true, false), (true, true)] {
        let world = linked();
        let first = world.propose("Retry", &[(LIMITS, "3\n")]);
        if published {
            world.approve(&first).unwrap();
        }
        let target = world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);

        let updated = owner(&world, "update", &first).unwrap();
        assert_eq!(updated["base_oid"], target);
        if update_pushed {
            assert_eq!(pushed_diff(&world, &updated), ["src/limits.rs: 3"]);
        }

        let next = world.revise(&first, &[(LIMITS, "5\n")]);
        assert_eq!((next.text("base_oid"), next.branch()), (&*target, first.branch()));
        assert_eq!(pushed_diff(&world, &next), ["src/limits.rs: 5"]);
    }
}

#[test]
fn a_change_that_is_up_to_date_gets_no_new_version() {
    let world = linked();
    let card = world.propose("Retry", &[(LIMITS, "3\n")]);
    assert_eq!(refusal(owner(&world, "update", &card)), Code::NothingToPublish);

    world.approve(&card).unwrap();
    world.colleague_pushes_to(card.branch(), &[("notes.txt", "theirs\n")]);

    assert_eq!(refusal(owner(&world, "take-in", &card)), Code::NothingToPublish);
    assert_eq!(world.show(&card).each("their_commits", "author"), ["Colleague"]);
}

#[test]
fn the_owner_sends_a_conflict_back_to_the_agent_who_resolves_it() {
    for (command, published, revised) in
        [("update", false, false), ("update", true, false), ("update", true, true), ("take-in", true, true)]
    {
        let world = linked();
        let mut card = world.propose("Retry", &[(LIMITS, "3\n")]);
        if published {
            world.approve(&card).unwrap();
        }
        if revised {
            card = world.revise(&card, &[(LIMITS, "5\n")]);
        }
        let moved = if command == "update" { "main" } else { card.branch() };
        world.colleague_pushes_to(moved, &[(LIMITS, "4\n")]);

        let conflict = owner(&world, command, &card).unwrap_err();
        assert!(conflict.code == Code::Conflict && conflict.excerpt.unwrap().contains("=======\n4\n>>>>>>>"));
        let shown = world.show(&card);
        assert_eq!((&shown["feedback"], &shown["note"]), (&json!([]), &json!(null)));
        assert!(shown["remedies"].as_array().unwrap().contains(&json!("send_conflict_back")));
        owner(&world, "send-back", &card).unwrap();
        let asked = json!({ "change_set_id": card.change_set() });
        let read = Card(world.mcp("codex").call("read_change_set", asked).unwrap());
        assert_eq!(read.state(), if published && !revised { "published" } else { "changes_requested" });
        assert!(read.text("note").contains(LIMITS));

        world.git(&["stash"]);
        world.git(&["pull", "origin", moved]);
        assert_eq!(pushed_diff(&world, &world.revise(&card, &[(LIMITS, "9\n")])), ["src/limits.rs: 9"]);
    }
}

#[test]
fn an_agent_that_cannot_run_git_resolves_a_conflict_by_editing_the_file() {
    for (command, published) in [("update", false), ("update", true), ("take-in", true)] {
        let world = with_numbered_file();
        let mut card = world.propose("Retry", &[(CLI, &numbered(&[(2, "first try")]))]);
        if published {
            world.approve(&card).unwrap();
        }
        card = world.revise(&card, &[(CLI, &numbered(&[(2, "ours")]))]);
        let moved = if command == "update" { "main" } else { card.branch() };
        let theirs =
            world.colleague_pushes_to(moved, &[(CLI, &numbered(&[(2, "theirs"), (20, "also theirs")]))]);
        owner(&world, command, &card).unwrap_err();
        let told = owner(&world, "send-back", &card).unwrap();
        assert!(
            told.each("feedback", "text")[0]
                .contains("cli.py:2\n<<<<<<< the change\nours\n=======\ntheirs\n")
        );

        assert!(
            ["--change-set", card.change_set()]
                .iter()
                .all(|it| told.each("feedback", "text")[0].contains(it))
        );
        let args = ["-m", "Retry", "--change-set", card.change_set(), "--resolved", CLI];
        let resolved = world.propose_with(&args, &[(CLI, &numbered(&[(2, "ours and theirs")]))]).unwrap();

        assert_eq!(to_confirm(&resolved), ["resolved_conflict"]);
        assert!(parents(&world, &resolved).contains(&theirs));
        world.assert_click_publishes(&resolved);
        let next = world.revise(&card, &[(CLI, &numbered(&[(2, "better")]))]);
        assert_eq!(world.composed(&next, CLI), numbered(&[(2, "better"), (20, "also theirs")]).trim_end());
    }
}

#[test]
fn a_colleagues_edit_on_the_branch_needs_no_tick_while_the_checkout_lacks_it() {
    let world = with_numbered_file();
    let card = world.publish("Retry", &[(CLI, &numbered(&[(2, "ours")]))]);
    let second = world.revise(&card, &[(CLI, &numbered(&[(2, "ours"), (5, "more")]))]);
    world.colleague_pushes_to(card.branch(), &[(CLI, &numbered(&[(2, "ours"), (20, "theirs")]))]);

    world.assert_click_publishes(&owner(&world, "take-in", &second).unwrap());

    let third = world.revise(&card, &[(CLI, &numbered(&[(2, "ours"), (5, "more"), (9, "again")]))]);
    assert!(to_confirm(&third).is_empty(), "{:#}", third["findings"]);
}
