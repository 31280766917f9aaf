//! Which replies a grant posts.

use super::*;

#[test]
fn no_grant_posts_a_readers_reply() {
    let world = World::with_gitea().linked();
    world.route_to_renamer("");
    let limits = ["--path", "docs/**", "--lines", "5", "--replies"];
    world.cli(&[&["owner", "grant", "add", "payments", "codex"], &limits[..]].concat()).unwrap();
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/theirs"]);
    world.colleague_pushes_to("theirs", &[THREE_RETRIES]);
    let number = world.forge().open_by_hand("theirs");
    world.sync();

    world.forge().comment(&world.forge().add_writer().login, number, RENAME);

    let card = world.only_waiting_card();
    assert_eq!(card["grant"]["obstacle"], "No grant posts a reader's reply.");
    assert_eq!(replies(&world, number), [""; 0]);
}

#[test]
fn a_grant_without_replies_pushes_the_version_and_leaves_each_reply_on_a_card() {
    let world = World::with_gitea().linked();
    let (first, ana) = publish_with_routing(&world, "");
    world.cli(&["owner", "grant", "add", "payments", "codex"]).unwrap();

    for (request, words) in
        [("@codex rename it", "Which name do you mean?"), (RENAME, "Rename RETRIES to ATTEMPTS")]
    {
        let posted = replies(&world, 1);
        world.forge().comment(&ana, 1, request);

        let card = world.only_waiting_card();
        assert_eq!((card.text("effect"), card.text("reply")), ("reply", words));
        assert_eq!(card["grant"]["obstacle"], "The grant does not cover replies.");
        assert_eq!(replies(&world, 1), posted);
        world.approve(&card).unwrap();
        assert!(replies(&world, 1)[posted.len()].starts_with(words));
    }
    let pushed = world.colleague_git(&["show", &format!("origin/{}:src/limits.rs", first.branch())]);
    assert!(pushed.contains("ATTEMPTS"));
}
