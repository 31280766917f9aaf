//! Starts an agent's client on the owner's click, so that the session that proposed takes up a request for changes.

use std::{env, fs::File, path::PathBuf, process::Command, thread};

use countersign_engine::session::{Reach, Recipient, output_file, unread_requests};
use countersign_git::checkout::Checkout;
use countersign_journal::{Home, Lock};
use countersign_model::{
    Code, Error, ProposalId, Result,
    change_set::ChangeSet,
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    record::Record,
    session::{self, Session, SessionClient, SessionLink},
};
use countersign_sandbox::Toolchains;
use countersign_system::{os, program};

use crate::journal::OwnerJournal;

#[derive(Clone, Copy, PartialEq)]
enum Start {
    /// Continues the session in a new process, with no terminal.
    Resume,
    /// Hands a message to a Codex that is open.
    Queue,
}

/// Does what a card's [`Reach`] says, where the client's own hooks do not: resumes a session that has ended, or
/// wakes an idle Codex. It returns once the client has started.
pub fn wake_agent(home: &Home, id: ProposalId) -> Result<()> {
    let (change_set, Some(recipient)) = recipient_of(home, id)? else { return Ok(()) };
    match recipient.reach(home) {
        Reach::Ended => start(home, &change_set, &recipient, Start::Resume),
        Reach::Wakes if recipient.session.client == SessionClient::Codex && !recipient.session.sandboxed => {
            start(home, &change_set, &recipient, Start::Queue)
        }
        Reach::Wakes | Reach::Nobody | Reach::Listening | Reach::Working | Reach::Open => Ok(()),
    }
}

/// Resumes a card's session even if it seems to be open. A client that is killed cannot report its end.
pub fn resume_agent(home: &Home, id: ProposalId) -> Result<()> {
    let (change_set, Some(recipient)) = recipient_of(home, id)? else {
        return Err(Code::NotFound
            .because("No session is known for this card.")
            .hint("Copy the feedback as a prompt, and paste it into an agent."));
    };
    start(home, &change_set, &recipient, Start::Resume)
}

fn recipient_of(home: &Home, id: ProposalId) -> Result<(ChangeSet, Option<Recipient>)> {
    let change_set = home.journal.get(&home.journal.get::<Proposal>(&id)?.change_set_id)?;
    let recipient = Recipient::of(&home.journal, &change_set)?;
    Ok((change_set, recipient))
}

fn start(
    home: &Home,
    change_set: &ChangeSet,
    Recipient { session, link }: &Recipient,
    how: Start,
) -> Result<()> {
    let Some(request) = unread_requests(&home.journal, change_set.id)?.pop() else { return Ok(()) };
    let Some(lock) = Lock::SessionResumed(&session.key()).try_acquire_past_probes(home)? else {
        return Err(Code::Busy
            .because(format!("{} has been resumed, and is still working.", session.agent))
            .hint("It gets the feedback when its turn ends."));
    };
    let toolchains = Toolchains::find(home)?;
    let mut command = client_command(home, session, &toolchains)?;
    command.args(arguments(session, how, &session::wake_up(&[change_set.id])));
    command.current_dir(folder(home, change_set, session, link)?);
    // An app that a launcher starts has none of the variables with which the client signs in.
    let is_the_shells_own = |name: &str| matches!(name, "PWD" | "OLDPWD" | "COUNTERSIGN_ANSWER");
    command.env_clear().envs(toolchains.variables(|name| !is_the_shells_own(name)));
    command.env("PATH", toolchains.search_path());

    let output = File::create(output_file(home, request))?;
    // The client holds the lock as its input, so the lock lasts as long as it does, even if the app quits.
    command.stdin(lock).stdout(output.try_clone()?).stderr(output);
    os::in_own_session(&mut command);
    let mut client = command.spawn().map_err(|error| not_started(session, &error.kind().to_string()))?;
    thread::spawn(move || client.wait());

    let summary = format!("{} {}", if how == Start::Resume { "Resumed" } else { "Woke" }, session.agent);
    let event = Event::new(EventKind::AgentWoken, summary).about(change_set);
    home.journal.write(&Actor::Owner, |tx| tx.append(event).map(drop))
}

fn client_command(home: &Home, session: &Session, toolchains: &Toolchains) -> Result<Command> {
    let name = session.client.to_string();
    if session.sandboxed {
        let mut command = Command::new(program::path()?);
        command.arg("--home").arg(home.root()).args(["sandbox", &name]);
        return Ok(command);
    }
    let search_path = toolchains.search_path();
    let found =
        env::split_paths(&search_path).map(|folder| folder.join(&name)).find(|it| os::is_executable(it));
    found
        .map(Command::new)
        .ok_or_else(|| not_started(session, &format!("`{name}` is not on your login shell's PATH")))
}

/// Returns the client's arguments. Nobody is there to answer a question, so the session may edit the checkout,
/// and do whatever else the owner's own settings allow.
fn arguments(session: &Session, how: Start, prompt: &str) -> Vec<String> {
    let id = session.id.to_string();
    let words: &[&str] = match (session.client, how) {
        (SessionClient::Claude, _) => &["--resume", &id, "--permission-mode", "acceptEdits", "-p", prompt],
        (SessionClient::Codex, Start::Resume) => {
            &["exec", "--sandbox", "workspace-write", "resume", &id, prompt]
        }
        (SessionClient::Codex, Start::Queue) => &["queue", "--thread", &id, "--message", prompt],
        (SessionClient::Gemini, _) => &["--resume", &id, "--approval-mode", "auto_edit", "-p", prompt],
    };
    words.iter().map(|word| (*word).to_owned()).collect()
}

/// Returns the folder that the client was started in. If that no longer is in the checkout, it is the root.
fn folder(home: &Home, change_set: &ChangeSet, session: &Session, link: &SessionLink) -> Result<PathBuf> {
    let clone = Checkout::of(&home.journal.get(&change_set.repository_id)?)?;
    // A worktree that was made in a sandbox exists only there.
    let id = session.sandbox_checkout.unwrap_or(link.checkout_id);
    let checkout = clone.map(|clone| clone.worktree(id)).transpose()?.flatten();
    let root = checkout.ok_or_else(|| not_started(session, "its checkout is gone"))?.root;
    let folder = root.join(&link.folder).canonicalize().ok();
    // The agent can make the folder a link, or a repository of its own.
    let is_in_checkout =
        |folder: &PathBuf| matches!(Checkout::around(folder), Ok(Some(it)) if it.root == root);
    Ok(folder.filter(is_in_checkout).unwrap_or(root))
}

fn not_started(session: &Session, reason: &str) -> Error {
    Code::NotFound
        .because(format!("The feedback is saved, but {} was not started: {reason}.", session.agent))
        .hint("Start an agent yourself. It gets the feedback with its next call to Countersign.")
}
