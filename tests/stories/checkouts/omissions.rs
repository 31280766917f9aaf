//! What a proposal cannot hold, or should not, is named on its card.

use std::{
    fs::{self, Permissions},
    os::unix::fs::PermissionsExt,
};

use countersign_tests::{Card, Code, Outcome, World, process::installed, write_script};

use super::steps::{linked, refusal};

/// The mount points that Claude Code 2.1 creates while its sandbox runs a command.
const MOUNT_POINTS: &str = ".bash_profile .bashrc .gitconfig .gitmodules .idea .mcp.json .profile .ripgreprc .vscode \
    .zprofile .zshrc .claude/agents .claude/commands .claude/hooks .claude/launch.json .claude/loop.md \
    .claude/output-styles .claude/routines .claude/scheduled_tasks.json .claude/settings.json \
    .claude/settings.local.json .claude/skills .claude/workflows HEAD config hooks objects refs";

fn set_mode(world: &World, path: &str, mode: u32) {
    fs::set_permissions(world.clone_path().join(path), Permissions::from_mode(mode)).unwrap();
}

fn write_empty(world: &World, path: &str, mode: u32) {
    world.write(path, "");
    set_mode(world, path, mode);
}

/// Proposes while the paths have the given modes. Root drops its capabilities, so that the modes apply.
fn propose_with_modes(world: &World, modes: &[(&str, u32)], paths: &[&str]) -> Outcome<Card> {
    let mut command = world.countersign();
    if world.command("id").arg("-u").output().unwrap().stdout == b"0\n" {
        let program = command.get_program().to_owned();
        command = world.command("setpriv");
        command.args(["--bounding-set=-all", "--inh-caps=-all"]).arg(program);
    }
    modes.iter().for_each(|(path, mode)| set_mode(world, path, *mode));
    let outcome = world.outcome(command.args(["propose", "-m", "Add a"]).args(paths), "");
    modes.iter().for_each(|(path, _)| set_mode(world, path, 0o755));
    outcome.map(Card)
}

/// Returns each finding's level, rule and path.
fn findings(card: &Card) -> Vec<String> {
    let [levels, rules, paths] = ["level", "rule", "path"].map(|field| card.each("findings", field));
    (0..levels.len()).map(|at| format!("{} {} {}", levels[at], rules[at], paths[at])).collect()
}

/// Creates a world whose target has the submodule `library`, which is checked out.
fn with_submodule() -> World {
    let world = World::with_bare_remote();
    world.git(&["-c", "protocol.file.allow=always", "submodule", "add", &world.remote_url(), "library"]);
    world.commit("Add the library", &[]);
    world.git(&["push"]);
    world.linked()
}

#[test]
fn edits_inside_a_submodule_are_named_and_the_owner_confirms_their_absence() {
    let world = with_submodule();
    // A file that was only touched is no edit.
    world.write("library/src/limits.rs", "pub const RETRIES: u32 = 1;\n");
    assert_eq!(findings(&world.propose("Add a", &[("a.txt", "a\n")])), [""; 0]);

    let with_new_file = world.propose("Add a", &[("library/new.txt", "new\n")]);
    assert_eq!(findings(&with_new_file), ["info not_looked_at library"]);

    world.write("library/README.md", "Edited\n");
    let before = world.clone_fingerprint();
    let card = world.propose("Add a", &[]);

    assert_eq!((card.paths(), findings(&card)), (vec!["a.txt"], vec!["confirm incomplete library".into()]));
    assert!(card.each("findings", "message")[0].contains("README.md, new.txt"), "{card:?}");
    assert_eq!(world.clone_fingerprint(), before);
    assert_eq!(refusal(world.approve(&card)), Code::ConfirmationRequired);
    assert_eq!(findings(&world.propose_with(&["-m", "Only a", "a.txt"], &[]).unwrap()), [""; 0]);
}

#[test]
fn a_checkout_whose_only_edit_is_left_out_says_where_it_is() {
    let world = with_submodule();

    let refused = world.propose_with(&["-m", "Fix"], &[("library/README.md", "Edited\n")]).unwrap_err();

    assert!(refused.code == Code::NothingToPublish && refused.message.contains("library"), "{refused:?}");
}

#[test]
fn an_edit_in_a_submodule_is_not_answered_with_the_card_that_was_published_without_it() {
    let world = with_submodule();
    let card = world.approve(&world.propose("Add a", &[("a.txt", "a\n")])).unwrap();
    world.write("library/README.md", "Edited\n");

    let refused = world.propose_with(&["-m", "Add a", "--change-set", card.change_set()], &[]).unwrap_err();

    assert!(refused.code == Code::NothingToPublish && refused.message.contains("library"), "{refused:?}");
    assert_eq!(refusal(world.propose_with(&["-m", "Add a"], &[])), Code::ChangeSetAmbiguous);
}

#[test]
fn a_submodule_is_read_at_any_depth_and_its_own_filter_never_runs() {
    let world = with_submodule();
    let add = [
        "-C",
        "library",
        "-c",
        "protocol.file.allow=always",
        "submodule",
        "add",
        &world.remote_url(),
        "inner",
    ];
    world.git(&add);
    world.git(&["-C", "library", "commit", "--message", "Add another"]);
    let ran = world.path("ran");
    world.git(&[
        "-C",
        "library/inner",
        "config",
        "filter.own.clean",
        &format!("touch {}; cat", ran.display()),
    ]);
    world.write("library/inner/.gitattributes", "* filter=own\n");

    let card = world.propose("Move on", &[("library/inner/src/limits.rs", "pub const RETRIES: u32 = 2;\n")]);

    assert!(findings(&card).contains(&"confirm incomplete library/inner".into()), "{card:?}");
    assert!(!ran.exists());
}

#[test]
fn files_in_a_submodule_that_is_not_checked_out_are_named() {
    let world = with_submodule();
    world.git(&["submodule", "deinit", "library"]);
    assert_eq!(findings(&world.propose("Add a", &[("a.txt", "a\n")])), [""; 0]);

    let card = world.propose("Add a", &[("library/new.txt", "new\n")]);

    assert_eq!(findings(&card), ["confirm incomplete library"]);
}

#[test]
fn a_folder_that_cannot_be_read_is_named_unless_git_ignores_it() {
    for mode in [0o000, 0o444] {
        let world = linked();
        for path in ["a.txt", "src/pay.rs", "data/base/1", "target/debug/app"] {
            world.write(path, "edited\n");
        }
        let modes = [("src", mode), ("data/base", mode), ("target", mode)];

        let card = propose_with_modes(&world, &modes, &[]).unwrap();

        assert_eq!(card.paths(), ["a.txt"]);
        assert_eq!(findings(&card), ["confirm incomplete src/", "info not_looked_at data/base/"], "{mode:o}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_refused_by_name_and_other_paths_still_go() {
    for path in ["src/pay.rs", "notes/new.txt"] {
        let world = linked();
        world.write("a.txt", "a\n");
        world.write(path, "edited\n");

        let refused = propose_with_modes(&world, &[(path, 0)], &[]).unwrap_err();

        assert_eq!(refused.message, format!("\"{path}\" cannot be read: permission denied."));
        assert_eq!(propose_with_modes(&world, &[(path, 0)], &["a.txt"]).unwrap().paths(), ["a.txt"]);
    }
}

#[test]
fn files_that_vanish_while_the_checkout_is_read_are_no_failure() {
    let world = linked();
    let git = installed("git");
    // One file is deleted as soon as it is listed, and the other just before git would read it.
    let script = format!(
        "case $* in *--add*) rm -rf build ;; esac\n'{}' \"$@\" || exit\ncase $* in *--others*) rm -f a.swp ;; esac",
        git.display()
    );
    write_script(&world.path("bin/git"), &script);

    let card = world.propose("Add a", &[("a.txt", "a\n"), ("a.swp", "x"), ("build/tmp/1.o", "x")]);

    assert_eq!((card.paths(), findings(&card)), (vec!["a.txt"], vec![]));
}

#[test]
fn a_sandboxs_mount_points_are_left_out_with_one_note() {
    let world = linked();
    let plain = world.propose("Add a", &[("a.txt", "a\n")]);
    for folder in ["", "src/"] {
        MOUNT_POINTS.split(' ').for_each(|name| write_empty(&world, &format!("{folder}{name}"), 0o444));
    }

    assert_eq!(world.propose("Add a", &[]).id(), plain.id());
    let card = world.propose("Add b", &[("b.txt", "b\n")]);

    assert_eq!((card.paths(), findings(&card)), (vec!["a.txt", "b.txt"], vec!["info not_looked_at ".into()]));
    assert!(
        card.each("findings", "message")[0].ends_with(".bashrc, .claude/agents and 53 more."),
        "{card:?}"
    );
}

#[test]
fn a_file_that_only_resembles_a_mount_point_stays() {
    let world = linked();
    for name in [".bashrc", ".idea", ".vscode", ".zshrc", "own", "docs/config"] {
        write_empty(&world, name, 0o444);
    }
    world.git(&["add", ".zshrc"]);
    write_empty(&world, ".profile", 0o644);
    world.write(".ripgreprc", "--hidden\n");
    set_mode(&world, ".ripgreprc", 0o444);

    assert_eq!(
        world.propose("Dotfiles", &[]).paths(),
        [".profile", ".ripgreprc", ".zshrc", "docs/config", "own"]
    );
}

#[test]
fn lines_that_are_in_no_count_need_a_tick() {
    let world = World::with_bare_remote();
    let rows = |name: &str, count| format!("{name},1,2,3,4,5,6,7,8\n").repeat(count);
    world.commit("Data", &[("cut.csv", &rows("cut", 450_000)), ("gone.csv", &rows("gone", 450_000))]);
    world.git(&["push"]);
    world.link();
    fs::remove_file(world.clone_path().join("gone.csv")).unwrap();

    let card = world.propose("Tidy", &[("cut.csv", &rows("cut", 200_000))]);

    assert_eq!(findings(&card), ["confirm unscanned cut.csv", "confirm unscanned gone.csv"]);
}

#[test]
fn installed_files_that_nothing_ignores_need_a_tick_and_take_one_row() {
    let world = World::with_bare_remote();
    world.colleague_pushes_to("main", &[("vendor/kept.go", "package kept\n")]);
    world.git(&["pull"]);
    world.link();
    for number in 0..600 {
        world.write(&format!("web/node_modules/p{}/node_modules/q/{number}.js", number % 7), "");
    }
    (0..25).for_each(|number| {
        ["dist", "vendor"].iter().for_each(|it| world.write(&format!("{it}/{number}"), ""))
    });

    let card = world.propose("Add z", &[("z.txt", "z\n"), ("env/pyvenv.cfg", ""), ("build/notes.md", "")]);

    let folders = ["dist/", "env/", "web/node_modules/"];
    assert_eq!(findings(&card), folders.map(|folder| format!("confirm generated_files {folder}")));
    assert_eq!(refusal(world.approve(&card)), Code::ConfirmationRequired);
    let printed = world.cli_text(&["propose", "-m", "Add z"]);
    assert!(
        printed.contains("web/node_modules/  600 files, +0 -0") && printed.contains("z.txt  +1"),
        "{printed}"
    );
    assert!(!printed.contains(".js"), "{printed}");
    assert_eq!(card.paths().len(), 653);
}
