//! What a release has stored or promised still holds. `tests/releases` has a folder for each.

mod migration;
mod scenario;
mod shapes;

use std::{
    collections::BTreeSet,
    env, fs,
    path::{Path, PathBuf},
};

use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    account::{Account, Credential, Host},
    change_set::ChangeSet,
    check::CheckRun,
    dismissal::Dismissal,
    feedback::Feedback,
    grant::{Grant, GrantSwitch},
    listing::Listing,
    proposal::Proposal,
    pull_request::{PullRequestPoll, PullRequestWatch, Routing, SeenPost},
    record::Record,
    repository::{AgentAccess, Observation, Repository},
    request::{KeyedCall, LinkRequest, PollRequest},
    run::{Run, Runner},
    session::{Session, SessionLink},
    settings::SafetySettings,
    socket::AgentSocket,
    task::{Task, TaskRequest, Workspace},
    trouble::Trouble,
    version::Version,
    viewed::Viewed,
};
use countersign_system::settings::Settings;
use countersign_tests::{World, process::run, write_file};
use rusqlite::Connection;
use serde_json::{Value, json};

fn releases() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("releases")
}

fn each_release() -> Vec<PathBuf> {
    let all: Vec<_> = fs::read_dir(releases()).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!all.is_empty());
    all
}

fn read_json(file: PathBuf) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

/// Asserts that `current` has everything that `released` had. It may have further fields.
#[track_caller]
fn assert_superset(current: &Value, released: &Value, place: &str) {
    match (current, released) {
        (Value::Object(current), Value::Object(released)) => {
            for (name, released) in released {
                let current = current.get(name).unwrap_or_else(|| panic!("{place}.{name} is gone"));
                assert_superset(current, released, &format!("{place}.{name}"));
            }
        }
        (Value::Array(current), Value::Array(released)) if current.len() == released.len() => {
            current
                .iter()
                .zip(released)
                .for_each(|(current, released)| assert_superset(current, released, &format!("{place}[]")));
        }
        _ => assert_eq!(current, released, "at {place}"),
    }
}

fn unpack_release(release: &Path) -> World {
    let world = World::empty();
    run(world.command("tar").arg("-xzf").arg(release.join("home.tar.gz")).arg("-C").arg(world.home()));
    world
}

/// Returns the output of each read-only command, keyed by its arguments.
fn read_only_outputs(world: &World) -> Value {
    let mut commands = ["list", "events", "owner account list", "owner workspace", "owner task list"]
        .into_iter()
        .chain(["owner run list", "owner grant list", "owner policy payments", "owner commits payments"])
        .map(str::to_owned)
        .collect::<Vec<_>>();
    let journal = Home::open(&world.home()).unwrap().journal;
    for Proposal { id, .. } in journal.all().unwrap() {
        commands.extend([format!("show {id} --patch"), format!("owner comment list {id}")]);
    }
    commands.extend(journal.all::<Task>().unwrap().iter().map(|task| format!("owner task show {}", task.id)));
    commands
        .into_iter()
        .map(|words| (words.clone(), world.cli(&words.split(' ').collect::<Vec<_>>()).unwrap()))
        .collect()
}

fn query_strings(database: &Connection, sql: &str) -> Vec<String> {
    database.prepare(sql).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}

#[test]
fn every_released_home_opens_whole() {
    for release in each_release() {
        let world = unpack_release(&release);
        let settings = read_json(world.home().join("settings.json"));

        assert_superset(&read_only_outputs(&world), &read_json(release.join("readings.json")), "readings");

        assert_superset(&json!(Settings::read(&world.home()).unwrap()), &settings, "settings");
        let journal = Home::open(&world.home()).unwrap().journal;
        let database = Connection::open(world.home().join("journal.db")).unwrap();
        let mut tables = BTreeSet::from(["events", "waiting_paths"].map(str::to_owned));
        macro_rules! each_record_keeps_its_fields {
            ($($record:ty),*) => {$(
                let sql = format!("SELECT body FROM {} ORDER BY rowid", <$record>::TABLE);
                let bodies = query_strings(&database, &sql);
                let bodies = bodies.iter().map(|body| body.parse::<Value>().unwrap()).collect();
                assert_superset(&json!(journal.all::<$record>().unwrap()), &bodies, <$record>::TABLE);
                tables.insert(<$record>::TABLE.to_owned());
            )*};
        }
        each_record_keeps_its_fields!(
            Account,
            AgentAccess,
            ChangeSet,
            CheckRun,
            Credential,
            Dismissal,
            PullRequestWatch,
            Feedback,
            PullRequestPoll,
            Grant,
            GrantSwitch
        );
        each_record_keeps_its_fields!(
            Host,
            KeyedCall,
            LinkRequest,
            Listing,
            Observation,
            PollRequest,
            Proposal,
            Repository,
            Routing
        );
        each_record_keeps_its_fields!(
            Run,
            Runner,
            SafetySettings,
            Trouble,
            SeenPost,
            Session,
            SessionLink,
            AgentSocket,
            Task,
            TaskRequest,
            Version,
            Viewed,
            Workspace
        );
        assert_eq!(
            Vec::from_iter(tables),
            query_strings(&database, "SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name")
        );

        let waiting = world.list().into_iter().find(|card| card.state() == "pending").unwrap();
        assert_eq!(world.reject(&waiting, "Too late").unwrap().state(), "rejected");
    }
}

#[test]
fn the_first_releases_presets_become_the_current_ones_and_keep_what_the_owner_added() {
    const CODEX: &str = r#"codex exec --ephemeral --skip-git-repo-check --ignore-user-config --ignore-rules --sandbox "$COUNTERSIGN_SANDBOX" \
  --config features.apps=false --config features.plugins=false --config "mcp_servers=$COUNTERSIGN_MCP_TOML""#;
    const CLAUDE: &str = r#"claude -p --no-session-persistence --setting-sources '' --permission-mode acceptEdits \
  --strict-mcp-config --mcp-config "$COUNTERSIGN_MCP_CONFIG" --allowedTools mcp__countersign \
  --settings '{"disableAllHooks":true,"sandbox":{"enabled":true,"failIfUnavailable":true,"allowUnsandboxedCommands":false}}'"#;
    let world = unpack_release(&releases().join("0.1.0"));
    let database = Connection::open(world.home().join("journal.db")).unwrap();
    for (name, command) in [("my-codex", CODEX), ("my-claude", CLAUDE)] {
        let runner =
            json!({ "agent": name, "command": format!("{command} --model big"), "timeout_seconds": 60 });
        database
            .execute("INSERT INTO runners (key, body) VALUES (?, ?)", (name, runner.to_string()))
            .unwrap();
    }

    for client in ["codex", "claude"] {
        let migrated = world.cli(&["owner", "agent", &format!("my-{client}")]).unwrap();
        let preset = world.cli(&["owner", "agent", "new", "--preset", client]).unwrap();
        assert_eq!(migrated["command"], format!("{} --model big", preset["command"].as_str().unwrap()));
    }
}

#[test]
fn a_grant_from_before_replies_were_a_choice_posts_none() {
    let listed = unpack_release(&releases().join("0.1.0")).cli(&["owner", "grant", "list"]).unwrap();

    assert_eq!(listed["grants"][0]["scope"]["limits"]["replies"], false);
}

#[test]
fn packing_and_pruning_lose_nothing_that_the_journal_names() {
    for release in each_release() {
        let world = unpack_release(&release);
        let journal =
            String::from_utf8_lossy(&fs::read(world.home().join("journal.db")).unwrap()).into_owned();
        let home = Home::open(&world.home()).unwrap();
        for Repository { id, .. } in home.journal.all().unwrap() {
            let store = Store::of(&home, id).unwrap();
            let path = home.store_path(id);
            let objects =
                || world.git_in(&path, &["cat-file", "--batch-all-objects", "--batch-check=%(objectname)"]);
            let named = |objects: String| {
                objects.lines().filter(|id| journal.contains(id)).map(str::to_owned).collect::<Vec<_>>()
            };
            let before = named(objects());
            let garbage: Vec<_> = (0..3000)
                .map(|number| store.write_blob(format!("litter {number}").as_bytes()).unwrap())
                .collect();
            run(world.command("find").arg(path.join("objects")).args([
                "-exec",
                "touch",
                "-t",
                "202001010000",
                "{}",
                "+",
            ]));
            let young = store.write_blob(b"on its way into a version").unwrap();

            world.sync();

            let after = objects();
            assert!(after.contains(&young.to_string()) && !after.contains(&garbage[0].to_string()));
            assert_eq!(named(after), before);
            assert!(world.git_in(&path, &["count-objects"]).starts_with("1 objects"));
            world.git_in(&path, &["fsck", "--connectivity-only"]);
        }
        for card in world.list() {
            world.cli(&["show", card.id(), "--patch"]).unwrap();
        }
    }
}

/// With `COUNTERSIGN_RELEASE=0.2.0`, this also writes that release's folder.
#[test]
fn released_tools_and_json_shapes_still_hold() {
    let (world, interface) = scenario::run_scenario();
    if let Some(name) = env::var_os("COUNTERSIGN_RELEASE") {
        write_release(&world, &interface, &releases().join(name));
    }
    for release in each_release() {
        let released = read_json(release.join("interface.json"));
        assert_superset(&interface["tools"], &released["tools"], "tools");
        for (call, fields) in released["shapes"].as_object().unwrap() {
            for field in fields.as_array().unwrap() {
                assert!(
                    interface["shapes"][call].as_array().unwrap().contains(field),
                    "{call} has lost {field}"
                );
            }
        }
    }
}

fn write_release(world: &World, interface: &Value, folder: &Path) {
    assert!(!folder.exists(), "a release's files are never written again");
    write_file(&folder.join("interface.json"), format!("{interface:#}\n"));
    let mut tar = world.command("tar");
    tar.args(["--numeric-owner", "-czf"]).arg(folder.join("home.tar.gz")).arg("-C").arg(world.home());
    run(tar.args(["journal.db", "settings.json", "stores"]));
    write_file(&folder.join("readings.json"), format!("{}\n", read_only_outputs(&unpack_release(folder))));
}
