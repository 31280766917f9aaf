//! The agent's notes on lines.

use countersign_tests::{Code, fake_token};
use serde_json::json;

use super::steps::*;

#[test]
fn a_note_follows_its_line_until_that_changes_and_decides_nothing() {
    let world = linked();
    let note = format!("cli.py:2:Safe: no need to read {}", fake_token(1));
    let files = [(CLI, "a\nb\n"), ("Jenkinsfile", "ci\n")];
    let plain = world.propose("Greet", &files);

    let noted = world.propose_with(&["-m", "Greet", "--note", &note], &[]).unwrap();
    let text = noted.each("notes", "text")[0];
    assert!(text.starts_with("Safe: no need") && !text.contains(&fake_token(1)), "{text}");
    assert_eq!((&noted["findings"], noted.paths()), (&plain["findings"], plain.paths()));

    assert_eq!(world.revise(&noted, &[(CLI, "new\na\nb\n")])["notes"][0]["line"], 3);
    assert_eq!(world.revise(&noted, &[(CLI, "new\na\nc\n")])["notes"], json!([]));
}

#[test]
fn a_note_on_no_line_of_the_change_is_refused() {
    let world = linked();
    let too_long = format!("cli.py:1:{}", "x".repeat(301));
    for note in [
        "cli.py:3:Past the end",
        "cli.py:0:Zero",
        "cli.py:Text",
        "README.md:1:Unchanged",
        "cli.py:1: ",
        &too_long,
    ] {
        let refused = world.propose_with(&["-m", "Greet", "--note", note], &[(CLI, "a\nb\n")]);
        assert_eq!(refusal(refused), Code::InvalidArgument, "{note}");
    }
    assert!(world.list().is_empty());
}
