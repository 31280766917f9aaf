//! Promise 6, and what happens when the token or the keychain fails.

use std::{
    collections::BTreeSet,
    fs,
    process::Command,
    thread::{self, ScopedJoinHandle},
};

use base64::{Engine, prelude::BASE64_STANDARD_NO_PAD};
use countersign_tests::{Code, World, files_containing, process::run};
use serde_json::json;

use super::{FIVE_RETRIES, assert_click_refused, propose_retries, wrap_git};

/// Returns the token, and the substring that any base64 encoding of it must contain at each of the three
/// alignments.
fn encodings_of(token: &str) -> Vec<String> {
    let encoded = (0..3).map(|skipped| {
        let rest = &token.as_bytes()[skipped..];
        BASE64_STANDARD_NO_PAD.encode(&rest[..rest.len() / 3 * 3])
    });
    encoded.chain([token.to_owned()]).collect()
}

/// Collects the argument lists of all processes for as long as `story` runs. On Linux, `ps` reads them in
/// /proc.
fn arguments_during<T>(story: &ScopedJoinHandle<T>) -> String {
    let mut seen = BTreeSet::new();
    while !story.is_finished() {
        seen.extend(run(Command::new("ps").args(["-A", "-ww", "-o", "args"])).lines().map(str::to_owned));
        thread::sleep(std::time::Duration::from_millis(20));
    }
    Vec::from_iter(seen).join("\n")
}

#[test]
fn the_token_stays_on_the_owners_side() {
    let world = World::with_gitea();
    // If git offered the token to the owner's credential helper, it would land in a file.
    world.git(&["config", "--global", "credential.helper", "store"]);
    let trace = world.path("git-trace");
    wrap_git(&world, &format!("export GIT_TRACE='{}'\necho \"git $*\" >>\"$GIT_TRACE\"", trace.display()));

    let (arguments, told_to_agent) = thread::scope(|scope| {
        let story = scope.spawn(|| {
            world.link();
            let published = world.assert_click_publishes(&propose_retries(&world));
            let next = world.revise(&published, &[FIVE_RETRIES]);
            world.forge().protect("countersign/*");
            assert_click_refused(&world, &next, Code::PushRejected);
            world.forge().revoke_token();
            assert_click_refused(&world, &next, Code::AuthFailed);
            assert_eq!(world.add_account(world.forge().token()).unwrap_err().code, Code::AuthFailed);
            world.sync();
            world.events();
            world.cli(&["owner", "account", "list"]).unwrap();
            let mut agent = world.mcp("claude");
            json!(["list_repositories", "read_change_set"].map(|tool| agent.call(tool, json!({})).unwrap()))
        });
        (arguments_during(&story), story.join().unwrap().to_string())
    });

    assert!(arguments.contains("owner approve"), "the click was never seen running");
    let trace = fs::read_to_string(trace).unwrap();
    assert!(trace.contains("--force-with-lease") && trace.contains("remote-http"), "the push was not traced");
    for secret in encodings_of(world.forge().token()) {
        // The world holds the home with its log and stores, the clone, HOME, TMPDIR and git's trace.
        assert_eq!(files_containing(world.root(), &secret), [] as [String; 0]);
        assert!(!arguments.contains(&secret), "it is in a process's arguments");
        assert!(!world.transcript().contains(&secret), "a command printed it");
        assert!(!told_to_agent.contains(&secret), "a tool returned it");
    }
}

#[test]
fn a_revoked_token_is_refused() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.forge().revoke_token();

    assert_click_refused(&world, &card, Code::AuthFailed);
}

#[test]
fn a_removed_account_pushes_nothing_until_it_is_added_again() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    let forge = world.forge();
    world.cli(&["owner", "account", "remove", "--url", forge.url(), "--login", forge.login()]).unwrap();

    assert_click_refused(&world, &card, Code::AuthFailed);

    world.add_account(forge.token()).unwrap();
    world.assert_click_publishes(&card);
}

// The keychain of macOS cannot be stopped.
#[cfg(target_os = "linux")]
#[test]
fn without_the_keychain_agents_still_propose_and_the_click_waits_for_it() {
    let world = World::with_gitea().linked();
    world.stop_keychain();
    let card = propose_retries(&world);

    assert_click_refused(&world, &card, Code::KeychainUnavailable);
    assert_eq!(world.add_account(world.forge().token()).unwrap_err().code, Code::KeychainUnavailable);
    assert_eq!(files_containing(world.root(), world.forge().token()), [] as [String; 0]);

    world.start_keychain();
    world.assert_click_publishes(&card);
}

#[test]
#[cfg(target_os = "linux")]
fn a_locked_keychain_is_named_and_the_same_card_goes_on_once_it_is_unlocked() {
    let world = World::with_gitea().linked();
    let card = propose_retries(&world);
    world.lock_keychain();

    assert_click_refused(&world, &card, Code::KeychainUnavailable);

    world.stop_keychain();
    world.start_keychain();
    world.assert_click_publishes(&card);
}

/// Returns the environment and arguments of each process of this world that runs git or git-lfs.
#[cfg(target_os = "linux")]
fn git_processes(world: &World) -> Vec<String> {
    let store = format!("GIT_DIR={}", world.store().display());
    let read = |entry: fs::DirEntry| {
        let [arguments, environment] = ["cmdline", "environ"].map(|name| fs::read(entry.path().join(name)));
        Some(String::from_utf8_lossy(&[arguments.ok()?, environment.ok()?].concat()).replace('\0', " "))
    };
    fs::read_dir("/proc").unwrap().flatten().filter_map(read).filter(|seen| seen.contains(&store)).collect()
}

#[cfg(target_os = "linux")]
#[test]
fn the_token_is_in_no_environment_of_a_fetch_an_upload_or_a_push() {
    use std::sync::{Arc, Mutex};

    use countersign_tests::forge::Gitea;

    let (gitea, relay) = Gitea::behind_relay();
    let world = Arc::new(World::with_forge(gitea).linked());
    let card =
        world.propose("Add a model", &[(".gitattributes", "*.bin filter=lfs\n"), ("model.bin", "1\n")]);
    world.colleague_pushes_to("main", &[super::NOTES]);
    let seen = Arc::new(Mutex::new(Vec::new()));
    let watched = Arc::downgrade(&world);
    let recorded = seen.clone();
    // Each request waits here, so the processes that sent it are still there to be read.
    relay.intercept(move |request| {
        let processes = git_processes(&watched.upgrade().unwrap());
        let reply = request.forward();
        recorded.lock().unwrap().push((processes, reply.starts_with(b"HTTP/1.1 401")));
        reply
    });

    world.assert_click_publishes(&card);

    let (processes, challenged): (Vec<_>, Vec<_>) = seen.lock().unwrap().drain(..).unzip();
    let processes = processes.concat().join("\n");
    for program in ["git fetch ", "git push ", "git-lfs push ", "git-remote-http "] {
        assert!(processes.contains(program), "{program}was not seen");
    }
    for secret in encodings_of(world.forge().token()) {
        assert!(!processes.contains(&secret), "it is in a process's environment or arguments");
        assert_eq!(files_containing(world.root(), &secret), [] as [String; 0]);
    }
    let minor: u32 = world.git(&["--version"]).split('.').nth(1).unwrap().parse().unwrap();
    assert_eq!(challenged.contains(&true), minor < 46, "only an older git waits for a 401");
}
