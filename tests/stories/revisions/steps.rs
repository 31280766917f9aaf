//! Steps that several of these stories share.

use std::{fs, path::Path};

use countersign_tests::{Card, Code, Outcome, World, write_file};
use serde_json::json;

pub const CLI: &str = "cli.py";
pub const LIMITS: &str = "src/limits.rs";

pub fn linked() -> World {
    World::with_bare_remote().linked()
}

pub fn without_remote() -> World {
    let world = World::with_bare_remote();
    world.git(&["remote", "remove", "origin"]);
    world.linked()
}

#[track_caller]
pub fn refusal<T: std::fmt::Debug>(outcome: Outcome<T>) -> Code {
    outcome.unwrap_err().code
}

pub fn parents(world: &World, card: &Card) -> String {
    world.store_git(&["show", "--no-patch", "--format=%P", card.oid()])
}

pub fn read(world: &World, path: &str) -> String {
    fs::read_to_string(world.clone_path().join(path)).unwrap()
}

/// Runs an `owner` command that takes a card and returns one.
pub fn owner(world: &World, command: &str, card: &Card) -> Outcome<Card> {
    world.cli(&["owner", command, card.id()]).map(Card)
}

/// Proposes a checkout, with its branch to go into the clone.
pub fn propose_natively(world: &World, checkout: &Path, files: &[(&str, &str)]) -> Card {
    files.iter().for_each(|(path, content)| write_file(&checkout.join(path), content));
    let card = Card(world.cli_in(checkout, &["propose", "-m", "Retry"]).unwrap());
    let pinned = json!({
        "repository_id": world.repository_id(),
        "change_set_id": card.change_set(),
        "expected_change_set_version": card["version"],
        "expected_composition_oid": card.oid(),
        "idempotency_key": card.oid(),
    });
    Card(world.mcp_in(checkout, "codex").call("propose_native_publication", pinned).unwrap())
}

/// Publishes the card as a fast-forward. Returns the pull request's diff, as `path: last line` for each file.
#[track_caller]
pub fn pushed_diff(world: &World, card: &Card) -> Vec<String> {
    let before = world.remote_tip(card.branch());
    assert_eq!(world.approve_confirming_all(card).unwrap().state(), "published");
    let branch = format!("origin/{}", card.branch());
    let parent = card["parent"]["proposal_id"].as_str().map(|id| Card(world.cli(&["show", id]).unwrap()));
    let base = parent.as_ref().map_or(card.text("target"), Card::branch);
    let changed = world.colleague_git(&["diff", "--name-only", &format!("origin/{base}...{branch}")]);
    assert_eq!(changed.lines().collect::<Vec<_>>(), card.paths(), "the card shows another diff");
    if let Some(before) = before {
        world.store_git(&["merge-base", "--is-ancestor", &before, card.oid()]);
    }
    let describe = |path| format!("{path}: {}", world.composed(card, path).lines().last().unwrap());
    changed.lines().map(describe).collect()
}

/// A colleague runs git on the card's branch, and pushes the result over it.
pub fn colleague_rewrites(world: &World, card: &Card, commands: &[&[&str]]) {
    world.colleague_git(&["checkout", "--detach", &format!("origin/{}", card.branch())]);
    for command in commands {
        world.colleague_git(command);
    }
    world.colleague_git(&["push", "--force", "origin", &format!("HEAD:{}", card.full_branch())]);
    world.sync();
}

#[derive(Clone, Copy, Debug)]
pub enum Merge {
    Commit,
    Squash,
    Rebase,
}

/// A colleague merges the card's branch into the target, and leaves the branch there.
pub fn merge_unseen(world: &World, card: &Card, how: Merge) {
    let branch = format!("origin/{}", card.branch());
    world.colleague_git(&["checkout", "--detach", "origin/main"]);
    match how {
        Merge::Commit => world.colleague_git(&["merge", "--no-ff", "--no-edit", &branch]),
        Merge::Rebase => world.colleague_git(&["cherry-pick", "-x", &format!("HEAD..{branch}")]),
        Merge::Squash => {
            world.colleague_git(&["merge", "--squash", &branch]);
            world.colleague_git(&["commit", "--message", "Squashed"])
        }
    };
    world.colleague_git(&["push", "origin", "HEAD:main"]);
}

pub fn delete_branch(world: &World, card: &Card) {
    world.colleague_git(&["push", "origin", "--delete", card.branch()]);
    world.sync();
}

pub fn merge(world: &World, card: &Card, how: Merge) {
    merge_unseen(world, card, how);
    delete_branch(world, card);
}

/// A file of 30 numbered lines, with some replaced.
pub fn numbered(replaced: &[(usize, &str)]) -> String {
    let line = |number| {
        replaced
            .iter()
            .find(|(at, _)| *at == number)
            .map_or(format!("line {number}\n"), |(_, text)| format!("{text}\n"))
    };
    (1..=30).map(line).collect()
}

/// A linked world whose `main` has [`numbered`] lines in `cli.py`.
pub fn with_numbered_file() -> World {
    let world = World::with_bare_remote();
    world.colleague_pushes_to("main", &[(CLI, &numbered(&[]))]);
    world.git(&["pull", "--quiet"]);
    world.linked()
}

pub fn propose_new(world: &World, title: &str, files: &[(&str, &str)]) -> Card {
    world.propose_with(&["-m", title, "--new"], files).unwrap()
}

/// Returns the added and removed lines of a card's diff.
pub fn changed_lines(world: &World, card: &Card) -> Vec<String> {
    let diff = world.store_git(&["diff", "--unified=0", card.text("base_oid"), card.oid()]);
    let is_change =
        |line: &&str| line.starts_with(['+', '-']) && !line.starts_with("+++") && !line.starts_with("---");
    diff.lines().filter(is_change).map(str::to_owned).collect()
}

pub fn to_confirm(card: &Card) -> Vec<&str> {
    let findings = card.each("findings", "rule").into_iter().zip(card.each("findings", "level"));
    findings.filter(|(_, level)| *level == "confirm").map(|(rule, _)| rule).collect()
}

/// Returns the message of the card's first finding under this rule.
#[track_caller]
pub fn finding<'a>(card: &'a Card, rule: &str) -> &'a str {
    let position = card.each("findings", "rule").iter().position(|found| *found == rule);
    card.each("findings", "message")
        [position.unwrap_or_else(|| panic!("no {rule} in {:#}", card["findings"]))]
}

#[track_caller]
pub fn assert_is_the_checkout(world: &World, card: &Card) {
    world.git(&["add", "--all"]);
    assert_eq!(
        world.store_git(&["rev-parse", &format!("{}^{{tree}}", card.oid())]),
        world.git(&["write-tree"])
    );
    world.git(&["reset", "--quiet"]);
}
