//! The owner sets a rule's level, and today's level is the one that counts.

use countersign_tests::{Code, World};

use super::{WORKFLOW, assert_blocked, findings_of};

#[test]
fn a_level_applies_to_a_card_that_already_waits() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Run the tests", &[WORKFLOW]);
    assert_eq!(findings_of(&card), ["confirm ci"]);
    assert!(card.each("findings", "message")[0].contains("the repository's secrets"));
    assert_eq!(world.approve(&card).unwrap_err().code, Code::ConfirmationRequired);

    world.set_policy("[rules]\nci = 'block'").unwrap();
    assert_blocked(&world, &card);

    world.set_policy("[rules]\nci = 'off'").unwrap();
    assert_eq!(findings_of(&world.show(&card)), [""; 0]);

    world.set_policy("[rules]\nci = 'info'").unwrap();
    assert_eq!(findings_of(&world.approve(&card).unwrap()), ["info ci"]);
}

#[test]
fn a_mistaken_level_names_its_line_and_keeps_the_old_policy() {
    let world = World::with_bare_remote().linked();
    let card = world.propose("Run the tests", &[WORKFLOW]);
    world.set_policy("rules.ci = 'block'").unwrap();

    for (line, says) in
        [("secrets = 'off'", "`secret`"), ("ci = 'warn'", "`confirm`"), ("lfs = 'off'", "cannot be set")]
    {
        let mistake = world.set_policy(&format!("\u{feff}# Levels\r\n[rules]\r\n{line}\r\n")).unwrap_err();
        assert!(mistake.message.starts_with("Line 3 ") && mistake.message.contains(says), "{mistake:?}");
    }

    assert_blocked(&world, &card);
}
