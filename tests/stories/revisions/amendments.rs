//! `owner leave-out`, `put-back` and `reword`, and the agent's revisions after them.

use std::fs;

use countersign_tests::{Card, Code, Outcome, World};
use serde_json::json;

use super::steps::*;

const NOTES: &str = "notes.txt";

fn amend(world: &World, command: &str, card: &Card, words: &[&str]) -> Outcome<Card> {
    world.cli(&[&["owner", command, card.id()], words].concat()).map(Card)
}

#[test]
fn a_file_stays_out_however_it_is_edited_until_the_owner_puts_it_back() {
    for published in [[false, false], [false, true], [true, false], [true, true]] {
        let world = linked();
        let mut first = world.propose("Retry", &[(LIMITS, "3\n"), (NOTES, "one\n")]);
        if published[0] {
            world.approve(&first).unwrap();
            first = world.revise(&first, &[(LIMITS, "4\n")]);
        }
        let before = world.clone_fingerprint();

        let without = amend(&world, "leave-out", &first, &[NOTES]).unwrap();
        assert_eq!((without.paths(), world.show(&first).state()), (vec![LIMITS], "superseded"));
        assert_eq!(world.clone_fingerprint(), before);
        assert_eq!(world.cli(&["wait", first.id()]).unwrap()["feedback"][0]["path"], NOTES);
        if published[1] {
            assert_eq!(pushed_diff(&world, &without).len(), 1);
        }

        assert_eq!(world.revise(&first, &[(NOTES, "two\n")]).id(), without.id(), "{published:?}");
        let next = world.revise(&first, &[(LIMITS, "5\n"), (NOTES, "three\n")]);
        assert_eq!((next.paths(), &next["left_out"]), (vec![LIMITS], &json!([NOTES])), "{published:?}");

        let back = amend(&world, "put-back", &next, &[NOTES]).unwrap();
        assert_eq!(back.each("feedback", "kind"), ["put_back"]);
        assert_eq!(pushed_diff(&world, &back), ["notes.txt: three", "src/limits.rs: 5"]);
        let last = world.revise(&first, &[(NOTES, "four\n")]);
        assert_eq!(pushed_diff(&world, &last), ["notes.txt: four", "src/limits.rs: 5"]);
    }
}

#[test]
fn a_file_stays_out_of_the_checkouts_next_change_sets_until_it_is_named_or_undone() {
    for named in [true, false] {
        let world = linked();
        let first = world.propose("Retry", &[(LIMITS, "3\n"), (NOTES, "one\n")]);
        let without = amend(&world, "leave-out", &first, &[NOTES]).unwrap();
        world.approve(&without).unwrap();
        merge(&world, &without, Merge::Squash);

        let nothing = world.propose_with(&["-m", "Next"], &[]).unwrap_err();
        assert!(nothing.code == Code::NothingToPublish && nothing.message.contains(NOTES), "{nothing:?}");
        let second = world.propose("Next", &[("b.txt", "b\n")]);
        assert_eq!(pushed_diff(&world, &second), ["b.txt: b"]);

        let third = if named {
            world.propose_with(&["-m", "Notes", "--new", NOTES], &[]).unwrap()
        } else {
            fs::remove_file(world.clone_path().join(NOTES)).unwrap();
            let third = world.propose_with(&["-m", "Notes", "--new"], &[("c.txt", "c\n")]).unwrap();
            world.revise(&third, &[(NOTES, "one\n")])
        };
        assert_eq!(pushed_diff(&world, &third).last().unwrap(), "notes.txt: one");
    }
}

#[test]
fn a_colleagues_edit_of_a_file_that_is_left_out_is_kept() {
    let world = linked();
    let first = world.propose("Retry", &[(LIMITS, "3\n"), ("README.md", "Mine\n")]);
    world.approve(&amend(&world, "leave-out", &first, &["README.md"]).unwrap()).unwrap();
    world.colleague_pushes_to(first.branch(), &[("README.md", "Theirs\n")]);
    world.sync();

    let second = world.revise(&first, &[(LIMITS, "5\n"), ("README.md", "Mine again\n")]);
    assert_eq!(pushed_diff(&world, &second), ["README.md: Theirs", "src/limits.rs: 5"]);

    world.git(&["stash"]);
    world.git(&["pull", "origin", first.branch()]);
    let third = world.revise(&first, &[(LIMITS, "7\n"), ("README.md", "Mine at last\n")]);
    assert_eq!(pushed_diff(&world, &third), ["README.md: Theirs", "src/limits.rs: 7"]);
}

#[test]
fn a_rename_leaves_whole_and_what_cannot_be_left_out_changes_nothing() {
    let world = linked();
    world.git(&["mv", "src/pay.rs", "src/charge.rs"]);
    fs::remove_file(world.clone_path().join("README.md")).unwrap();
    let first = world.propose("Move", &[("README.md/index.md", "Elsewhere\n")]);
    let leave = |card, files: &[&str]| amend(&world, "leave-out", card, files);

    assert_eq!(refusal(leave(&first, &[LIMITS])), Code::NotFound);
    assert_eq!(refusal(leave(&first, &["README.md"])), Code::InvalidArgument);
    assert_eq!(refusal(leave(&first, &first.paths())), Code::NothingToPublish);
    assert_eq!(refusal(amend(&world, "put-back", &first, &[LIMITS])), Code::NotFound);
    assert_eq!(world.show(&first)["feedback"], json!([]));

    let second = leave(&first, &["src/charge.rs"]).unwrap();
    assert_eq!(refusal(leave(&first, &["README.md/index.md"])), Code::StaleVersion);
    assert_eq!(
        world.revise(&second, &[(LIMITS, "3\n")]).paths(),
        ["README.md", "README.md/index.md", LIMITS]
    );
}

#[test]
fn the_owners_wording_lasts_until_it_is_published_whatever_the_agent_sends() {
    let world = linked();
    let first = world.propose("wip", &[(LIMITS, "3\n")]);
    let reword = |card, message| amend(&world, "reword", card, &["-m", message]);
    assert_eq!(refusal(reword(&first, " ")), Code::InvalidArgument);
    assert_eq!(refusal(reword(&first, "wip")), Code::NothingToPublish);

    let second = reword(&first, "Retry more\r\n\r\nThe bank is slow.").unwrap();

    assert_eq!(second.each("feedback", "text"), ["Retry more\n\nThe bank is slow."]);
    assert_eq!(refusal(world.approve(&first)), Code::StaleVersion);
    assert_eq!(world.propose("wip", &[]).id(), second.id());
    let third = world.propose("wip", &[(LIMITS, "5\n")]);
    assert_eq!([third.text("title"), third.text("body")], ["Retry more", "The bank is slow."]);
    assert_eq!(world.propose("Retry five times", &[]).id(), third.id());
    let fourth = world.publish("Retry six times", &[(LIMITS, "6\n")]);
    assert_eq!(fourth.text("title"), "Retry more");
    assert_eq!(refusal(reword(&fourth, "Too late")), Code::NotPending);
    let next = world.propose_with(&["-m", "Seven", "--change-set", fourth.change_set()], &[(LIMITS, "7\n")]);
    let next = next.unwrap();
    assert_eq!([next.text("title"), next.text("version_note")], ["Retry more", "Seven"]);
    assert_eq!(world.store_git(&["show", "--no-patch", "--format=%s", next.oid()]), "Seven");
}

#[test]
fn amending_an_earlier_task_leaves_the_checkout_at_its_later_one() {
    let world = linked();
    let first = world.propose("Retry", &[(LIMITS, "3\n"), (NOTES, "one\n")]);
    let second = world.propose_with(&["-m", "Other", "--new"], &[("b.txt", "b\n")]).unwrap();

    amend(&world, "leave-out", &first, &[NOTES]).unwrap();

    let next = world.propose("Other", &[("b.txt", "bb\n")]);
    assert_eq!((next.change_set(), next.paths()), (second.change_set(), vec!["b.txt"]));
    assert_eq!(pushed_diff(&world, &world.revise(&first, &[(LIMITS, "5\n")])), ["src/limits.rs: 5"]);
}

#[test]
fn a_later_fix_elsewhere_in_a_left_out_file_goes_through() {
    for fixed in [3, 20] {
        let world = with_numbered_file();
        let first = world.propose("Retry", &[(LIMITS, "3\n"), (CLI, &numbered(&[(2, "debug = True")]))]);
        world.approve(&amend(&world, "leave-out", &first, &[CLI]).unwrap()).unwrap();

        let next =
            propose_new(&world, "Fix", &[(CLI, &numbered(&[(2, "debug = True"), (fixed, "the fix")]))]);

        assert_eq!(changed_lines(&world, &next), [format!("-line {fixed}"), "+the fix".to_owned()]);
        assert_eq!(next["left_out"], json!([CLI]));
        assert_is_the_checkout(&world, &amend(&world, "put-back", &next, &[CLI]).unwrap());
    }
}

#[test]
fn a_file_left_out_of_the_higher_change_set_stays_out_of_the_lower() {
    let world = linked();
    let lower = world.propose("Retry", &[(LIMITS, "3\n")]);
    let higher = propose_new(&world, "Other", &[("b.txt", "b\n"), (NOTES, "mine\n")]);
    amend(&world, "leave-out", &higher, &[NOTES]).unwrap();

    let updated = world.revise(&lower, &[(LIMITS, "5\n")]);

    assert_eq!((updated.paths(), &updated["left_out"]), (vec![LIMITS], &json!([NOTES])));
}

#[test]
fn an_answer_to_requested_changes_is_a_note_that_the_owner_can_adopt() {
    let world = linked();
    let first = world.propose("Retry three times\n\nThe bank is slow.", &[(LIMITS, "3\n")]);
    world.request_changes(&first, "Five.").unwrap();

    let second = world.propose("Address review", &[(LIMITS, "5\n")]);

    assert_eq!(
        ["title", "body", "version_note"].map(|field| second.text(field)),
        ["Retry three times", "The bank is slow.", "Address review"]
    );
    assert_eq!(world.propose("Address review", &[]).id(), second.id());
    let adopted = amend(&world, "reword", &second, &["--adopt"]).unwrap();
    assert_eq!((adopted.text("title"), &adopted["version_note"]), ("Address review", &json!(null)));
    assert_eq!(refusal(amend(&world, "reword", &adopted, &["--adopt"])), Code::NotFound);
}
