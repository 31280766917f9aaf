//! The main flow, from an empty app to a pushed branch.

use std::{fs, path::Path};

use countersign_tests::{
    Card, World, files_containing,
    window::{Desktop, Window},
};
use serde_json::json;

use crate::{PUSH, THREE_RETRIES};

#[test]
fn the_owner_links_an_agent_proposes_and_one_click_opens_a_draft_pull_request() {
    let world = World::with_gitea();
    let forge = world.forge();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    let mut expected = world.remote_refs();

    window.click("Link a repository");
    window.fill("Folder of the clone", world.clone_path().to_str().unwrap());
    window.click("Continue");
    let suggested =
        ["Provider", "Web address", "Repository", "Target branch"].map(|field| window.value(field));
    assert_eq!(suggested, ["gitea", forge.url(), forge.repository(), "main"]);
    window.fill("Access token", forge.token());
    window.shows("write:repository");
    window.screenshot("link");
    assert!(!window.run("return document.body.innerHTML").to_string().contains(forge.token()));
    window.click("Link repository");
    window.shows("Ready for the first proposal");
    window.screenshot("linked");

    window.click("Activity");
    world.commit("Raise the limit", &[THREE_RETRIES]);
    let message = "Retry three times\n\nOne timeout should not lose an order.";
    let card = Card(world.mcp("Codex").call("publish_changes", json!({ "message": message })).unwrap());
    assert_eq!(card["app_running"], true);
    let (title, body) = desktop.click_notification();
    assert_eq!((&*title, &*body), ("Codex proposes a change to payments", "Retry three times"));
    window.shows_in("h1", "Retry three times");
    window.shows_in(".line.added", "RETRIES: u32 = 3;");
    window.click("Overview");
    window.shows_in("[aria-label='Where it goes']", &card.oid()[..12]);
    window.click("Local commits");
    window.shows_in("[aria-label='Local commits']", "Raise the limit");
    window.click("Preview pull request");
    window.shows_in(".preview", "WIP: Retry three times");
    window.screenshot("pull-request-text");
    let shown = [".preview-title", ".preview .markdown"].map(|part| window.texts(part).remove(0));
    assert_eq!(world.remote_refs(), expected);

    window.tick("This holds the content of 1 local commit");
    window.click(PUSH);

    window.click("Draft pull request #1");
    window.screenshot("published");
    expected.insert(card.full_branch(), card.oid().to_owned());
    assert_eq!(world.remote_refs(), expected);
    let [opened] = &forge.pull_requests()[..] else { panic!("{:?}", forge.pull_requests()) };
    assert_eq!((opened.draft, &*opened.head, &*opened.base), (true, card.branch(), "main"));
    // The page sets paragraphs apart in its own way.
    let words = |text: &str| text.split_whitespace().collect::<Vec<_>>().join(" ");
    assert_eq!([&opened.title, &opened.body].map(|text| words(text)), shown.map(|text| words(&text)));
    assert_eq!(desktop.opened_in_browser(), opened.url);
    window.shows_in(".receipts", card.oid());
    window.fill("Search", "#2");
    window.shows("No card matches");
    window.fill("Search", "#1");
    window.shows_in(".entry", "draft #1");

    window.click("Accounts");
    window.shows_in("[aria-label=Accounts]", forge.login());
    window.screenshot("accounts");
    let received = window.received();
    for sent in [forge.login(), card.digest(), "rechecking", "pushing", "opening_pull_request", "changed"] {
        assert!(received.contains(sent), "the recording missed {sent}");
    }
    assert!(!received.contains(forge.token()));
    for folder in [world.home(), world.user_home()] {
        assert_eq!(files_containing(&folder, forge.token()), [] as [&Path; 0]);
    }
}

#[test]
fn the_sample_goes_from_an_empty_app_to_a_pushed_branch() {
    let world = World::empty();
    fs::remove_file(world.home().join("settings.json")).unwrap();
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.shows("Link a repository");
    window.screenshot("empty");

    window.click("Try it on a sample");
    window.shows_in("h1", "Retry checkout when the gateway times out");
    window.shows_in(".line.added", "retry(5,");
    window.screenshot("card");
    let sample = world.home().join("sample");
    let remote = sample.join("shop.git").to_str().unwrap().to_owned();
    let mut expected = world.refs_of(&remote);
    let mut agent = world.mcp_in(&sample.join("shop"), "Codex");
    fs::write(sample.join("shop/NOTES.md"), "Prices are in cents.\n").unwrap();
    let card = Card(agent.call("publish_changes", json!({ "message": "Take notes" })).unwrap());
    window.click("Take notes");
    window.shows_in(".line.added", "Prices are in cents.");

    window.click(PUSH);

    window.shows("Published to shop.git");
    expected.insert(card.full_branch(), card.oid().to_owned());
    assert_eq!(world.refs_of(&remote), expected);
    window.click("Activity");
    window.choose("Who", "Cursor");
    window.shows_in(".events", "Cursor");
    window.lacks(".events .ours");
    window.choose("Who", "Everyone");
    window.shows_in(".events .ours", "You");
    window.screenshot("activity");
}
