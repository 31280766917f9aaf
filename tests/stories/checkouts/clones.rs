//! Shallow, partial, sparse and other kinds of clone.

use std::fs;

use countersign_tests::{Card, Code, World, write_file};

use super::steps::{expected_tree, linked, propose_as_git_would, publish_as_git_would};

const PARTIAL_CLONE_OPTIONS: [&str; 3] = ["--depth=1", "--filter=blob:none", "--filter=tree:0"];

fn cloned_with(option: &str) -> World {
    let world = World::with_bare_remote();
    world.colleague_pushes_to("main", &[("README.md", "First\n")]);
    world.git_in(world.remote_url().as_ref(), &["config", "uploadpack.allowFilter", "true"]);
    fs::remove_dir_all(world.clone_path()).unwrap();
    world.git_in(&world.user_home(), &["clone", option, &format!("file://{}", world.remote_url())]);
    world.linked()
}

/// Creates a world whose clone has the target's tip but lacks the commit before it. Countersign has fetched
/// neither.
fn ahead_of_the_store(option: &str) -> World {
    let world = cloned_with(option);
    world.colleague_pushes_to("main", &[("README.md", "Second\n")]);
    world.colleague_pushes_to("main", &[("README.md", "Third\n")]);
    world.git(&["fetch", option, "origin"]);
    world.git(&["reset", "--hard", "origin/main"]);
    world
}

#[test]
fn shallow_and_partial_clones_can_propose_and_publish() {
    for option in PARTIAL_CLONE_OPTIONS {
        let world = cloned_with(option);
        world.commit("Local", &[("a.txt", "a\n")]);
        world.write("b.txt", "b\n");

        publish_as_git_would(&world, &propose_as_git_would(&world));
    }
}

#[test]
fn a_clone_that_skipped_some_history_proposes_while_the_app_is_closed() {
    for option in PARTIAL_CLONE_OPTIONS {
        let world = ahead_of_the_store(option);
        world.commit("Local", &[("src/limits.rs", "3\n")]);
        fs::remove_file(world.clone_path().join("src/pay.rs")).unwrap();

        let card = world.propose("Early", &[("b.txt", "b\n")]);

        assert_eq!(card.paths(), ["b.txt", "src/limits.rs", "src/pay.rs"], "{option}");
        assert_eq!(card.each("findings", "rule"), ["local_commits", "earlier_base"]);
        assert_eq!(card["checkout"]["local_commits"][0]["subject"], "Local");
        world.store_git(&["fsck", "--strict"]);

        assert_eq!(world.approve_confirming_all(&card).unwrap().state(), "published");
        publish_as_git_would(&world, &world.revise(&card, &[("b.txt", "again\n")]));
    }
}

#[test]
fn an_edit_on_top_of_skipped_history_waits_for_the_fetch() {
    for option in PARTIAL_CLONE_OPTIONS {
        let world = ahead_of_the_store(option);

        let early = world.propose_with(&["-m", "Snapshot"], &[("README.md", "Fourth\n")]).unwrap_err();
        assert_eq!(early.code, Code::UnsupportedRepository, "{option}");
        assert!(early.hint.contains("fetch"), "{early:?}");
        world.sync();

        assert_eq!(propose_as_git_would(&world).paths(), ["README.md"], "{option}");
    }
}

#[test]
fn a_reftable_clone_works_with_a_git_that_reads_it_and_is_named_to_one_that_does_not() {
    let world = World::with_bare_remote();
    let clone = ["clone", "--ref-format=reftable", &world.remote_url(), "new"];
    if world.output(world.command("git").current_dir(world.root()).args(clone), "").status.success() {
        fs::remove_dir_all(world.clone_path()).unwrap();
        fs::rename(world.path("new"), world.clone_path()).unwrap();
        world.link();
        world.commit("Local", &[("a.txt", "a\n")]);
        world.write("b.txt", "b\n");

        publish_as_git_would(&world, &propose_as_git_would(&world));
    } else {
        // An older git reads no further than these two settings.
        world.write(
            ".git/config",
            "[core]\nrepositoryformatversion = 1\n[extensions]\nrefstorage = reftable\n",
        );

        let refused = world.cli(&["owner", "link", "."]).unwrap_err();
        assert!(refused.message.contains("reftable") && refused.hint.contains("2.45"), "{refused:?}");
    }
}

#[test]
fn a_sha_256_clone_is_refused_by_name() {
    let world = World::empty();
    world.git_in(world.root(), &["init", "--object-format=sha256", "wide"]);

    for command in [&["owner", "link", "."][..], &["propose", "-m", "Wide"]] {
        let refused = world.cli_in(&world.path("wide"), command).unwrap_err();
        assert!(refused.code == Code::UnsupportedRepository && refused.message.contains("SHA-256"));
    }
}

#[test]
fn a_subfolder_of_a_linked_worktree_proposes_that_whole_worktree() {
    let world = linked();
    world.git(&["worktree", "add", "--detach", world.path("other").to_str().unwrap()]);
    for root in [world.clone_path(), world.path("other")] {
        write_file(&root.join("top.txt"), "top\n");
        write_file(&root.join("src/new.rs"), "new\n");
    }
    let expected = expected_tree(&world);
    world.write("only-in-the-clone.txt", "no\n");

    let card = Card(world.cli_in(&world.path("other/src"), &["propose", "-m", "Below"]).unwrap());

    assert_eq!(world.store_git(&["ls-tree", "-r", card.oid()]), expected);
}

#[test]
fn files_that_git_is_told_not_to_look_at_are_listed() {
    let world = linked();
    world.git(&["update-index", "--assume-unchanged", "README.md"]);
    world.git(&["update-index", "--skip-worktree", "src/pay.rs"]);
    for path in ["README.md", "src/pay.rs", "a.txt"] {
        world.write(path, "Edited\n");
    }

    let card = propose_as_git_would(&world);

    assert_eq!(card.paths(), ["a.txt"]);
    assert_eq!(card.each("findings", "path"), ["README.md", "src/pay.rs"]);
    assert_eq!(card.each("findings", "level"), ["info", "info"]);
}

#[test]
fn what_a_sparse_checkout_leaves_out_is_neither_deleted_nor_listed() {
    for index in ["--sparse-index", "--no-sparse-index"] {
        let world = linked();
        world.git(&["sparse-checkout", "set", index, "docs"]);
        world.write("docs/new.md", "New\n");

        let card = propose_as_git_would(&world);

        assert_eq!((card.paths(), card.each("findings", "path")), (vec!["docs/new.md"], vec![]));
    }
}
