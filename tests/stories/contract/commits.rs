//! What the owner puts on each commit.

use countersign_tests::{Code, StandIn, World, process::run, write_file};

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
    assert_click_refused(&world, &unsigned, Code::CommitNotReady, "sign");

    run(world.command("ssh-keygen").args(["-q", "-t", "ed25519", "-N", "", "-f"]).arg(&key));
    let signed = after_sync(&world, &unsigned);
    assert_eq!(signed["broken_rules"], serde_json::json!([]));
    world.assert_click_publishes(&signed);

    let signers = world.path("signers");
    let public = std::fs::read_to_string(key.with_extension("pub")).unwrap();
    write_file(&signers, format!("owner@example.invalid {public}"));
    let trust = format!("gpg.ssh.allowedSignersFile={}", signers.display());
    assert_eq!(world.colleague_git(&["-c", &trust, "log", "-1", "--format=%G?", signed.oid()]), "G");
}
