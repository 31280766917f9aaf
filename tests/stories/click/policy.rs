//! The policy in force at the click is the one that counts.

use countersign_tests::{Code, World, write_file};

use super::{
    FIVE_RETRIES, NOTES, THREE_RETRIES, assert_click_refused, assert_refused, before_next_git,
    countersign_call, propose_retries,
};

#[test]
fn a_policy_tightened_after_the_card_was_drawn_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);

    world.set_policy(r#"confirm = ["src/limits.rs"]"#).unwrap();
    assert_click_refused(&world, &card, Code::ConfirmationRequired);

    world.set_policy(r#"block = ["src/limits.rs"]"#).unwrap();
    assert_click_refused(&world, &card, Code::PolicyBlocked);
    let blocked = world.show(&card);
    assert_refused(&world, Code::PolicyBlocked, || world.approve_confirming_all(&blocked));
}

#[test]
fn a_policy_tightened_during_the_recheck_is_refused() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let before = world.remote_refs();
    write_file(&world.user_home().join("strict.toml"), r#"block = ["src/**"]"#);
    before_next_git(
        &world,
        "ls-remote",
        &countersign_call(&world, "owner policy payments --set ../strict.toml"),
    );

    assert_eq!(world.approve(&card).unwrap_err().code, Code::PolicyBlocked);

    assert_eq!(world.remote_refs(), before);
}

#[test]
fn each_finding_needs_its_own_tick() {
    let world = World::with_bare_remote().linked();
    world.set_policy(r#"confirm = ["src/**", "*.md"]"#).unwrap();
    let card = world.propose("Retry, and say why", &[THREE_RETRIES, NOTES]);
    let findings = card.each("findings", "id");
    assert_eq!(findings.len(), 2);

    assert_refused(&world, Code::ConfirmationRequired, || world.approve_confirming(&card, &findings[..1]));

    assert_eq!(world.approve_confirming(&card, &findings).unwrap().state(), "published");
}

#[test]
fn a_tick_does_not_carry_over_to_other_content() {
    let world = World::with_bare_remote().linked();
    world.set_policy(r#"confirm = ["src/**"]"#).unwrap();
    let first = propose_retries(&world);
    let second = world.revise(&first, &[FIVE_RETRIES]);

    assert_refused(&world, Code::ConfirmationRequired, || {
        world.approve_confirming(&second, &first.each("findings", "id"))
    });
}

#[test]
fn a_mistyped_policy_leaves_the_earlier_one_in_force() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.set_policy("\u{feff}# Saved on Windows\r\nblock = [\"src/**\"]\r\n").unwrap();

    let mistake = world.set_policy(r#"blocks = ["docs/**"]"#).unwrap_err();

    assert_eq!(mistake.code, Code::InvalidPolicy);
    assert!(mistake.message.contains("blocks"), "{mistake:?}");
    assert_click_refused(&world, &card, Code::PolicyBlocked);
    world.set_policy("").unwrap();
    world.assert_click_publishes(&card);
}
