//! The branch is pushed, but the draft pull request cannot be opened as usual.

use countersign_tests::{Card, Code, StandIn, World};
use serde_json::json;

use super::*;

on_every_provider!(
    with_pull_requests_off_the_owner_may_keep_the_branch_alone,
    with_pull_requests_on_again_the_same_card_opens_its_draft,
    one_opened_by_hand_is_found_past_the_first_page,
    one_merged_by_hand_is_found_and_not_opened_again,
);

fn pushed_with_pull_requests_off(world: &World) -> Card {
    world.link();
    world.forge().allow_pull_requests(false);
    let card = propose_retries(world);
    let pushed =
        assert_click_only_pushes(world, &card, Code::PullRequestRefused, "does not take pull requests");
    world.forge().allow_pull_requests(true);
    pushed
}

fn with_pull_requests_off_the_owner_may_keep_the_branch_alone(world: World) {
    let card = pushed_with_pull_requests_off(&world);
    let forge = world.forge();
    let compare = if forge.provider() == "gitlab" { "-/compare" } else { "compare" };
    let link = format!("{}/{}/{compare}/main...{}", forge.url(), forge.repository(), card.branch());
    assert_eq!(card["compare_url"], link);
    assert_offers(&world, &card, "keep_branch_only");

    owner(&world, &["settle", card.id(), "branch-only"]).unwrap();

    assert_eq!(after_sync(&world, &card).state(), "published");
    assert_eq!(forge.pull_requests(), []);
}

fn with_pull_requests_on_again_the_same_card_opens_its_draft(world: World) {
    let card = pushed_with_pull_requests_off(&world);

    world.assert_click_publishes(&card);

    assert!(only_pull_request(&world).draft);
}

fn one_opened_by_hand_is_found_past_the_first_page(world: World) {
    let card = pushed_with_pull_requests_off(&world);
    let forge = world.forge();
    let number = forge.open_by_hand(card.branch());
    forge.push_off_first_page(number);
    let before = forge.pull_requests();

    let published = world.assert_click_publishes(&card);

    assert_eq!(published["pull_request"], json!({ "number": number, "url": before[0].url, "draft": false }));
    assert_eq!(published["last_refusal"]["code"], "draft_refused");
    assert_eq!(forge.pull_requests(), before);
}

fn one_merged_by_hand_is_found_and_not_opened_again(world: World) {
    let card = pushed_with_pull_requests_off(&world);
    let forge = world.forge();
    forge.merge_and_delete_branch(forge.open_by_hand(card.branch()));

    let merged = after_sync(&world, &card);

    assert_eq!((merged.state(), merged.text("change_set_state")), ("published", "merged"));
    assert_eq!(merged["pull_request"]["number"], only_pull_request(&world).number);
    assert_eq!(world.remote_tip(card.branch()), None);
}

#[test]
fn on_github_a_refused_draft_becomes_a_ready_pull_request_only_by_the_owners_choice() {
    let forge = StandIn::github();
    let world = world_on(&forge).linked();
    forge.configure(json!({ "drafts": false }));
    let card = assert_click_only_pushes(&world, &propose_retries(&world), Code::DraftRefused, "draft");
    assert_eq!(after_sync(&world, &card).state(), "pushed");
    assert_eq!(forge.pull_requests(), []);
    assert_offers(&world, &card, "open_as_ready");

    let settled = Card(owner(&world, &["settle", card.id(), "ready"]).unwrap());

    assert_eq!((settled.state(), &settled["pull_request"]["draft"]), ("published", &json!(false)));
    assert!(!only_pull_request(&world).draft);
}
