//! Migrating a journal of format 1, which 0.1.0 wrote.

use countersign_tests::{Card, forge::Gitea, write_file};

use super::*;

fn journal_of(world: &World) -> Connection {
    Connection::open(world.home().join("journal.db")).unwrap()
}

fn dump(database: &Connection) -> Vec<Vec<String>> {
    let tables = query_strings(
        database,
        "SELECT name FROM sqlite_schema WHERE type = 'table' AND sql LIKE '%body%' ORDER BY name",
    );
    tables
        .iter()
        .map(|table| query_strings(database, &format!("SELECT body FROM {table} ORDER BY rowid")))
        .collect()
}

#[test]
fn the_journal_is_backed_up_before_it_is_migrated() {
    let world = unpack_release(&releases().join("0.1.0"));
    let before = dump(&journal_of(&world));

    world.list();

    let backup = Connection::open(world.home().join("journal-format-1.db")).unwrap();
    assert_eq!(query_strings(&backup, "SELECT CAST(user_version AS TEXT) FROM pragma_user_version"), ["1"]);
    assert_eq!(dump(&backup), before);
    assert_ne!(dump(&journal_of(&world)), before);
}

#[test]
fn a_journal_that_cannot_be_backed_up_is_left_as_it_was() {
    let world = unpack_release(&releases().join("0.1.0"));
    let before = dump(&journal_of(&world));
    write_file(&world.home().join("journal-format-1.db/in-the-way"), "");

    assert!(world.cli(&["list"]).is_err());

    assert_eq!(dump(&journal_of(&world)), before);
}

/// Rewrites the journal of a world that has made one publication, as 0.1.0 would have stored it.
///
/// A released home has no live remote, so the rows come from this build. Their fields must match the
/// release's.
fn rewrite_in_format_1(world: &World) {
    let released = unpack_release(&releases().join("0.1.0"));
    let old = journal_of(&released);
    let fields_of = |table: &str| {
        query_strings(
            &old,
            &format!("SELECT key FROM json_each((SELECT body FROM {table} LIMIT 1)) ORDER BY key"),
        )
    };
    let tables = [
        "accounts",
        "repositories",
        "observations",
        "change_sets",
        "versions",
        "proposals",
        "listings",
        "events",
    ];
    let released_fields = tables.map(fields_of);

    old.execute_batch("PRAGMA foreign_keys = OFF").unwrap();
    for table in query_strings(&old, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        old.execute_batch(&format!("DELETE FROM {table}")).unwrap();
    }
    old.execute("ATTACH ? AS new", [world.home().join("journal.db").to_str().unwrap()]).unwrap();
    for table in tables {
        let body = match table {
            "change_sets" => {
                "json_set(json_remove(body, '$.source', '$.target', '$.stacked_on', '$.pull_target', '$.naming'), '$.foreign', json('false'), '$.task_id', NULL)"
            }
            "proposals" => {
                "json_set(json_remove(body, '$.kind', '$.to', '$.branch_refusal', '$.pull_request_options', '$.unfilled_template'), \
                 '$.effect', 'provider_publication', '$.consignment', NULL, '$.preview', NULL)"
            }
            "repositories" => {
                "json_set(json_remove(body, '$.branch_template', '$.git_config', '$.pull_requests', '$.commits.author'), \
                 '$.branch_prefix', 'countersign/', '$.commits.committer', body -> '$.git_config.identity', '$.commits.signed', json('false'))"
            }
            "observations" => "json_remove(body, '$.other_targets', '$.follows_default_branch')",
            "versions" => {
                "json_set(json_remove(body, '$.target', '$.stack', '$.description', '$.style.author', '$.amendments.note', \
                 '$.origin.target', '$.origin.agent', '$.origin.resets', '$.origin.checkout.branch', '$.origin.checkout.earlier_edits'), \
                 '$.origin.amended', NULL, '$.origin.footing', json_object('anchor', NULL, 'carried', NULL))"
            }
            _ => "body",
        };
        let key = if table == "events" { "seq" } else { "key" };
        old.execute_batch(&format!(
            "INSERT INTO main.{table} ({key}, body) SELECT {key}, {body} FROM new.{table}"
        ))
        .unwrap();
    }
    old.execute_batch("DETACH new").unwrap();
    assert_eq!(tables.map(fields_of), released_fields);

    drop(old);
    fs::copy(released.home().join("journal.db"), world.home().join("journal.db")).unwrap();
}

#[test]
fn an_interrupted_publication_finishes_once_after_the_migration() {
    const PUSH: &str = "POST git-receive-pack";
    const OPEN: &str = "POST pulls";
    for (lost, state) in [(PUSH, "uncertain"), (OPEN, "pushed")] {
        let (gitea, relay) = Gitea::behind_relay();
        let world = World::with_forge(gitea).linked();
        let card: Card = world.propose("Retry three times", &[("src/limits.rs", "3\n")]);
        relay.intercept(move |exchange| if exchange.name == lost { Vec::new() } else { exchange.forward() });
        assert_eq!(world.approve(&card).unwrap().state(), state);
        rewrite_in_format_1(&world);
        relay.pass_everything();

        world.sync();
        world.sync();

        let finished = world.show(&card);
        assert_eq!((finished.state(), finished.digest()), ("published", card.digest()));
        assert_eq!((relay.count(PUSH), relay.count(OPEN)), (usize::from(lost == PUSH), 1));
        assert_eq!(world.forge().pull_requests().len(), 1);
        assert!(world.home().join("journal-format-1.db").exists());
    }
}

#[test]
fn a_checkout_in_mid_flight_carries_on_after_the_migration() {
    let world = World::with_gitea().linked();
    let first = world.publish("Retry three times", &[("src/limits.rs", "3\n")]);
    rewrite_in_format_1(&world);

    let second_task = world.propose_with(&["-m", "Take notes", "--new"], &[("notes.txt", "noon\n")]).unwrap();
    assert_eq!(
        (second_task.paths(), second_task.text("stacked_on")),
        (vec!["notes.txt"], first.change_set())
    );
    world.assert_click_publishes(&second_task);
    let revised = world.assert_click_publishes(&world.revise(&first, &[("src/limits.rs", "5\n")]));

    assert_eq!((revised.paths(), &revised["pull_request"]), (vec!["src/limits.rs"], &first["pull_request"]));
}
