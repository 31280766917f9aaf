//! A task's stages. The test plays each run, so no agent is started.

use countersign_engine::task::{
    self,
    start::{TaskMode, TaskOrder},
};
use countersign_model::{
    TaskId,
    event::Actor,
    run::{Run, RunStep},
    task::{Budget, Review, ReviewVerdict, Task, TaskStage},
};

use super::*;
use crate::{RunnerChange, automation::tasks, journal::OwnerJournal};

fn start(fixture: &Fixture, rounds: u32) -> TaskId {
    for agent in ["writer", "reviewer"] {
        let change = RunnerChange { command: Some("true".into()), limit: None, read: None, write: None };
        crate::set_runner(&fixture.home, agent, change).unwrap();
    }
    crate::set_workspace(&fixture.home, "all", &[fixture.repository]).unwrap();
    let order = TaskOrder {
        workspace: "all".into(),
        task_id: None,
        instruction: "Change a.txt".into(),
        mode: TaskMode::ImplementAndReview,
        implementer: "writer".into(),
        reviewer: Some("reviewer".into()),
        budget: Budget { rounds, seconds: 3600 },
        request_id: None,
    };
    crate::start_task(&fixture.home, &order).unwrap().line.task_id
}

fn advanced(fixture: &Fixture, id: TaskId) -> Task {
    tasks::advance(&fixture.home, id).unwrap();
    task::get(&fixture.home.journal, id).unwrap()
}

/// Starts the run that the task waits for, lets `work` act in its folder, and ends it as a success.
fn play_run(fixture: &Fixture, id: TaskId, work: impl FnOnce(&Run, &Path, &str)) {
    let home = &fixture.home;
    let task = advanced(fixture, id);
    let checkpoint = task.checkpoint.unwrap_or_default();
    let mut run: Run = home.journal.get(&task.run_id.unwrap()).unwrap();
    let prepared = tasks::prepare_run(home, &run, id, &checkpoint).unwrap();
    home.journal.write(&Actor::Countersign, |tx| tx.advance(&mut run, RunStep::Start).map(drop)).unwrap();
    work(&run, &prepared.work, &checkpoint);
    prepared.succeed(home, &run, None).unwrap();
}

fn implement(fixture: &Fixture, id: TaskId, content: &str) {
    play_run(fixture, id, |_, work, _| fs::write(work.join("shop/a.txt"), content).unwrap());
}

fn review(fixture: &Fixture, id: TaskId, verdict: ReviewVerdict) {
    play_run(fixture, id, |run, _, checkpoint| {
        let review = Review {
            run_id: run.id,
            agent: run.agent.clone(),
            checkpoint: checkpoint.to_owned(),
            verdict,
            findings: Vec::new(),
        };
        fixture.home.journal.write_as_agent(&run.agent, |tx| tx.review(id, review, Vec::new())).unwrap();
    });
}

#[test]
fn a_task_goes_back_on_a_request_for_changes_and_is_delivered_after_an_approval() {
    let fixture = Fixture::new();
    let id = start(&fixture, 2);

    implement(&fixture, id, "second\n");
    assert_eq!(advanced(&fixture, id).stage(), TaskStage::Reviewing);
    review(&fixture, id, ReviewVerdict::RequestChanges);
    assert_eq!(advanced(&fixture, id).stage(), TaskStage::Implementing);
    implement(&fixture, id, "third\n");
    review(&fixture, id, ReviewVerdict::Approve);
    let delivery = advanced(&fixture, id).delivery_id.unwrap();
    fixture.approve(&Card::read(&fixture.home, delivery).unwrap()).unwrap();

    assert_eq!(advanced(&fixture, id).stage(), TaskStage::Delivered);
}

#[test]
fn a_task_pauses_when_its_rounds_are_used() {
    let fixture = Fixture::new();
    let id = start(&fixture, 1);
    implement(&fixture, id, "second\n");

    review(&fixture, id, ReviewVerdict::RequestChanges);

    assert_eq!(advanced(&fixture, id).paused().unwrap().message, "It has used its 1 round.");
}

#[test]
fn a_reviewer_that_gives_no_verdict_pauses_the_task() {
    let fixture = Fixture::new();
    let id = start(&fixture, 1);
    implement(&fixture, id, "second\n");

    play_run(&fixture, id, |_, _, _| {});

    let task = advanced(&fixture, id);
    assert_eq!(task.paused().unwrap().message, "reviewer ended without calling submit_review.");
    assert_eq!(task.delivery_id, None);
}
