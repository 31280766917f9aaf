//! `propose_file_import`, and `propose_provider_publication` after it.

use std::os::unix::fs::symlink;

use countersign_tests::{Code, World, write_script};
use serde_json::json;

use super::steps::{
    NO_SUCH_ID, import, import_of, linked, propose_publication, publication_of, refusal, with,
};

#[test]
fn an_import_becomes_a_card_only_when_it_is_proposed() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let before = world.clone_fingerprint();
    let files = [("docs/日本 語.md", "\u{feff}one\r\ntwo"), ("src/limits.rs", "3\n")];

    let version = import(&mut agent, import_of(&world, "import-1", &files)).unwrap();
    assert!(version.get("proposal_id").is_none());
    assert_eq!(version.each("files", "status"), ["added", "modified"]);
    assert_eq!(world.composed(&version, files[0].0), files[0].1);
    assert_eq!(world.list(), []);

    let card = propose_publication(&mut agent, publication_of(&version, "publish-1")).unwrap();
    assert_eq!((card.state(), &card["app_running"]), ("pending", &json!(false)));
    assert_eq!(card.branch(), format!("countersign/change-set-{}", card.change_set()));

    world.approve(&card).unwrap();
    assert_eq!(world.remote_tip(card.branch()).unwrap(), version.oid());
    assert_eq!(world.clone_fingerprint(), before);
}

#[test]
fn a_further_import_adds_a_version_and_supersedes_the_card() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let first = import(&mut agent, import_of(&world, "import-1", &[("a", "a")])).unwrap();
    let card = propose_publication(&mut agent, publication_of(&first, "publish-1")).unwrap();
    let onto_first = json!({ "change_set_id": first.change_set(), "expected_change_set_version": 1 });

    let second =
        import(&mut agent, with(import_of(&world, "import-2", &[("b", "b")]), onto_first.clone())).unwrap();
    let late = import(&mut agent, with(import_of(&world, "import-3", &[("c", "c")]), onto_first));

    assert_eq!((&second["version"], second.paths()), (&json!(2), vec!["a", "b"]));
    assert_eq!(world.store_git(&["rev-parse", &format!("{}^@", second.oid())]), first.text("base_oid"));
    assert_eq!(world.show(&card).state(), "superseded");
    assert_eq!(refusal(late), Code::StaleVersion);
}

#[test]
fn a_publication_pins_the_newest_version_by_its_full_oid() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let version = import(&mut agent, import_of(&world, "import-1", &[("a", "a")])).unwrap();

    for (wrong, code) in [
        (json!({ "expected_change_set_version": 2 }), Code::StaleVersion),
        (json!({ "expected_change_set_version": 0 }), Code::InvalidArgument),
        (json!({ "expected_composition_oid": version["base_oid"] }), Code::StaleComposition),
        (json!({ "expected_composition_oid": "HEAD" }), Code::InvalidArgument),
        (json!({ "expected_composition_oid": version.oid()[..12] }), Code::InvalidArgument),
        (json!({ "change_set_id": NO_SUCH_ID }), Code::NotFound),
        (json!({ "repository_id": "payments" }), Code::NotFound),
    ] {
        let arguments = with(publication_of(&version, "publish-1"), wrong);
        assert_eq!(refusal(propose_publication(&mut agent, arguments.clone())), code, "{arguments}");
    }
    assert_eq!(world.list(), []);
}

#[test]
fn each_limit_admits_its_own_value_and_refuses_one_more() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let mut code = |key: &str, contents: Vec<String>| {
        let names: Vec<_> = (0..contents.len()).map(|number| format!("{number}.txt")).collect();
        let files: Vec<_> =
            names.iter().zip(&contents).map(|(name, content)| (&**name, &**content)).collect();
        import(&mut agent, import_of(&world, key, &files)).err().map(|failure| failure.code)
    };
    let small = |count| vec!["a".to_owned(); count];

    assert_eq!(code("no-files", small(0)), Some(Code::InvalidArgument));
    assert_eq!(code("20-files", small(20)), None);
    assert_eq!(code("21-files", small(21)), Some(Code::InvalidArgument));
    assert_eq!(code("longest-file", vec!["é".repeat(100_000)]), None);
    assert_eq!(code("longer-file", vec!["e".repeat(100_001)]), Some(Code::InvalidArgument));
    assert_eq!(code("one-byte-more", vec!["é".repeat(100_000), "e".into()]), Some(Code::ImportTooLarge));
    assert_eq!(code("wide-characters", vec!["語".repeat(66_667)]), Some(Code::ImportTooLarge));
    assert_eq!(code(&"k".repeat(7), small(1)), Some(Code::InvalidArgument));
    assert_eq!(code(&"é".repeat(128), small(1)), None);
    assert_eq!(code(&"k".repeat(129), small(1)), Some(Code::InvalidArgument));
}

#[test]
fn a_path_that_could_not_be_checked_out_safely_is_refused() {
    let world = World::with_bare_remote();
    symlink("src", world.clone_path().join("link")).unwrap();
    world.git(&["add", "link"]);
    world.commit("Add a link", &[]);
    world.git(&["push", "origin", "main"]);
    world.link();
    let mut agent = world.mcp("codex");
    let events = world.events();
    let long = "n".repeat(256);

    let outside = ["/a", "../a", "src/../../a", "C:/a", "src\\a", "", "a//b", "a/", "a\0b", &long];
    let taken = [".git/hooks/pre-push", "a/.GIT/config", "src", "README.md/a", "readme.md", "link", "link/a"];
    for path in outside.into_iter().chain(taken) {
        let refused = import(&mut agent, import_of(&world, "import-1", &[("fine", "x"), (path, "x")]));
        assert_eq!(refusal(refused), Code::InvalidPath, "{path}");
    }
    for (one, other) in [("a", "a"), ("a", "./a"), ("a", "A"), ("a", "a/b"), ("a/b", "a"), ("a/b", "A/c")] {
        let refused = import(&mut agent, import_of(&world, "import-1", &[(one, "x"), (other, "y")]));
        assert_eq!(refusal(refused), Code::InvalidPath, "{one} and {other}");
    }
    assert_eq!(world.events(), events);
}

#[test]
fn a_replaced_script_stays_executable() {
    let world = World::with_bare_remote();
    write_script(&world.clone_path().join("run"), "true");
    world.git(&["add", "run"]);
    world.commit("Add a script", &[]);
    world.git(&["push", "origin", "main"]);
    world.link();

    let version =
        import(&mut world.mcp("codex"), import_of(&world, "import-1", &[("run", "false\n")])).unwrap();

    assert!(world.store_git(&["ls-tree", version.oid(), "run"]).starts_with("100755"));
}

#[test]
fn an_import_that_changes_nothing_is_refused() {
    let world = linked();
    let same = import_of(&world, "import-1", &[("src/limits.rs", "pub const RETRIES: u32 = 1;\n")]);

    assert_eq!(refusal(import(&mut world.mcp("codex"), same)), Code::NothingToPublish);
}

#[test]
fn a_key_returns_its_first_result_as_it_stands_now() {
    let world = linked();
    let files = import_of(&world, "one-key-for-both", &[("a", "a")]);
    let version = import(&mut world.mcp("codex"), files.clone()).unwrap();
    let publication = publication_of(&version, "one-key-for-both");
    let card = propose_publication(&mut world.mcp("codex"), publication.clone()).unwrap();
    world.approve(&card).unwrap();
    let mut restarted = world.mcp("codex");
    let events = world.events();

    assert_eq!(import(&mut restarted, files).unwrap(), version);
    let again = propose_publication(&mut restarted, publication).unwrap();

    assert_eq!((again.id(), again.state()), (card.id(), "published"));
    assert_eq!(world.events(), events);
}

#[test]
fn only_a_success_uses_up_a_key() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let mut attempt = |path| import(&mut agent, import_of(&world, "import-1", &[(path, "a")]));

    assert_eq!(refusal(attempt("src")), Code::InvalidPath);
    assert_eq!(attempt("a").unwrap().paths(), ["a"]);
    assert_eq!(refusal(attempt("b")), Code::IdempotencyConflict);
}

#[test]
fn proposing_one_version_under_two_keys_makes_one_card() {
    let world = linked();
    let mut agent = world.mcp("codex");
    let version = import(&mut agent, import_of(&world, "import-1", &[("a", "a")])).unwrap();

    let [first, second] = ["publish-1", "publish-2"]
        .map(|key| propose_publication(&mut agent, publication_of(&version, key)).unwrap());

    assert_eq!(first.id(), second.id());
}

#[test]
fn the_journal_keeps_an_imports_paths_and_not_its_content() {
    let world = linked();
    import(&mut world.mcp("codex"), import_of(&world, "import-1", &[("a", "private words")])).unwrap();

    let event = world.events().pop().unwrap();

    assert_eq!([&event["kind"], &event["actor"]], ["composed", "agent:codex"]);
    assert_eq!(event["data"]["arguments"]["files"], json!([{ "path": "a", "bytes": 13 }]));
}

#[test]
fn a_name_that_a_mac_takes_for_another_is_refused() {
    let composed = "caf\u{e9}";
    let decomposed = "cafe\u{301}";
    let world = linked();
    let mut agent = world.mcp("codex");
    let first =
        import(&mut agent, import_of(&world, "import-1", &[(&format!("{decomposed}/a.txt"), "x")])).unwrap();
    let onto_first = |key, files: &[(&str, &str)]| {
        with(import_of(&world, key, files), json!({ "change_set_id": first.change_set() }))
    };

    for files in [
        &[(&*format!("{composed}/b.txt"), "x")][..],
        &[("CAF\u{c9}/a.txt", "x")],
        &[(&format!("{composed}.txt"), "x"), (&format!("{decomposed}.txt"), "y")],
    ] {
        let refused = import(&mut agent, onto_first("import-2", files)).unwrap_err();
        assert!(refused.code == Code::InvalidPath && refused.message.contains("NFC or NFD"), "{refused:?}");
    }
    assert!(
        import(&mut agent, onto_first("import-3", &[(&format!("{decomposed}/b.txt"), "x"), ("cafe", "x")]))
            .is_ok()
    );
}

#[test]
fn text_for_a_symlink_is_refused_with_the_links_target() {
    let world = World::with_bare_remote();
    symlink("README.md", world.clone_path().join("CLAUDE.md")).unwrap();
    symlink("src", world.clone_path().join("lib")).unwrap();
    world.git(&["add", "--all"]);
    world.commit("Add links", &[]);
    world.git(&["push"]);
    world.link();

    for (path, target) in [("CLAUDE.md", "\"README.md\""), ("lib/new.rs", "\"src\"")] {
        let refused =
            import(&mut world.mcp("codex"), import_of(&world, "import-1", &[(path, "x")])).unwrap_err();
        assert!(
            refused.message.contains(&format!("symlink to {target}")) && refused.hint.contains(target),
            "{refused:?}"
        );
    }
}
