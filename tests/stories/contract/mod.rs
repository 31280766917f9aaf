//! One set of stories for every provider: real Gitea, and the stand-ins for GitHub and GitLab.

/// Generates a test per provider for each `fn(World)`. A story that is left out is dead code.
macro_rules! on_every_provider {
    ($($story:ident),+ $(,)?) => {$(
        mod $story {
            use countersign_tests::{StandIn, World};

            #[test]
            fn gitea() {
                super::$story(World::with_gitea());
            }

            #[test]
            fn github() {
                super::$story(World::with_forge(StandIn::github()));
            }

            #[test]
            fn gitlab() {
                super::$story(World::with_forge(StandIn::gitlab()));
            }
        }
    )+};
}

/// Generates a GitHub and a GitLab test for each `fn(StandIn)`, for features that Gitea lacks.
macro_rules! on_both_stand_ins {
    ($($story:ident),+ $(,)?) => {$(
        mod $story {
            use countersign_tests::StandIn;

            #[test]
            fn github() {
                super::$story(StandIn::github());
            }

            #[test]
            fn gitlab() {
                super::$story(StandIn::gitlab());
            }
        }
    )+};
}

mod accounts;
mod branches;
mod ci;
mod commits;
mod drafts;
mod following;
mod forks;
#[cfg(target_os = "linux")]
mod habits;
mod lfs;
mod network;
mod options;
mod publishing;
mod rate_limits;
mod remotes;
mod request_budget;
mod reviews;
mod rules;
mod sign_in;
mod stacks;
mod stand_ins;
mod text;

use countersign_tests::{
    Card, Code, Failure, Outcome, StandIn, World,
    forge::{Forge, PullRequest},
};

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const FIVE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 5;\n");
const NOTES: (&str, &str) = ("NOTES.md", "The bank is busiest at noon.\n");

fn world_on(forge: &StandIn) -> World {
    World::with_forge(forge.clone())
}

fn propose_retries(world: &World) -> Card {
    world.propose("Retry three times", &[THREE_RETRIES])
}

/// Runs `countersign owner` with these arguments.
fn owner(world: &World, args: &[&str]) -> Outcome {
    world.cli(&[&["owner"], args].concat())
}

/// Returns the path on the provider of the repository with this clone URL.
fn path_of<'a>(world: &World, clone_url: &'a str) -> &'a str {
    clone_url[world.forge().url().len() + 1..].trim_end_matches(".git")
}

#[track_caller]
fn only_pull_request(world: &World) -> PullRequest {
    let all = world.forge().pull_requests();
    let [only] = &all[..] else { panic!("there is not one pull request: {all:#?}") };
    only.clone()
}

/// Asserts that the failure has this code, and that its message or hint contains `words`.
#[track_caller]
fn assert_explains(failure: &Failure, code: Code, words: &str) {
    assert_eq!(failure.code, code, "{failure:?}");
    assert!(format!("{} {}", failure.message, failure.hint).contains(words), "{failure:?}");
}

/// Asserts that the click is refused, nothing moves, and the card keeps its work.
#[track_caller]
fn assert_click_refused(world: &World, card: &Card, code: Code, words: &str) {
    let before = world.remote_refs();
    assert_explains(&world.approve_confirming_all(card).unwrap_err(), code, words);
    assert_eq!(world.remote_refs(), before);
    assert_eq!(world.show(card).state(), "pending");
}

/// Asserts that the branch is pushed, and that the card says why the pull request is still pending.
#[track_caller]
fn assert_click_only_pushes(world: &World, card: &Card, code: Code, words: &str) -> Card {
    let pushed = world.approve_confirming_all(card).unwrap();
    assert_eq!(pushed.state(), "pushed", "{:#}", pushed.0);
    assert_explains(&serde_json::from_value(pushed["last_refusal"].clone()).unwrap(), code, words);
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
    pushed
}

#[track_caller]
fn assert_offers(world: &World, card: &Card, remedy: &str) {
    let remedies = world.show(card)["remedies"].clone();
    assert!(remedies.as_array().unwrap().contains(&remedy.into()), "{remedies}");
}

/// Syncs, and returns the newest card of this card's change set.
fn after_sync(world: &World, card: &Card) -> Card {
    world.sync();
    world.show(world.list().iter().find(|listed| listed.change_set() == card.change_set()).unwrap())
}
