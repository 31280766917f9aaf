//! Bytes that are not UTF-8 are shown as escapes, wherever a file's text is shown.

use countersign_tests::{Card, Code, World, write_file};
use serde_json::json;

use super::steps::refusal;

const MENU: &str = "menu.txt";

/// Proposes a change to the first line of a Latin-1 file.
fn latin_1() -> (World, Card) {
    let world = World::with_bare_remote();
    world.write(MENU, b"f\xfcr\nwritten \\xFC\n");
    world.git(&["add", MENU]);
    world.commit("Add the menu", &[]);
    world.git(&["push"]);
    world.link();
    world.write(MENU, b"f\xe4r\nwritten \\xFC\n");
    let card = world.propose("Edit the menu", &[("byte.c", "char byte = '\\xFC';\n")]);
    (world, card)
}

#[test]
fn the_terminal_shows_each_byte_and_leaves_utf_8_files_as_they_are() {
    let (world, card) = latin_1();

    let shown = world.cli_text(&["show", card.id(), "--patch"]);

    assert!(shown.contains("-f\\xFCr\n+f\\xE4r\n written \\x5CxFC\n"), "{shown}");
    assert!(shown.contains("+char byte = '\\xFC';\n# Not UTF-8"), "{shown}");
}

#[test]
fn a_quote_and_a_read_file_show_each_byte() {
    let (world, card) = latin_1();
    world.comment(&card, MENU, "1", "Is this right?").unwrap();
    world.request_changes(&card, "See the comment.").unwrap();
    let mut agent = world.mcp("codex");

    let feedback = agent.call("read_change_set", json!({})).unwrap()["feedback"].clone();
    let file = agent
        .call("read_repository", json!({ "repository_id": world.repository_id(), "path": MENU }))
        .unwrap();

    assert!(feedback.as_array().unwrap().iter().any(|it| it["quote"] == r"f\xE4r"), "{feedback}");
    assert_eq!(file["content"], "f\\xFCr\nwritten \\x5CxFC\n");
    assert!(file["note"].as_str().unwrap().contains("not UTF-8"));
}

#[test]
fn escapes_that_were_shown_are_not_taken_back_as_a_files_text() {
    let (world, card) = latin_1();
    let patch = world.path("shown.patch");
    write_file(&patch, world.cli(&["show", card.id(), "--patch"]).unwrap()["patch"].as_str().unwrap());
    let files = json!([{ "path": MENU, "content": "f\\xFCr dich\n" }]);
    let import = json!({ "repository_id": world.repository_id(), "message": "Edit", "files": files, "idempotency_key": "import-1" });

    let patched = world.propose_with(&["-m", "Again", "--patch", patch.to_str().unwrap()], &[]).unwrap_err();

    assert!(patched.message.contains("escapes"), "{patched:?}");
    assert_eq!(refusal(world.mcp("codex").call("propose_file_import", import)), Code::InvalidArgument);
}

#[test]
fn a_secret_among_such_bytes_is_masked_and_the_bytes_are_still_shown() {
    let (world, _) = latin_1();
    let token = countersign_tests::fake_token(1);
    world.write(MENU, [b"f\xe4r \"", token.as_bytes(), b"\" s\xfc\xdf\n"].concat());
    let card = world.propose("Edit the menu", &[]);

    let shown = world.cli_text(&["show", card.id(), "--patch"]);

    assert!(shown.contains("+f\\xE4r \"[redacted]\" s\\xFC\\xDF\n") && !shown.contains(&token), "{shown}");
}
