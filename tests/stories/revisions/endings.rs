//! How a change set ends on a plain remote, and how its checkout goes on.

use std::path::Path;

use countersign_tests::{Card, Code, Outcome, World, process::run, write_file, write_script};
use serde_json::json;

use super::steps::{
    LIMITS, Merge, delete_branch, linked, merge, merge_unseen, owner, pushed_diff, read, refusal,
};

/// Runs the merged card's command, as the owner would.
pub fn catch_up(world: &World, card: &Card, checkout: &Path) {
    try_catch_up(world, card, checkout).unwrap();
    assert_eq!(world.show(card)["catch_up"], json!(null));
}

fn try_catch_up(world: &World, card: &Card, checkout: &Path) -> Outcome {
    let card = world.show(card);
    let words: Vec<_> = card["catch_up"]["command"].as_str().unwrap().split(' ').collect();
    assert_eq!(words[0], "countersign");
    world.cli_in(checkout, &words[1..])
}

#[test]
fn each_kind_of_merge_ends_the_change_set_and_the_next_one_is_clean() {
    for how in [Merge::Commit, Merge::Squash, Merge::Rebase] {
        let world = linked();
        let first = world.publish("Retry", &[(LIMITS, "2\n"), ("notes.txt", "draft\n")]);
        world.approve(&world.revise(&first, &[(LIMITS, "3\n")])).unwrap();
        world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
        merge_unseen(&world, &first, how);
        world.sync();
        assert_eq!(world.show(&first)["change_set_state"], "merged", "{how:?}");

        let next = world.propose("More", &[(LIMITS, "5\n")]);

        assert_ne!(next.change_set(), first.change_set());
        assert_eq!(pushed_diff(&world, &next), ["src/limits.rs: 5"], "{how:?}");
    }
}

#[test]
fn a_squash_is_recognised_after_a_colleague_edited_the_branch() {
    let world = linked();
    let card = world.publish("Retry", &[(LIMITS, "3\n")]);
    world.colleague_pushes_to(card.branch(), &[(LIMITS, "4\n")]);
    world.sync();

    merge(&world, &card, Merge::Squash);

    assert_eq!(world.show(&card)["change_set_state"], "merged");
    assert_eq!(pushed_diff(&world, &world.propose("Docs", &[("README.md", "Docs\n")])), ["README.md: Docs"]);
}

#[test]
fn a_squash_is_recognised_after_the_target_edited_the_same_lines() {
    let world = linked();
    let card = world.publish("Retry", &[(LIMITS, "3\n")]);
    merge_unseen(&world, &card, Merge::Squash);
    world.colleague_pushes_to("main", &[(LIMITS, "4\n")]);

    world.sync();

    assert_eq!(world.show(&card)["change_set_state"], "merged");
}

#[test]
fn the_work_of_a_closed_or_abandoned_change_set_can_be_proposed_afresh() {
    for ending in ["closed", "abandoned"] {
        let world = linked();
        let first = world.publish("Retry", &[(LIMITS, "3\n")]);
        let waiting = world.revise(&first, &[("notes.txt", "draft\n")]);
        match ending {
            "closed" => delete_branch(&world, &first),
            _ => drop(owner(&world, "abandon", &waiting).unwrap()),
        }
        let branch = world.remote_tip(first.branch());
        assert_eq!(world.show(&first)["change_set_state"], ending);
        assert!(world.approve(&waiting).is_err());
        assert_eq!(refusal(owner(&world, "abandon", &first)), Code::ChangeSetEnded);

        let next = world.propose("Retry", &[]);

        assert_eq!(pushed_diff(&world, &next), ["notes.txt: draft", "src/limits.rs: 3"]);
        assert_eq!(world.remote_tip(first.branch()), branch);
    }
}

#[test]
fn each_kind_of_checkout_catches_up_and_keeps_its_later_work() {
    let kinds: [&[&str]; 4] =
        [&["switch", "main"], &["switch", "--create", "retry"], &["switch", "--detach"], &[]];
    for (commits, later_work) in kinds.into_iter().flat_map(|kind| [(kind, false), (kind, true)]) {
        let world = linked();
        let files = [(LIMITS, "3\n"), ("notes.txt", "draft\n")];
        if !commits.is_empty() {
            world.git(commits);
            world.commit("First try", &[(LIMITS, "2\n")]);
            world.commit("Retry", &files);
        }
        let card = world.publish("Retry", &files);
        merge(&world, &card, Merge::Squash);
        let target = world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
        world.sync();
        if later_work {
            world.write("later.txt", "later\n");
        }
        let differing = if later_work { json!(["later.txt"]) } else { json!([]) };
        assert_eq!(world.show(&card)["catch_up"]["differing"], differing);

        catch_up(&world, &card, &world.clone_path());

        assert_eq!(world.git(&["rev-parse", "HEAD"]), target);
        assert_eq!(world.git(&["status", "--short"]), if later_work { "?? later.txt" } else { "" });
    }
}

#[test]
fn a_command_that_is_run_late_keeps_the_commits_made_since() {
    let world = linked();
    world.commit("Retry", &[(LIMITS, "3\n")]);
    let card = world.publish("Retry", &[]);
    merge(&world, &card, Merge::Squash);
    world.commit("Later", &[("later.txt", "later\n")]);

    catch_up(&world, &card, &world.clone_path());

    assert_eq!(world.git(&["log", "--format=%s", "-2"]), "Later\nSquashed");
    assert_eq!(read(&world, "later.txt"), "later\n");
}

#[test]
fn the_upper_branch_of_a_stack_catches_up_without_undoing_a_revision_of_the_lower() {
    for (path, first, revised) in [("rates.txt", "{\nde\n}\n", "{\nde\nfr\n}\n"), (LIMITS, "2\n", "3\n")] {
        let world = linked();
        world.git(&["switch", "-c", "lower"]);
        world.commit("Lower", &[(path, first)]);
        let lower = world.approve_confirming_all(&world.propose("Lower", &[])).unwrap();
        world.git(&["switch", "-c", "upper"]);
        world.commit("Upper", &[("upper.txt", "upper\n")]);
        world.propose_with(&["-m", "Upper", "--new"], &[]).unwrap();
        world.git(&["switch", "lower"]);
        world.commit("Revise", &[(path, revised)]);
        let lower = world.approve_confirming_all(&world.revise(&lower, &[])).unwrap();
        merge(&world, &lower, Merge::Squash);
        world.git(&["switch", "upper"]);

        catch_up(&world, &lower, &world.clone_path());

        assert_eq!(read(&world, path), revised);
        assert_eq!(world.git(&["log", "--format=%s", "--name-only", "origin/main.."]), "Upper\n\nupper.txt");
        assert_eq!(world.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_backport_branch_with_no_upstream_is_not_caught_up_with_the_default_branch() {
    let world = linked();
    world.git(&["push", "origin", "main:release-1"]);
    let fix = world.publish("Retry", &[(LIMITS, "2\n")]);
    merge(&world, &fix, Merge::Squash);
    world.git(&["switch", "--track", "-c", "backport", "origin/release-1"]);
    let head = world.commit("Retry", &[(LIMITS, "2\n")]);
    assert_eq!(world.propose_with(&["-m", "Backport", "--new"], &[]).unwrap().text("target"), "release-1");
    world.git(&["branch", "--unset-upstream"]);

    assert_eq!(world.show(&fix)["catch_up"], json!(null));
    assert_eq!(refusal(world.cli(&["catch-up", fix.id()])), Code::InvalidArgument);
    assert_eq!(world.git(&["rev-parse", "HEAD"]), head);
}

#[test]
fn a_worktree_catches_up_by_itself() {
    let world = linked();
    let files = [("notes.txt", "draft\n"), (LIMITS, "3\n")];
    let worktree = world.path("retry");
    world.git(&["worktree", "add", worktree.to_str().unwrap()]);
    files.iter().for_each(|(path, content)| write_file(&worktree.join(path), content));
    let card = Card(world.cli_in(&worktree, &["propose", "-m", "Retry"]).unwrap());
    world.approve(&card).unwrap();
    merge(&world, &card, Merge::Commit);

    catch_up(&world, &card, &worktree);

    assert_eq!(Some(world.git_in(&worktree, &["rev-parse", "HEAD"])), world.remote_tip("main"));
    assert_eq!(world.git_in(&worktree, &["status", "--short"]), "");
}

#[test]
fn catching_up_keeps_later_edits_of_merged_lines_and_stages_nothing() {
    let world = linked();
    let first = world.propose("Retry", &[(LIMITS, "3\n"), ("new.txt", "one\n"), ("notes.txt", "mine\n")]);
    let card = Card(world.cli(&["owner", "leave-out", first.id(), "notes.txt"]).unwrap());
    world.approve(&card).unwrap();
    merge(&world, &card, Merge::Squash);
    let target = world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    world.write(LIMITS, "5\n");
    world.write("new.txt", "two\n");
    world.git(&["add", LIMITS]);
    let before = (world.git(&["rev-parse", "HEAD"]), world.git(&["status", "--short"]));

    let done = world.cli_in(world.root(), &["owner", "catch-up", card.id()]).unwrap();

    assert_eq!(world.git(&["rev-parse", "HEAD", "origin/main"]), format!("{target}\n{target}"));
    assert_eq!(world.git(&["status", "--short"]), " M new.txt\n M src/limits.rs\n?? notes.txt");
    assert_eq!(["README.md", LIMITS, "new.txt"].map(|path| read(&world, path)), ["Theirs\n", "5\n", "two\n"]);
    assert_eq!(pushed_diff(&world, &world.propose("More", &[])), ["new.txt: two", "src/limits.rs: 5"]);

    let undo = done["undo"].as_str().unwrap();
    run(world.command("sh").args(["-c", undo]));
    assert_eq!((world.git(&["rev-parse", "HEAD"]), world.git(&["status", "--short"])), before);
    assert_eq!(read(&world, LIMITS), "5\n");
}

#[test]
fn catching_up_changes_nothing_if_it_would_conflict_or_replace_an_ignored_file() {
    for (theirs, ours, words) in
        [("README.md", "README.md", "conflicts with main"), ("local.cfg", "local.cfg", "ignored file")]
    {
        let world = linked();
        world.write(".git/info/exclude", "local.cfg\n");
        let card = world.publish("Retry", &[(LIMITS, "3\n")]);
        merge(&world, &card, Merge::Squash);
        world.colleague_pushes_to("main", &[(theirs, "Theirs\n")]);
        world.sync();
        world.write(ours, "Mine\n");
        let before = world.clone_fingerprint();

        let refused = try_catch_up(&world, &card, &world.clone_path()).unwrap_err();

        assert!(refused.code == Code::Conflict && refused.message.contains(words), "{refused:?}");
        assert_eq!(world.clone_fingerprint(), before);
    }
}

#[test]
fn catching_up_runs_no_hook_and_is_refused_before_the_merge_and_in_another_folder() {
    let world = linked();
    let card = world.publish("Retry", &[(LIMITS, "3\n")]);
    assert_eq!(refusal(world.cli(&["catch-up", card.id()])), Code::InvalidArgument);
    merge(&world, &card, Merge::Commit);
    assert_eq!(refusal(world.cli_in(world.root(), &["catch-up", card.id()])), Code::InvalidArgument);
    let ran = world.path("ran");
    for hook in ["reference-transaction", "post-index-change", "post-checkout"] {
        write_script(&world.clone_path().join(".git/hooks").join(hook), &format!("touch {}", ran.display()));
    }

    catch_up(&world, &card, &world.clone_path());

    assert!(!ran.exists());
}

#[test]
fn a_new_file_that_resembles_a_merged_one_that_was_not_pulled_is_no_rename() {
    for leave in [&["switch", "-c", "two", "main"][..], &["reset", "--hard", "main"], &["stash", "-u"]] {
        let world = linked();
        let [alpha, gamma] = ["alpha", "gamma"].map(|name| super::steps::numbered(&[(1, name)]));
        world.git(&["switch", "-c", "one"]);
        if leave[0] != "stash" {
            world.commit("Add alpha", &[("alpha/package.json", &alpha)]);
        }
        let first = world.propose("Add alpha", &[("alpha/package.json", &alpha)]);
        merge(&world, &world.assert_click_publishes(&first), Merge::Squash);
        world.git(leave);

        let second = world.propose("Add gamma", &[("gamma/package.json", &gamma)]);

        assert_eq!(
            (second.paths(), second.each("files", "status")),
            (vec!["gamma/package.json"], vec!["added"]),
            "{leave:?}"
        );
    }
}
