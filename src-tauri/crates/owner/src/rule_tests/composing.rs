//! Which version a checkout becomes.

use countersign_engine::compose::Amendment;
use countersign_model::{Code, proposal::ProposalState};

use super::*;

#[test]
fn a_new_version_supersedes_the_waiting_card_and_the_same_files_repeat_it() {
    let fixture = Fixture::new();
    let first = fixture.propose(&[("a.txt", "second\n")]);
    assert_eq!(fixture.propose(&[]).proposal_id, first.proposal_id);

    let second = fixture.propose(&[("b.txt", "second\n")]);

    assert_eq!((second.content.version, paths(&second)), (2, vec!["a.txt", "b.txt"]));
    assert_eq!(fixture.show(&first).state, ProposalState::Superseded);
}

#[test]
fn a_checkout_that_takes_its_edits_back_withdraws_its_card() {
    let fixture = Fixture::new();
    let card = fixture.propose(&[("a.txt", "second\n")]);

    let refusal = fixture.propose_with(PublishChanges::default(), &[("a.txt", "first\n")]).unwrap_err();

    assert_eq!(refusal.code, Code::NothingToPublish);
    assert_eq!(fixture.show(&card).state, ProposalState::Withdrawn);
}

#[test]
fn a_file_that_the_owner_left_out_stays_out_of_the_next_version() {
    let fixture = Fixture::new();
    let card = fixture.propose(&[("a.txt", "second\n"), ("b.txt", "second\n")]);
    crate::amend(&fixture.home, card.proposal_id, &Amendment::LeaveOut { paths: vec!["b.txt".into()] })
        .unwrap();

    let next = fixture.propose(&[("a.txt", "third\n")]);

    assert_eq!((paths(&next), &next.content.left_out[..]), (vec!["a.txt"], &["b.txt".to_owned()][..]));
}

#[test]
fn a_later_version_is_one_commit_on_top_of_the_published_one() {
    let fixture = Fixture::new();
    let first = fixture.approve(&fixture.propose(&[("a.txt", "second\n")])).unwrap();
    let same_change_set =
        PublishChanges { change_set_id: Some(first.content.change_set_id.to_string()), ..Default::default() };

    let second = fixture.propose_with(same_change_set, &[("b.txt", "second\n")]).unwrap();
    fixture.approve(&second).unwrap();

    fixture.git(&["fetch", "origin", &second.content.branch]);
    assert_eq!(fixture.git(&["rev-parse", "FETCH_HEAD^@"]), first.content.composition_oid.to_string());
}
