//! Imports under `imports = "ask"`.

use countersign_tests::{Card, Code, World};
use serde_json::json;

use super::steps::{import, import_of, linked, propose_publication, publication_of, refusal, with};

fn world_asking_for_imports(more: &str) -> World {
    let world = linked();
    world.set_policy(&format!("imports = 'ask'\n{more}")).unwrap();
    world
}

fn propose_import(world: &World, key: &str, onto: Option<&Card>, files: &[(&str, &str)]) -> Card {
    let onto = onto.map_or(json!({}), |card| json!({ "change_set_id": card.change_set() }));
    import(&mut world.mcp("codex"), with(import_of(world, key, files), onto)).unwrap()
}

fn read_change_set(world: &World, card: &Card) -> Card {
    Card(world.mcp("codex").call("read_change_set", json!({ "change_set_id": card.change_set() })).unwrap())
}

#[test]
fn each_import_has_its_own_card_and_counts_only_once_approved() {
    let world = world_asking_for_imports("");
    let before = world.remote_refs();
    let first = propose_import(&world, "import-1", None, &[("a", "a")]);
    let second = propose_import(&world, "import-2", Some(&first), &[("b", "b")]);
    let third = propose_import(&world, "import-3", Some(&first), &[("c", "c")]);
    assert_eq!((first.state(), second.paths(), world.list().len()), ("pending", vec!["b"], 3));
    assert_eq!(
        refusal(propose_publication(&mut world.mcp("codex"), publication_of(&first, "publish-0"))),
        Code::StaleVersion
    );

    assert_eq!(world.approve(&third).unwrap().state(), "applied");
    world.reject(&second, "Not this one").unwrap();
    world.approve(&first).unwrap();
    assert_eq!(world.approve(&first).unwrap().state(), "applied");

    let version = read_change_set(&world, &first);
    assert_eq!((&version["version"], version.paths()), (&json!(2), vec!["a", "c"]));
    assert_eq!(version.each("imports", "state"), ["applied", "rejected", "applied"]);
    assert_eq!(version["imports"][1]["note"], "Not this one");
    assert_eq!(propose_import(&world, "import-1", None, &[("a", "a")]).state(), "applied");
    assert_eq!(world.remote_refs(), before);

    let card = propose_publication(&mut world.mcp("codex"), publication_of(&version, "publish-1")).unwrap();
    world.approve(&card).unwrap();
    assert_eq!(world.remote_tip(card.branch()).unwrap(), version.oid());
}

#[test]
fn the_card_shows_the_whole_file() {
    let world = World::with_bare_remote();
    let lines: String = (1..=40).map(|number| format!("line {number}\n")).collect();
    world.colleague_pushes_to("main", &[("long", &lines)]);
    world.link();
    world.set_policy("imports = 'ask'").unwrap();

    let card = propose_import(&world, "import-1", None, &[("long", &lines.replace("line 40", "the end"))]);

    assert!(world.cli_text(&["show", card.id(), "--patch"]).contains(" line 1\n"));
    assert_eq!(read_change_set(&world, &card).id(), card.id());
}

#[test]
fn an_import_cannot_overwrite_one_that_went_in_after_its_card_was_drawn() {
    let world = world_asking_for_imports("");
    let first = propose_import(&world, "import-1", None, &[("a", "first")]);
    let second = propose_import(&world, "import-2", Some(&first), &[("a", "second")]);

    world.approve(&first).unwrap();

    assert_eq!(refusal(world.approve(&second)), Code::StaleFile);
    assert_eq!(read_change_set(&world, &first)["version"], 1);
}

#[test]
fn policy_access_and_the_digest_hold_for_imports_too() {
    let world = world_asking_for_imports("block = ['prod']\nconfirm = ['db']");
    let blocked = propose_import(&world, "import-1", None, &[("prod", "x")]);
    let ticked = propose_import(&world, "import-2", None, &[("db", "x")]);
    let set_access = |level| world.cli(&["owner", "access", world.repository_id(), "codex", level]).unwrap();
    world.sync();

    assert_eq!(refusal(world.approve(&blocked)), Code::PolicyBlocked);
    assert_eq!(refusal(world.approve(&ticked)), Code::ConfirmationRequired);
    assert_eq!(
        refusal(world.cli(&["owner", "approve", ticked.id(), "--digest", blocked.digest()])),
        Code::StaleCard
    );
    set_access("read");
    assert_eq!(refusal(world.approve_confirming_all(&ticked)), Code::AgentNotAllowed);
    set_access("propose");
    assert_eq!(world.approve_confirming_all(&ticked).unwrap().state(), "applied");
}
