//! Which branch a pull request goes into, as targets and the change sets below it change.

use countersign_tests::{Card, World};
use serde_json::json;

use super::*;

on_every_provider!(
    a_three_deep_stack_follows_the_squash_of_its_bottom,
    a_child_is_pointed_once_when_the_provider_deletes_its_parents_branch,
    a_child_of_a_closed_pull_request_is_pointed_at_the_target_by_the_click,
    a_renamed_default_branch_ends_nothing,
    a_backport_opens_into_its_branch_and_is_retargeted_in_place,
    a_stack_from_a_fork_goes_into_the_target_and_names_its_parent,
);

fn publish_new(world: &World, title: &str, file: (&str, &str)) -> Card {
    world.assert_click_publishes(&world.propose_with(&["-m", title, "--new"], &[file]).unwrap())
}

fn bases(world: &World) -> Vec<String> {
    world.forge().pull_requests().into_iter().map(|pull| pull.base).collect()
}

fn a_three_deep_stack_follows_the_squash_of_its_bottom(world: World) {
    let world = world.linked();
    let bottom = publish_new(&world, "Bottom", THREE_RETRIES);
    world.write("a.txt", "a\n");
    let middle = publish_new(&world, "Middle", NOTES);
    let top = publish_new(&world, "Top", (NOTES.0, "The bank is busiest at noon.\nAnd on Fridays.\n"));
    assert_eq!(bases(&world), ["main", bottom.branch(), middle.branch()]);

    world.forge().merge(1);
    let followed = [&middle, &top].map(|card| world.newest_after_sync(card));

    assert_eq!(bases(&world), ["main", "main", middle.branch()]);
    assert_eq!([followed[0].paths(), followed[1].paths()], [vec![NOTES.0, "a.txt"], vec![NOTES.0]]);
    assert_eq!(
        (&followed[0]["stacked_on"], followed[1].text("stacked_on")),
        (&json!(null), middle.change_set())
    );
    assert_eq!((followed[1].text("title"), &followed[1]["pull_request"]["number"]), ("Top", &json!(3)));
    assert_click_refused(&world, &followed[1], Code::ParentNotPushed, "\"Middle\" (#2)");
    for (before, card) in [&middle, &top].into_iter().zip(&followed) {
        assert_eq!(world.approve(card).unwrap().state(), "published");
        world.store_git(&["merge-base", "--is-ancestor", before.oid(), card.oid()]);
    }
    world.sync();
    assert_eq!([2, 3].map(|number| world.forge().base_changes(number)), [1, 0]);

    world.forge().merge(2);
    world.assert_click_publishes(&world.newest_after_sync(&top));
    world.forge().merge(3);
    assert_eq!(world.newest_after_sync(&top)["change_set_state"], "merged");
    assert_eq!(world.colleague_git(&["diff", "origin/main", top.oid()]), "");
}

fn a_child_is_pointed_once_when_the_provider_deletes_its_parents_branch(world: World) {
    let world = world.linked();
    publish_new(&world, "Lower", THREE_RETRIES);
    let higher = publish_new(&world, "Higher", NOTES);

    world.forge().merge_and_delete_branch(1);
    let followed = world.assert_click_publishes(&world.newest_after_sync(&higher));

    assert_eq!((followed.paths(), bases(&world)), (vec![NOTES.0], vec!["main".to_owned(); 2]));
    assert_eq!(world.forge().base_changes(2), 1);
}

fn a_child_of_a_closed_pull_request_is_pointed_at_the_target_by_the_click(world: World) {
    let world = world.linked();
    let lower = publish_new(&world, "Lower", THREE_RETRIES);
    let higher = publish_new(&world, "Higher", NOTES);

    world.forge().close(1);
    let followed = world.newest_after_sync(&higher);

    assert_eq!(bases(&world)[1], lower.branch());
    assert!(followed.text("action").ends_with("points #2 at main."));
    world.assert_click_publishes(&followed);
    world.sync();
    assert_eq!((&*bases(&world)[1], world.forge().base_changes(2)), ("main", 1));
}

fn a_renamed_default_branch_ends_nothing(world: World) {
    let world = world.linked();
    let first = world.publish("Retry", &[THREE_RETRIES]);
    let waiting = world.revise(&first, &[FIVE_RETRIES]);

    world.forge().rename_default_branch("trunk");
    let waiting = world.newest_after_sync(&waiting);

    assert_eq!([waiting.text("target"), waiting.text("change_set_state")], ["trunk", "open"]);
    world.assert_click_publishes(&waiting);
    // The clone still calls it main.
    world.assert_click_publishes(&world.revise(&first, &[NOTES]));
    world.git(&["stash", "--include-untracked"]);
    publish_new(&world, "Other", ("a.txt", "a\n"));
    assert_eq!(bases(&world), ["trunk", "trunk"]);
}

fn a_backport_opens_into_its_branch_and_is_retargeted_in_place(world: World) {
    let world = world.linked();
    world.git(&["push", "origin", "main:release-1"]);
    world.colleague_pushes_to("main", &[NOTES]);
    world.git(&["switch", "release-1"]);
    let card = world.publish("Fix", &[THREE_RETRIES]);
    assert_eq!(bases(&world), ["release-1"]);

    let moved = Card(owner(&world, &["retarget", card.id(), "main"]).unwrap());
    assert_eq!(bases(&world), ["release-1"]);
    world.assert_click_publishes(&moved);

    assert_eq!((bases(&world), world.forge().base_changes(1)), (vec!["main".to_owned()], 1));
    assert_eq!(world.newest_after_sync(&card)["target"], "main");
    assert_eq!(world.revise(&card, &[FIVE_RETRIES])["target"], "main");
}

fn a_stack_from_a_fork_goes_into_the_target_and_names_its_parent(world: World) {
    let fork = world.forge().fork();
    world.git(&["remote", "rename", "origin", "upstream"]);
    world.git(&["remote", "add", "origin", &fork]);
    world.add_account(world.forge().token()).unwrap();
    world.link_with(&["--upstream", world.forge().repository()]);
    let publish =
        |title, file| world.approve(&world.propose_with(&["-m", title, "--new"], &[file]).unwrap()).unwrap();

    let lower = publish("Lower", THREE_RETRIES);
    let higher = publish("Higher", NOTES);

    assert_eq!(
        (higher.state(), higher.paths(), bases(&world)),
        ("published", vec![NOTES.0], vec!["main".to_owned(); 2])
    );
    let body = &world.forge().pull_requests()[1].body;
    assert!(
        body.starts_with(&format!("This builds on #1. The commits up to {}", &lower.oid()[..7])),
        "{body}"
    );
}
