//! What carries over from one run of a check to the next: only what the target's own code made.

use super::*;

/// Lists what it finds in its home, then downloads 2 MB under the name that the commit gives.
const DOWNLOAD: &str = "echo found: $(ls ~); head -c 2000000 /dev/zero > ~/$(cat NAME)";

fn world_downloading(keys: &str) -> World {
    let world = world_with(keys);
    world.colleague_pushes_to("main", &[("NAME", "target")]);
    world.git(&["pull"]);
    world
}

fn found(world: &World, card: &Card) -> Vec<String> {
    let log = output(world, card, "lint");
    log.lines().filter_map(|line| Some(line.strip_prefix("found:")?.trim().to_owned())).collect()
}

#[test]
fn no_result_depends_on_what_another_version_left() {
    let world = world_with(&(rule("lint", "sh test.sh") + "setup = 'true'"));
    let places = "~/left $TMPDIR/left $CARGO_TARGET_DIR/left ../left left";
    let leave = format!(
        "mkdir $CARGO_TARGET_DIR; for it in {places}; do head -c 2000000 /dev/zero > $it; done; true"
    );
    assert_states(&checked(&world, &[("test.sh", &leave)]), &["passed"]);

    let second =
        checked(&world, &[("test.sh", &format!("for it in {places}; do test -e $it && exit; done"))]);

    assert_states(&second, &["failed"]);
}

#[test]
fn each_version_is_set_up_afresh_from_what_the_target_downloaded() {
    let keys = rule("lint", "echo found: $(ls ~); touch ~/logged") + &format!("setup = {}", json!(DOWNLOAD));
    let world = world_downloading(&keys);

    let first = checked(&world, &[("NAME", "first")]);
    let second = checked(&world, &[("NAME", "second")]);
    let third = checked(&world, &[("NAME", "third")]);

    assert_eq!(found(&world, &first), ["", "first"]);
    // The command itself wrote little, so it was not run on the target.
    assert_eq!(found(&world, &second), ["target", "second target"]);
    assert_eq!(found(&world, &third), ["target", "target third"]);
}

#[test]
fn the_cache_is_made_again_when_the_targets_dependencies_change() {
    let world = world_downloading(&rule("lint", DOWNLOAD));
    checked(&world, &[THREE_RETRIES]);
    world.colleague_pushes_to("main", &[("NAME", "code-changed")]);
    checked(&world, &[FIVE_RETRIES]);
    world.colleague_pushes_to("main", &[("NAME", "lock-changed"), ("Cargo.lock", "")]);

    let before = checked(&world, &[("NOTES.md", "Noon\n")]);
    let after = checked(&world, &[("NOTES.md", "Night\n")]);

    assert_eq!([found(&world, &before), found(&world, &after)], [["target"], ["lock-changed"]]);
}

#[test]
fn a_version_that_damages_its_copy_of_the_cache_harms_no_other() {
    let world = world_downloading(
        &(rule("lint", "sh test.sh") + &format!("setup = 'test -e ~/target || ({DOWNLOAD})'")),
    );
    checked(&world, &[("test.sh", "true")]);
    assert_states(&checked(&world, &[("test.sh", "echo poison >> ~/target")]), &["passed"]);

    let third = checked(&world, &[("test.sh", "echo found: $(wc -c < ~/target)")]);

    assert_eq!(found(&world, &third), ["2000000"]);
}
