//! Drafting comments, and where they stand in later versions.

use countersign_tests::{Card, Code, World};
use serde_json::{Value, json};

use super::steps::{linked, refusal};

const FIVE: &str = "one\ntwo\nthree\nfour\nfive\n";

/// Returns each comment's path, first and last line, and whether it is outdated.
fn positions(world: &World, card: &Card) -> Value {
    let listed = world.cli(&["owner", "comment", "list", card.id()]).unwrap();
    let position = |it: &Value| json!([it["path"], it["start"], it["end"], it["outdated"]]);
    listed["comments"].as_array().unwrap().iter().map(position).collect()
}

#[test]
fn a_draft_is_the_owners_alone_and_can_be_changed_until_it_is_sent() {
    let world = linked();
    let card = world.propose("Count", &[("a.txt", FIVE)]);
    let mut agent = world.mcp("codex");
    let seen = agent.call("read_change_set", json!({})).unwrap()["last_seq"].clone();
    world.comment(&card, "a.txt", "1", "Second thoughts").unwrap();
    let drafts = world.comment(&card, "a.txt", "2-3", "Frist").unwrap();
    let ids = drafts.each("comments", "id");

    let read = agent.call("read_change_set", json!({ "after_seq": seen })).unwrap();
    assert_eq!([&read["feedback"], &read["events"]], [&json!([]); 2]);
    assert!(!json!(world.events()).to_string().contains("Frist"));

    world.cli(&["owner", "comment", "delete", ids[0]]).unwrap();
    world.cli(&["owner", "comment", "edit", ids[1], "-m", "\u{feff}First\r\nof all\r\n"]).unwrap();
    let sent = Card(world.cli(&["owner", "request-changes", card.id()]).unwrap());
    assert_eq!(sent.each("feedback", "text"), ["", "First\nof all"]);
    assert_eq!(refusal(world.cli(&["owner", "comment", "delete", ids[1]])), Code::InvalidArgument);
    assert_eq!(refusal(world.comment(&card, "a.txt", "1", "Late")), Code::NotPending);
    assert_eq!(refusal(world.approve(&card)), Code::NotPending);
}

#[test]
fn a_comment_needs_words_and_lines_that_the_change_has() {
    let world = linked();
    let card = world.propose("Count", &[("a.txt", FIVE), ("image.png", "\0")]);

    for lines in ["0", "6", "4-6", "3-2", "5-1", "two", "4294967296"] {
        assert_eq!(refusal(world.comment(&card, "a.txt", lines, "Why?")), Code::InvalidArgument, "{lines}");
    }
    for text in [" \n", &"x".repeat(2001)] {
        assert_eq!(refusal(world.comment(&card, "a.txt", "1", text)), Code::InvalidArgument);
    }
    assert_eq!(refusal(world.comment(&card, "image.png", "1", "Why?")), Code::InvalidArgument);
    assert_eq!(refusal(world.comment(&card, "README.md", "1", "Why?")), Code::NotFound);
    let old_side = ["owner", "comment", "add", card.id(), "a.txt", "1", "--old", "-m", "Why?"];
    assert_eq!(refusal(world.cli(&old_side)), Code::InvalidArgument);
    assert_eq!(refusal(world.request_changes(&card, " ")), Code::InvalidArgument);
    assert_eq!((world.show(&card).state(), positions(&world, &card)), ("pending", json!([])));
}

#[test]
fn comments_follow_their_lines_through_edits_and_a_rename_or_are_outdated() {
    let world = linked();
    let first = world.propose("Count", &[("a.txt", FIVE), ("gone.txt", "soon\n"), ("src/pay.rs", "paid\n")]);
    for (path, lines) in [("a.txt", "1-2"), ("a.txt", "4"), ("gone.txt", "1")] {
        world.comment(&first, path, lines, "Why?").unwrap();
    }
    world.cli(&["owner", "comment", "add", first.id(), "src/pay.rs", "2", "--old", "-m", "Keep it"]).unwrap();
    let sent = world.request_changes(&first, "").unwrap();
    assert_eq!(sent["feedback"][4]["quote"], "    bank::charge(cents)");

    for path in ["a.txt", "gone.txt"] {
        std::fs::remove_file(world.clone_path().join(path)).unwrap();
    }
    let second = world.revise(&first, &[("b.txt", "0\none\ntwo\nthree\n4\nfive\n")]);

    let moved = json!([
        ["b.txt", 2, 3, false],
        ["b.txt", 5, 5, true],
        ["gone.txt", 1, 1, true],
        ["src/pay.rs", 2, 2, false]
    ]);
    assert_eq!(positions(&world, &second), moved);
    assert_eq!(positions(&world, &first)[1], json!(["a.txt", 4, 4, false]));
}

#[test]
fn a_draft_on_a_replaced_version_is_sent_with_the_lines_of_the_new_one() {
    let world = linked();
    let first = world.propose("Count", &[("a.txt", &FIVE.replace('\n', "\r\n"))]);
    let second = world.revise(&first, &[("a.txt", "zero\r\none\r\ntwo\r\nthree\r\n")]);
    world.comment(&first, "a.txt", "1-2", "Moved").unwrap();
    world.comment(&first, "a.txt", "5", "Gone").unwrap();
    assert_eq!(refusal(world.request_changes(&first, "Late")), Code::NotPending);

    let sent = world.reject(&second, "No").unwrap();

    let brief = |it: &Value| json!([it["version"], it["line"], it["quote"], it["text"]]);
    let all: Value = sent["feedback"].as_array().unwrap().iter().map(brief).collect();
    assert_eq!(all, json!([[1, 5, "five", "Gone"], [2, null, null, "No"], [2, 2, "one\ntwo", "Moved"]]));
}

#[test]
fn a_comment_on_a_secret_does_not_repeat_it() {
    let world = linked();
    let card = world.propose("Configure", &[(".env.local", "# Local\nPASSWORD=correct-horse\n")]);
    world.comment(&card, ".env.local", "1-2", "Not this.").unwrap();

    let sent = world.request_changes(&card, "").unwrap();

    assert!(sent["feedback"][1]["quote"].as_str().unwrap().starts_with("# Local\n"));
    assert!(!world.transcript().contains("correct-horse"));
}

#[test]
fn markup_and_escapes_in_a_path_a_message_or_a_comment_print_as_text() {
    const MARKUP_AND_ESCAPES: &str = "<img src=x onerror=alert(1)>\x1b[2J\u{202e}";
    let world = linked();
    let path = format!("{MARKUP_AND_ESCAPES}\nState.txt");
    let other = format!("{MARKUP_AND_ESCAPES}.md");
    let first = world.propose(MARKUP_AND_ESCAPES, &[(&path, MARKUP_AND_ESCAPES), (&other, "out\n")]);
    let card = Card(world.cli(&["owner", "leave-out", first.id(), &other]).unwrap());
    world.comment(&card, &path, "1", &format!("{MARKUP_AND_ESCAPES}\nState        published")).unwrap();
    world.request_changes(&card, MARKUP_AND_ESCAPES).unwrap();

    for command in [&["show"][..], &["wait"], &["owner", "comment", "list"]] {
        let printed = world.cli_text(&[command, &[card.id()]].concat());
        let escaped = r"<img src=x onerror=alert(1)>\u{1b}[2J\u{202e}";
        assert!(printed.contains(&format!("{escaped}\\nState.txt:1")), "{printed}");
        assert!(printed.contains(&format!("│ {escaped}\n│ State        published")), "{printed}");
    }
    assert!(!world.transcript().contains(['\x1b', '\u{202e}']));
}
