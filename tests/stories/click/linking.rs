//! Linking clones as people really have them.

use std::{fs, net::TcpListener, thread};

use countersign_tests::{Code, Outcome, World, files_containing};

use super::{NOTES, THREE_RETRIES, propose_retries};

fn link(world: &World, options: &[&str]) -> Outcome {
    world.cli(&[&["owner", "link", "."], options].concat())
}

fn clone_again(world: &World, options: &[&str]) {
    let clone = world.clone_path();
    let url = world.remote_url();
    fs::remove_dir_all(&clone).unwrap();
    world.git_in(world.root(), &[&["clone"], options, &[&url, clone.to_str().unwrap()]].concat());
}

#[test]
fn a_forge_needs_a_token_that_works() {
    let world = World::with_gitea();
    assert_eq!(link(&world, &["--provider", "gitea"]).unwrap_err().code, Code::AuthFailed);

    assert_eq!(world.add_account(&"0".repeat(40)).unwrap_err().code, Code::AuthFailed);
    assert_eq!(world.add_account("\n").unwrap_err().code, Code::InvalidArgument);
    assert!(world.events().iter().all(|event| event["kind"] == "setting_changed"));

    world.add_account(&format!(" {}\r\n", world.forge().token())).unwrap();
    link(&world, &[]).unwrap();
    assert_eq!(world.publish("Retry three times", &[THREE_RETRIES])["pull_request"]["number"], 1);
}

#[test]
fn a_provider_that_hangs_up_is_unreachable() {
    let world = World::empty();
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || listener.incoming().for_each(drop));

    let add = ["owner", "account", "add", "--provider", "gitea", "--url", &url];

    assert_eq!(world.outcome(world.countersign().args(add), "a-token").unwrap_err().code, Code::Unreachable);
}

#[test]
fn a_server_that_never_answers_is_given_up_on_by_the_api_client_and_by_git() {
    let world = World::with_bare_remote();
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", silent.local_addr().unwrap());
    world.git(&["remote", "set-url", "origin", &format!("{url}/payments.git")]);
    let add = ["owner", "account", "add", "--provider", "gitea", "--url", &url];

    // Run in parallel, because each waits for the real timeout.
    let outcomes = thread::scope(|scope| {
        let api = scope.spawn(|| world.outcome(world.countersign().args(add), "a-token"));
        [link(&world, &["--provider", "git"]), api.join().unwrap()]
    });

    assert_eq!(outcomes.map(|outcome| outcome.unwrap_err().code), [Code::Unreachable; 2]);
}

#[test]
fn what_is_not_a_clone_is_named_as_such() {
    let world = World::with_bare_remote();

    for path in ["tmp", "nowhere", "home/.gitconfig", "payments.git"] {
        let mistake = world.cli(&["owner", "link", world.path(path).to_str().unwrap()]).unwrap_err();
        assert_eq!(mistake.code, Code::NotFound, "{path}: {mistake:?}");
    }
    assert!(world.events().iter().all(|event| event["kind"] == "setting_changed"));
}

#[test]
fn a_clone_with_no_remote_is_its_own_destination() {
    let world = World::with_bare_remote();
    world.git(&["remote", "remove", "origin"]);

    let linked = link(&world, &[]).unwrap();

    assert_eq!((&linked["destination"], &linked["target"]), (&"your clone".into(), &"main".into()));
}

#[test]
fn a_remote_or_a_target_that_does_not_exist_links_nothing() {
    let world = World::with_bare_remote();

    for (option, name) in [("--remote", "upstream"), ("--target", "develop")] {
        let mistake = link(&world, &[option, name]).unwrap_err();
        assert!(mistake.message.contains(name), "{mistake:?}");
    }
    assert_eq!(world.propose_with(&["-m", "Take notes"], &[NOTES]).unwrap_err().code, Code::NotLinked);
}

#[test]
fn the_remote_need_not_be_named_origin() {
    let world = World::with_bare_remote();
    world.git(&["remote", "rename", "origin", "work"]);
    world.link();

    world.assert_click_publishes(&propose_retries(&world));
}

#[test]
fn the_target_is_the_remotes_default_branch() {
    let world = World::with_bare_remote();
    world.colleague_git(&["push", "origin", "origin/main:refs/heads/trunk"]);
    let trunk = world.colleague_pushes_to("trunk", &[NOTES]);
    world.git_in(world.remote_url().as_ref(), &["symbolic-ref", "HEAD", "refs/heads/trunk"]);
    clone_again(&world, &[]);
    world.git(&["switch", "--create", "feature"]);
    world.link();

    let card = world.assert_click_publishes(&propose_retries(&world));

    assert_eq!((card.text("target"), card.text("base_oid")), ("trunk", &*trunk));
}

#[test]
fn a_shallow_clone_publishes_like_any_other() {
    let world = World::with_bare_remote();
    let tip = world.colleague_pushes_to("main", &[NOTES]);
    clone_again(&world, &["--no-local", "--depth=1"]);
    assert_eq!(world.git(&["rev-parse", "--is-shallow-repository"]), "true");
    world.link();
    let card = propose_retries(&world);
    world.colleague_pushes_to("main", &[("LICENSE", "MIT\n")]);

    world.assert_click_publishes(&card);

    assert_eq!(card["base_oid"], tip);
}

#[test]
fn linking_again_from_a_subfolder_keeps_the_repository_and_its_cards() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);

    let again = world.cli_in(&world.clone_path().join("src"), &["owner", "link", "."]).unwrap();

    assert_eq!(again["repository_id"], world.repository_id());
    world.assert_click_publishes(&card);
}

#[test]
fn a_password_in_the_remotes_url_is_not_copied() {
    let world = World::with_gitea();
    let url = world.remote_url().replace("://", "://someone:kept-in-the-url@");
    world.git(&["remote", "set-url", "origin", &url]);
    world.link();

    world.assert_click_publishes(&propose_retries(&world));

    assert_eq!(files_containing(&world.home(), "kept-in-the-url"), [] as [String; 0]);
    assert!(!world.transcript().contains("kept-in-the-url"));
}
