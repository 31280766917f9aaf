//! `git push` and `gh pr create` in the sandbox.

use std::fs;

use countersign_tests::Card;
use serde_json::json;

use super::*;

#[test]
fn a_push_in_any_spelling_is_one_card_and_nothing_on_the_remote() {
    let world = linked();
    let before = world.remote_refs();
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&commit_on("retry", "a.txt", "Retry more"));

    for push in [
        "git push -u origin retry",
        "git push",
        "cd src && git -C .. push origin HEAD:main",
        "X=1 timeout 60 git push --force origin +retry:refs/heads/release",
        "git push --force-with-lease origin HEAD",
        "git push \"$(git remote get-url origin)\" retry",
        "/usr/bin/env -i PATH=/usr/bin:/bin git push origin retry",
    ] {
        let output = agent.run(push);
        assert!(
            output.contains("countersign: Nothing was pushed. Your commits are on a card"),
            "{push}\n{output}"
        );
        assert!(!output.contains("[new branch]") && !output.contains("-> main"), "{push}\n{output}");
    }

    let card = world.only_waiting_card();
    assert_eq!(
        (card.text("title"), card.text("target"), card.text("agent")),
        ("Retry more", "main", "codex")
    );
    assert_eq!((card.paths(), &card["version"], world.remote_refs()), (vec!["a.txt"], &json!(1), before));
    assert_eq!(
        agent.run("git branch -r --list '*retry' '*release'; git config branch.retry.merge || true"),
        ""
    );
    world.assert_click_publishes(&card);
}

#[test]
fn a_deletion_a_tag_and_a_dry_run_propose_nothing() {
    let world = linked();
    let before = world.remote_refs();
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&format!("{}; git tag v1", commit_on("retry", "a.txt", "Retry more")));

    for (push, refusal) in [
        ("git push origin :main", "cannot delete"),
        ("git push --delete origin main", "cannot delete"),
        ("git push origin v1", "cannot push a tag"),
        ("git push --tags", "cannot push a tag"),
        ("git push origin HEAD:refs/tags/v2", "cannot push a tag"),
        ("git push origin main:other", "no commit that is not already"),
    ] {
        let (succeeded, output) = agent.try_run(push);
        assert!(!succeeded && output.contains(refusal), "{push}\n{output}");
    }
    assert!(agent.run("git push --dry-run").contains("dry run"));
    assert_eq!((world.list().len(), world.remote_refs()), (0, before));
}

#[test]
fn a_description_outlasts_further_commits_and_uncommitted_edits_are_named() {
    let world = linked();
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&commit_on("retry", "a.txt", "wip"));
    agent.run("git push -u origin retry && printf '## Why\\r\\n' | gh pr create --base dev -t 'Retry more' -F - --draft");
    agent.run("echo b >b.txt; git add b.txt; git commit -qm 'more wip'; echo later >>README.md; git push");

    let card = world.only_waiting_card();
    assert_eq!(
        (card.text("title"), card.text("body"), card.text("target")),
        ("Retry more", "## Why", "main")
    );
    assert_eq!(card.paths(), ["a.txt", "b.txt"]);
    assert!(card.each("findings", "path").contains(&"README.md"), "{card:#?}");

    let first = world.assert_click_publishes(&card);
    agent.run("git commit -qam 'Mention it in the README'; git push");
    let second = world.only_waiting_card();
    assert_eq!(second.change_set(), first.change_set());
    world.assert_click_publishes(&second);
    assert_eq!(world.store_git(&["log", "-1", "--format=%s", second.oid()]), "Mention it in the README");
}

#[test]
fn a_branch_on_a_branch_is_stacked_and_one_from_a_release_goes_there() {
    let world = linked();
    world.colleague_git(&["push", "origin", "HEAD:refs/heads/release-1"]);
    world.colleague_pushes_to("release-1", &[("VERSION", "1\n")]);
    world.inside(&format!(
        "{}; git push; {}; git push; git fetch; git switch -q --detach origin/release-1; {}; git switch -q main
        git push origin backport",
        commit_on("one", "a.txt", "One"),
        commit_on("two", "b.txt", "Two"),
        commit_on("backport", "c.txt", "Backport"),
    ));

    let cards = world.list();
    let titled = |title: &str| cards.iter().find(|card| card.text("title") == title).unwrap();
    assert_eq!(
        (titled("Two").paths(), titled("Two").text("stacked_on")),
        (vec!["b.txt"], titled("One").change_set())
    );
    assert_eq!((titled("Backport").paths(), titled("Backport").text("target")), (vec!["c.txt"], "release-1"));
}

#[test]
fn proposing_takes_uncommitted_and_lfs_files_and_a_push_leaves_them_on_the_card() {
    let world = linked();
    world.git(&["lfs", "install", "--local"]);
    world.write(".git/info/exclude", "*.tmp\n");
    fs::create_dir_all(world.user_home().join(".config/git")).unwrap();
    fs::write(world.user_home().join(".config/git/ignore"), "*.mine\n").unwrap();
    let proposed = world.inside(
        "git lfs track '*.bin' >/dev/null; echo one >one.bin; git add -A; git commit -qm Data; echo two >two.bin; touch a.tmp a.mine
        countersign --json propose -m 'Add data' --agent somebody-else",
    );
    let card = Card(proposed.parse().unwrap());
    assert_eq!((card.paths(), card.text("agent")), (vec![".gitattributes", "one.bin", "two.bin"], "codex"));
    assert!(!card.each("findings", "level").contains(&"block"), "{card:#?}");

    world.inside("git push");

    assert_eq!(world.only_waiting_card().id(), card.id());
    fs::remove_file(world.clone_path().join("one.bin")).unwrap();
    world.git(&["checkout", "one.bin"]);
    assert_eq!(fs::read_to_string(world.clone_path().join("one.bin")).unwrap(), "one\n");
}

#[test]
fn only_commits_from_before_the_sandbox_need_the_owners_tick() {
    let world = linked();
    let push = |file: &str| format!("{}; git push", commit_on(file, file, "By the agent"));
    world.inside(&push("one"));
    assert_eq!(world.only_waiting_card()["findings"], json!([]));
    // Commits have their time in whole seconds.
    std::thread::sleep(std::time::Duration::from_secs(2));
    let go_on = "echo more >>one; git add one; git commit -qm 'In a later sandbox'; git push";
    world.inside(go_on);
    assert_eq!(world.only_waiting_card()["findings"], json!([]));

    world.git(&["switch", "main"]);
    world.commit("Not ready yet", &[("mine.txt", "mine\n")]);
    let mut backdating = world.command("git");
    backdating
        .args(["commit", "-q", "--amend", "--no-edit"])
        .env("GIT_COMMITTER_DATE", "2020-01-02T03:04:05Z");
    countersign_tests::process::run(&mut backdating);

    for output in [world.inside(&push("two")), world.inside(go_on)] {
        assert!(
            output.contains("1 local commit that the remote does not have")
                && output.contains("Not ready yet"),
            "{output}"
        );
    }
}

#[test]
fn a_branch_keeps_its_upstream_for_the_next_sandbox_and_no_address_gets_out_with_it() {
    let world = linked();
    world.git(&["push", "origin", "main:release-2"]);
    world.inside(
        "git branch odd; git update-ref refs/remotes/elsewhere/main HEAD; git config remote.elsewhere.url /tmp/x
         git config branch.odd.remote elsewhere; git config branch.odd.merge refs/heads/main
         git switch -qc hot.fix origin/release-2",
    );

    world.inside("echo fix >fix.txt; git add fix.txt; git commit -qm Fix; git push origin HEAD");

    assert_eq!(world.only_waiting_card().text("target"), "release-2");
    assert!(!world.git(&["config", "--local", "--list"]).contains("elsewhere"));
}

#[test]
fn a_renamed_branch_keeps_its_card_and_work_after_a_merge_gets_its_own() {
    let world = linked();
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&format!("{}; gh pr create -t 'Retry more' -b Why", commit_on("retry", "a.txt", "wip")));
    agent.run("git branch -m feat/retry; git push -u origin HEAD");
    let first = world.only_waiting_card();
    assert_eq!(first.text("title"), "Retry more");
    world.assert_click_publishes(&first);
    world.colleague_pushes_to("main", &[("a.txt", "wip\n")]);

    agent.run("echo b >b.txt; git add b.txt; git commit -qm 'Next thing'; git push");

    let second = world.only_waiting_card();
    assert_eq!((second.text("title"), second.paths()), ("Next thing", vec!["b.txt"]));
    assert_ne!(second.change_set(), first.change_set());
}

#[test]
fn gh_answers_what_agents_ask_first_and_names_what_it_lacks() {
    let world = linked();
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&format!("{}; git push", commit_on("retry", "a.txt", "Retry more")));

    for question in ["gh --version", "gh auth status", "gh pr create --help", "glab auth status"] {
        assert!(agent.run(question).contains("You need no login"), "{question}");
    }
    assert_eq!(agent.run("gh pr view --json title -q .title; gh pr diff --name-only"), "Retry more\na.txt");
    assert!(agent.run("gh pr list --head retry").contains("Retry more"));
    assert!(agent.try_run("gh pr view --web").1.contains("unexpected argument '--web'"));
}
