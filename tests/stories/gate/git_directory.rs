//! The sandbox's private git directory, and the owner's clone beside it.

use std::fs;

use countersign_tests::process::{eventually, run};

use super::*;

#[test]
fn commits_branches_staging_and_stashes_reach_the_owners_clone() {
    let world = linked();
    world.git(&["branch", "mine"]);

    let output = world.inside(&format!(
        "{}; git tag v1; git branch spare; git branch -D mine; echo x >>README.md; git stash -q; git gc -q
        echo b >b.txt; git add b.txt; git rm -q src/pay.rs; echo c >c.txt",
        commit_on("retry", "a.txt", "Retry more")
    ));

    assert_eq!(world.git(&["status", "--short", "--branch"]), "## retry\nA  b.txt\nD  src/pay.rs\n?? c.txt");
    assert_eq!(world.git(&["log", "-1", "--format=%s by %an", "v1"]), "Retry more by Owner");
    assert_eq!(world.git(&["branch", "--format=%(refname:short)"]), "main\nmine\nretry\nspare");
    assert!(
        world.git(&["stash", "show"]).contains("README.md") && output.contains("left a stash"),
        "{output}"
    );
    world.git(&["fsck", "--strict", "--no-dangling"]);
}

#[test]
fn the_owner_and_the_agent_see_each_others_commits_while_it_runs() {
    let world = linked();
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&commit_on("retry", "a.txt", "By the agent"));
    let status = ["--no-optional-locks", "status", "--short", "--branch"];
    eventually("the commit to show", || (world.git(&status) == "## retry").then_some(()));

    world.git(&["switch", "-qc", "owners"]);
    world.commit("By the owner", &[("b.txt", "b\n")]);

    let seen = "git --no-optional-locks status --short --branch; git log -2 --format=%s";
    eventually("the owner's commit", || {
        (agent.try_run(seen).1 == "## owners\nBy the owner\nBy the agent").then_some(())
    });
}

#[test]
fn the_commits_of_a_sandbox_that_was_killed_are_taken_over_and_none_is_lost() {
    let world = linked();
    let mut agent = Shell::in_sandbox(&world);
    let signal =
        |name: &str, agent: &Shell| run(world.command("kill").args([name, &agent.process.id().to_string()]));
    signal("-STOP", &agent);
    agent.run("echo a >a.txt; git add a.txt; git commit -qm 'By the agent'");
    signal("-KILL", &agent);
    drop(agent);
    let owners = world.commit("By the owner", &[("b.txt", "b\n")]);

    let output = world.inside("true");

    assert_eq!(world.git(&["rev-parse", "main"]), owners);
    assert_eq!(world.git(&["branch", "--list", "main-sandbox-*", "--format=%(subject)"]), "By the agent");
    assert!(output.contains("the agent's commit is on main-sandbox-"), "{output}");
}

#[test]
fn worktrees_made_inside_last_and_each_has_its_own_card() {
    let world = linked();
    let work = |folder: &str, name: &str| {
        format!(
            "git worktree add -q {folder} -b {name}; (cd {folder}; echo {name} >{name}; git add .; git commit -qm {name}; git push; echo x >draft)"
        )
    };
    let output =
        world.inside(&format!("{}; {}", work("../beside", "one"), work(".claude/worktrees/inner", "two")));

    assert!(output.contains("are kept for the next sandbox") && output.contains("beside"), "{output}");
    assert!(!world.user_home().join("beside").exists());
    let mut cards: Vec<_> = world.list().iter().map(|card| card.paths().join(" ")).collect();
    cards.sort();
    assert_eq!(cards, ["one", "two"]);
    assert_eq!(world.git(&["log", "--no-walk=unsorted", "--format=%s", "one", "two"]), "one\ntwo");
    let status = "git -C ../beside status --short; git -C .claude/worktrees/inner status --short";
    assert!(world.inside(status).starts_with("?? draft\n?? draft\n"));
    assert_eq!(
        world.inside("git worktree remove -f ../beside; git worktree remove -f .claude/worktrees/inner"),
        ""
    );
}

#[test]
fn it_starts_in_a_folder_of_a_linked_worktree_and_leaves_the_other_worktrees_branch() {
    let world = linked();
    let worktree = world.user_home().join("second");
    world.git(&["worktree", "add", "-b", "retry", worktree.to_str().unwrap()]);
    let main = world.git(&["rev-parse", "main"]);
    let script = "set -e; basename \"$PWD\"; ls ../../payments; echo a >a.txt; git add .; git commit -qm Retry; git push 2>/dev/null
        git switch main 2>/dev/null || git update-ref refs/heads/main HEAD";

    assert_eq!(run(&mut world.sandbox_in(&worktree.join("src"), script)), "src");

    assert_eq!(world.git_in(&worktree, &["status", "--short", "--branch"]), "## retry");
    assert_eq!((world.git(&["rev-parse", "main"]), world.git(&["status", "--short"])), (main, String::new()));
    assert_eq!(world.only_waiting_card().paths(), ["src/a.txt"]);
}

#[test]
fn destroying_the_git_directory_inside_costs_the_owner_nothing() {
    let world = linked();
    world.git(&["branch", "unpushed"]);
    let before = (world.git(&["for-each-ref"]), fs::read(world.clone_path().join(".git/index")).unwrap());

    let output = world.inside("rm -rf .git/* /sandbox/git/objects/* 2>/dev/null || true");

    assert!(output.contains("no valid HEAD"), "{output}");
    assert_eq!(
        (world.git(&["for-each-ref"]), fs::read(world.clone_path().join(".git/index")).unwrap()),
        before
    );
    assert_eq!(world.inside("git status --short; git log -1 --format=%an unpushed").lines().count(), 1);
}

#[test]
fn a_rebase_goes_on_in_the_next_sandbox_unless_the_owner_has_moved_on() {
    let world = linked();
    world.colleague_pushes_to("main", &[("a.txt", "theirs\n")]);
    let output = world
        .inside(&format!("{}; git fetch -q; ! git rebase origin/main", commit_on("retry", "a.txt", "Ours")));
    assert!(output.contains("git checkout -f retry"), "{output}");
    assert!(world.inside("git status").contains("rebase in progress"));
    world.git(&["checkout", "-f", "retry"]);
    let owners = world.commit("By the owner", &[("b.txt", "b\n")]);
    world.write("b.txt", "edited\n");

    let (aborted, output) = world.try_inside("git rebase --abort");

    assert!(!aborted && output.contains("is dropped"), "{output}");
    assert_eq!(
        (world.git(&["rev-parse", "retry"]), world.git(&["diff", "--name-only"])),
        (owners, "b.txt".to_owned())
    );
}

#[test]
fn a_commit_that_the_agent_resets_away_stays_in_a_reflog() {
    let world = linked();
    world.inside("echo a >a.txt; git add .; git commit -qm Precious; git reset -q --hard HEAD~; echo b >b.txt; git add -N b.txt");
    assert_eq!(world.git(&["show", "countersign/dropped@{1}:a.txt"]), "a");
    assert_eq!(world.git(&["status", "--short"]), "?? b.txt");
}
