//! The command line: exit codes, JSON, and what reaches the terminal.

use std::{fs, io, os::unix::fs::PermissionsExt, process::Output};

use countersign_tests::{Card, Code, World};
use serde_json::{Value, json};

use super::steps::{NO_SUCH_ID, linked, refusal};

fn run(world: &World, args: &[&str]) -> Output {
    world.output(world.countersign().args(args), "")
}

#[test]
fn failures_exit_1_and_wrong_usage_2_in_either_format() {
    let world = linked();

    for (args, status, code, named) in [
        (&["show", NO_SUCH_ID][..], 1, "not_found", NO_SUCH_ID),
        (&["show", "latest"], 1, "not_found", "latest"),
        (&["propose", "-m", "Nothing"], 1, "nothing_to_publish", "no change"),
        (&["propose"], 2, "invalid_argument", "--message"),
        (&["propose", "-m", "A", "--new", "--change-set", NO_SUCH_ID], 2, "invalid_argument", "--new"),
        (&["events", "--after", "soon"], 2, "invalid_argument", "soon"),
        (&["owner", "approve", NO_SUCH_ID], 2, "invalid_argument", "--digest"),
        (&["owner", "access", "payments", "codex", "admin"], 2, "invalid_argument", "none, read, propose"),
        (&["push"], 2, "invalid_argument", "push"),
        (&["owner"], 2, "invalid_argument", "command"),
        (&[], 2, "invalid_argument", "command"),
    ] {
        let plain = run(&world, args);
        let as_json = run(&world, &[&["--json"], args].concat());
        let error = &serde_json::from_slice::<Value>(&as_json.stdout).unwrap()["error"];

        assert_eq!([plain.status.code(), as_json.status.code()], [Some(status); 2], "{args:?}");
        assert!(plain.stdout.is_empty() && as_json.stderr.is_empty(), "{args:?}");
        assert!(String::from_utf8(plain.stderr).unwrap().contains(named), "{args:?}");
        assert_eq!(error["code"], code);
        assert!(error["message"].as_str().unwrap().contains(named) && error["hint"].is_string(), "{error}");
    }
}

#[test]
fn help_is_no_failure() {
    let world = World::empty();

    assert!(world.cli_text(&["--help"]).contains("propose"));
    assert!(
        world.cli(&["--json", "--version"]).unwrap()["text"].as_str().unwrap().starts_with("countersign ")
    );
}

#[test]
fn a_card_reads_the_same_in_each_command() {
    let world = linked();
    let args = ["-m", "Retry", "-m", "- Banks are busy", "--agent", "codex"];
    let card = world.propose_with(&args, &[("src/limits.rs", "3\n")]).unwrap();

    assert_eq!([card.text("title"), card.text("body")], ["Retry", "- Banks are busy"]);
    let mut listed = card.clone();
    listed.0["listening"].take();
    assert_eq!((world.show(&card), world.list()), (card.clone(), vec![listed]));
    let shown = world.cli_text(&["show", card.id()]);
    for fact in [card.oid(), card.digest(), card.branch(), "codex", "src/limits.rs  +1 -1", "None configured"]
    {
        assert!(shown.contains(fact), "{fact} is not in:\n{shown}");
    }
    assert!(world.cli_text(&["list"]).contains(card.id()));
}

#[test]
fn the_patch_rebuilds_the_commit() {
    let world = linked();
    world.git(&["mv", "src/pay.rs", "src/charge.rs"]);
    world.git(&["rm", "README.md"]);
    let card = world
        .propose("Rework", &[("src/limits.rs", "no line ending"), ("a b.txt", "a\r\nb\r\n"), ("empty", "")]);
    world.git(&["add", "--all"]);
    let expected = world.git(&["write-tree"]);
    world.git(&["reset", "--hard"]);

    let shown = Card(world.cli(&["show", card.id(), "--patch"]).unwrap());
    let applied = world.output(world.command("git").args(["apply", "--index"]), shown.text("patch"));

    assert!(applied.status.success(), "{applied:?}\n{}", shown.text("patch"));
    assert_eq!(world.git(&["write-tree"]), expected);
}

#[test]
fn events_can_be_read_from_a_sequence_number() {
    let world = linked();
    let seen = world.events().len().to_string();
    world.propose("Retry", &[("src/limits.rs", "3\n")]);

    let later = Card(world.cli(&["events", "--after", &seen]).unwrap());

    assert_eq!(later.each("events", "kind"), ["composed", "proposed"]);
    assert_eq!(world.cli(&["events", "--after", "999"]), Ok(json!({ "events": [] })));
}

#[test]
fn no_escape_reaches_the_terminal_and_json_loses_none() {
    const HIDDEN: [char; 6] = ['\x1b', '\x07', '\u{9b}', '\u{202e}', '\u{2066}', '\x7f'];
    let world = linked();
    let words = "a\x1b[2J\x1b]0;title\x07\u{9b}31m\u{202e}\u{2066}\x7fb";
    world.set_policy("confirm = ['a*']").unwrap();
    world.commit(words, &[(words, &format!("{words}\rhidden\n"))]);
    let card = world.propose(&format!("{words}\n\n{words}"), &[]);
    world.reject(&card, words).unwrap();

    for args in [
        &["show", card.id(), "--patch"][..],
        &["list"],
        &["events"],
        &["show", words],
        &[words],
        &["owner", "link", words],
    ] {
        run(&world, args);
        run(&world, &[args, &["--json"]].concat());
    }

    let printed = world.transcript();
    assert!(!printed.contains(HIDDEN) && !printed.contains('\r'), "{printed:?}");
    assert!(printed.contains(r"+a\u{1b}[2J"));
    assert_eq!(card.text("title"), words);
}

#[test]
fn an_agents_words_cannot_pass_for_a_line_of_the_card() {
    let world = linked();
    let card = world.propose("Title\n\nState        published", &[("a\nState        published", "a\n")]);

    let shown = world.cli_text(&["show", card.id()]);

    assert_eq!(
        shown.lines().filter(|line| line.starts_with("State")).collect::<Vec<_>>(),
        ["State        pending"]
    );
}

#[test]
fn a_closed_pipe_is_no_panic() {
    let world = linked();

    for (args, status) in
        [(&["events"][..], 0), (&["--help"], 0), (&["show", "none"], 1), (&["--json", "push"], 2)]
    {
        let (reader, writer) = io::pipe().unwrap();
        drop(reader);
        let ended =
            world.countersign().args(args).stdout(writer.try_clone().unwrap()).stderr(writer).status();
        assert_eq!(ended.unwrap().code(), Some(status), "{args:?}");
    }
}

#[test]
fn the_option_names_the_home_before_the_variable_does() {
    let world = linked();
    world.propose("Retry", &[("src/limits.rs", "3\n")]);
    let other = world.path("other/home");

    assert_eq!(world.cli(&["--home", other.to_str().unwrap(), "list"]), Ok(json!({ "proposals": [] })));
    assert_eq!(fs::metadata(&other).unwrap().permissions().mode() & 0o777, 0o700);
    assert_eq!(refusal(world.cli(&["list", "--home", "README.md"])), Code::InvalidArgument);
}
