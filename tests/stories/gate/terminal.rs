//! The sandbox in the owner's terminal.

use std::io::Read;

use countersign_tests::{process::built, write_script};

use super::*;

#[test]
fn it_has_the_terminals_size_colours_and_keys_and_cannot_type_into_it() {
    let world = linked();
    write_script(
        &world.path("bin/agent"),
        r#"trap 'echo interrupted; exit 7' INT
        perl -e 'ioctl(STDIN, 0x5412, $_ = "x") or print "typing: $!\n"'
        echo "$(stty size) $TERM $COLORTERM ready"; while :; do sleep 0.05; done"#,
    );
    let line = format!("stty rows 41 columns 123; exec {} sandbox -- agent", built("countersign").display());
    let mut terminal = world.command("script");
    terminal.args(["--quiet", "--flush", "--return", "--command", &line, "/dev/null"]);
    terminal.env("TERM", "xterm-256color").env("COLORTERM", "truecolor");
    let mut terminal = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut screen = BufReader::new(terminal.stdout.take().unwrap());
    let mut shown = String::new();
    while !shown.contains("ready") {
        assert!(screen.read_line(&mut shown).unwrap() > 0, "{shown}");
    }

    terminal.stdin.as_mut().unwrap().write_all(b"\x03").unwrap();

    screen.read_to_string(&mut shown).unwrap();
    assert_eq!(terminal.wait().unwrap().code(), Some(7), "{shown}");
    for expected in ["typing: Operation not permitted", "41 123 xterm-256color truecolor", "interrupted"] {
        assert!(shown.contains(expected), "{shown}");
    }
}

#[test]
fn a_server_inside_answers_the_owner_and_ends_with_the_sandbox() {
    let world = linked();
    let port = countersign_tests::process::free_port();
    let connect = || std::net::TcpStream::connect(("127.0.0.1", port));
    let mut agent = Shell::in_sandbox(&world);
    agent.run(&format!("socat TCP-LISTEN:{port},bind=127.0.0.1,fork EXEC:'echo served' >/dev/null 2>&1 &"));

    let mut answer = String::new();
    countersign_tests::process::eventually("the server", || connect().ok())
        .read_to_string(&mut answer)
        .unwrap();
    drop(agent);

    assert!(answer == "served\n" && connect().is_err());
}

#[test]
fn a_client_that_suspends_itself_gives_the_shell_back_and_goes_on_after_fg() {
    let world = linked();
    write_script(&world.path("packages/node_modules/agent/cli"), "kill -TSTP 0; echo went on");
    std::fs::create_dir_all(world.path("bin")).unwrap();
    std::os::unix::fs::symlink("../packages/node_modules/agent/cli", world.path("bin/agent")).unwrap();
    let line =
        format!("bash -mc '{} sandbox -- agent; echo back at the shell; fg'", built("countersign").display());

    let shown = countersign_tests::process::run(world.command("script").args([
        "--quiet",
        "--return",
        "--command",
        &line,
        "/dev/null",
    ]));

    assert!(
        shown.split_once("back at the shell").is_some_and(|(_, later)| later.contains("went on")),
        "{shown}"
    );
}
