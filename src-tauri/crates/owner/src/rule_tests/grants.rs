//! Which cards a grant covers.

use std::time::Duration;

use countersign_model::{grant::GrantLimits, proposal::ProposalState};

use super::*;

fn grant(fixture: &Fixture, narrow: impl FnOnce(&mut GrantLimits)) {
    let mut limits = GrantLimits {
        agent: "codex".into(),
        paths: Vec::new(),
        files: 10,
        lines: 100,
        per_day: 10,
        replies: false,
        targets: Vec::new(),
    };
    narrow(&mut limits);
    crate::make_grant(&fixture.home, fixture.repository, "", limits, Duration::from_secs(3600)).unwrap();
}

fn obstacle(fixture: &Fixture, card: &Card) -> Option<String> {
    fixture.show(card).grant.unwrap().obstacle
}

#[test]
fn each_limit_holds_a_card_back_and_is_named() {
    type Narrow = fn(&mut GrantLimits);
    let cases: [(Narrow, &str); 3] = [
        (|limits| limits.files = 1, "It changes 2 files, and the grant allows 1."),
        (|limits| limits.lines = 3, "It changes 4 lines, and the grant allows 3."),
        (|limits| limits.paths = vec!["a.*".into()], "It changes b.txt, outside the grant's paths."),
    ];
    for (narrow, expected) in cases {
        let fixture = Fixture::new();
        grant(&fixture, narrow);
        let card = fixture.propose(&[("a.txt", "second\n"), ("b.txt", "second\n")]);

        crate::sync(&fixture.home).unwrap();

        assert_eq!(obstacle(&fixture, &card).as_deref(), Some(expected));
    }
}

#[test]
fn a_grant_publishes_its_agents_later_card_and_not_one_that_waited_before() {
    let fixture = Fixture::new();
    let earlier = fixture.propose(&[("a.txt", "second\n")]);
    grant(&fixture, |_| {});
    crate::sync(&fixture.home).unwrap();
    assert_eq!(fixture.show(&earlier).state, ProposalState::Pending);

    let later = fixture.propose(&[("a.txt", "third\n")]);
    crate::sync(&fixture.home).unwrap();

    assert_eq!(fixture.show(&later).state, ProposalState::Published);
}

#[test]
fn a_version_after_a_rejection_waits() {
    let fixture = Fixture::new();
    grant(&fixture, |_| {});
    crate::reject(&fixture.home, fixture.propose(&[("a.txt", "second\n")]).proposal_id, "").unwrap();

    let next = fixture.propose(&[("a.txt", "third\n")]);

    assert_eq!(obstacle(&fixture, &next).as_deref(), Some("The owner turned down an earlier version."));
}
