//! The owner drops a hunk or edits a file, and the agent goes on.

use countersign_engine::compose::Amendment;
use countersign_journal::Home;
use countersign_model::file::Side;
use countersign_tests::{Card, Code, Outcome, World, fake_token, files_containing, write_file};
use serde_json::json;

use super::steps::*;

fn world_with_cli() -> World {
    let world = linked();
    world.colleague_pushes_to("main", &[(CLI, &numbered(&[]))]);
    world.git(&["pull"]);
    world
}

fn edit(world: &World, card: &Card, path: &str, content: impl AsRef<[u8]>) -> Outcome<Card> {
    let file = world.path("edited");
    write_file(&file, content);
    world.cli(&["owner", "edit", card.id(), path, "--file", file.to_str().unwrap()]).map(Card)
}

fn undo(world: &World, card: &Card, version: u32) -> Outcome<Card> {
    world.cli(&["owner", "edit", card.id(), "--undo", &version.to_string()]).map(Card)
}

/// Makes an amendment that only the window offers.
fn amend(world: &World, card: &Card, amendment: Amendment) -> Card {
    let home = Home::open(&world.home()).unwrap();
    Card(json!(countersign_owner::amend(&home, card.id().parse().unwrap(), &amendment).unwrap()))
}

fn drop_hunk(world: &World, card: &Card, line: u32) -> Card {
    amend(world, card, Amendment::DropHunk { path: CLI.into(), side: Side::New, line })
}

#[track_caller]
fn assert_has(world: &World, card: &Card, lines: &[(usize, &str)]) {
    assert_eq!(world.composed(card, CLI).trim_end(), numbered(lines).trim_end());
}

#[test]
fn an_edit_keeps_the_agents_name_reaches_the_agent_and_survives_its_next_versions() {
    for is_pushed in [false, true] {
        let world = world_with_cli();
        let first = world
            .propose_with(&["-m", "Greet", "--agent", "codex"], &[(CLI, &numbered(&[(2, "helo")]))])
            .unwrap();
        let before = world.clone_fingerprint();

        let saved_on_windows =
            format!("\u{feff}{}", numbered(&[(2, "hello"), (25, "mine")]).replace('\n', "\r\n"));
        let edited = edit(&world, &first, CLI, saved_on_windows).unwrap();
        assert_has(&world, &edited, &[(2, "hello"), (25, "mine")]);
        assert_eq!((edited.text("agent"), &edited["findings"]), ("codex", &json!([])));
        assert_eq!(edited["owner_edits"], json!([{ "path": CLI, "version": 2, "is_undo": false }]));
        assert_eq!(world.clone_fingerprint(), before);
        let told = &world.cli(&["wait", first.id()]).unwrap()["feedback"][0];
        assert_eq!((&told["kind"], &told["path"]), (&json!("edited"), &json!(CLI)));
        assert!(told["text"].as_str().unwrap().contains("-helo\n+hello\n"), "{told}");
        if is_pushed {
            world.approve(&edited).unwrap();
        }

        let revise = |lines| {
            let arguments = ["-m", "Greet", "--agent", "codex", "--change-set", first.change_set()];
            world.propose_with(&arguments, &[(CLI, &numbered(lines))]).unwrap()
        };
        assert_eq!(revise(&[(2, "helo")]).id(), edited.id());
        let next = revise(&[(2, "helo"), (3, "more")]);
        assert_has(&world, &next, &[(2, "hello"), (3, "more"), (25, "mine")]);
        let copied = revise(&[(2, "hello"), (3, "more"), (9, "again")]);
        assert_has(&world, &copied, &[(2, "hello"), (3, "more"), (9, "again"), (25, "mine")]);
        assert_eq!((&next["findings"], &copied["findings"]), (&json!([]), &json!([])));
        assert_eq!(pushed_diff(&world, &copied).len(), 1);
    }
}

#[test]
fn the_agents_change_of_the_edited_line_stands_and_the_owner_must_confirm_it() {
    let world = world_with_cli();
    let first = world.propose("Greet", &[(CLI, &numbered(&[(2, "helo")]))]);
    edit(&world, &first, CLI, numbered(&[(2, "hello")])).unwrap();

    world.revise(&first, &[(CLI, &numbered(&[(2, "howdy")]))]);
    let later = world.revise(&first, &[(LIMITS, "3\n")]);

    assert_has(&world, &later, &[(2, "howdy")]);
    assert_eq!(later.each("findings", "rule"), ["replaced_edit"]);
    assert!(later.each("findings", "excerpt")[0].contains("+hello"));
    assert!(world.approve(&later).is_err());
    assert_eq!(refusal(undo(&world, &later, 2)), Code::Conflict);
    assert_eq!(edit(&world, &later, CLI, numbered(&[(2, "hello!")])).unwrap()["findings"], json!([]));
}

#[test]
fn an_edit_survives_a_patch_that_takes_it_back_and_a_task_that_builds_on_it() {
    let world = world_with_cli();
    let first = world.propose("Greet", &[(CLI, &numbered(&[(2, "helo")]))]);
    edit(&world, &first, CLI, numbered(&[(2, "hello")])).unwrap();

    let patch = world.path("stale.patch");
    let hunks = "@@ -1,3 +1,3 @@\n line 1\n-hello\n+helo\n line 3\n@@ -19,3 +19,3 @@\n line 19\n-line 20\n+twenty\n line 21\n";
    write_file(&patch, format!("diff --git a/{CLI} b/{CLI}\n--- a/{CLI}\n+++ b/{CLI}\n{hunks}"));
    let arguments = ["-m", "Greet", "--patch", patch.to_str().unwrap(), "--change-set", first.change_set()];
    let patched = world.propose_with(&arguments, &[]).unwrap();
    assert_has(&world, &patched, &[(2, "hello"), (20, "twenty")]);

    world.approve(&patched).unwrap();
    let above = world.propose_with(&["-m", "Next", "--new"], &[(LIMITS, "3\n")]).unwrap();
    assert_eq!((above.paths(), above.text("stacked_on")), (vec![LIMITS], first.change_set()));

    merge(&world, &patched, Merge::Squash);
    let after = world.revise(&above, &[(LIMITS, "4\n")]);
    assert_eq!((after.paths(), after.each("findings", "level")), (vec![LIMITS], vec!["info"]));
}

#[test]
fn edits_are_undone_one_by_one_also_after_the_agents_next_version() {
    let world = world_with_cli();
    let first = world.propose("Greet", &[(CLI, &numbered(&[(2, "helo")]))]);
    let lines = |text: &str| Amendment::EditLines { path: CLI.into(), start: 2, end: 2, text: text.into() };
    let second = amend(&world, &first, lines("hello"));
    amend(&world, &second, lines("hello!"));
    let fourth = world.revise(&first, &[(CLI, &numbered(&[(2, "helo"), (9, "more")]))]);

    assert_eq!(refusal(undo(&world, &fourth, 4)), Code::NotFound);
    let fifth = undo(&world, &fourth, 3).unwrap();
    assert_has(&world, &fifth, &[(2, "hello"), (9, "more")]);
    assert_eq!(undo(&world, &fifth, 2).unwrap()["owner_edits"], json!([]));
    let last = world.revise(&first, &[(LIMITS, "3\n")]);
    assert_has(&world, &last, &[(2, "helo"), (9, "more")]);
}

#[test]
fn dropped_hunks_stay_out_of_later_versions_and_change_sets_until_they_are_put_back() {
    let world = world_with_cli();
    let mut lines = vec![(2, "wanted"), (10, "debug"), (20, "trace")];
    let first = world.propose("Greet", &[(CLI, &numbered(&lines))]);

    let without = drop_hunk(&world, &drop_hunk(&world, &first, 10), 20);
    assert_has(&world, &without, &[(2, "wanted")]);
    assert!(without.each("feedback", "text").iter().any(|text| text.contains("-trace\n+line 20")));

    lines.push((28, "more"));
    let next = world.revise(&first, &[(CLI, &numbered(&lines))]);
    assert_has(&world, &next, &[(2, "wanted"), (28, "more")]);
    assert_eq!((&next["left_out"], &next["findings"]), (&json!([CLI]), &json!([])));

    let back = Card(world.cli(&["owner", "put-back", next.id(), CLI]).unwrap());
    assert_has(&world, &back, &lines);
    let pushed = world.approve(&world.newest_after_sync(&drop_hunk(&world, &back, 10))).unwrap();
    merge(&world, &pushed, Merge::Squash);
    assert_eq!(world.propose("Next", &[(LIMITS, "3\n")]).paths(), [LIMITS]);
}

#[test]
fn a_hunk_of_a_renamed_file_is_dropped_and_the_rename_stays() {
    let world = world_with_cli();
    world.git(&["mv", CLI, "main.py"]);
    let first = world.propose("Move", &[("main.py", &numbered(&[(10, "debug")]))]);

    amend(&world, &first, Amendment::DropHunk { path: "main.py".into(), side: Side::Old, line: 10 });
    let next = world.revise(&first, &[("main.py", &numbered(&[(10, "debug"), (20, "more")]))]);

    assert_eq!(next.each("files", "status"), ["renamed"]);
    assert_eq!(world.composed(&next, "main.py").trim_end(), numbered(&[(20, "more")]).trim_end());
}

#[test]
fn dropped_and_left_out_lines_follow_their_file_when_the_agent_renames_it() {
    for is_whole_file in [false, true] {
        let world = world_with_cli();
        let first =
            world.propose("Greet", &[(CLI, &numbered(&[(2, "wanted"), (15, "debug")])), (LIMITS, "3\n")]);
        let kept: &[_] = if is_whole_file {
            world.cli(&["owner", "leave-out", first.id(), CLI]).unwrap();
            &[]
        } else {
            drop_hunk(&world, &first, 15);
            &[(2, "wanted")]
        };

        world.git(&["mv", CLI, "main.py"]);
        world.revise(&first, &[]);
        let next = world.revise(&first, &[(LIMITS, "4\n")]);

        assert_eq!(next.each("files", "status"), ["renamed", "modified"]);
        assert_eq!(world.composed(&next, "main.py").trim_end(), numbered(kept).trim_end());
        assert_eq!(next["left_out"], json!(["main.py"]));
    }
}

#[test]
fn dropped_lines_that_the_agent_rewrites_are_on_the_card_and_must_be_confirmed() {
    let world = world_with_cli();
    let first = world.propose("Greet", &[(CLI, &numbered(&[(2, "wanted"), (15, "debug")]))]);
    drop_hunk(&world, &first, 15);

    world.revise(&first, &[(CLI, &numbered(&[(2, "wanted"), (15, "real work")]))]);
    let next = world.revise(&first, &[(LIMITS, "3\n")]);

    assert_has(&world, &next, &[(2, "wanted"), (15, "real work")]);
    assert_eq!((next.each("findings", "rule"), &next["left_out"]), (vec!["rewritten_drop"], &json!([])));
    assert_eq!(drop_hunk(&world, &next, 15)["findings"], json!([]));
}

#[test]
fn a_line_that_the_owner_deletes_or_restores_stays_so_in_the_checkouts_next_tasks() {
    let agents = numbered(&[(2, "debug\nwanted")]).replace("line 20\n", "");
    for is_merged in [false, true] {
        let world = world_with_cli();
        let first = world.propose("Greet", &[(CLI, &agents)]);
        let pushed = world.approve(&edit(&world, &first, CLI, numbered(&[(2, "wanted")])).unwrap()).unwrap();
        if is_merged {
            merge(&world, &pushed, Merge::Squash);
            world.cli(&["owner", "catch-up", pushed.id()]).unwrap();
        }

        let next = world.propose_with(&["-m", "Next", "--new"], &[(LIMITS, "3\n")]).unwrap();
        let revised = world.revise(&next, &[(LIMITS, "4\n")]);
        assert_eq!((next.paths(), revised.paths()), (vec![LIMITS], vec![LIMITS]), "{is_merged}");
        assert_eq!(revised["left_out"], json!([CLI]));

        world.cli(&["owner", "put-back", revised.id(), CLI]).unwrap();
        assert!(world.composed(&world.revise(&next, &[(LIMITS, "5\n")]), CLI).contains("debug"));
    }
}

#[test]
fn an_undone_edit_that_the_agent_has_copied_must_be_confirmed() {
    let world = world_with_cli();
    let first = world.propose("Greet", &[(CLI, &numbered(&[(2, "timeout 5")]))]);
    edit(&world, &first, CLI, numbered(&[(2, "timeout 30")])).unwrap();
    undo(&world, &world.revise(&first, &[(CLI, &numbered(&[(2, "timeout 30")]))]), 2).unwrap();

    assert_eq!(world.revise(&first, &[(LIMITS, "3\n")]).each("findings", "rule"), ["replaced_edit"]);
    assert_eq!(world.revise(&first, &[(CLI, &numbered(&[(2, "timeout 9")]))])["findings"], json!([]));
}

#[test]
fn a_secret_that_is_edited_out_is_neither_pushed_nor_quoted() {
    let world = world_with_cli();
    let token = fake_token(3);
    let first = world.propose("Log in", &[(CLI, &numbered(&[(2, &format!("token = \"{token}\""))]))]);

    let edited = edit(&world, &first, CLI, numbered(&[(2, "token = read()")])).unwrap();

    assert_eq!(world.approve(&edited).unwrap().state(), "published");
    assert!(
        !world.colleague_git(&["log", "--patch", &format!("origin/{}", edited.branch())]).contains(&token)
    );
    assert_eq!(files_containing(&world.home(), &token), Vec::<std::path::PathBuf>::new());
}

#[test]
fn an_edit_that_cannot_be_made_names_its_cause_and_changes_nothing() {
    let world = world_with_cli();
    std::os::unix::fs::symlink(CLI, world.clone_path().join("link")).unwrap();
    let first = world.propose("Greet", &[(CLI, &numbered(&[(2, "helo")])), ("logo.bin", "\0\u{1}")]);

    for (path, content, cause) in [
        ("CLI.py", &b"a\n"[..], "has no file"),
        ("../cli.py", b"a\n", "climbs out"),
        ("link", b"a\n", "not a text file"),
        ("logo.bin", b"a\n", "not a text file"),
        (CLI, b"f\xfcr\n", "not UTF-8"),
        (CLI, b"a\0\n\0", "UTF-16"),
        (CLI, numbered(&[(2, "helo")]).as_bytes(), "has this text already"),
    ] {
        let refused = edit(&world, &first, path, content).unwrap_err();
        assert!(refused.message.contains(cause), "{path}: {refused:?}");
    }
    assert_eq!(world.show(&first).state(), "pending");
}
