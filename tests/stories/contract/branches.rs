//! Branch names from the owner's template, or from the owner's hand.

use countersign_tests::{Card, Code, World};

use super::*;

on_every_provider!(
    a_templated_name_is_pushed_and_one_that_somebody_took_meanwhile_is_refused,
    the_owner_cannot_name_a_branch_that_exists_the_target_or_a_protected_one,
);

fn rename(world: &World, card: &Card, name: &str) -> Outcome<Card> {
    owner(world, &["branch", card.id(), name]).map(Card)
}

fn a_templated_name_is_pushed_and_one_that_somebody_took_meanwhile_is_refused(world: World) {
    world.add_account(world.forge().token()).unwrap();
    world.link_with(&["--branch-template", "{login}/{ticket}-{title}"]);
    let drawn = world.propose("PAY-212: Retry three times", &[THREE_RETRIES]);
    let name = format!("{}/PAY-212-retry-three-times", world.forge().login());
    assert_eq!(drawn.branch(), name);

    // It stands at the target, so a push would fast-forward it.
    world.colleague_git(&["push", "origin", &format!("origin/main:refs/heads/{name}")]);
    assert_click_refused(&world, &drawn, Code::BranchTaken, "exists already");

    let renamed = rename(&world, &drawn, "fix/retries").unwrap();
    assert_click_refused(&world, &drawn, Code::StaleCard, "");
    world.assert_click_publishes(&renamed);
    assert_eq!(only_pull_request(&world).head, "fix/retries");

    let next = world.revise(&renamed, &[FIVE_RETRIES]);
    assert_eq!(rename(&world, &next, "fix/other").unwrap_err().code, Code::InvalidArgument);
    assert_eq!(world.assert_click_publishes(&next).branch(), "fix/retries");

    let notes = world.propose_with(&["-m", "Take notes", "--new"], &[NOTES]).unwrap();
    let published = world.assert_click_publishes(&notes);
    assert_eq!(published.branch(), format!("{}/take-notes", world.forge().login()));
}

fn the_owner_cannot_name_a_branch_that_exists_the_target_or_a_protected_one(world: World) {
    world.link();
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/team/theirs"]);
    world.forge().protect_visibly("release/*");
    let card = propose_retries(&world);

    for (name, words) in [
        ("team/theirs", "exists already"),
        ("Team/Theirs", "has team/theirs"),
        ("team", "has team/theirs"),
        ("MAIN", "the target"),
        ("release/2", "protected"),
    ] {
        assert_explains(&rename(&world, &card, name).unwrap_err(), Code::BranchTaken, words);
    }
    for name in ["a b", "refs/heads/x", "HEAD", "x.lock", ""] {
        assert_eq!(rename(&world, &card, name).unwrap_err().code, Code::InvalidArgument, "{name}");
    }
    assert_eq!(world.show(&card).digest(), card.digest());
}

#[test]
fn two_changes_with_one_title_get_two_branches() {
    let world = World::with_bare_remote().linked();
    owner(&world, &["commits", "payments", "--branch-template", "fix/{title}"]).unwrap();
    let first = world.publish("Tidy up", &[THREE_RETRIES]);

    let second = world.propose_with(&["-m", "Tidy up", "--new"], &[NOTES]).unwrap();

    assert_eq!(first.branch(), "fix/tidy-up");
    assert_eq!(second.branch(), format!("fix/tidy-up-{:.8}", second.change_set()));
    world.assert_click_publishes(&second);
}
