//! What the owner puts on each commit.

use countersign_tests::{Code, StandIn, World, forge::Gitea, process::run, write_file};
use serde_json::json;

use super::*;

on_every_provider!(the_private_address_keeps_the_real_one_out_of_the_commit);
on_both_stand_ins!(a_required_signature_is_made_with_the_owners_own_key);

fn the_private_address_keeps_the_real_one_out_of_the_commit(world: World) {
    world.link();
    let drawn = propose_retries(&world);
    let private = world.forge().private_email();

    owner(&world, &["commits", world.repository_id(), "--name", "O. Wner", "--private-email", "--sign-off"])
        .unwrap();

    let card = world.assert_click_publishes(&after_sync(&world, &drawn));
    let commit = world.colleague_git(&["cat-file", "commit", card.oid()]);
    assert!(commit.contains(&format!("\ncommitter O. Wner <{private}> ")), "{commit}");
    assert!(commit.contains(&format!("\nSigned-off-by: O. Wner <{private}>")), "{commit}");
    assert!(!commit.contains("owner@example.invalid"), "{commit}");
}

fn a_required_signature_is_made_with_the_owners_own_key(forge: StandIn) {
    let world = world_on(&forge).linked();
    forge.require_signatures();
    let key = world.path("home/signing-key");
    world.git(&["config", "--global", "gpg.format", "ssh"]);
    world.git(&["config", "--global", "user.signingKey", key.to_str().unwrap()]);
    owner(&world, &["commits", world.repository_id(), "--sign"]).unwrap();

    // The key is not there yet, and the commit does not go out unsigned.
    let unsigned = after_sync(&world, &propose_retries(&world));
    assert_eq!(unsigned["last_refusal"]["code"], "signing_failed");
    assert_click_refused(&world, &unsigned, Code::SigningFailed, "signing-key");

    run(world.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));
    let signed = after_sync(&world, &unsigned);
    assert_eq!(signed["broken_rules"], json!([]));
    world.assert_click_publishes(&signed);

    let signers = world.path("signers");
    let public = std::fs::read_to_string(key.with_extension("pub")).unwrap();
    write_file(&signers, format!("owner@example.invalid {public}"));
    let trust = format!("gpg.ssh.allowedSignersFile={}", signers.display());
    assert_eq!(world.colleague_git(&["-c", &trust, "log", "-1", "--format=%G?", signed.oid()]), "G");
}

#[test]
fn on_gitea_the_commit_belongs_to_the_owners_account_and_verifies_as_signed() {
    let gitea = Gitea::create();
    let world = World::with_forge(gitea.clone()).linked();
    let [key, include] = ["home/signing-key", "home/work.gitconfig"].map(|name| world.path(name));
    run(world.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));
    gitea.add_signing_key(&key);
    // All of this is set after linking, and only for this clone.
    let user =
        format!("name = O. Wner\nemail = {}@example.invalid\nsigningKey = {}", gitea.login(), key.display());
    write_file(&include, format!("[user]\n{user}\n[gpg]\nformat = ssh\n[commit]\ngpgsign = true\n"));
    let condition = format!("includeIf.gitdir:{}/.path", world.clone_path().display());
    world.git(&["config", "--global", &condition, include.to_str().unwrap()]);
    let message = "Retry three times\n\nThe bank is busy.\n\nRefs: PAY-212";

    let drawn = world.propose_with(&["-m", message, "--agent", "codex"], &[THREE_RETRIES]).unwrap();
    let card = world.assert_click_publishes(&after_sync(&world, &drawn));

    let shown = gitea.commit(card.oid());
    assert_eq!([&shown["author"]["login"], &shown["committer"]["login"]], [gitea.login(); 2]);
    assert_eq!(shown["commit"]["verification"]["verified"], true, "{shown:#}");
    let format = "--format=%an%n%(trailers:key=Refs,key=Assisted-by)";
    assert_eq!(
        world.colleague_git(&["log", "-1", format, card.oid()]),
        "O. Wner\nRefs: PAY-212\nAssisted-by: codex"
    );
}

#[test]
fn the_owner_can_make_the_agent_the_author() {
    let world = World::with_bare_remote().linked();
    let drawn = world.propose_with(&["-m", "Retry", "--agent", "codex"], &[THREE_RETRIES]).unwrap();

    owner(&world, &["commits", "payments", "--author", "agent"]).unwrap();

    let card = world.assert_click_publishes(&after_sync(&world, &drawn));
    let people = world.colleague_git(&["log", "-1", "--format=%ae %ce", card.oid()]);
    assert_eq!(people, "codex@agents.countersign.invalid owner@example.invalid");
}

#[test]
fn a_grant_does_not_publish_under_an_identity_that_was_set_after_it() {
    let world = World::with_bare_remote().linked();
    owner(&world, &["grant", "add", "payments", "cli"]).unwrap();
    world.git(&["config", "user.email", "boss@example.invalid"]);

    let card = after_sync(&world, &propose_retries(&world));

    assert_eq!((card.state(), card.text("author")), ("pending", "Owner <boss@example.invalid>"));
}
