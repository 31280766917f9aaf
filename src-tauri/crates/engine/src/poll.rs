//! Asks the owner's side for a fresh look at a remote, which the agent's side cannot contact.

use std::{
    thread,
    time::{Duration, Instant},
};

use countersign_journal::Home;
use countersign_model::{RepositoryId, Result, Time, repository::Repository, request::PollRequest};

/// How long an agent's call waits for the look.
const TIMEOUT: Duration = Duration::from_secs(8);
const INTERVAL: Duration = Duration::from_millis(50);

/// Asks for a poll that fetches `target` too, and waits for it if the app is running. Returns whether it happened.
pub fn request(home: &Home, agent: &str, repository_id: RepositoryId, target: &str) -> Result<bool> {
    let is_default = home.journal.get::<Repository>(&repository_id)?.target == target;
    if !home.app_running() && is_default {
        return Ok(false);
    }
    let request = PollRequest { repository_id, target: target.to_owned(), at: Time::now() };
    home.journal.write_as_agent(agent, |tx| tx.request_poll(&request))?;

    let asked = Instant::now();
    while home.app_running() && asked.elapsed() < TIMEOUT {
        thread::sleep(INTERVAL);
        if home.journal.find::<PollRequest>(&repository_id)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}
