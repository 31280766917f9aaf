//! Which change set a proposal belongs to, and whose edits it holds.

use std::{thread::sleep, time::Duration};

use countersign_tests::{Card, Code, Mcp, World, write_file};
use serde_json::json;

use super::steps::*;

/// Starts a session after what is written so far. The clock that dates files is coarse.
fn begin(world: &World) -> Mcp {
    sleep(Duration::from_millis(50));
    world.mcp("claude")
}

fn publish(agent: &mut Mcp) -> countersign_tests::Outcome<Card> {
    agent.call("publish_changes", json!({ "message": "Retry" })).map(Card)
}

#[test]
fn another_branch_or_another_agent_makes_another_change_set() {
    for (switches, agent) in [(true, "codex"), (true, "cli"), (false, "codex")] {
        let world = linked();
        world.git(&["switch", "--create", "first"]);
        world.commit("First", &[("a.txt", "a\n")]);
        let first = world.propose("First", &[]);
        if switches {
            world.git(&["switch", "--create", "second", "main"]);
        }

        let second = world.propose_with(&["-m", "Second", "--agent", agent], &[("b.txt", "b\n")]).unwrap();

        assert_eq!(
            (second.paths(), world.show(&first).state(), to_confirm(&second)),
            (vec!["b.txt"], "pending", vec![])
        );
        world.git(&["stash", "--include-untracked"]);
        world.git(&["switch", "first"]);
        assert_eq!(world.propose("First", &[("a.txt", "aa\n")]).change_set(), first.change_set());
    }
}

#[test]
fn a_branch_that_is_only_made_or_renamed_for_the_same_work_is_the_same_change_set() {
    let world = linked();
    let first = world.propose("Retry", &[(LIMITS, "3\n")]);

    world.git(&["switch", "--create", "retry"]);
    assert_eq!(world.propose("Retry", &[("a.txt", "a\n")]).change_set(), first.change_set());
    world.git(&["branch", "--move", "retries"]);
    assert_eq!(world.propose("Retry more", &[("b.txt", "b\n")]).change_set(), first.change_set());
}

#[test]
fn edits_from_before_the_agent_began_are_marked_and_left_out_in_one_step() {
    let world = linked();
    world.write("README.md", "Unfinished\n");
    world.write(LIMITS, "2\n");
    let mut agent = begin(&world);
    world.write(LIMITS, "3\n");

    let card = publish(&mut agent).unwrap();
    assert_eq!(
        (to_confirm(&card), &card["checkout"]["earlier_edits"]),
        (vec!["earlier_edit"], &json!(["README.md"]))
    );

    // A later session neither forgets the mark nor adds one to what the agent wrote.
    let mut agent = begin(&world);
    world.write("b.txt", "b\n");
    let card = publish(&mut agent).unwrap();
    assert_eq!(card.each("findings", "path"), ["README.md"]);

    let without = Card(world.cli(&["owner", "leave-out", card.id(), "--earlier"]).unwrap());
    assert_eq!((without.paths(), &without["findings"]), (vec!["b.txt", LIMITS], &json!([])));
}

#[test]
fn a_client_that_enters_a_worktree_publishes_that_worktrees_work() {
    let world = linked();
    world.write("README.md", "Unfinished\n");
    let mut agent = begin(&world);
    world.git(&["worktree", "add", ".claude/worktrees/retry"]);
    world.write(".claude/worktrees/retry/src/limits.rs", "3\n");

    let card = publish(&mut agent).unwrap();

    assert_eq!((card.paths(), &card["checkout"]["name"]), (vec![LIMITS], &json!("retry")));
}

#[test]
fn a_new_worktree_elsewhere_is_asked_about_and_not_guessed() {
    let world = linked();
    world.write("README.md", "Unfinished\n");
    let mut agent = begin(&world);
    world.git(&["worktree", "add", "../retry"]);
    write_file(&world.clone_path().join("../retry/a.txt"), "a\n");

    let refused = publish(&mut agent).unwrap_err();
    assert!(refused.code == Code::InvalidArgument && refused.hint.contains("retry ("), "{refused:?}");

    world.write(LIMITS, "3\n");
    assert!(publish(&mut agent).unwrap().paths().contains(&LIMITS));
}

#[test]
fn another_checkout_takes_up_a_change_set_whose_worktree_is_gone() {
    for (published, has_its_commit) in [(false, false), (false, true), (true, false), (true, true)] {
        let world = linked();
        let worktree = world.path("retry");
        world.git(&["worktree", "add", worktree.to_str().unwrap()]);
        write_file(&worktree.join(LIMITS), "3\n");
        world.git_in(&worktree, &["commit", "--all", "--message", "Retry"]);
        write_file(&worktree.join("a.txt"), "a\n");
        let first = Card(world.cli_in(&worktree, &["propose", "-m", "Retry"]).unwrap());
        if published {
            world.approve_confirming_all(&first).unwrap();
        }
        let update = ["-m", "Retry", "--change-set", first.change_set()];
        assert_eq!(refusal(world.propose_with(&update, &[])), Code::AgentNotAllowed);
        world.git(&["worktree", "remove", "--force", worktree.to_str().unwrap()]);
        if has_its_commit {
            world.git(&["switch", "retry"]);
        }

        assert_eq!(world.revise(&first, &[("b.txt", "b\n")]).paths(), ["a.txt", "b.txt", LIMITS]);

        let next = world.revise(&first, &[("b.txt", "bb\n")]);
        assert_eq!(pushed_diff(&world, &next), ["a.txt: a", "b.txt: bb", "src/limits.rs: 3"]);
    }
}

#[test]
fn local_commits_counts_only_unpushed_commits_whose_content_is_on_the_card() {
    let world = linked();
    world.commit("Notes", &[("notes.txt", "mine\n")]);
    assert!(to_confirm(&world.propose_with(&["-m", "Retry", "src"], &[(LIMITS, "3\n")]).unwrap()).is_empty());

    let whole = world.propose("Retry", &[]);
    assert_eq!(
        (to_confirm(&whole), &whole["checkout"]["local_commit_count"]),
        (vec!["local_commits"], &json!(1))
    );
    world.approve_confirming_all(&whole).unwrap();

    world.commit("Retry", &[(LIMITS, "3\n")]);
    assert!(to_confirm(&propose_new(&world, "Next", &[("b.txt", "b\n")])).is_empty());
}

#[test]
fn a_refusal_for_an_open_change_set_says_when_that_was_seen_and_a_refresh_ends_it() {
    let world = linked();
    let first = world.publish("Retry", &[(LIMITS, "3\n")]);
    merge_unseen(&world, &first, Merge::Squash);

    let refused = world.propose_with(&["-m", "Next"], &[("b.txt", "b\n")]).unwrap_err();
    assert!(
        refused.code == Code::ChangeSetAmbiguous && refused.message.contains("not running"),
        "{refused:?}"
    );

    assert_eq!(owner(&world, "refresh", &first).unwrap()["change_set_state"], "merged");
    assert_eq!(world.propose("Next", &[]).paths(), ["b.txt"]);
}

#[test]
fn while_the_app_runs_such_a_proposal_first_gets_a_fresh_look() {
    let world = linked();
    let first = world.publish("Retry", &[(LIMITS, "3\n")]);
    merge_unseen(&world, &first, Merge::Squash);
    let home = countersign_journal::Home::open(&world.home()).unwrap();
    let _running = countersign_journal::Lock::App.acquire(&home).unwrap();

    let next = std::thread::scope(|scope| {
        let proposing = scope.spawn(|| world.propose("Next", &[("b.txt", "b\n")]));
        let mut scheduler = countersign_owner::Scheduler::new(&home);
        while !proposing.is_finished() {
            scheduler.tick().unwrap();
            sleep(Duration::from_millis(20));
        }
        proposing.join().unwrap()
    });

    assert_eq!(next.paths(), ["b.txt"]);
}

#[test]
fn other_work_does_not_take_the_description_of_a_card_that_was_sent_back() {
    let world = linked();
    let first = world.propose("Retry", &[(LIMITS, "3\n")]);
    world.cli(&["owner", "request-changes", first.id(), "-m", "Not now"]).unwrap();
    world.git(&["stash"]);

    assert_eq!(world.propose("Take notes", &[("notes.txt", "notes\n")]).text("title"), "Take notes");
}
