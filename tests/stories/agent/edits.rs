//! `edit_files`.

use countersign_tests::{Card, Code, Mcp, Outcome, World};
use serde_json::{Value, json};

use super::steps::{import, import_of, linked, refusal, with};

fn digest(world: &World, agent: &mut Mcp, path: &str) -> Value {
    agent.call("read_repository", json!({ "repository_id": world.repository_id(), "path": path })).unwrap()["digest"].clone()
}

/// Calls `edit_files`. An edit with no expected digest gets that of its file on the target.
fn edit(world: &World, key: &str, edits: &[Value]) -> Outcome<Card> {
    let mut agent = world.mcp("codex");
    let mut pinned = |edit: &Value| match edit.get("expected_digest") {
        Some(_) => edit.clone(),
        None => with(
            edit.clone(),
            json!({ "expected_digest": digest(world, &mut agent, edit["path"].as_str().unwrap()) }),
        ),
    };
    let edits: Vec<_> = edits.iter().map(&mut pinned).collect();
    let arguments = json!({ "repository_id": world.repository_id(), "message": "Edit", "edits": edits, "idempotency_key": key });
    agent.call("edit_files", arguments).map(Card)
}

fn replace(path: &str, old: &str, new: &str) -> Value {
    json!({ "op": "replace", "path": path, "old": old, "new": new })
}

fn linked_with(files: &[(&str, &str)]) -> World {
    let world = World::with_bare_remote();
    world.colleague_pushes_to("main", files);
    world.linked()
}

#[test]
fn edits_apply_in_order_under_the_digest_that_was_read() {
    let world = linked();
    let pay = digest(&world, &mut world.mcp("codex"), "src/pay.rs");

    let version = edit(
        &world,
        "edit-all",
        &[
            replace("src/limits.rs", "= 1", "= 2"),
            replace("src/limits.rs", "= 2", "= 3"),
            json!({ "op": "set_executable", "path": "src/limits.rs" }),
            json!({ "op": "delete", "path": "README.md" }),
            json!({ "op": "move", "path": "src/pay.rs", "to": "lib/Pay.rs" }),
            with(replace("lib/Pay.rs", "bank::", "card::"), json!({ "expected_digest": pay })),
        ],
    )
    .unwrap();

    let listed = world.store_git(&["ls-tree", "-r", "--format=%(objectmode) %(path)", version.oid()]);
    assert_eq!(listed, "100644 .gitignore\n100644 lib/Pay.rs\n100755 src/limits.rs");
    assert_eq!(world.composed(&version, "src/limits.rs"), "pub const RETRIES: u32 = 3;");
    assert!(world.composed(&version, "lib/Pay.rs").contains("card::charge"));
    assert!(!world.events().iter().any(|event| event.to_string().contains("card::")));
}

#[test]
fn a_file_can_be_renamed_by_case_alone_and_lose_its_executable_bit() {
    let world = linked();
    let renamed =
        edit(&world, "edit-case", &[json!({ "op": "move", "path": "README.md", "to": "readme.md" })])
            .unwrap();
    let both = [
        json!({ "op": "set_executable", "path": "README.md" }),
        json!({ "op": "clear_executable", "path": "README.md" }),
    ];

    assert_eq!((renamed.paths(), renamed.each("files", "old_path")), (vec!["readme.md"], vec!["README.md"]));
    assert_eq!(refusal(edit(&world, "edit-mode", &both)), Code::NothingToPublish);
}

#[test]
fn a_line_feed_stands_for_the_files_own_line_ending() {
    let world = linked_with(&[("run.bat", "one\r\ntwo\r\nend")]);

    let version = edit(&world, "edit-crlf", &[replace("run.bat", "one\ntwo", "1\n2\n3")]).unwrap();

    assert_eq!(world.composed(&version, "run.bat"), "1\r\n2\r\n3\r\nend");
}

#[test]
fn a_wrong_edit_changes_nothing_and_says_why() {
    let world = linked_with(&[("twice", "aaa")]);
    let events = world.events().len();
    let old = json!({ "expected_digest": "0".repeat(40) });
    let moved_to = |to: &str| json!({ "op": "move", "path": "README.md", "to": to });

    for (wrong, code) in [
        (with(replace("README.md", "Payments", "x"), old.clone()), Code::StaleFile),
        (with(replace("gone.md", "a", "b"), old.clone()), Code::StaleFile),
        (replace("README.md", "absent", "x"), Code::InvalidArgument),
        (replace("twice", "aa", "b"), Code::InvalidArgument),
        (replace("README.md", "", "x"), Code::InvalidArgument),
        (json!({ "op": "delete", "path": "README.md", "to": "x" }), Code::InvalidArgument),
        (json!({ "op": "chmod", "path": "README.md" }), Code::InvalidArgument),
        (replace("README.md", "Payments", &"語".repeat(70_000)), Code::ImportTooLarge),
        (json!({ "op": "delete", "path": "src" }), Code::InvalidPath),
        (moved_to("src/pay.rs"), Code::InvalidPath),
        (moved_to("SRC/new.md"), Code::InvalidPath),
        (moved_to("twice/inside"), Code::InvalidPath),
        (moved_to("../out"), Code::InvalidPath),
        (moved_to(".GIT/config"), Code::InvalidPath),
    ] {
        let refused = edit(&world, "edit-wrong", &[replace("src/limits.rs", "1", "2"), wrong.clone()]);
        assert_eq!(refusal(refused), code, "{:.200}", wrong.to_string());
    }
    assert_eq!(world.events().len(), events);
}

#[test]
fn text_never_lands_raw_where_a_filter_was_meant() {
    let world = linked_with(&[("secrets/.gitattributes", "*.key filter=git-crypt\n")]);
    let mut agent = world.mcp("codex");
    let mut imported = |key, files: &[(&str, &str)]| import(&mut agent, import_of(&world, key, files));

    assert_eq!(refusal(imported("import-1", &[("secrets/new/api.key", "plain")])), Code::PolicyBlocked);
    assert_eq!(
        refusal(imported("import-2", &[("secrets/.gitattributes", ""), ("secrets/api.key", "plain")])),
        Code::PolicyBlocked
    );
    assert_eq!(
        refusal(imported("import-3", &[(".gitattributes", "*.pem filter=crypt"), ("a.pem", "plain")])),
        Code::PolicyBlocked
    );
    assert_eq!(imported("import-4", &[("secrets/README", "words")]).unwrap().paths(), ["secrets/README"]);
    let moved =
        edit(&world, "edit-move", &[json!({ "op": "move", "path": "README.md", "to": "secrets/a.key" })]);
    assert_eq!(refusal(moved), Code::PolicyBlocked);
}
