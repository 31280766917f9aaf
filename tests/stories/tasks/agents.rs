//! What an agent's calls can and cannot do to a task.

use super::*;

/// Creates a workspace in which the agent `planner` may start tasks.
fn with_planner() -> World {
    let world = World::with_small_workspace();
    world.cli(&["owner", "workspace", "shop", "--access", "planner=propose"]).unwrap();
    world.cli(&["owner", "agent", "other", "--run", "touch client/OTHER"]).unwrap();
    world
}

fn planner_starts(world: &World, task: Option<&str>, implementer: &str, reviewer: Option<&str>) -> Outcome {
    let mode = if reviewer.is_some() { "implement_and_review" } else { "implement" };
    let mut request = json!({
        "workspace": "shop", "task_id": task, "instruction": "Go on", "mode": mode, "implementer": implementer,
        "reviewer": reviewer, "request_id": format!("{:016x}", fastrand::u64(..)),
    });
    request.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    world.mcp("planner").call("start_task", request)
}

#[test]
fn an_agents_follow_up_keeps_the_owners_rounds_time_and_instruction() {
    let world = with_planner();
    let task = world.start_task(&["--rounds", "1", "--time", "5m"]);
    world.delivery_of(&task);

    planner_starts(&world, Some(&task), "Codex", None).unwrap();

    world.sync();
    let now = world.task(&task);
    assert_eq!(now["budget"], json!({ "rounds": 1, "seconds": 300 }));
    assert_eq!(now["instruction"], "Name the currency\n\nA follow-up from the agent planner:\n│ Go on");
    assert_eq!((pause_message(&now), runs(&now).len()), ("It has used its 1 round.", 1));
    control(&world, "resume", &task, &[]).unwrap();
    assert_eq!(titles(&world.delivery_of(&task)), ["Name the currency"; 2]);
    assert_eq!(follow_up(&world, &task, "Once more", "true").unwrap()["budget"], now["budget"]);
}

#[test]
fn an_agents_follow_up_lifts_no_pause_and_changes_none_of_the_owners_agents() {
    let world = with_planner();
    let task = world.start_task(&["--reviewer", "claude", "--rounds", "1"]);
    let continue_task = |implementer, reviewer| planner_starts(&world, Some(&task), implementer, reviewer);
    world.sync();
    assert_eq!(continue_task("codex", Some("claude")).unwrap_err().code, Code::AgentNotAllowed);
    control(&world, "resume", &task, &[]).unwrap();
    let card = world.delivery_of(&task);

    for (implementer, reviewer) in [("codex", None), ("codex", Some("other")), ("other", Some("claude"))] {
        assert_eq!(continue_task(implementer, reviewer).unwrap_err().code, Code::AgentNotAllowed);
    }

    assert_eq!(world.delivery_of(&task).id(), card.id());
    assert_eq!(continue_task("codex", Some("claude")).unwrap()["stage"], "provisioning");
}

#[test]
fn an_agent_sets_its_own_task_until_the_owner_takes_a_hand() {
    let world = with_planner();
    let task = Card(planner_starts(&world, None, "codex", None).unwrap()).text("task_id").to_owned();
    world.delivery_of(&task);

    let now = planner_starts(&world, Some(&task), "other", None).unwrap();

    assert_eq!((&now["implementer"], &now["spent"]["rounds"]), (&json!("other"), &json!(0)));
    world.request_changes(&world.delivery_of(&task), "Keep it short").unwrap();
    world.delivery_of(&task);
    assert_eq!(planner_starts(&world, Some(&task), "codex", None).unwrap_err().code, Code::AgentNotAllowed);
}

#[test]
fn a_patch_on_a_change_set_that_only_a_delivery_can_push_is_refused() {
    let world = World::with_small_workspace();
    let task = world.start_task(&[]);
    let card = world.delivery_of(&task);

    let refusal = patch(&world, "payments", &parts(&card)[0]).unwrap_err();

    assert_eq!(refusal.message, "This change set is a task's, which is delivered as a whole.");
    assert_eq!(world.delivery_of(&task).digest(), card.digest());
    control(&world, "cancel", &task, &[]).unwrap();
    assert_eq!(patch(&world, "payments", &parts(&card)[0]).unwrap_err().code, Code::AgentNotAllowed);
}
