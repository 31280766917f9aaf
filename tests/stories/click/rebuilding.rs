//! A damaged store is named as such, and linking again rebuilds it.

use std::{
    fs::{self, File},
    path::{Path, PathBuf},
};

use countersign_tests::{Card, Code, World, files_under};
use serde_json::{Value, json};

use super::{FIVE_RETRIES, NOTES, THREE_RETRIES, propose_retries};

/// Replaces a file with an edited copy, because git's files are read-only and may be links to the clone's.
fn replace(file: &Path, edit: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    edit(&mut bytes);
    fs::remove_file(file).unwrap();
    fs::write(file, bytes).unwrap();
}

fn packs(git_dir: &Path) -> Vec<PathBuf> {
    let mut files = files_under(&git_dir.join("objects/pack"));
    files.retain(|file| file.extension().is_some_and(|ending| ending == "pack"));
    assert!(!files.is_empty());
    files
}

fn loose_object_path(world: &World, oid: &str) -> PathBuf {
    world.store().join("objects").join(&oid[..2]).join(&oid[2..])
}

#[track_caller]
fn assert_doctor_finds_the_damage(world: &World) {
    let found = world.cli(&["doctor"]).unwrap_err();
    assert_eq!(found.code, Code::StoreDamaged, "{found:?}");
    assert!(found.message.starts_with("Store of payments") && found.hint.contains("link"), "{found:?}");
}

/// Rebuilds the store by linking again. Returns the versions that were lost.
#[track_caller]
fn rebuild(world: &World) -> Value {
    let mut linked = world.cli(&["owner", "link", "."]).unwrap();
    assert_eq!((&linked["repository_id"], &linked["rebuilt"]), (&json!(world.repository_id()), &json!(true)));
    world.cli(&["doctor"]).unwrap();
    world.store_git(&["fsck", "--no-dangling"]);
    linked["lost"].take()
}

#[test]
fn a_deleted_store_is_rebuilt_from_the_remote_and_what_waited_is_named_as_lost() {
    let world = World::with_bare_remote().linked();
    let published = world.publish("Retry three times", &[THREE_RETRIES]);
    let waiting = world.revise(&published, &[NOTES]);
    fs::remove_dir_all(world.store()).unwrap();

    assert_doctor_finds_the_damage(&world);
    let click = ["owner", "approve", waiting.id(), "--digest", waiting.digest()];
    for command in
        [&["propose", "-m", "More"][..], &click, &["show", waiting.id(), "--patch"], &["owner", "sync"]]
    {
        let refusal = world.cli(command).unwrap_err();
        assert_eq!(refusal.code, Code::StoreDamaged, "{command:?}: {refusal:?}");
    }
    assert_eq!(world.show(&waiting).each("gates", "state")[0], "failed");

    let lost = rebuild(&world);

    let expected = json!({ "change_set_id": waiting.change_set(), "version": 2, "title": "Retry three times", "was_waiting": true });
    assert_eq!(lost, json!([expected]));
    assert!(world.cli_text(&["show", published.id(), "--patch"]).contains("+pub const RETRIES: u32 = 3;"));
    assert!(world.cli_text(&["show", waiting.id(), "--patch"]).contains("were lost"));
    assert_eq!(world.show(&waiting).state(), "withdrawn");
    let again = world.assert_click_publishes(&world.revise(&published, &[FIVE_RETRIES]));
    assert_eq!((again.paths(), again.each("findings", "rule")), (vec![NOTES.0, FIVE_RETRIES.0], vec![]));
}

#[test]
fn the_very_same_work_can_be_proposed_again_after_it_was_lost() {
    let world = World::with_bare_remote().linked();
    let lost = propose_retries(&world);
    fs::remove_dir_all(world.store()).unwrap();
    rebuild(&world);

    let again = propose_retries(&world);

    assert_eq!((again.change_set(), &again["version"]), (lost.change_set(), &json!(2)));
    world.assert_click_publishes(&again);
}

#[test]
fn each_kind_of_damage_to_a_cards_objects_is_found_and_named() {
    type Damage = fn(&World, &Card);
    let kinds: [(&str, Damage); 4] = [
        ("a truncated pack", |world, _| {
            packs(&world.store()).iter().for_each(|pack| replace(pack, |bytes| bytes.truncate(40)));
        }),
        ("a flipped byte", |world, _| {
            packs(&world.store()).iter().for_each(|pack| {
                replace(pack, |bytes| bytes[12..].iter_mut().rev().skip(20).for_each(|byte| *byte ^= 1))
            });
        }),
        ("an empty object", |world, card| replace(&loose_object_path(world, card.oid()), Vec::clear)),
        ("a truncated object", |world, card| {
            replace(&loose_object_path(world, card.oid()), |bytes| bytes.truncate(60))
        }),
    ];
    for (kind, damage) in kinds {
        let world = World::with_bare_remote().linked();
        let card = propose_retries(&world);
        damage(&world, &card);

        assert_doctor_finds_the_damage(&world);
        assert_eq!(world.approve(&card).unwrap_err().code, Code::StoreDamaged, "{kind}");

        assert_eq!(rebuild(&world)[0]["change_set_id"], card.change_set(), "{kind}");
        world.assert_click_publishes(&propose_retries(&world));
    }
}

#[test]
fn a_waiting_card_survives_damage_to_a_pack_that_the_clone_shares() {
    let world = World::with_bare_remote();
    world.git(&["repack", "-a", "-d"]);
    world.link();
    let card = propose_retries(&world);
    let shared = &packs(&world.clone_path().join(".git"))[0];
    fs::set_permissions(shared, std::os::unix::fs::PermissionsExt::from_mode(0o644)).unwrap();
    File::options().write(true).open(shared).unwrap().set_len(100).unwrap();
    assert_doctor_finds_the_damage(&world);
    fs::remove_dir_all(world.clone_path()).unwrap();
    world.git_in(world.root(), &["clone", "--no-local", &world.remote_url(), "home/payments"]);

    assert_eq!(rebuild(&world), json!([]));

    world.assert_click_publishes(&card);
}

#[test]
fn a_rebuild_that_cannot_reach_the_remote_loses_nothing() {
    let world = World::with_bare_remote().linked();
    let card = propose_retries(&world);
    fs::write(world.store().join("HEAD"), "").unwrap();
    fs::remove_dir_all(world.store().join("refs")).unwrap();
    fs::rename(world.remote_url(), world.path("unplugged")).unwrap();

    assert_eq!(world.cli(&["owner", "link", "."]).unwrap_err().code, Code::Unreachable);

    fs::rename(world.path("unplugged"), world.remote_url()).unwrap();
    assert_doctor_finds_the_damage(&world);
    assert_eq!(rebuild(&world), json!([]));
    world.assert_click_publishes(&card);
}

#[test]
fn lfs_content_comes_back_from_the_clone() {
    let world = World::with_bare_remote().linked();
    world.git(&["lfs", "install", "--skip-repo"]);
    world.commit("Add a model", &[(".gitattributes", "*.bin filter=lfs\n"), ("model.bin", "Weights\n")]);
    let card = world.propose("Add a model", &[]);
    fs::remove_dir_all(world.store().join("lfs")).unwrap();
    assert_doctor_finds_the_damage(&world);

    assert_eq!(rebuild(&world), json!([]));

    world.assert_click_publishes(&card);
}

#[test]
fn a_task_whose_work_was_lost_keeps_its_checkout_and_can_go_on() {
    let world = World::with_small_workspace();
    let task = world.start_task(&[]);
    let delivery = world.delivery_of(&task);
    fs::remove_dir_all(world.store()).unwrap();

    assert_eq!(rebuild(&world)[0]["title"], "Name the currency");

    assert_eq!(
        (world.task(&task)["stage"].as_str(), world.show(&delivery).state()),
        (Some("cancelled"), "withdrawn")
    );
    world
        .cli(&["owner", "task", "start", "shop", "-m", "Again", "--implementer", "codex", "--task", &task])
        .unwrap();
    assert_eq!(world.approve(&world.delivery_of(&task)).unwrap().state(), "published");
    let set_aside = files_under(&world.home().join(format!("tasks/{task}/earlier")));
    assert!(set_aside.iter().any(|file| file.ends_with("CURRENCY")));
}

#[test]
fn one_damaged_store_holds_up_no_other_repository() {
    let world = World::with_bare_remote().linked();
    world.link_copy("client");
    world.cli(&["owner", "grant", "add", "client", "agent"]).unwrap();
    let client = world.user_home().join("client");
    countersign_tests::write_file(&client.join(NOTES.0), NOTES.1);
    let card = Card(world.cli_in(&client, &["propose", "-m", "Take notes", "--agent", "agent"]).unwrap());
    fs::remove_dir_all(world.store()).unwrap();

    assert!(world.cli(&["owner", "sync"]).unwrap_err().message.starts_with("payments: "));

    assert_eq!(world.show(&card).state(), "published");
}
