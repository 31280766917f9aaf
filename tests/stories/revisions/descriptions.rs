//! The owner's edit of a pull request's text outlasts the agent's next messages.

use countersign_tests::World;
use serde_json::json;

#[test]
fn the_owners_pull_request_text_stays_and_the_rest_follows_the_agents_message() {
    let world = World::with_gitea().linked();
    let first = world.propose("wip\n\nThree times.", &[("src/limits.rs", "3\n")]);
    world.cli(&["owner", "describe", first.id(), "--title", "Retry more"]).unwrap();

    let second = world.propose("Address review\n\nFive times.", &[("src/limits.rs", "5\n")]);

    assert_eq!(second["pull_request_text"], json!({ "title": "WIP: Retry more", "body": "Five times." }));
    world.cli(&["owner", "describe", second.id(), "--body", "The bank is slow."]).unwrap();
    world.publish("Once more\n\nSix times.", &[("src/limits.rs", "6\n")]);
    let opened = world.forge().pull_requests().remove(0);
    assert_eq!([opened.title, opened.body], ["WIP: Retry more", "The bank is slow."]);
}
