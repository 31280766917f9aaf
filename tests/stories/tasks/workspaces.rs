//! Readiness, access and provisioning.

use countersign_journal::Home;
use countersign_model::task::Task;
use countersign_tests::{eventually, forge::Forge};

use super::*;

#[test]
fn readiness_names_each_repositorys_trouble_and_a_missing_target_is_not_created() {
    let (world, forges) = shop(Gitea::create());
    forges[1].archive();
    world.git_in(&world.user_home().join("docs"), &["push", "origin", ":develop"]);

    let readiness = world.cli(&["owner", "workspace", "shop"]).unwrap()["readiness"].clone();

    let status = |index: usize| readiness[index]["problem"]["message"].as_str().unwrap_or("ready");
    assert!(
        status(0) == "ready" && status(1).contains("archived") && status(2).contains("develop"),
        "{readiness:#}"
    );
    let task = world.start_task(&[]);
    world.sync();
    assert!(pause_message(&world.task(&task)).starts_with("Not ready: client, docs."));
    assert_eq!((world.task(&task)["provisioned"].clone(), runs(&world.task(&task))), (json!(1), vec![]));
    assert_eq!(world.refs_of(&forges[2].clone_url()).into_keys().collect::<Vec<_>>(), ["refs/heads/main"]);
}

#[test]
fn task_tools_are_listed_only_where_a_workspace_exists() {
    let world = World::with_small_workspace();
    let has_them = || {
        Card(world.mcp("codex").result("tools/list", json!({}))).each("tools", "name").contains(&"start_task")
    };
    assert!(has_them());
    world.cli(&["owner", "workspace", "shop", "--remove"]).unwrap();
    assert!(!has_them());
}

#[test]
fn revoking_access_to_one_repository_stops_the_run() {
    let world = World::with_small_workspace();
    world.hold_runner("touch payments/LATE");
    let task = world.start_task(&[]);
    let (mut sync, mut server) = world.sync_until_run_waits();

    world.cli(&["owner", "access", "client", "codex", "none"]).unwrap();

    assert_eq!(server.call("read_task", json!({})).unwrap_err().code, Code::AgentNotAllowed);
    assert!(sync.wait().unwrap().success());
    let task = world.task(&task);
    assert_eq!(
        (runs(&task), &task["repositories"][0]["version"]),
        (vec!["codex implementer stopped".to_owned()], &json!(0))
    );
}

#[test]
fn a_workspace_of_128_repositories_provisions_with_progress_and_survives_an_interruption() {
    let gitea = Gitea::create();
    let world = World::with_forge(gitea.clone());
    world.add_account(gitea.token()).unwrap();
    let names: Vec<_> = (0..128).map(|number| format!("service-{number}")).collect();
    std::thread::scope(|scope| {
        for names in names.chunks(64) {
            let world = &world;
            let gitea = &gitea;
            scope.spawn(move || {
                for name in names {
                    let clone = world.user_home().join(name);
                    let clone = clone.to_str().unwrap();
                    world.git_in(
                        world.root(),
                        &["clone", "--template=", &gitea.sibling(name).clone_url(), clone],
                    );
                    world.cli(&["owner", "link", clone]).unwrap();
                }
            });
        }
    });
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    world.cli(&[&["owner", "workspace", "shop"], &names[..]].concat()).unwrap();
    world.set_runner("ls */README.md | wc -l | tr -d ' '", &[]);
    let task = world.start_task(&[]);
    let provisioned = || world.task(&task)["provisioned"].as_u64().unwrap();

    let mut sync = world.start_sync();
    eventually("some checkouts", || (provisioned() >= 10).then_some(()));
    sync.kill().unwrap();
    sync.wait().unwrap();

    assert!(provisioned() < 128);
    // The checkouts are made in parallel, so any may be the first.
    let journaled: Task = Home::open(&world.home()).unwrap().journal.get(&task.parse().unwrap()).unwrap();
    let done = journaled.parts.iter().find(|part| part.checkout.is_some()).unwrap();
    let made = world.home().join(format!("tasks/{task}/work/{}/.git/info/made", done.folder));
    countersign_tests::write_file(&made, "");
    world.sync();
    assert_eq!((provisioned(), &world.task(&task)["answer"]), (128, &json!("128")));
    assert!(made.exists());
}
