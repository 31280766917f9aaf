//! Files in Git LFS.

use std::fs;

use countersign_tests::{Card, Code, Gateway, StandIn, World};
use serde_json::json;

use super::*;

pub const ATTRIBUTES: (&str, &str) = (".gitattributes", "*.bin filter=lfs diff=lfs merge=lfs -text\n");
const MODEL: (&str, &str) = ("model.bin", "Weights, of which git is to hold only a pointer.\n");

on_every_provider!(
    the_content_arrives_before_the_pointer,
    the_checkout_cannot_send_the_content_elsewhere,
    a_pointer_without_its_content_is_never_published,
);
on_both_stand_ins!(a_refused_upload_holds_back_the_push);

/// Returns the model's content, as a colleague downloads it.
fn downloaded(world: &World, card: &Card) -> String {
    let endpoint = format!("lfs.url={}/info/lfs", world.remote_url());
    world.colleague_git(&["-c", &endpoint, "lfs", "fetch", "origin", card.oid()]);
    let oid = countersign_model::digest(MODEL.1);
    assert!(world.colleague_git(&["show", &format!("{}:{}", card.oid(), MODEL.0)]).contains(&oid));
    fs::read_to_string(world.path(&format!("colleague/.git/lfs/objects/{}/{}/{oid}", &oid[..2], &oid[2..4])))
        .unwrap()
}

fn the_content_arrives_before_the_pointer(world: World) {
    let forge = world.forge();
    let gateway = Gateway::http(world.forge(), "");
    world.git(&["remote", "set-url", "origin", &world.remote_url().replace(forge.url(), gateway.url())]);
    let add = ["owner", "account", "add", "--provider", forge.provider(), "--url", gateway.url()];
    world.outcome(world.countersign().args(add), forge.token()).unwrap();
    owner(&world, &["link", "."]).unwrap();
    let card = world.propose("Add the model", &[ATTRIBUTES, MODEL]);
    world.write(MODEL.0, "Changed after the card was drawn.\n");

    world.assert_click_publishes(&card);

    let seen = gateway.requests();
    let place =
        |part| seen.iter().position(|line| line.contains(part)).unwrap_or_else(|| panic!("{seen:#?}"));
    assert!(place("PUT ") < place("/git-receive-pack"), "{seen:#?}");
    assert_eq!(downloaded(&world, &card), MODEL.1);
}

fn the_checkout_cannot_send_the_content_elsewhere(world: World) {
    world.link();
    let elsewhere = Gateway::http(world.forge(), "/elsewhere");
    let config = format!("[lfs]\nurl = {0}\npushurl = {0}\n", elsewhere.url());
    world.git(&["config", "lfs.pushurl", elsewhere.url()]);
    let card = world.propose("Add the model", &[ATTRIBUTES, MODEL, (".lfsconfig", &config)]);

    let published = world.approve_confirming_all(&card).unwrap();

    assert_eq!(downloaded(&world, &published), MODEL.1);
    assert_eq!(elsewhere.requests(), [""; 0]);
}

fn a_pointer_without_its_content_is_never_published(world: World) {
    world.link();
    let oid = countersign_model::digest(MODEL.1);
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{oid}\nsize {}\n", MODEL.1.len());
    let pointer_only = world.propose("Add the model", &[ATTRIBUTES, (MODEL.0, &pointer)]);

    assert_click_refused(&world, &pointer_only, Code::PolicyBlocked, MODEL.0);

    let whole = world.assert_click_publishes(&world.propose("Add the model", &[MODEL]));
    assert_eq!(downloaded(&world, &whole), MODEL.1);
}

fn a_refused_upload_holds_back_the_push(forge: StandIn) {
    let world = world_on(&forge).linked();
    let card = world.propose("Add the model", &[ATTRIBUTES, MODEL]);
    forge.configure(json!({ "lfsQuota": false }));

    assert_click_refused(&world, &card, Code::PushRejected, "LFS");

    forge.configure(json!({ "lfsQuota": true }));
    assert_eq!(downloaded(&world, &world.assert_click_publishes(&card)), MODEL.1);
}
