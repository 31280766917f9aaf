//! An agent on another machine, which has the `countersign` command and a socket.

use std::{env, fs, io::Read, os::unix::net::UnixStream, path::PathBuf};

use countersign_tests::{
    Card, Code, Mcp,
    process::{Service, built, eventually, free_port, run},
    write_file,
};
use serde_json::{Value, json};

use super::*;

struct Listening {
    process: Child,
    socket: PathBuf,
}

impl Listening {
    fn start(world: &World) -> Self {
        let socket = world.path("run/devbox");
        let mut command = world.countersign();
        command.args(["owner", "listen"]).arg(&socket).args(["--agent", "devbox", "payments"]);
        let process = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        eventually("the socket", || sockets(world).pop());
        Self { process, socket }
    }

    fn command(&self, world: &World, args: &[&str]) -> Command {
        let mut command = world.countersign();
        command.env("COUNTERSIGN_SOCKET", &self.socket).env("COUNTERSIGN_HOME", "/nonexistent").args(args);
        command
    }

    /// Sends these bytes, and returns what comes back until the connection closes.
    fn exchange(&self, chunks: impl IntoIterator<Item = Vec<u8>>) -> String {
        let mut connection = UnixStream::connect(&self.socket).unwrap();
        // A refusal closes the connection while it is being written to.
        let _ = chunks.into_iter().try_for_each(|chunk| connection.write_all(&chunk));
        let _ = connection.shutdown(std::net::Shutdown::Write);
        let mut answer = Vec::new();
        let _ = connection.read_to_end(&mut answer);
        String::from_utf8_lossy(&answer).into_owned()
    }
}

impl Drop for Listening {
    fn drop(&mut self) {
        let _ = self.process.kill().and(self.process.wait());
    }
}

fn sockets(world: &World) -> Vec<Value> {
    world.cli(&["owner", "sockets"]).unwrap()["sockets"].as_array().unwrap().clone()
}

fn frame(bytes: impl AsRef<[u8]>) -> Vec<u8> {
    [&(bytes.as_ref().len() as u32).to_be_bytes(), bytes.as_ref()].concat()
}

fn request(world: &World, call: Value) -> Vec<u8> {
    let caller = json!({ "root": world.clone_path(), "remotes": [], "commits": [world.git(&["rev-parse", "origin/main"])] });
    frame(json!({ "version": 1, "caller": caller, "call": call }).to_string())
}

/// Starts `sshd` on loopback, and opens a shell through it that sees nothing of the world but the folder `far`.
fn log_in(world: &World, listening: &Listening) -> (Shell, Service) {
    let [far, key, config] = ["far", "ssh/key", "ssh/config"].map(|name| world.path(name));
    let port = free_port();
    write_file(&far.join(".gitconfig"), "[user]\nname = Far\nemail = far@example.invalid\n");
    write_file(
        &config,
        format!(
            "ListenAddress 127.0.0.1:{port}\nHostKey {0}\nAuthorizedKeysFile {0}.pub\nStrictModes no\nPidFile none\n",
            key.display()
        ),
    );
    run(world.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));
    let sshd = env::var("SSHD").expect("run scripts/test, or set SSHD to the path of sshd");
    let server =
        Service::start(sshd, |command| command.args(["-D", "-e", "-f"]).arg(&config).stderr(Stdio::null()));
    eventually("sshd", || std::net::TcpStream::connect(("127.0.0.1", port)).ok());

    let (far, programs) = (far.display(), built("countersign").parent().unwrap().display().to_string());
    let shell = format!(
        "exec bwrap --dev-bind / / --tmpfs {} --bind {far} {far} --chdir {far} env -i HOME={far} PATH={programs}:/usr/bin:/bin \
         COUNTERSIGN_SOCKET={far}/socket sh",
        world.root().display()
    );
    let mut ssh = world.command("ssh");
    ssh.args([
        "-q",
        "-F",
        "none",
        "-o",
        "StrictHostKeyChecking=no",
        "-o",
        "UserKnownHostsFile=/dev/null",
        "-o",
        "BatchMode=yes",
    ]);
    ssh.arg("-i").arg(&key).args([
        "-p",
        &port.to_string(),
        "-R",
        &format!("{far}/socket:{}", listening.socket.display()),
    ]);
    (Shell::start(ssh.args(["127.0.0.1", &shell])), server)
}

#[test]
fn an_agent_behind_sshd_proposes_gets_feedback_and_revises() {
    let world = World::with_gitea().linked();
    let listening = Listening::start(&world);
    world.git_in(world.root(), &["clone", "-q", "--no-hardlinks", "home/payments", "far/work"]);
    let url = format!("{}/acme/payments.git", world.forge().url());
    world.git_in(&world.path("far/work"), &["remote", "set-url", "origin", &url]);
    world.colleague_pushes_to("main", &[("NEWS.md", "News\n")]);
    let (mut agent, _server) = log_in(&world, &listening);
    assert_eq!(agent.run(&format!("ls {}", world.root().display())), "far");

    agent.run(&format!(
        "cd work; countersign attach; git pull -q --ff-only; {}; git push -u origin retry",
        commit_on("retry", "a.txt", "Retry")
    ));
    let first = world.only_waiting_card();
    assert_eq!((first.text("agent"), first.paths()), ("devbox", vec!["a.txt"]));
    world.request_changes(&first, "Say how often").unwrap();
    let second = agent.run(&format!(
        "cd work; countersign wait {}; echo thrice >>a.txt; countersign propose -m Retry",
        first.id()
    ));
    assert!(second.contains("Say how often"), "{second}");

    let second = world.only_waiting_card();
    assert_eq!(
        (second.change_set(), world.composed(&second, "a.txt").trim()),
        (first.change_set(), "Retry\nthrice")
    );
    world.assert_click_publishes(&second);
    assert_eq!(world.forge().pull_requests().len(), 1);
    assert_eq!(
        agent.run("cd work; countersign attach --undo >/dev/null; git config remote.origin.vcs || true"),
        ""
    );
}

#[test]
fn a_socket_fixes_the_name_and_the_repositories_and_decides_nothing() {
    let world = linked();
    let own = world.propose("The owner's", &[("own.txt", "own\n")]);
    world.link_copy("other");
    let other = world.path("home/other");
    write_file(&other.join("secret.txt"), "secret\n");
    let hidden = Card(world.cli_in(&other, &["propose", "-m", "Hidden"]).unwrap());
    let listening = Listening::start(&world);
    let call =
        |args: &[&str]| world.outcome(&mut listening.command(&world, &[&["--json"], args].concat()), "");

    assert_eq!(Card(call(&["list"]).unwrap()).each("proposals", "proposal_id"), [own.id()]);
    for refused in [
        &["show", hidden.id()][..],
        &["wait", hidden.id()],
        &["withdraw", own.id()],
        &["owner", "abandon", own.id()],
        &["events"],
    ] {
        assert_eq!(call(refused).unwrap_err().code, Code::AgentNotAllowed, "{refused:?}");
    }
    let mut mcp = Mcp::start(&mut listening.command(&world, &["mcp", "--agent", "cli"]));
    mcp.initialize("cli");
    let listed = Card(mcp.call("list_repositories", json!({})).unwrap());
    assert_eq!(listed.each("repositories", "name"), ["payments"]);
    let digest = &listed["repositories"][0]["workspace_digest"];
    let card = Card(
        mcp.call("publish_changes", json!({ "message": "Mine", "expected_workspace_digest": digest }))
            .unwrap(),
    );
    assert!(world.show(&card).text("agent") == "devbox" && card.change_set() != own.change_set());
    assert_eq!(mcp.call("list_workspaces", json!({})).unwrap_err().code, Code::AgentNotAllowed);

    world.cli(&["owner", "access", "payments", "devbox", "none"]).unwrap();
    assert_eq!(call(&["show", card.id()]).unwrap_err().code, Code::AgentNotAllowed);
    assert!(
        listening
            .exchange([request(&world, json!({ "list_refs": { "url": "" } }))])
            .contains("agent_not_allowed")
    );
}

#[test]
fn revoking_a_socket_ends_its_calls_at_once() {
    let world = linked();
    let mut listening = Listening::start(&world);
    let card = world.propose("Retry", &[("a.txt", "a\n")]);
    let waiting = listening.command(&world, &["wait", card.id()]).stderr(Stdio::piped()).spawn().unwrap();
    eventually("the wait", || (world.show(&card)["listening"] == true).then_some(()));
    let [socket] = &sockets(&world)[..] else { panic!() };
    assert_eq!((&socket["agent"], &socket["live"]), (&json!("devbox"), &json!(true)));

    world.cli(&["owner", "sockets", "--revoke", socket["id"].as_str().unwrap()]).unwrap();

    assert!(!listening.command(&world, &["list"]).output().unwrap().status.success());
    assert!(String::from_utf8_lossy(&waiting.wait_with_output().unwrap().stderr).contains("revoked"));
    assert!(listening.process.wait().unwrap().success() && fs::symlink_metadata(&listening.socket).is_err());
}

#[test]
fn a_broken_connection_loses_nothing_and_repeats_nothing() {
    let world = linked();
    let listening = Listening::start(&world);
    let propose = || {
        Card(
            world.outcome(&mut listening.command(&world, &["--json", "propose", "-m", "Retry"]), "").unwrap(),
        )
    };
    world.write("a.txt", "a\n");
    listening.exchange([request(&world, json!({ "propose": { "message": "Retry" } }))]);
    assert!(world.list().is_empty());
    let card = propose();
    assert_eq!((propose().id(), world.list().len()), (card.id(), 1));
    world.request_changes(&card, "Say how often").unwrap();
    let is_unread = || world.show(&card)["feedback"][0]["unread"] == true;

    let unconfirmed = listening.exchange([request(&world, json!({ "wait": { "proposal": card.id() } }))]);
    assert!(unconfirmed.contains("Say how often") && is_unread(), "{unconfirmed}");

    run(&mut listening.command(&world, &["wait", card.id()]));
    eventually("the feedback to count as read", || (!is_unread()).then_some(()));
}

#[test]
fn malformed_oversized_and_endless_input_is_refused() {
    let world = linked();
    let listening = Listening::start(&world);
    let head = world.git(&["rev-parse", "HEAD"]);
    let described = |files: &str, branch: &str| {
        let state = json!({ "head": head, "files": files, "branch": branch, "local": {}, "merge_bases": {}, "remote": {},
            "resets": 0, "omissions": [], "earlier_edits": [], "worktrees": [] });
        [request(&world, json!({ "push": {} })), frame(json!({ "Ok": state }).to_string())].concat()
    };
    let empty_pack =
        frame(world.command("git").args(["pack-objects", "--stdout", "-q"]).output().unwrap().stdout);
    let patch = [
        request(&world, json!({ "propose_patch": { "here": "/" } })),
        frame(r#"{"Err":{"code":"io","message":"","hint":""}}"#),
    ];

    for (input, refusal) in [
        (vec![b"GET / HTTP/1.1\r\n\r\n".to_vec()], "limit_exceeded"),
        (vec![frame("[".repeat(100_000))], "malformed"),
        (vec![frame(r#"{"version":2}"#)], "another version"),
        (vec![request(&world, json!({ "approve": {} }))], "malformed"),
        (
            vec![request(
                &world,
                json!({ "fetch": { "url": "", "names": ["--upload-pack=id"], "haves": [] } }),
            )],
            "cannot be fetched",
        ),
        (vec![described(&head, "main"), frame("PACK but no more"), frame("")], "incomplete or malformed"),
        (vec![described(&"1".repeat(40), "main"), empty_pack.clone(), frame("")], "A commit is missing"),
        (vec![described(&head, "a\nb"), empty_pack, frame("")], "not a branch's name"),
    ] {
        let answer = listening.exchange(input);
        assert!(answer.contains(refusal), "{refusal}: {answer}");
    }
    let endless = std::iter::repeat(frame(vec![b'x'; 1 << 20]));
    assert!(listening.exchange(patch.into_iter().chain(endless)).contains("limit_exceeded"));
    assert!(run(&mut listening.command(&world, &["list"])).contains("No proposals yet"));
}
