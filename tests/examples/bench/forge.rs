//! Times approvals against a Gitea with a 50 ms round trip.

use std::{
    fs,
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use countersign_tests::{
    Card, World,
    forge::{self, Forge, Gitea},
    process::run,
};
use serde_json::json;

use crate::report::{compare, milliseconds};

const ONE_WAY_DELAY: Duration = Duration::from_millis(25);
/// The pause before each sample, because Gitea keeps working after it has responded.
const SETTLE_TIME: Duration = Duration::from_millis(1500);

/// Starts a proxy that delays all bytes and takes a round trip to connect. Returns its URL.
fn start_latency_proxy(url: &str) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    let server = url.trim_start_matches("http://").to_owned();
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let server = TcpStream::connect(&server).unwrap();
            forward_with_delay(
                client.try_clone().unwrap(),
                server.try_clone().unwrap(),
                Instant::now() + ONE_WAY_DELAY * 2,
            );
            forward_with_delay(server, client, Instant::now());
        }
    });
    format!("http://{address}")
}

fn forward_with_delay(mut from: TcpStream, mut to: TcpStream, connected: Instant) {
    to.set_nodelay(true).unwrap();
    let (sender, in_flight) = mpsc::channel();
    thread::spawn(move || {
        let mut buffer = vec![0; 1 << 16];
        while let Ok(count @ 1..) = from.read(&mut buffer) {
            let _ = sender.send((Instant::now().max(connected) + ONE_WAY_DELAY, buffer[..count].to_vec()));
        }
    });
    thread::spawn(move || {
        for (due, bytes) in in_flight {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            let _ = to.write_all(&bytes);
        }
        let _ = to.shutdown(Shutdown::Write);
    });
}

fn with_distant_gitea() -> (World, String) {
    let gitea = Gitea::create();
    let url = start_latency_proxy(gitea.url());
    (World::with_forge(gitea.at(&url)).linked(), url)
}

fn time_click(world: &World, card: &Card) -> f64 {
    milliseconds(|| assert_eq!(world.approve(card).unwrap()["pull_request"]["draft"], true))
}

/// Commits a new file on `parent`, and leaves the index as it was.
fn commit_by_hand(world: &World, name: &str, parent: &str) -> String {
    world.write(name, name);
    world.git(&["read-tree", parent]);
    world.git(&["add", name]);
    let commit = world.git(&["commit-tree", &world.git(&["write-tree"]), "-p", parent, "-m", "By hand"]);
    world.git(&["read-tree", "HEAD"]);
    fs::remove_file(world.clone_path().join(name)).unwrap();
    commit
}

/// Times `git push` and the one call that opens a pull request.
fn time_by_hand(world: &World, url: &str, commit: &str, [head, base]: [&str; 2]) -> f64 {
    let gitea = world.forge();
    let authorization = format!("token {}", gitea.token());
    let header = format!("http.extraHeader=Authorization: {authorization}");
    let call = forge::client()
        .post(format!("{url}/api/v1/repos/{}/pulls", gitea.repository()))
        .header("Authorization", &authorization)
        .json(&json!({ "head": head, "base": base, "title": "WIP: By hand" }));
    milliseconds(|| {
        run(world.command("git").args([
            "-c",
            &header,
            "push",
            "origin",
            &format!("{commit}:refs/heads/{head}"),
        ]));
        call.send().unwrap().error_for_status().unwrap()
    })
}

pub fn approve() {
    let (world, url) = with_distant_gitea();
    let click = |round| {
        let path = format!("clicked/{round}");
        let card = world.propose_with(&["-m", "Clicked", "--new", &path], &[(&path, "Text\n")]).unwrap();
        thread::sleep(SETTLE_TIME);
        time_click(&world, &card)
    };
    let by_hand = |round| {
        let branch = format!("by-hand-{round}");
        let commit = commit_by_hand(&world, &branch, "HEAD");
        thread::sleep(SETTLE_TIME);
        time_by_hand(&world, &url, &commit, [&branch, "main"])
    };
    compare("Approve, to the draft pull request, 50 ms away", 1.1, click, by_hand);
}

/// Proposes a stack of ten and pushes it from the bottom, and then does the same by hand.
pub fn stack() {
    let (world, url) = with_distant_gitea();
    let mut cards: Vec<Card> = Vec::new();
    for height in 1..=10 {
        let name = format!("layer-{height}");
        let propose = || cards.push(world.propose_with(&["-m", &name, "--new"], &[(&name, &name)]).unwrap());
        let took = milliseconds(propose);
        if [1, 10].contains(&height) {
            println!("{:<64} {took:>8.1} ms", format!("Propose card {height} of a stack"));
        }
    }
    assert_eq!(cards[9]["stacked_on"], cards[8].change_set());
    let ours: f64 = cards.iter().map(|card| time_click(&world, card)).sum();

    thread::sleep(SETTLE_TIME);
    let (mut commit, mut base, mut by_hand) = ("HEAD".to_owned(), "main".to_owned(), 0.0);
    for height in 1..=10 {
        let branch = format!("by-hand-{height}");
        commit = commit_by_hand(&world, &branch, &commit);
        by_hand += time_by_hand(&world, &url, &commit, [&branch, &base]);
        base = branch;
    }
    println!(
        "{:<64} {ours:>8.1} ms  baseline {by_hand:>7.1} ms  {:>5.2}×",
        "Push a stack of ten",
        ours / by_hand
    );
}
