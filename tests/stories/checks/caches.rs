//! What carries over from one run of a check to the next: only what the target's own code made.

use super::*;

/// A script that lists what it finds in its home, then downloads 2 MB under the name that the commit gives.
const DOWNLOAD: &str = "echo found: $(ls ~); head -c 2000000 /dev/zero > ~/$(cat NAME)";

fn world_downloading(keys: &str) -> World {
    let world = world_with(keys);
    world.colleague_pushes_to("main", &[("NAME", "target")]);
    world.git(&["pull"]);
    world
}

fn found_in_home(world: &World, card: &Card) -> Vec<String> {
    let log = output(world, card, "lint");
    log.lines().filter_map(|line| Some(line.strip_prefix("found:")?.trim().to_owned())).collect()
}

#[test]
fn no_result_depends_on_what_another_version_left() {
    let world = world_with(&(check_table("lint", "sh test.sh") + "setup = 'true'"));
    let places = "~/left $TMPDIR/left $CARGO_TARGET_DIR/left ../left left";
    let leave = format!(
        "mkdir $CARGO_TARGET_DIR; for it in {places}; do head -c 2000000 /dev/zero > $it; done; true"
    );
    assert_states(&propose_and_check(&world, &[("test.sh", &leave)]), &["passed"]);

    let second = propose_and_check(
        &world,
        &[("test.sh", &format!("for it in {places}; do test -e $it && exit; done"))],
    );

    assert_states(&second, &["failed"]);
}

#[test]
fn each_version_is_set_up_afresh_from_what_the_target_downloaded() {
    let keys =
        check_table("lint", "echo found: $(ls ~); touch ~/logged") + &format!("setup = {}", json!(DOWNLOAD));
    let world = world_downloading(&keys);

    let first = propose_and_check(&world, &[("NAME", "first")]);
    let second = propose_and_check(&world, &[("NAME", "second")]);
    let third = propose_and_check(&world, &[("NAME", "third")]);

    assert_eq!(found_in_home(&world, &first), ["", "first"]);
    // The command itself wrote little, so it was not run on the target.
    assert_eq!(found_in_home(&world, &second), ["target", "second target"]);
    assert_eq!(found_in_home(&world, &third), ["target", "target third"]);
}

#[test]
fn the_cache_is_made_again_when_the_targets_dependencies_change() {
    let world = world_downloading(&check_table("lint", DOWNLOAD));
    propose_and_check(&world, &[THREE_RETRIES]);
    world.colleague_pushes_to("main", &[("NAME", "code-changed")]);
    propose_and_check(&world, &[FIVE_RETRIES]);
    world.colleague_pushes_to("main", &[("NAME", "lock-changed"), ("Cargo.lock", "")]);

    let before = propose_and_check(&world, &[("NOTES.md", "Noon\n")]);
    let after = propose_and_check(&world, &[("NOTES.md", "Night\n")]);

    assert_eq!(
        [found_in_home(&world, &before), found_in_home(&world, &after)],
        [["target"], ["lock-changed"]]
    );
}

#[test]
fn a_version_that_damages_its_copy_of_the_cache_harms_no_other() {
    let world = world_downloading(
        &(check_table("lint", "sh test.sh") + &format!("setup = 'test -e ~/target || ({DOWNLOAD})'")),
    );
    propose_and_check(&world, &[("test.sh", "true")]);
    assert_states(&propose_and_check(&world, &[("test.sh", "echo poison >> ~/target")]), &["passed"]);

    let third = propose_and_check(&world, &[("test.sh", "echo found: $(wc -c < ~/target)")]);

    assert_eq!(found_in_home(&world, &third), ["2000000"]);
}
