//! `owner commits`: who commits, the sign-off, the branch's prefix, and signing with real keys.

use std::fs;

use countersign_tests::{Card, Code, World, process::run, write_file, write_script};

use super::steps::{LIMITS, linked, owner, pushed_diff, refusal};

fn set(world: &World, options: &[&str]) {
    world.cli(&[&["owner", "commits", world.repository_id()], options].concat()).unwrap();
}

fn after_sync(world: &World) -> Card {
    world.sync();
    world.list().remove(0)
}

fn make_ssh_key(world: &World) {
    let key = world.user_home().join("key");
    let signers = world.path("signers");
    run(world.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));
    let public = fs::read_to_string(key.with_extension("pub")).unwrap();
    write_file(&signers, format!("owner@example.invalid {public}"));
    world.git(&["config", "--global", "gpg.ssh.allowedSignersFile", signers.to_str().unwrap()]);
}

fn signing_with_ssh() -> World {
    let world = linked();
    world.git(&["config", "gpg.format", "ssh"]);
    world.git(&["config", "user.signingKey", "~/key"]);
    set(&world, &["--sign"]);
    world
}

#[track_caller]
fn assert_pushed_signed(world: &World, card: &Card) {
    pushed_diff(world, card);
    world.colleague_git(&["verify-commit", &format!("origin/{}", card.branch())]);
}

#[test]
fn a_waiting_card_takes_the_new_committer_sign_off_and_prefix() {
    let world = linked();
    let first = world.propose("Retry", &[(LIMITS, "3\n")]);
    set(
        &world,
        &["--name", "Zoë", "--email", "zoe@example.invalid", "--sign-off", "--branch-prefix", "zoe/"],
    );
    assert_eq!(refusal(world.approve(&first)), Code::StaleCard);
    assert_eq!(refusal(world.approve(&world.show(&first))), Code::CommitNotReady);

    let second = world.approve(&after_sync(&world)).unwrap();

    let format = "--format=%cn <%ce>|%(trailers:key=Signed-off-by,valueonly)";
    assert_eq!(
        world.colleague_git(&["show", "--no-patch", format, &format!("origin/{}", second.branch())]),
        "Zoë <zoe@example.invalid>|Zoë <zoe@example.invalid>"
    );
    assert_eq!(second["version"], 2);
    assert_eq!(second.branch(), first.branch().replace("countersign/", "zoe/"));
    let next = world.propose_with(&["-m", "Document", "--new"], &[("README.md", "Docs\n")]).unwrap();
    assert!(world.approve(&next).unwrap().branch().starts_with("zoe/change-set-"));
}

#[test]
fn settings_that_git_would_not_take_are_refused() {
    let world = linked();
    for option in [["--email", "nobody"], ["--name", "A <b>"], ["--branch-prefix", "two words/"]] {
        let args = [&["owner", "commits", world.repository_id()], &option[..]].concat();
        assert_eq!(refusal(world.cli(&args)), Code::InvalidArgument);
    }
}

#[test]
fn every_version_is_signed_with_an_ssh_key_before_it_can_be_pushed() {
    let world = signing_with_ssh();
    make_ssh_key(&world);
    let unsigned = world.propose("Retry", &[(LIMITS, "3\n")]);
    assert_eq!(refusal(world.approve(&unsigned)), Code::CommitNotReady);

    let signed = after_sync(&world);
    assert_eq!(refusal(world.approve(&unsigned)), Code::StaleVersion);
    assert_eq!(world.propose("Retry", &[]).id(), signed.id());
    assert_pushed_signed(&world, &signed);

    world.colleague_pushes_to("main", &[("README.md", "Theirs\n")]);
    assert_pushed_signed(&world, &owner(&world, "update", &signed).unwrap());
    world.revise(&signed, &[(LIMITS, "5\n")]);
    assert_pushed_signed(&world, &after_sync(&world));
}

#[test]
fn a_gpg_key_signs_too() {
    let world = linked();
    let key = ["--quick-generate-key", "Owner <owner@example.invalid>", "ed25519"];
    run(world.command("gpg").args(["--batch", "--passphrase", ""]).args(key));
    set(&world, &["--sign"]);
    world.propose("Retry", &[(LIMITS, "3\n")]);

    assert_pushed_signed(&world, &after_sync(&world));
    run(world.command("gpgconf").args(["--kill", "gpg-agent"]));
}

#[test]
fn a_failure_to_sign_pushes_nothing_until_it_is_put_right() {
    let world = signing_with_ssh();
    let unsigned = world.propose("Retry", &[(LIMITS, "3\n")]);

    assert_eq!(after_sync(&world)["last_refusal"]["code"], "signing_failed");
    let refused = world.approve(&unsigned).unwrap_err();
    assert_eq!(refused.code, Code::SigningFailed);
    assert!(refused.message.contains("No such file") && !refused.hint.contains("owner sync"), "{refused:?}");
    assert_eq!(world.remote_tip(unsigned.branch()), None);

    make_ssh_key(&world);
    assert_pushed_signed(&world, &after_sync(&world));
}

#[test]
fn a_signing_program_that_the_clone_names_never_runs() {
    let world = signing_with_ssh();
    make_ssh_key(&world);
    let program = world.path("sign");
    let ran = world.path("ran");
    write_script(&program, &format!("touch {}", ran.display()));
    for key in ["gpg.program", "gpg.ssh.program", "gpg.ssh.defaultKeyCommand"] {
        world.git(&["config", key, program.to_str().unwrap()]);
    }
    let card = world.propose("Retry", &[(LIMITS, "3\n")]);
    assert_pushed_signed(&world, &after_sync(&world));

    world.git(&["config", "--unset", "user.signingKey"]);
    world.revise(&card, &[(LIMITS, "5\n")]);

    assert_eq!(after_sync(&world)["last_refusal"]["code"], "signing_failed");
    assert!(!ran.exists());
}

#[test]
fn a_card_has_the_identity_and_key_of_its_own_branch_whatever_the_clone_has_checked_out() {
    let world = linked();
    make_ssh_key(&world);
    let oss = "[user]\nemail = oss@example.invalid\nsigningKey = ~/key\n[include]\npath = signing\n";
    write_file(&world.user_home().join("oss"), oss);
    write_file(&world.user_home().join("signing"), "[gpg]\nformat = ssh\n[commit]\ngpgsign\n");
    world.git(&["config", "includeIf.onbranch:oss/**.path", "~/oss"]);
    let usual = world.propose("Retry", &[(LIMITS, "3\n")]);
    let worktree = world.path("worktree");
    world.git(&["worktree", "add", "-b", "oss/x", worktree.to_str().unwrap()]);
    write_file(&worktree.join("README.md"), "Docs\n");
    let unsigned = Card(world.cli_in(&worktree, &["propose", "-m", "Document"]).unwrap());
    let author = |card: &Card| world.store_git(&["show", "--no-patch", "--format=%ae", card.oid()]);

    let signed = world.newest_after_sync(&unsigned);

    assert_eq!([author(&unsigned), author(&signed)], ["oss@example.invalid"; 2]);
    assert!(world.store_git(&["cat-file", "commit", signed.oid()]).contains("BEGIN SSH SIGNATURE"));
    assert_eq!(author(&usual), "owner@example.invalid");
    for branch in ["oss/y", "other"] {
        world.git(&["checkout", "-b", branch]);
        assert_eq!(world.newest_after_sync(&usual).id(), usual.id());
        assert_eq!(world.show(&signed).state(), "pending");
    }
}

#[test]
fn an_update_is_titled_as_a_merge_in_a_form_that_the_repository_takes() {
    let world = linked();
    let subject = |card: &Card| world.store_git(&["show", "--no-patch", "--format=%s", card.oid()]);
    let mut card = world.publish("fix(pay): retry", &[(LIMITS, "3\n")]);
    for (policy, title) in [
        ("", format!("Merge main into {}", card.branch())),
        ("title_pattern = 'conventional'", "fix(pay): merge main".to_owned()),
        (
            "[[checks]]\nname = 'm'\nhook = 'commit-msg'\nrun = 'true'\nrequired = false",
            "fix(pay): merge main".to_owned(),
        ),
        ("title_pattern = 'retry$'", "fix(pay): retry".to_owned()),
    ] {
        world.set_policy(policy).unwrap();
        world.colleague_pushes_to("main", &[("README.md", &format!("{policy}\n"))]);

        card = owner(&world, "update", &card).unwrap();

        assert_eq!((subject(&card), card.text("title")), (title.clone(), "fix(pay): retry"));
        assert!(world.cli_text(&["show", card.id()]).contains(&title));
        pushed_diff(&world, &card);
    }
    assert_eq!(
        subject(
            &world
                .propose_with(
                    &["-m", "fix(pay): retry", "--change-set", card.change_set()],
                    &[(LIMITS, "5\n")]
                )
                .unwrap()
        ),
        "fix(pay): retry"
    );
}
