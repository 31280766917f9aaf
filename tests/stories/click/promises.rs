//! Promises 1 to 4 and 9. `idempotency` tests promise 5, and `token` promise 6.

use std::fs;

use countersign_tests::{Code, World, write_script};

use super::{FIVE_RETRIES, NOTES, THREE_RETRIES, assert_click_refused, propose_retries};

/// Fills the clone with what must stay in it, and with settings that would leak it to a plain `git push`.
/// Returns the OIDs of the private objects.
fn keep_private_work(world: &World) -> Vec<String> {
    world.git(&["switch", "--create", "private"]);
    let private = world.commit("Keep a diary", &[("diary.txt", "Dear diary\n")]);
    world.git(&["switch", "--create", "elsewhere", "main"]);
    world.git(&["push", "--set-upstream", "origin", "elsewhere"]);
    let unpushed = world.commit("Not ready yet", &[("draft.txt", "Half an idea\n")]);
    world.git(&["switch", "main"]);
    world.git(&["tag", "--annotate", "--message", "Not announced yet", "v1.0"]);
    world.git(&["config", "push.followTags", "true"]);
    world.git(&["config", "push.default", "matching"]);
    vec![private, unpushed, world.git(&["rev-parse", "v1.0"])]
}

fn install_hooks(world: &World) {
    for hook in ["pre-push", "pre-commit", "commit-msg", "reference-transaction", "post-index-change"] {
        let record = format!("echo {hook} >>'{}'", world.path("hooks-that-ran").display());
        write_script(&world.clone_path().join(".git/hooks").join(hook), &record);
    }
}

#[test]
fn what_was_shown_is_what_is_pushed() {
    let world = World::with_bare_remote().linked();
    let base = world.remote_tip("main").unwrap();
    let mistake = world.commit("Add a key by mistake", &[("key.txt", "not for the remote\n")]);
    let key = world.git(&["rev-parse", "HEAD:key.txt"]);
    world.git(&["rm", "key.txt"]);
    world.commit("Remove the key, and take notes", &[NOTES]);
    let card = propose_retries(&world);
    let shown = world.cli_text(&["show", card.id(), "--patch"]);

    world.write(FIVE_RETRIES.0, FIVE_RETRIES.1);
    world.write("afterthought.txt", "Written after the card was drawn\n");
    world.assert_click_publishes(&card);

    assert_eq!(world.colleague_git(&["rev-list", &format!("{base}..{}", card.oid())]), card.oid());
    let pushed = world.colleague_git(&["diff", "--name-only", &base, card.oid()]);
    assert_eq!(pushed.lines().collect::<Vec<_>>(), ["NOTES.md", "src/limits.rs"]);
    assert_eq!(card.paths(), ["NOTES.md", "src/limits.rs"]);
    let changed_lines = |patch: &str| -> Vec<String> {
        let patch = &patch[patch.find("diff --git").unwrap()..];
        patch.lines().filter(|line| line.starts_with(['+', '-'])).map(str::to_owned).collect()
    };
    assert_eq!(changed_lines(&shown), changed_lines(&world.colleague_git(&["diff", &base, card.oid()])));
    let objects = objects_of_bare_remote(&world);
    assert!(objects.contains(card.oid()) && !objects.contains(&mistake) && !objects.contains(&key));
}

#[test]
fn one_ref_moves() {
    let world = World::with_gitea();
    keep_private_work(&world);
    let backup = world.path("backup.git").to_str().unwrap().to_owned();
    world.git(&["init", "--bare", &backup]);
    world.git(&["remote", "add", "backup", &backup]);
    world.git(&["config", "remote.pushDefault", "backup"]);
    install_hooks(&world);
    let mut expected = world.remote_refs();
    let clone = world.clone_fingerprint();
    world.link();
    assert_eq!(world.clone_fingerprint(), clone);
    world.write(THREE_RETRIES.0, THREE_RETRIES.1);
    let clone = world.clone_fingerprint();

    let card = world.publish("Retry three times", &[]);

    expected.insert(card.full_branch(), card.oid().to_owned());
    assert_eq!(world.remote_refs(), expected);
    assert!(world.refs_of(&backup).is_empty());
    assert!(!world.path("hooks-that-ran").exists());
    assert_eq!(world.clone_fingerprint(), clone);
}

#[test]
fn no_private_object_reaches_the_remote_even_unreferenced() {
    let world = World::with_bare_remote();
    let private = keep_private_work(&world);
    world.link();

    let card = world.publish("Retry three times", &[THREE_RETRIES]);

    let objects = objects_of_bare_remote(&world);
    assert!(objects.contains(card.oid()));
    assert!(!private.iter().any(|oid| objects.contains(oid)));
}

fn objects_of_bare_remote(world: &World) -> String {
    world.git_in(world.remote_url().as_ref(), &["cat-file", "--batch-all-objects", "--batch-check"])
}

#[test]
fn nobodys_commit_is_lost() {
    let world = World::with_bare_remote().linked();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let second = world.revise(&first, &[FIVE_RETRIES]);
    let theirs = world.colleague_pushes_to(first.branch(), &[NOTES]);

    assert_click_refused(&world, &second, Code::BranchMoved);
    // Having seen the new tip does not renew the lease.
    world.sync();
    assert_click_refused(&world, &second, Code::BranchMoved);

    let third = world.revise(&second, &[]);
    world.assert_click_publishes(&third);
    assert_eq!(world.colleague_git(&["rev-parse", &format!("{}^", third.oid())]), theirs);
    for (path, content) in [NOTES, FIVE_RETRIES] {
        assert_eq!(world.colleague_git(&["show", &format!("{}:{path}", third.oid())]), content.trim_end());
    }
}

#[test]
fn a_branch_that_someone_else_created_first_is_not_overwritten() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    world.colleague_git(&["push", "origin", &format!("origin/main:{}", card.full_branch())]);

    assert_click_refused(&world, &card, Code::BranchTaken);
}

#[test]
fn the_click_rechecks_everything() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    let set_access =
        |level| world.cli(&["owner", "access", world.repository_id(), card.text("agent"), level]).unwrap();

    // All of it changes after the card was drawn. Each repair uncovers the next refusal.
    set_access("read");
    world.git(&["config", "remote.origin.pushurl", world.path("elsewhere.git").to_str().unwrap()]);
    world.forge().set_write_access(false);
    world.colleague_pushes_to("main", &[FIVE_RETRIES]);
    world.set_policy(r#"block = ["src/**"]"#).unwrap();

    assert_click_refused(&world, &card, Code::AgentNotAllowed);
    set_access("propose");
    assert_click_refused(&world, &card, Code::RemoteMismatch);
    world.git(&["config", "--unset", "remote.origin.pushurl"]);
    assert_click_refused(&world, &card, Code::PermissionDenied);
    world.forge().set_write_access(true);
    assert_click_refused(&world, &card, Code::TargetMoved);
    let card = world.show(&card);
    assert_click_refused(&world, &card, Code::PolicyBlocked);
    assert_eq!(world.forge().pull_requests(), []);
    world.set_policy("").unwrap();

    assert!(world.assert_click_publishes(&card)["last_refusal"].is_null());
}

#[test]
fn the_owners_checkout_is_left_as_it_was() {
    let world = World::with_bare_remote();
    keep_private_work(&world);
    world.write("README.md", "Put aside\n");
    world.git(&["stash"]);
    world.write("staged.txt", "As staged\n");
    world.git(&["add", "staged.txt"]);
    world.write("staged.txt", "Edited since\n");
    world.write("untracked.txt", "New\n");
    world.write(".env", "IGNORED=1\n");
    fs::remove_file(world.clone_path().join("src/pay.rs")).unwrap();
    install_hooks(&world);
    let before = world.clone_fingerprint();

    world.link();
    let card = world.propose("Tidy up", &[]);
    world.colleague_pushes_to("main", &[NOTES]);
    world.sync();
    world.assert_click_publishes(&card);
    world.sync();

    assert_eq!(card.paths(), ["src/pay.rs", "staged.txt", "untracked.txt"]);
    assert_eq!(world.clone_fingerprint(), before);
    assert!(!world.path("hooks-that-ran").exists());
}
