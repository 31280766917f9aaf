//! Kills `owner approve` at a chosen boundary, from outside: the product has no hooks for it.

use std::{
    fs,
    process::{Child, Stdio},
    sync::{Arc, Mutex},
};

use countersign_tests::{Card, World, eventually, forge::Relay, process::installed, write_script};
use rusqlite::Connection;

use super::{click, journal_path, wait_for_orphans};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Before,
    After,
}

/// Runs `script` in place of the nth git command with this verb. `$git` is the real one.
/// Every call leaves a folder `VERB.N` in the world's `calls`.
pub fn replace_git(world: &World, (verb, nth): (&str, usize), script: &str) {
    let calls = world.path("calls");
    let git = installed("git");
    let _ = fs::remove_dir_all(&calls);
    fs::create_dir(&calls).unwrap();
    let calls = calls.display();
    let git = git.display();
    let shim = format!(
        r#"git='{git}' n=1
until mkdir "{calls}/$1.$n" 2>/dev/null || [ $n = 99 ]; do n=$((n + 1)); done
if [ "$1.$n" = '{verb}.{nth}' ]; then {script}; exit; fi
exec "$git" "$@""#
    );
    // A shell that is still reading the last shim keeps that file.
    write_script(&world.path("bin/next"), &shim);
    fs::rename(world.path("bin/next"), world.path("bin/git")).unwrap();
}

pub fn restore_git(world: &World) {
    fs::rename(world.path("bin/git"), world.path("bin/last")).unwrap();
}

/// Lists the git commands that ran since [`replace_git`].
pub fn git_calls(world: &World) -> Vec<(String, usize)> {
    let names = fs::read_dir(world.path("calls")).unwrap().map(|entry| entry.unwrap().file_name());
    let read = |name: &str| name.rsplit_once('.').map(|(verb, nth)| (verb.to_owned(), nth.parse().unwrap()));
    let mut calls: Vec<_> = names.map(|name| read(name.to_str().unwrap()).unwrap()).collect();
    calls.sort();
    calls
}

/// Approves the card, and kills the publisher before or after the nth git command with this verb.
pub fn at_git(world: &World, card: &Card, moment: Moment, call: (&str, usize)) {
    let script = match moment {
        Moment::Before => "kill -9 $PPID",
        Moment::After => r#""$git" "$@"; kill -9 $PPID"#,
    };
    in_script(world, card, call, script);
    wait_for_orphans(world);
}

/// Approves the card with `script` in place of one git call. The script must kill its parent, the publisher.
pub fn in_script(world: &World, card: &Card, call: (&str, usize), script: &str) {
    replace_git(world, call, script);
    assert_killed(&mut start(world, card));
    restore_git(world);
}

/// Approves the card, and kills the publisher before or after the nth request with this name.
pub fn at_request(world: &World, relay: &Relay, card: &Card, moment: Moment, (name, nth): (&str, usize)) {
    let publisher = Arc::new(Mutex::new(None::<Child>));
    let victim = publisher.clone();
    let name = name.to_owned();
    relay.intercept(move |exchange| {
        if (&exchange.name, exchange.nth) != (&name, nth) {
            return exchange.forward();
        }
        if moment == Moment::After {
            exchange.forward();
        }
        victim.lock().unwrap().as_mut().unwrap().kill().unwrap();
        Vec::new()
    });
    publisher.lock().unwrap().get_or_insert_with(|| start(world, card));
    let ended = || publisher.lock().unwrap().as_mut()?.try_wait().unwrap();
    assert_eq!(eventually("the publisher to end", ended).code(), None, "it never got there");
    wait_for_orphans(world);
    relay.pass_everything();
}

/// Kills the publisher inside the transaction that appends this kind of event, with part of it on disk. A
/// trigger
/// writes more than SQLite caches, which shows that the publisher is there, and then keeps it there.
pub fn in_transaction(world: &World, card: &Card, kind: &str) {
    let run = |sql: &str| Connection::open(journal_path(world)).unwrap().execute_batch(sql).unwrap();
    run(&format!(
        "CREATE TABLE ballast (bytes BLOB);
         CREATE TRIGGER stall AFTER INSERT ON events WHEN NEW.body ->> 'kind' = '{kind}' BEGIN
             INSERT INTO ballast VALUES (zeroblob(4000000));
             SELECT count(*) FROM (WITH RECURSIVE up(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 1e9) SELECT n FROM up);
         END;
         PRAGMA wal_checkpoint(TRUNCATE)"
    ));
    let mut publisher = start(world, card);
    let log = world.home().join("journal.db-wal");
    eventually("the transaction to begin", || {
        assert_eq!(publisher.try_wait().unwrap(), None, "it never got there");
        fs::metadata(&log).ok().filter(|log| log.len() > 1_000_000)
    });
    publisher.kill().unwrap();
    assert_killed(&mut publisher);
    run("DROP TRIGGER stall; DROP TABLE ballast");
}

fn start(world: &World, card: &Card) -> Child {
    world.countersign().args(click(card)).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

fn assert_killed(publisher: &mut Child) {
    assert_eq!(publisher.wait().unwrap().code(), None, "it never got there");
}
