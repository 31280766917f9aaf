//! Times an approval against a Gitea with a 50 ms round trip.

use std::{
    io::{Read, Write},
    net::{Shutdown, TcpListener, TcpStream},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

use countersign_tests::{
    World,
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

pub fn approve() {
    let gitea = Gitea::create();
    let url = start_latency_proxy(gitea.url());
    let world = World::with_forge(gitea.at(&url)).linked();
    let gitea = world.forge();
    let click = |round| {
        let path = format!("clicked/{round}");
        let card = world.propose_with(&["-m", "Clicked", "--new", &path], &[(&path, "Text\n")]).unwrap();
        thread::sleep(SETTLE_TIME);
        milliseconds(|| assert_eq!(world.approve(&card).unwrap()["pull_request"]["draft"], true))
    };
    let by_hand = |round| {
        let branch = format!("by-hand-{round}");
        let authorization = format!("token {}", gitea.token());
        let tree = world.git(&["rev-parse", "HEAD^{tree}"]);
        world.write("by-hand", &branch);
        world.git(&["add", "by-hand"]);
        let commit = world.git(&["commit-tree", &world.git(&["write-tree"]), "-p", "HEAD", "-m", "By hand"]);
        world.git(&["read-tree", &tree]);
        let client = forge::client();
        thread::sleep(SETTLE_TIME);
        milliseconds(|| {
            let header = format!("http.extraHeader=Authorization: {authorization}");
            run(world.command("git").args([
                "-c",
                &header,
                "push",
                "origin",
                &format!("{commit}:refs/heads/{branch}"),
            ]));
            let call = client.post(format!("{url}/api/v1/repos/{}/pulls", gitea.repository()));
            let pull = json!({ "head": branch, "base": "main", "title": "WIP: By hand" });
            call.header("Authorization", &authorization)
                .json(&pull)
                .send()
                .unwrap()
                .error_for_status()
                .unwrap()
        })
    };
    compare("Approve, to the draft pull request, 50 ms away", 1.1, click, by_hand);
}
