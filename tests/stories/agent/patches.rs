//! `countersign propose --patch`.

use std::{fs, os::unix::fs::symlink};

use countersign_tests::{Card, Code, Outcome, World, write_file, write_script};

use super::steps::{linked, refusal};

/// Commits what the checkout holds, and returns that tree with its diff.
fn commit_all(world: &World, message: &str) -> (String, Vec<u8>) {
    world.git(&["add", "--all"]);
    world.git(&["commit", "--message", message]);
    (world.git(&["rev-parse", "HEAD^{tree}"]), git_stdout(world, &["diff", "--binary", "origin/main"]))
}

fn git_stdout(world: &World, args: &[&str]) -> Vec<u8> {
    world.command("git").args(args).output().unwrap().stdout
}

fn propose(world: &World, patch: impl AsRef<[u8]>, more: &[&str]) -> Outcome<Card> {
    let file = world.path("change.patch");
    write_file(&file, patch);
    world.propose_with(&[&["--patch", file.to_str().unwrap()], more].concat(), &[])
}

fn tree(world: &World, card: &Card) -> String {
    world.store_git(&["rev-parse", &format!("{}^{{tree}}", card.oid())])
}

fn with_crlf(patch: &[u8]) -> Vec<u8> {
    String::from_utf8_lossy(patch).replace("\r\n", "\n").replace('\n', "\r\n").into_bytes()
}

fn patch_adding(path: &str) -> String {
    format!(
        "diff --git a/{path} b/{path}\nnew file mode 100644\n--- /dev/null\n+++ b/{path}\n@@ -0,0 +1 @@\n+x\n"
    )
}

#[test]
fn a_diff_gives_the_tree_that_it_was_made_from_however_it_was_saved() {
    let world = linked();
    let clone = world.clone_path();
    world.write("src/limits.rs", "pub const RETRIES: u32 = 3;");
    world.write("logo 日本.bin", [0, 159, 146, 150, 13, 10]);
    world.write("empty", "");
    write_script(&clone.join("run"), "true");
    symlink("README.md", clone.join("link")).unwrap();
    fs::rename(clone.join("src/pay.rs"), clone.join("pay.rs")).unwrap();
    fs::remove_file(clone.join(".gitignore")).unwrap();
    world.write(".gitignore/inside", "a folder now\n");
    let (expected, patch) = commit_all(&world, "Everything");
    world.git(&["reset", "--hard", "origin/main"]);

    let card = propose(&world, &patch, &["-m", "Everything"]).unwrap();

    assert_eq!((card.state(), tree(&world, &card)), ("pending", expected));
    for saved in
        [with_crlf(&patch), ["\u{feff}".as_bytes(), &patch].concat(), patch[..patch.len() - 1].to_vec()]
    {
        assert_eq!(propose(&world, saved, &["-m", "Everything"]).unwrap().id(), card.id());
    }
    let piped = world.outcome(
        world.countersign().args(["propose", "--patch", "-", "-m", "Everything"]),
        std::str::from_utf8(&patch).unwrap(),
    );
    assert_eq!(piped.unwrap()["proposal_id"], card.id());
    assert_eq!(world.approve(&card).unwrap().state(), "published");
}

#[test]
fn a_series_brings_its_messages_and_becomes_one_version() {
    let world = linked();
    world.write("src/limits.rs", "2\n");
    commit_all(&world, "[limits] Retry twice, at the café's request\n\nThe bank is often busy.");
    world.write("src/limits.rs", "3\n");
    let (expected, diff) = commit_all(&world, "Make it three");
    let series = git_stdout(&world, &["format-patch", "--stdout", "origin/main"]);

    for saved in [series.clone(), with_crlf(&series)] {
        let card = propose(&world, saved, &[]).unwrap();
        assert_eq!(
            (card.text("title"), card.text("body")),
            ("[limits] Retry twice, at the café's request", "The bank is often busy.\n\nMake it three")
        );
        assert_eq!(tree(&world, &card), expected);
    }
    assert_eq!(propose(&world, &series, &["-m", "Mine"]).unwrap().text("title"), "Mine");
    assert_eq!(refusal(propose(&world, diff, &[])), Code::InvalidArgument);
}

#[test]
fn a_files_own_crlf_arrives_or_its_loss_is_named() {
    let world = linked();
    world.write("run.bat", "one\r\ntwo\r\nend");
    let (_, patch) = commit_all(&world, "Batch");

    let lost = propose(&world, with_crlf(&patch), &["-m", "Batch"]).unwrap_err();
    let card = propose(&world, &patch, &["-m", "Batch"]).unwrap();
    let lost_again = propose(&world, with_crlf(&patch), &["-m", "Batch"]).unwrap_err();

    assert!(lost.code == Code::InvalidPatch && lost.message.contains("CRLF"), "{lost:?}");
    assert_eq!(lost_again, lost);
    assert_eq!(world.composed(&card, "run.bat"), "one\r\ntwo\r\nend");
}

#[test]
fn a_files_own_trailing_spaces_arrive() {
    let world = linked();
    world.write("notes ", "one \n");
    let (expected, patch) = commit_all(&world, "Notes");

    let card = propose(&world, &patch, &["-m", "Notes"]).unwrap();

    assert_eq!(card.paths(), ["notes "]);
    assert_eq!(tree(&world, &card), expected);
}

#[test]
fn a_later_patch_goes_on_top_of_its_change_set() {
    let world = linked();
    let first = propose(&world, patch_adding("a"), &["-m", "One"]).unwrap();

    let second =
        propose(&world, patch_adding("b"), &["-m", "Two", "--change-set", first.change_set()]).unwrap();

    assert_eq!((second.paths(), world.show(&first).state()), (vec!["a", "b"], "superseded"));
}

#[test]
fn what_is_no_patch_or_leaves_the_tree_is_refused() {
    let world = linked();
    let utf16: Vec<u8> =
        format!("\u{feff}{}", patch_adding("a")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    let outdated = "--- a/src/limits.rs\n+++ b/src/limits.rs\n@@ -1 +1 @@\n-other\n+3\n";
    let with_mode = |line| patch_adding("a").replace("new file mode 100644", line).into_bytes();
    let link = patch_adding("out").replace("100644", "120000");

    for (patch, code, words) in [
        (Vec::new(), Code::InvalidPatch, "empty"),
        (utf16, Code::InvalidPatch, "UTF-16"),
        (patch_adding("a").replace('\n', "\r").into(), Code::InvalidPatch, "with CR line endings"),
        (with_mode("new\u{a0}file\u{a0}mode\u{a0}100644"), Code::InvalidPatch, "no-break spaces"),
        (with_mode("\x1b[1mnew file mode 100644\x1b[m"), Code::InvalidPatch, "colour codes"),
        (patch_adding("a").replace('\n', " \n").into(), Code::InvalidPatch, "trailing spaces"),
        (outdated.into(), Code::InvalidPatch, "src/limits.rs"),
        (patch_adding("a").replace("+x\n", "").into(), Code::InvalidPatch, "corrupt"),
        (patch_adding("../out").into(), Code::InvalidPath, "../out"),
        (patch_adding(".git/hooks/pre-push").into(), Code::InvalidPath, ".git"),
        (b"--- /dev/null\n+++ b/caf\xe9\n@@ -0,0 +1 @@\n+x\n".into(), Code::InvalidPath, "not UTF-8"),
        (patch_adding("readme.md").into(), Code::InvalidPath, "letter case"),
        ((patch_adding("New/a") + &patch_adding("new/b")).into(), Code::InvalidPath, "collides"),
        ((link + &patch_adding("out/inside")).into(), Code::InvalidPath, "symbolic link"),
    ] {
        let refused = propose(&world, patch, &["-m", "Bad"]).unwrap_err();
        assert!(refused.code == code && refused.message.contains(words), "{words}: {refused:?}");
    }
    assert_eq!(
        refusal(world.cli(&["propose", "--patch", "missing.patch", "-m", "Bad"])),
        Code::InvalidArgument
    );
    assert_eq!(world.list(), []);
}

/// Creates a world whose target has the same `LICENSE` in its root and in `docs`.
fn with_two_licences() -> World {
    let world = World::with_bare_remote();
    world.commit("Licences", &[("LICENSE", "MIT\n"), ("docs/LICENSE", "MIT\n"), ("a/kept.txt", "kept\n")]);
    world.git(&["push"]);
    world.linked()
}

#[test]
fn a_diff_gives_the_same_tree_whichever_prefixes_git_was_set_to_write() {
    let world = with_two_licences();
    for path in ["src/new.py", "docs/LICENSE", "a/new name é.txt", "b/empty/__init__.py"] {
        world.write(path, if path.contains("empty") { "" } else { path });
    }
    write_script(&world.clone_path().join("src/limits.rs"), "true");
    world.git(&["mv", "src/pay.rs", "src/pay é.rs"]);
    world.git(&["rm", "a/kept.txt"]);
    let (expected, _) = commit_all(&world, "Everything");

    for command in [
        "-c diff.noprefix=true diff origin/main",
        "-c diff.noprefix=true -c core.quotePath=false diff origin/main",
        "-c diff.mnemonicPrefix=true diff origin/main",
        "-c diff.mnemonicPrefix=true diff --cached origin/main",
        "diff --src-prefix=before/ --dst-prefix=after/ origin/main",
        "diff -R HEAD origin/main",
        "show --stat --patch",
        "format-patch --no-prefix --stdout origin/main",
    ] {
        let patch = git_stdout(&world, &command.split(' ').collect::<Vec<_>>());
        assert_eq!(
            tree(&world, &propose(&world, patch, &["-m", "Everything"]).unwrap()),
            expected,
            "{command}"
        );
    }
}

#[test]
fn a_diff_without_gits_headers_changes_the_file_that_it_names() {
    let world = with_two_licences();
    let edit = |old: &str, new: &str| format!("--- {old}\n+++ {new}\n@@ -1 +1 @@\n-MIT\n+ISC\n");
    let add = |new: &str| format!("--- /dev/null\n+++ {new}\n@@ -0,0 +1 @@\n+x\n");

    for (patch, paths) in [
        (edit("docs/LICENSE", "docs/LICENSE"), &["docs/LICENSE"][..]),
        (edit("docs/LICENSE.orig\t2026-01-01", "docs/LICENSE\t2026-01-02"), &["docs/LICENSE"]),
        (edit("old/docs/LICENSE", "new/docs/LICENSE"), &["docs/LICENSE"]),
        (add("src/new.py") + &edit("LICENSE", "LICENSE"), &["LICENSE", "src/new.py"]),
        (add("b/src/new.py"), &["src/new.py"]),
        (add("new.py"), &["new.py"]),
    ] {
        assert_eq!(propose(&world, &patch, &["-m", "Plain"]).unwrap().paths(), paths, "{patch}");
    }
    for patch in [add("src/new.py"), patch_adding("x") + &edit("docs/LICENSE", "docs/LICENSE")] {
        let refused = propose(&world, patch, &["-m", "Plain"]).unwrap_err();
        assert!(refused.message.contains("prefixes"), "{refused:?}");
    }
}

#[test]
fn a_diff_that_was_made_relative_to_a_folder_is_refused() {
    for path in ["docs/LICENSE", "docs/new.md"] {
        let world = with_two_licences();
        world.write(path, "ISC\n");
        let (_, whole) = commit_all(&world, "Docs");
        let relative = git_stdout(&world, &["-C", "docs", "diff", "--relative", "origin/main"]);
        let from_docs = |patch: &[u8]| {
            let mut command = world.countersign();
            command
                .current_dir(world.clone_path().join("docs"))
                .args(["propose", "--patch", "-", "-m", "Docs"]);
            world.outcome(&mut command, str::from_utf8(patch).unwrap()).map(Card)
        };

        let while_edited = propose(&world, &relative, &["-m", "Docs"]).unwrap_err();
        world.git(&["reset", "--hard", "origin/main"]);
        let once_put_away = from_docs(&relative).unwrap_err();

        for refused in [while_edited, once_put_away] {
            assert!(refused.message.contains("\"docs/\", as with --relative"), "{refused:?}");
        }
        assert_eq!(from_docs(&whole).unwrap().paths(), [path]);
    }
}

#[test]
fn a_diff_that_git_would_apply_in_part_or_elsewhere_is_refused_with_the_cause() {
    let world = linked();
    world.write("README.md", "# Payments\nNew\n\nCharges cards, and retries when the bank is busy.\n");
    world.write("src/new.py", "\tpass \n");
    let (_, whole) = commit_all(&world, "Both");
    let diff = |options: &[&str]| git_stdout(&world, &[&["diff", "origin/main"], options].concat());
    let after_a_file = |line: &str| format!("{}{line}\n", patch_adding("a")).into_bytes();
    let dirty = format!(
        "diff --git a/lib b/lib\n--- a/lib\n+++ b/lib\n@@ -1 +1 @@\n-Subproject commit {0:040}\n+Subproject commit {0:040}-dirty",
        1
    );

    for (patch, words) in [
        (diff(&["--color=always"]), "colour codes"),
        ([patch_adding("a").into_bytes(), diff(&["--color=always"])].concat(), "colour codes"),
        (diff(&["-U0"]), "no lines of context"),
        ("--- a/README.md\n+++ b/README.md\n@@ -2 +2 @@\n-}\n+};\n".into(), "no lines of context"),
        (diff(&["--src-prefix=old-", "--dst-prefix=new-", "--", "src"]), "prefixes"),
        (diff(&["--src-prefix=x/old/", "--dst-prefix=x/new/"]), "prefixes"),
        (String::from_utf8(whole).unwrap().replace("\tpass ", "    pass").into(), "index line"),
        (after_a_file("+one line more"), "more lines in a hunk"),
        (after_a_file("Only in new/src: b.py"), "without its content"),
        (after_a_file("Binary files old/logo.png and new/logo.png differ"), "without its content"),
        (after_a_file("Submodule lib 1234567..89abcde:"), "submodule"),
        (after_a_file(&dirty), "submodule"),
        (after_a_file("* Unmerged path README.md"), "merge"),
    ] {
        let refused = propose(&world, patch, &["-m", "Bad"]).unwrap_err();
        assert!(
            refused.code == Code::InvalidPatch && refused.message.contains(words),
            "{words}: {refused:?}"
        );
    }
    assert_eq!(world.list(), []);
}
