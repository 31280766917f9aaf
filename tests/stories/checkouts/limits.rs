//! A change that is too large is refused before it is read, and leaves nothing behind.

use std::fs::{self, File};

use countersign_tests::{Code, World, files_under, write_file};

use super::steps::linked;

const MIB: u64 = 1 << 20;

fn write_sparse_file(world: &World, name: &str, bytes: u64) {
    File::create(world.clone_path().join(name)).unwrap().set_len(bytes).unwrap();
}

#[track_caller]
fn assert_refused(world: &World, args: &[&str], expected_words: &[&str]) {
    let before = files_under(&world.store());
    let refused = world.propose_with(&[&["-m", "Large"], args].concat(), &[]).unwrap_err();

    assert_eq!(refused.code, Code::LimitExceeded, "{refused:?}");
    assert!(expected_words.iter().all(|words| refused.message.contains(words)), "{refused:?}");
    assert_eq!(files_under(&world.store()), before);
    assert_eq!(fs::read_dir(world.home().join("scratch")).unwrap().count(), 0);
}

#[test]
fn a_huge_file_is_refused_unread_and_other_paths_can_still_be_proposed() {
    for attributes in ["", "*.bin filter=lfs\n"] {
        let world = linked();
        world.write(".gitattributes", attributes);
        write_sparse_file(&world, "disk.bin", 1 << 40);

        assert_refused(&world, &[], &["disk.bin", "100 MiB"]);
        let card = world.propose_with(&["-m", "Small", "a.txt"], &[("a.txt", "a\n")]).unwrap();
        assert_eq!(card.paths(), ["a.txt"]);
    }
}

#[test]
fn a_file_past_the_limit_is_refused_when_staged_committed_or_patched_in() {
    let world = linked();
    write_sparse_file(&world, "big.bin", 100 * MIB + 1);
    world.git(&["add", "big.bin"]);
    assert_refused(&world, &[], &["big.bin", "100 MiB"]);

    world.git(&["commit", "--quiet", "--message", "Big"]);
    assert_refused(&world, &[], &["big.bin", "100 MiB"]);

    let patch = world.path("big.patch");
    write_file(&patch, world.git(&["diff", "--binary", "HEAD^", "HEAD"]) + "\n\n");
    assert_refused(&world, &["--patch", patch.to_str().unwrap()], &["big.bin", "100 MiB"]);

    world.git(&["rm", "big.bin"]);
    world.commit("Small again", &[("a.txt", "a\n")]);
    assert_refused(&world, &[], &["big.bin", "100 MiB"]);
}

#[test]
fn files_that_are_too_large_together_are_refused() {
    let world = linked();
    for number in 0..11 {
        write_sparse_file(&world, &format!("part-{number}"), 100 * MIB);
    }

    assert_refused(&world, &[], &["part-", "1 GiB"]);
}

#[test]
fn a_patch_that_copies_its_way_past_the_limit_is_refused() {
    let world = World::with_bare_remote();
    world.colleague_pushes_to("main", &[("seed", &"x".repeat(2 << 20))]);
    world.link();
    let copy = |n| format!("diff --git a/seed b/c{n}\nsimilarity index 100%\ncopy from seed\ncopy to c{n}\n");
    write_file(&world.path("copies.patch"), (0..513).map(copy).collect::<String>());

    assert_refused(&world, &["--patch", world.path("copies.patch").to_str().unwrap()], &["1 GiB"]);
}

#[test]
fn too_many_files_are_refused_from_a_checkout_and_from_a_patch() {
    let world = linked();
    let mut patch = String::new();
    fs::create_dir(world.clone_path().join("modules")).unwrap();
    for number in 0..=50_000 {
        write_sparse_file(&world, &format!("modules/{number}"), 0);
        patch += &format!("diff --git a/modules/{number} b/modules/{number}\nnew file mode 100644\n");
    }
    write_file(&world.path("many.patch"), patch);

    assert_refused(&world, &[], &["50001 files", "modules/", "50,000"]);
    assert_refused(&world, &["--patch", world.path("many.patch").to_str().unwrap()], &["50001 files"]);
}

#[test]
fn a_pointer_counts_as_the_content_that_it_stands_for() {
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize {}\n", 0, 101 * MIB);

    let refused = linked().propose_with(&["-m", "Film"], &[("film.mov", &pointer)]).unwrap_err();

    assert!(refused.code == Code::LimitExceeded && refused.message.contains("film.mov"), "{refused:?}");
}
