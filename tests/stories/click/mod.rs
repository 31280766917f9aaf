//! The click, from a proposal to what the remote holds afterwards.

mod destination;
mod idempotency;
mod linking;
mod moving;
mod pins;
mod policy;
mod prefix;
mod promises;
mod publishing;
mod rebuilding;
mod retention;
mod ssh;
mod target;
mod token;
mod unlinking;

use std::{fmt::Debug, fs};

use countersign_tests::{
    Card, Code, Failure, Outcome, World,
    process::{built, installed},
    write_script,
};

const THREE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 3;\n");
const FIVE_RETRIES: (&str, &str) = ("src/limits.rs", "pub const RETRIES: u32 = 5;\n");
const NOTES: (&str, &str) = ("NOTES.md", "The bank is busiest at noon.\n");

/// Proposes the change that most stories are about.
fn propose_retries(world: &World) -> Card {
    world.propose("Retry three times", &[THREE_RETRIES])
}

/// Asserts that `attempt` fails with this code, says what to do next, and leaves the remote as it was.
#[track_caller]
fn assert_refused<T: Debug>(world: &World, code: Code, attempt: impl FnOnce() -> Outcome<T>) -> Failure {
    let before = world.remote_refs();
    let refusal = attempt().unwrap_err();
    assert_eq!(refusal.code, code, "{refusal:?}");
    assert!(!refusal.hint.is_empty());
    assert_eq!(world.remote_refs(), before);
    refusal
}

/// Asserts that the click is refused, and the card keeps both the work and the reason.
#[track_caller]
fn assert_click_refused(world: &World, card: &Card, code: Code) -> Failure {
    let refusal = assert_refused(world, code, || world.approve(card));
    let kept = world.show(card);
    assert_eq!((kept.state(), kept.oid()), ("pending", card.oid()));
    assert_eq!(kept["last_refusal"]["code"], code.to_string());
    refusal
}

/// Wraps git in a script. The real git is in `$git`, and runs if the script does not exit.
fn wrap_git(world: &World, script: &str) {
    let git = installed("git");
    write_script(&world.path("bin/git"), &format!("git='{}'\n{script}\nexec \"$git\" \"$@\"", git.display()));
}

/// Runs `script` when the next git command with this verb is about to start, and for that one alone.
fn before_next_git(world: &World, verb: &str, script: &str) {
    let armed = world.path("armed");
    fs::write(&armed, "").unwrap();
    wrap_git(
        world,
        &format!("if [ \"$1\" = {verb} ] && rm '{}' 2>/dev/null; then {script}; fi", armed.display()),
    );
}

/// Returns a shell line that runs another Countersign process and writes its output to the world's
/// `answer.json`.
fn countersign_call(world: &World, args: &str) -> String {
    let paths = [
        world.clone_path(),
        world.user_home(),
        built("countersign"),
        world.home(),
        world.path("answer.json"),
    ];
    let [clone, user_home, binary, home, answer] = paths.map(|path| format!("'{}'", path.display()));
    format!(
        "(cd {clone} && env -i PATH=\"$PATH\" HOME={user_home} {binary} --home {home} --json {args} >{answer})"
    )
}
