use std::{
    fs,
    sync::atomic::{AtomicBool, Ordering},
    thread,
    time::Duration,
};

use countersign_tests::{
    Code, World, eventually, fake_token,
    forge::{Exchange, Gitea},
    window::{Desktop, Tray, Window},
    write_script,
};
use serde_json::json;

use crate::{PUSH, TITLE, grant, propose_task};

const PROPOSES: &str = "cli proposes a change to payments";

fn notification(title: &str, body: &str) -> (String, String) {
    (title.to_owned(), body.to_owned())
}

/// Waits until the app has processed every event for notifications.
fn await_announcements(world: &World) {
    eventually("the attempt to announce it", || {
        let announced: serde_json::Value =
            serde_json::from_slice(&fs::read(world.home().join("announced.json")).ok()?).ok()?;
        (announced["seq"] == world.events().last()?["seq"]).then_some(())
    });
}

/// Sleeps for long enough that the next proposal starts a new burst.
fn wait_for_burst_end() {
    thread::sleep(Duration::from_millis(2100));
}

#[test]
fn a_burst_makes_one_notification_whose_click_opens_the_first_card() {
    let world = World::with_bare_remote().linked();
    let mut agent = world.mcp("Codex");
    let versions = ["First", "Second", "Third", "Fourth"].map(|title| {
        let files = json!([{ "path": title, "content": "to do" }]);
        let key = format!("import-{title}");
        let import = json!({ "repository_id": world.repository_id(), "message": title, "files": files, "idempotency_key": key });
        agent.call("propose_file_import", import).unwrap()
    });
    let desktop = Desktop::start(&world);
    let window = Window::open(&desktop);
    window.click("Activity");

    for version in versions {
        let publication = json!({
            "repository_id": world.repository_id(), "change_set_id": version["change_set_id"],
            "expected_change_set_version": 1, "expected_composition_oid": version["composition_oid"],
            "idempotency_key": version["change_set_id"],
        });
        agent.call("propose_provider_publication", publication).unwrap();
    }

    await_announcements(&world);
    wait_for_burst_end();
    assert_eq!(desktop.notifications_shown(), 1);
    let burst = notification("4 new cards wait for you", "First\nSecond\nThird\nand 1 more");
    assert_eq!(desktop.click_notification(), burst);
    window.shows_in("h1", "First");
    propose_task(&world, "Fifth");
    assert!(desktop.notifications().ends_with(&[burst, notification(PROPOSES, "Fifth")]));
}

#[test]
fn nothing_is_announced_twice_and_nothing_is_missed_across_a_restart() {
    let world = World::with_bare_remote().linked();
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let app = desktop.launch(&["--in-tray"]);
    propose_task(&world, "Before");
    desktop.notifications();
    drop(app);
    eventually("the app to end", || desktop.app_process().is_none().then_some(()));
    propose_task(&world, "Meanwhile");
    world.cli(&["withdraw", propose_task(&world, "Withdrawn").id()]).unwrap();

    let _app = desktop.launch(&["--in-tray"]);

    assert_eq!(
        desktop.notifications(),
        [notification(PROPOSES, "Before"), notification(PROPOSES, "Meanwhile")]
    );
    wait_for_burst_end();
    propose_task(&world, "After");
    assert_eq!(desktop.click_notification(), notification(PROPOSES, "After"));
    eventually("the window", || desktop.window_titled(TITLE));
}

#[test]
fn a_grant_is_named_when_it_publishes_and_only_a_card_that_it_leaves_is_said_to_wait() {
    let world = World::with_bare_remote().linked();
    grant(&world, &["--per-day", "1"]);
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let _app = desktop.launch(&["--in-tray"]);

    propose_task(&world, "Covered");
    desktop.notifications();
    propose_task(&world, "One too many");

    let published = notification("Published to payments under the grant \"Small fixes\"", "Covered");
    assert_eq!(desktop.notifications(), [published, notification(PROPOSES, "One too many")]);
}

#[test]
fn a_card_that_loses_its_grant_is_announced_after_all() {
    let world = World::with_bare_remote().linked();
    world.hold_check();
    grant(&world, &[]);
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let _app = desktop.launch(&["--in-tray"]);
    propose_task(&world, "Covered");
    world.write("uncovered", "to do");
    world
        .mcp("Codex")
        .call("publish_changes", json!({ "message": "Codex has none", "new_change_set": true }))
        .unwrap();
    assert_eq!(
        desktop.notifications(),
        [notification("Codex proposes a change to payments", "Codex has none")]
    );

    wait_for_burst_end();
    world.cli(&["owner", "grant", "pause"]).unwrap();

    assert_eq!(desktop.notifications()[1..], [notification(PROPOSES, "Covered")]);
}

#[test]
fn a_failed_check_and_a_refusal_are_announced_as_text() {
    let world = World::with_bare_remote().linked();
    world.set_policy("[[checks]]\nname = 'lint'\nrun = 'test ! -e bad'").unwrap();
    write_script(&world.path("payments.git/hooks/pre-receive"), "exit 1");
    grant(&world, &[]);
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let _app = desktop.launch(&["--in-tray"]);

    world.propose_with(&["-m", "<b>Bold</b> \x1b[2J\u{202e}", "bad"], &[("bad", "")]).unwrap();

    let body = "&lt;b&gt;Bold&lt;/b&gt; \\u{1b}[2J\\u{202e}\nOn version 1, lint failed";
    let body_of =
        |title| eventually(title, || desktop.notifications().into_iter().find(|(shown, _)| shown == title)).1;
    assert_eq!(body_of("A required check failed in payments"), body);

    let refused = propose_task(&world, "Take notes");

    let body = body_of("Nothing was published to payments");
    let refusal = &world.show(&refused)["last_refusal"];
    assert_eq!(refusal["code"], "push_rejected");
    assert!(body.starts_with(&format!("Take notes\n{:.20}", refusal["message"].as_str().unwrap())), "{body}");
}

#[test]
fn a_path_in_a_refusal_is_text_and_a_secret_in_the_title_is_masked() {
    let world = World::with_bare_remote().linked();
    world.set_policy("block = ['*.html']").unwrap();
    let token = fake_token(1);
    let card = world.propose(&format!("Log in with {token}"), &[("<img src=x>.html", "")]);
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let _app = desktop.launch(&["--in-tray"]);

    assert_eq!(world.approve(&card).unwrap_err().code, Code::PolicyBlocked);

    let (_, body) = desktop.notifications().remove(0);
    assert!(body.contains("&lt;img src=x&gt;.html") && !body.contains('<'), "{body}");
    assert!(body.starts_with("Log in with ") && !body.contains(&token), "{body}");
}

#[test]
fn a_push_with_no_answer_is_announced_and_so_is_its_end() {
    let (gitea, relay) = Gitea::behind_relay();
    let world = World::with_forge(gitea).linked();
    let card = propose_task(&world, "Take notes");
    let desktop = Desktop::start(&world);
    let _tray = Tray::start(&desktop);
    let _app = desktop.launch(&["--in-tray"]);
    let disconnected = AtomicBool::new(false);
    relay.intercept(move |exchange: &Exchange| {
        let pushing = exchange.name == "POST git-receive-pack";
        if disconnected.fetch_or(pushing, Ordering::SeqCst) || pushing {
            Vec::new()
        } else {
            exchange.forward()
        }
    });

    assert_eq!(world.approve(&card).unwrap().state(), "uncertain");

    assert_eq!(desktop.notifications()[0].0, "A push to payments got no answer");
    relay.pass_everything();
    assert_eq!(
        desktop.notifications()[1..],
        [notification("Published to payments", "Take notes\nPull request #1")]
    );
}

#[test]
fn with_no_notification_daemon_and_no_tray_a_card_still_arrives_and_is_pushed() {
    let world = World::with_bare_remote().linked();
    let mut desktop = Desktop::start(&world);
    desktop.stop_notifications();
    let window = Window::open(&desktop);

    let card = propose_task(&world, "Take notes");
    await_announcements(&world);
    window.click(PUSH);

    window.shows("Published to");
    assert_eq!(world.remote_tip(card.branch()).as_deref(), Some(card.oid()));
}
