//! Many agents at once, and agents that die.

use std::{fs, process::Stdio, sync::Barrier, thread, time::Duration};

use countersign_tests::{Card, World, eventually, write_file};

use super::steps::linked;

const AGENTS: usize = 16;

/// Starts a proposal, and kills it a little after it has begun to read the checkout.
fn propose_and_kill(world: &World, folder: &std::path::Path, after: Duration) -> Option<Card> {
    let mut command = world.countersign();
    command.current_dir(folder).args(["propose", "-m", "Work", "--json"]).stdout(Stdio::piped());
    let mut agent = command.spawn().unwrap();
    // The name of the agent's new file first appears in its temporary index.
    let mark = folder.file_name().unwrap().to_str().unwrap();
    let has_begun = || {
        fs::read_dir(world.home().join("scratch")).unwrap().flatten().any(|scratch| {
            fs::read(scratch.path().join("index"))
                .is_ok_and(|index| String::from_utf8_lossy(&index).contains(mark))
        })
    };
    eventually("its turn", || (has_begun() || agent.try_wait().unwrap().is_some()).then_some(()));
    thread::sleep(after);
    agent.kill().unwrap();
    let answer = serde_json::from_slice(&agent.wait_with_output().unwrap().stdout);
    answer.ok().map(Card)
}

#[test]
fn sixteen_agents_at_once_some_killed_lose_no_acknowledged_proposal() {
    let world = linked();
    let start = Barrier::new(AGENTS);
    let name = |agent: usize| format!("agent-{agent:02}");
    for agent in 0..AGENTS {
        world.git(&["worktree", "add", "--detach", world.path(&name(agent)).to_str().unwrap()]);
    }
    let propose =
        |agent: usize| Card(world.cli_in(&world.path(&name(agent)), &["propose", "-m", "Work"]).unwrap());
    let work = |agent: usize| {
        let folder = world.path(&name(agent));
        let mut acknowledged = Vec::new();
        start.wait();
        for round in ["first", "second"] {
            write_file(&folder.join(name(agent)), round);
            let card = match (agent % 2, round) {
                (1, "first") => propose_and_kill(&world, &folder, Duration::from_millis(4 * agent as u64)),
                _ => Some(propose(agent)),
            };
            acknowledged.extend(card.map(|card| (agent, round, card)));
        }
        acknowledged
    };

    let acknowledged: Vec<_> = thread::scope(|scope| {
        let agents: Vec<_> = (0..AGENTS).map(|agent| scope.spawn(move || work(agent))).collect();
        agents.into_iter().flat_map(|agent| agent.join().unwrap()).collect()
    });

    for (agent, round, card) in &acknowledged {
        let now = world.show(card);
        assert_eq!(now.state(), if *round == "first" { "superseded" } else { "pending" });
        assert_eq!(world.composed(&now, &name(*agent)), *round);
    }
    assert_eq!(world.list().iter().filter(|card| card.state() == "pending").count(), AGENTS);
    assert!(!world.transcript().contains("locked"));
    world.store_git(&["fsck", "--strict"]);
    assert_eq!(world.publish("Next", &[("a.txt", "a\n")]).state(), "published");
}

#[test]
fn a_lock_on_the_ref_of_a_commit_does_not_block_proposals_from_it() {
    let world = linked();
    let head = world.commit("Local", &[("a.txt", "a\n")]);
    write_file(&world.store().join(format!("refs/kept/{head}.lock")), "");

    assert_eq!(world.propose("Add a", &[]).state(), "pending");
}
