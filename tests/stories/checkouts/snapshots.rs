//! A proposal holds what `git add --all` would commit, and leaves the clone as it was.

use std::{
    ffi::OsStr,
    fs::{self, File, Permissions},
    os::unix::{
        ffi::OsStrExt,
        fs::{PermissionsExt, symlink},
    },
    time::{Duration, SystemTime},
};

use countersign_tests::{Code, World, write_file};

use super::steps::{linked, propose_as_git_would, refusal};

#[test]
fn committed_staged_edited_and_untracked_files_are_in_and_ignored_ones_are_not() {
    let world = linked();
    world.commit("Local", &[("committed.txt", "c\n")]);
    world.write(".git/info/exclude", "excluded.txt\n");
    write_file(&world.user_home().join(".config/git/ignore"), "*.swp\n");
    for path in
        ["staged.txt", "intended.txt", "new/untracked.txt", "target/forced", ".env", "excluded.txt", "a.swp"]
    {
        world.write(path, path);
    }
    world.git(&["add", "--force", "staged.txt", "target/forced"]);
    world.git(&["add", "--intent-to-add", "intended.txt"]);
    world.write("staged.txt", "edited after staging\n");

    assert_eq!(
        propose_as_git_would(&world).paths(),
        ["committed.txt", "intended.txt", "new/untracked.txt", "staged.txt", "target/forced"]
    );
}

#[test]
fn deletions_renames_links_and_modes_are_kept() {
    let world = linked();
    let clone = world.clone_path();
    fs::remove_file(clone.join("src/limits.rs")).unwrap();
    fs::rename(clone.join("src/pay.rs"), clone.join("src/charge.rs")).unwrap();
    fs::set_permissions(clone.join("README.md"), Permissions::from_mode(0o755)).unwrap();
    symlink("../.gitconfig", clone.join("link")).unwrap();

    let card = propose_as_git_would(&world);

    assert_eq!(card.paths(), ["README.md", "link", "src/charge.rs", "src/limits.rs"]);
    assert_eq!(card.each("files", "status"), ["modified", "added", "renamed", "deleted"]);
    assert_eq!(world.composed(&card, "link"), "../.gitconfig");
}

#[test]
fn a_folder_can_become_a_link_and_a_file_a_folder() {
    let world = linked();
    let clone = world.clone_path();
    fs::rename(clone.join("src"), world.path("moved")).unwrap();
    symlink(world.path("moved"), clone.join("src")).unwrap();
    fs::remove_file(clone.join("README.md")).unwrap();
    world.write("README.md/index.md", "Docs\n");

    let whole = propose_as_git_would(&world);
    let by_paths = world.propose_with(&["-m", "By paths", "src", "README.md"], &[]).unwrap();

    assert_eq!(whole.paths(), ["README.md", "README.md/index.md", "src", "src/limits.rs", "src/pay.rs"]);
    assert_eq!(by_paths["files"], whole["files"]);
}

#[test]
fn awkward_names_and_contents_arrive_unchanged() {
    let world = linked();
    for name in ["--force", "a b", "line\nbreak", "日本語", ":(glob)*", "\"quoted\"", "back\\slash"] {
        world.write(name, name);
    }
    world.write("empty", "");
    world.write("binary", b"\0\xff\xfe");
    // Some file systems refuse a name that is not UTF-8.
    let latin = fs::write(world.clone_path().join(OsStr::from_bytes(b"caf\xe9")), b"caf\xe9\n").is_ok();

    let card = propose_as_git_would(&world);

    assert_eq!(card["summary"]["files"], 9 + u32::from(latin));
    assert!(world.cli_text(&["show", card.id(), "--patch"]).contains("+日本語"));
}

#[test]
fn line_endings_follow_the_clones_rules() {
    for (autocrlf, attributes, stored) in [
        ("false", "", "a\r\nb"),
        ("true", "", "a\nb"),
        ("false", "*.txt text\n", "a\nb"),
        ("true", "*.txt -text\n", "a\r\nb"),
    ] {
        let world = linked();
        world.git(&["config", "core.autocrlf", autocrlf]);
        world.write(".gitattributes", attributes);
        world.write("windows.txt", "a\r\nb");

        assert_eq!(world.composed(&propose_as_git_would(&world), "windows.txt"), stored);
    }
}

#[test]
fn an_edit_of_the_same_size_in_the_same_second_is_seen() {
    let world = linked();
    let then = SystemTime::now() - Duration::from_secs(60);
    let backdate =
        |path: &str| File::open(world.clone_path().join(path)).unwrap().set_modified(then).unwrap();
    world.git(&["config", "core.trustctime", "false"]);
    world.write("a.txt", "old\n");
    backdate("a.txt");
    world.git(&["add", "a.txt"]);
    world.write("a.txt", "new\n");
    backdate("a.txt");
    backdate(".git/index");

    assert_eq!(world.composed(&propose_as_git_would(&world), "a.txt"), "new");
}

#[test]
fn other_kinds_of_index_give_the_same_tree() {
    for set_up in [
        &["update-index", "--split-index"][..],
        &["update-index", "--index-version=4", "--untracked-cache"],
        &["update-index", "--assume-unchanged", "README.md"],
        &["sparse-checkout", "set", "docs"],
        &["sparse-checkout", "set", "--sparse-index", "docs"],
        &["checkout", "--detach"],
    ] {
        let world = linked();
        world.git(set_up);
        world.write("README.md", "Edited\n");
        world.write("docs/new.md", "New\n");

        assert!(propose_as_git_would(&world).paths().contains(&"docs/new.md"), "{set_up:?}");
    }
}

#[test]
fn a_nested_repository_is_left_out_and_the_card_says_so() {
    let world = linked();
    world.git(&["clone", &world.remote_url(), "vendor/copy"]);
    world.git(&["init", "vendor/empty"]);

    let card = world.propose("Add a", &[("a.txt", "a\n")]);

    assert_eq!(card.paths(), ["a.txt"]);
    assert_eq!(card.each("findings", "path"), ["vendor/copy/", "vendor/empty/"]);
}

#[test]
fn a_submodules_commit_is_in_and_its_edits_are_not() {
    let world = linked();
    world.git(&["-c", "protocol.file.allow=always", "submodule", "add", &world.remote_url(), "library"]);
    world.git(&["-C", "library", "commit", "--allow-empty", "--message", "Move on"]);
    world.write("library/README.md", "Edited\n");

    assert_eq!(propose_as_git_would(&world).paths(), [".gitmodules", "library"]);
}

#[test]
fn an_unfinished_merge_rebase_or_pick_is_refused() {
    for verb in ["merge", "rebase", "cherry-pick"] {
        let world = linked();
        world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
        world.commit("Ours", &[("README.md", "Ours\n")]);
        world.git(&["fetch"]);
        assert!(!world.output(world.command("git").args([verb, "origin/main"]), "").status.success());

        assert_eq!(refusal(world.propose_with(&["-m", "Half merged"], &[])), Code::UnfinishedMerge, "{verb}");
    }
}

#[test]
fn a_checkout_with_no_history_in_common_is_refused() {
    let world = linked();
    world.git(&["switch", "--orphan", "fresh"]);
    assert_eq!(
        refusal(world.propose_with(&["-m", "Start over"], &[("a", "a")])),
        Code::UnsupportedRepository
    );

    world.commit("Start over", &[("a", "a")]);
    assert_eq!(refusal(world.propose_with(&["-m", "Start over"], &[])), Code::BaseNotOnTarget);
}

#[test]
fn global_ignore_rules_hold_when_a_client_drops_the_variable_that_locates_them() {
    let world = World::with_bare_remote();
    write_file(&world.path("xdg/git/ignore"), "*.key\n");
    world
        .outcome(
            world.countersign().env("XDG_CONFIG_HOME", world.path("xdg")).args(["owner", "link", "."]),
            "",
        )
        .unwrap();

    assert_eq!(world.propose("Add a", &[("a.txt", "a\n"), ("private.key", "k\n")]).paths(), ["a.txt"]);
}

#[test]
fn a_card_outlives_its_clone() {
    let world = linked();
    world.commit("Local", &[("committed.txt", "committed\n")]);
    world.write("staged.txt", "staged\n");
    world.git(&["add", "staged.txt"]);
    let card = world.propose("Three kinds", &[("untracked.txt", "untracked\n")]);

    fs::remove_dir_all(world.clone_path()).unwrap();

    let patch = world.cli_text(&["show", card.id(), "--patch"]);
    assert!(["+committed\n", "+staged\n", "+untracked\n"].iter().all(|line| patch.contains(line)), "{patch}");
    world.store_git(&["fsck", "--strict"]);
}
