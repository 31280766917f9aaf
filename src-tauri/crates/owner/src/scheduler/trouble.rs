//! Puts a job's failure in the journal, where the window shows it.

use countersign_journal::Journal;
use countersign_model::{
    Code, Error, RepositoryId, Result,
    event::{Actor, Event, EventKind},
    repository::Repository,
    trouble::Trouble,
};

use super::job::Job;
use crate::journal::OwnerJournal;

/// Records a job's error in one repository, or clears it with `None`. Only a change makes an event.
pub fn record(
    journal: &Journal,
    repository_id: RepositoryId,
    job: &str,
    error: Option<&Error>,
) -> Result<()> {
    let key = Trouble::key_for(repository_id, job);
    if journal.find::<Trouble>(&key)?.as_ref().map(|known| &known.error) == error {
        return Ok(());
    }
    journal.write(&Actor::Countersign, |tx| match error {
        _ if tx.find::<Repository>(&repository_id)?.is_none() => Ok(()),
        Some(error) => {
            let event = Event::failure(EventKind::JobFailed, error).in_repository(repository_id);
            tx.append(event)?.put(&Trouble { repository_id, job: job.to_owned(), error: error.clone() })
        }
        None => {
            let event = Event::new(EventKind::JobRecovered, format!("Background work goes on again ({job})"));
            tx.append(event.in_repository(repository_id))?.delete::<Trouble>(&key)
        }
    })
}

/// Returns the error for a sync that has run for too long.
pub fn stuck() -> Error {
    Code::Busy
        .because("Background work is waiting for the remote, the keychain, a passphrase or a push.")
        .hint("Answer any prompt, and check the network. Other repositories are not held up.")
}

/// Clears the trouble of jobs that no longer exist, as when their task has been cancelled.
pub fn clear_obsolete(journal: &Journal, jobs: &[Job]) -> Result<()> {
    for trouble in journal.all::<Trouble>()? {
        let mut same_kind = jobs.iter().filter(|job| job.name() == trouble.job);
        if !same_kind
            .any(|job| job.repositories(journal).is_ok_and(|ids| ids.contains(&trouble.repository_id)))
        {
            record(journal, trouble.repository_id, &trouble.job, None)?;
        }
    }
    Ok(())
}
