//! A disk that fills up. A limit on the size of files stands in for it, since that needs no privilege.
//! The journal's log grows with each transaction, so each higher limit fails a later one.

use std::collections::BTreeSet;

use countersign_tests::{Card, Code, Outcome, World, process::built};

use super::{abandon, click, propose_retries, propose_task};

fn size_limits() -> impl Iterator<Item = u32> {
    [0, 1, 16].into_iter().chain((32..400).step_by(8))
}

fn run_with_size_limit(world: &World, kilobytes: u32, args: &[&str]) -> Outcome<Card> {
    let limited = format!(r#"trap '' XFSZ; ulimit -f {}; exec "$0" "$@""#, kilobytes * 2);
    let outcome =
        world.outcome(world.command("sh").args(["-c", &limited]).arg(built("countersign")).args(args), "");
    outcome.map(Card).inspect_err(|failure| {
        assert!(
            matches!(failure.code, Code::DiskFull | Code::Io) && failure.hint.contains("space"),
            "{kilobytes}: {failure:?}"
        );
    })
}

#[test]
fn a_proposal_that_does_not_fit_is_refused_and_loses_nothing() {
    let world = World::with_bare_remote().linked();
    let first = propose_retries(&world);
    let noise: String = std::iter::repeat_with(fastrand::alphanumeric).take(50_000).collect();
    world.write("noise.txt", &noise);
    let events = world.events();
    let mut refusals = 0;

    let second = size_limits().find_map(|limit| {
        run_with_size_limit(&world, limit, &["propose", "-m", "Add noise"]).ok().or_else(|| {
            assert_eq!((world.show(&first).state(), &world.events()), ("pending", &events));
            refusals += 1;
            None
        })
    });

    assert!(refusals > 3);
    let second = world.approve(&second.unwrap()).unwrap();
    assert_eq!(world.colleague_git(&["show", &format!("{}:noise.txt", second.oid())]), noise);
    world.git_in(&world.store(), &["fsck", "--no-dangling"]);
}

#[test]
fn a_click_that_runs_out_of_room_says_so_and_is_finished_once_there_is_some() {
    let world = World::with_bare_remote().linked();
    let mut states = BTreeSet::new();
    for limit in size_limits() {
        let card = propose_task(&world);
        let Err(failure) = run_with_size_limit(&world, limit, &click(&card)) else { break };

        let state = world.show(&card).state().to_owned();
        assert_eq!(failure.hint.contains("may be pushed"), state != "pending", "{failure:?}");
        if state == "pending" {
            assert_eq!(world.remote_tip(card.branch()), None);
            world.approve(&card).unwrap();
        }
        world.sync();
        assert_eq!(world.show(&card).state(), "published");
        assert_eq!(world.remote_tip(card.branch()).unwrap(), card.oid());
        states.insert(state);
        abandon(&world, &card);
    }
    assert_eq!(Vec::from_iter(states), ["pending", "publishing"]);
}
