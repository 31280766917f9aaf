//! A repository outlives its folder.

use std::{
    fs,
    path::{Path, PathBuf},
};

use countersign_tests::{Card, Code, Outcome, World, write_file};
use serde_json::{Value, json};

use super::{FIVE_RETRIES, NOTES, THREE_RETRIES, assert_click_refused, propose_retries};

const POLICY: &str = "# Only people deploy.\nblock = [\"deploy/**\"]\n";
const DEPLOY: (&str, &str) = ("deploy/prod.yml", "replicas: 0\n");

fn move_clone(world: &World, to: &str) -> PathBuf {
    fs::create_dir_all(world.path(to).parent().unwrap()).unwrap();
    fs::rename(world.clone_path(), world.path(to)).unwrap();
    world.path(to)
}

fn clone_to(world: &World, to: &str) -> PathBuf {
    world.git_in(world.root(), &["clone", &world.remote_url(), to]);
    world.path(to)
}

fn link(world: &World, clone: &Path) -> Value {
    world.cli_in(clone, &["owner", "link", "."]).unwrap()
}

fn propose_in(world: &World, clone: &Path, options: &[&str], (path, content): (&str, &str)) -> Outcome<Card> {
    write_file(&clone.join(path), content);
    world.cli_in(clone, &[&["propose", "-m", "Retry three times"], options].concat()).map(Card)
}

fn policy_of(world: &World, linked: &Value) -> String {
    let read = world.cli(&["owner", "policy", linked["repository_id"].as_str().unwrap()]).unwrap();
    read["policy"].as_str().unwrap().to_owned()
}

#[track_caller]
fn assert_deploy_is_blocked(world: &World, clone: &Path) {
    let card = propose_in(world, clone, &["--new", DEPLOY.0], DEPLOY).unwrap();
    assert_eq!(world.approve_confirming_all(&card).unwrap_err().code, Code::PolicyBlocked);
}

#[test]
fn a_moved_clone_is_the_same_repository_with_its_rules_cards_and_branches() {
    let world = World::with_gitea().linked();
    world.set_policy(POLICY).unwrap();
    world.cli(&["owner", "access", "payments", "intern", "read"]).unwrap();
    let first = world.publish("Retry three times", &[THREE_RETRIES]);
    let waiting = world.revise(&first, &[NOTES]);
    let clone = move_clone(&world, "code/billing");
    assert!(assert_click_refused(&world, &waiting, Code::RemoteMismatch).hint.contains("new place"));

    let linked = link(&world, &clone);

    assert_eq!(linked["repository_id"], world.repository_id());
    assert_eq!(linked["moved_from"], json!(world.clone_path()));
    assert_eq!(world.show(&waiting)["last_refusal"], Value::Null);
    world.assert_click_publishes(&waiting);
    let update = propose_in(&world, &clone, &["--change-set", first.change_set()], FIVE_RETRIES).unwrap();
    assert_eq!(world.assert_click_publishes(&update).branch(), first.branch());
    assert_eq!(world.forge().pull_requests().len(), 1);
    let intern = propose_in(&world, &clone, &["--new", "--agent", "intern"], DEPLOY);
    assert_eq!(intern.unwrap_err().code, Code::AgentNotAllowed);
    assert_deploy_is_blocked(&world, &clone);
}

#[test]
fn an_agent_in_a_moved_clone_is_told_to_have_it_linked_again() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    let clone = move_clone(&world, "code/payments");
    let mut agent = world.mcp_in(&clone, "claude");

    let refusals = [
        agent.call("publish_changes", json!({ "message": "More" })),
        agent.call("read_change_set", json!({ "change_set_id": card.change_set() })),
        agent.call("read_repository", json!({ "repository_id": world.repository_id() })),
    ];

    for refusal in refusals.map(Result::unwrap_err) {
        assert_eq!(refusal.code, Code::NotLinked, "{refusal:?}");
        assert!(refusal.message.contains("moved") && refusal.hint.contains("link it again"), "{refusal:?}");
    }
    link(&world, &clone);
    assert_eq!(agent.call("read_change_set", json!({})).unwrap()["proposal_id"], card.id());
}

#[test]
fn worktrees_that_move_with_the_clone_keep_their_change_sets() {
    let world = World::with_bare_remote();
    let clone = move_clone(&world, "old/payments");
    link(&world, &clone);
    let worktrees = ["payments/.git/trees/inside", "beside"];
    let cards = worktrees.map(|name| {
        let worktree = world.path("old").join(name);
        world.git_in(&clone, &["worktree", "add", "--detach", worktree.to_str().unwrap()]);
        propose_in(&world, &worktree, &[], THREE_RETRIES).unwrap()
    });
    fs::rename(world.path("old"), world.path("new")).unwrap();
    let clone = world.path("new/payments");
    // One is repaired before the link, and one after.
    world.git_in(&clone, &["worktree", "repair", "../beside"]);

    link(&world, &clone);

    world.git_in(&clone, &["worktree", "repair", ".git/trees/inside"]);
    for (name, card) in worktrees.iter().zip(&cards) {
        let next = propose_in(&world, &world.path("new").join(name), &[], FIVE_RETRIES).unwrap();
        assert_eq!((next.change_set(), &next["version"]), (card.change_set(), &json!(2)), "{name}");
    }
}

#[test]
fn a_fresh_clone_takes_up_the_open_branch_in_the_same_folder_or_another() {
    for folder in ["home/payments", "code/payments"] {
        let world = World::with_bare_remote().linked();
        world.set_policy(POLICY).unwrap();
        let first = world.publish("Retry three times", &[THREE_RETRIES]);
        fs::remove_dir_all(world.clone_path()).unwrap();
        let clone = clone_to(&world, folder);

        assert_eq!(link(&world, &clone)["repository_id"], world.repository_id());

        world.git_in(&clone, &["switch", first.branch()]);
        let update = propose_in(&world, &clone, &["--change-set", first.change_set()], NOTES).unwrap();
        assert_eq!(world.assert_click_publishes(&update).paths(), [NOTES.0, THREE_RETRIES.0]);
        assert_deploy_is_blocked(&world, &clone);
    }
}

#[test]
fn a_clone_over_ssh_is_the_repository_that_was_cloned_over_http() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    fs::remove_dir_all(world.clone_path()).unwrap();
    let clone = clone_to(&world, "code/payments");
    let over_ssh = format!("git@127.0.0.1:{}.git", world.forge().repository());
    world.git_in(&clone, &["remote", "set-url", "origin", &over_ssh]);

    assert_eq!(link(&world, &clone)["repository_id"], world.repository_id());

    world.assert_click_publishes(&card);
}

#[test]
fn a_moved_clone_with_no_remote_is_known_by_its_history() {
    let world = World::with_bare_remote();
    world.git(&["remote", "remove", "origin"]);
    world.link();
    world.set_policy(POLICY).unwrap();
    let first = world.approve(&propose_retries(&world)).unwrap();
    let clone = move_clone(&world, "code/billing");

    assert_eq!(link(&world, &clone)["repository_id"], world.repository_id());

    let update = propose_in(&world, &clone, &["--change-set", first.change_set()], FIVE_RETRIES).unwrap();
    world.approve(&update).unwrap();
    assert_eq!(world.git_in(&clone, &["rev-parse", first.branch()]), update.oid());
    assert_deploy_is_blocked(&world, &clone);
}

#[test]
fn a_fresh_clone_that_has_lost_its_remote_keeps_the_policy() {
    let world = World::with_bare_remote().linked();
    world.set_policy(POLICY).unwrap();
    let clone = move_clone(&world, "code/payments");
    world.git_in(&clone, &["remote", "remove", "origin"]);

    assert_eq!(policy_of(&world, &link(&world, &clone)), POLICY);

    world.git_in(&clone, &["remote", "add", "origin", &world.remote_url()]);
    assert_eq!(link(&world, &clone)["repository_id"], world.repository_id());
}

#[test]
fn another_project_in_the_old_folder_does_not_take_the_repository_over() {
    let world = World::with_bare_remote().linked();
    world.set_policy(POLICY).unwrap();
    let card = propose_retries(&world);
    let clone = move_clone(&world, "code/payments");
    world.git_in(world.root(), &["init", "home/payments"]);
    world.commit("Start another project", &[NOTES]);
    assert_eq!(
        world.propose_with(&["-m", "Too early"], &[FIVE_RETRIES]).unwrap_err().code,
        Code::BaseNotOnTarget
    );

    let other = link(&world, &world.clone_path());

    assert_ne!(other["repository_id"], world.repository_id());
    assert_eq!(policy_of(&world, &other), "");
    assert_eq!(link(&world, &clone)["repository_id"], world.repository_id());
    world.assert_click_publishes(&card);
}

#[test]
fn a_second_clone_starts_from_the_rules_of_the_first() {
    let world = World::with_bare_remote().linked();
    world.set_policy(POLICY).unwrap();
    world.cli(&["owner", "access", "payments", "intern", "none"]).unwrap();
    world.cli(&["owner", "commits", "payments", "--sign-off", "--email", "me@private.invalid"]).unwrap();
    world.cli(&["owner", "grant", "add", "payments", "agent"]).unwrap();
    let clone = clone_to(&world, "second");

    let second = link(&world, &clone);

    assert_ne!(second["repository_id"], world.repository_id());
    assert_eq!((policy_of(&world, &second).as_str(), &second["policy_from"]), (POLICY, &json!(["payments"])));
    let commits = world.cli(&["owner", "commits", "second"]).unwrap();
    assert_eq!(
        (&commits["sign_off"], &commits["committer"]["email"]),
        (&json!(true), &json!("me@private.invalid"))
    );
    assert_eq!(
        propose_in(&world, &clone, &["--agent", "intern"], NOTES).unwrap_err().code,
        Code::AgentNotAllowed
    );
    assert_eq!(propose_in(&world, &clone, &["--agent", "agent"], NOTES).unwrap()["grant"], Value::Null);
    assert_deploy_is_blocked(&world, &clone);
    world.assert_click_publishes(&propose_retries(&world));
}

#[test]
fn where_the_clones_of_a_destination_differ_the_strictest_of_each_rule_holds() {
    let world = World::with_bare_remote().linked();
    let check = |run: &str| format!("[[checks]]\nname = 'test'\nrun = '{run}'\n");
    let first = "block = ['keys/**', '!deploy/prod.yml']\n[rules]\nci = 'off'\nsymlink = 'off'\n";
    world.set_policy(&format!("{first}{}", check("make test"))).unwrap();
    link(&world, &clone_to(&world, "second"));
    let second = "target = 'exact'\nblock = ['deploy/**']\n[rules]\nsymlink = 'off'\nexecutable = 'block'\n";
    write_file(&world.path("second.toml"), format!("{second}{}", check("make check")));
    world.cli(&["owner", "policy", "second", "--set", world.path("second.toml").to_str().unwrap()]).unwrap();
    let third = clone_to(&world, "third");

    link(&world, &third);

    let listed = world.mcp_in(&third, "claude").call("list_repositories", json!({})).unwrap();
    let policy = Card(listed["repositories"][0]["policy"].clone());
    assert_eq!((policy.text("target"), &policy["block"]), ("exact", &json!(["keys/**", "deploy/**"])));
    assert_eq!(policy["rules"], json!({ "ci": "confirm", "symlink": "off", "executable": "block" }));
    assert_eq!(policy.each("checks", "run"), ["make test", "make check"]);
}

#[test]
fn a_clone_that_is_pointed_at_a_linked_destination_takes_on_its_rules() {
    let world = World::with_bare_remote().linked();
    world.link_copy("client");
    world.set_policy(POLICY).unwrap();
    let clone = world.user_home().join("client");
    world.git_in(&clone, &["remote", "set-url", "origin", &world.remote_url()]);

    link(&world, &clone);

    assert_deploy_is_blocked(&world, &clone);
}

#[test]
fn a_remote_folder_that_is_named_without_its_git_suffix_is_the_same_destination() {
    let world = World::with_bare_remote().linked();
    world.set_policy(POLICY).unwrap();
    let clone = clone_to(&world, "second");
    world.git_in(&clone, &["remote", "set-url", "origin", world.remote_url().trim_end_matches(".git")]);

    assert_eq!(policy_of(&world, &link(&world, &clone)), POLICY);
}
