//! What an approval refuses, and in which order.

use countersign_model::{Code, proposal::ProposalState, repository::Access};

use super::*;

#[test]
fn each_refusal_gives_way_to_a_graver_one() {
    let fixture = Fixture::new();
    let card = fixture.propose(&[("a.txt", "second\n")]);
    let refusal = || fixture.approve(&card).unwrap_err().code;
    let set_policy = |toml| crate::set_policy(&fixture.home, fixture.repository, toml).unwrap();

    set_policy("[[checks]]\nname = 'lint'\nrun = 'true'");
    assert_eq!(refusal(), Code::ChecksNotPassed);
    set_policy("confirm = ['a.txt']\n[[checks]]\nname = 'lint'\nrun = 'true'");
    assert_eq!(refusal(), Code::ConfirmationRequired);
    set_policy("block = ['a.txt']");
    assert_eq!(refusal(), Code::PolicyBlocked);
    fixture.push_to_main("a.txt", "theirs\n");
    assert_eq!(refusal(), Code::TargetMoved);
    crate::set_access(&fixture.home, fixture.repository, "codex", Access::Read).unwrap();
    assert_eq!(refusal(), Code::AgentNotAllowed);
    crate::reject(&fixture.home, card.proposal_id, "").unwrap();
    assert_eq!(refusal(), Code::NotPending);

    assert_eq!(fixture.git(&["ls-remote", "origin", &card.content.branch]), "");
}

#[test]
fn a_click_on_another_digest_or_an_earlier_version_is_refused() {
    let fixture = Fixture::new();
    let first = fixture.propose(&[("a.txt", "second\n")]);
    let second = fixture.propose(&[("a.txt", "third\n")]);
    let misread = Card { card_digest: first.card_digest.clone(), ..second };

    assert_eq!(fixture.approve(&first).unwrap_err().code, Code::StaleVersion);
    assert_eq!(fixture.approve(&misread).unwrap_err().code, Code::StaleCard);
}

#[test]
fn a_target_that_moved_in_other_files_is_refused_only_under_the_exact_rule() {
    for (policy, expected) in
        [("", Ok(ProposalState::Published)), ("target = 'exact'", Err(Code::TargetMoved))]
    {
        let fixture = Fixture::new();
        crate::set_policy(&fixture.home, fixture.repository, policy).unwrap();
        let card = fixture.propose(&[("a.txt", "second\n")]);
        fixture.push_to_main("b.txt", "theirs\n");

        assert_eq!(fixture.approve(&card).map(|card| card.state).map_err(|why| why.code), expected);
    }
}
