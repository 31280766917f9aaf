//! Verifies a run's preconditions against fresh state, and makes its checkout.

use countersign_engine::{compose::Composer, run};
use countersign_forge::{connection::Connection, provider::Pull};
use countersign_journal::Home;
use countersign_model::{
    ChangeSetId, Code, Error, Result,
    change_set::ChangeSet,
    message::Message,
    repository::{Destination, Repository},
    run::{Run, Start},
    version::Version,
};

use super::{foreign, workplace};
use crate::remote_state::{BranchQuery, RemoteState};

/// The inputs of a run on a change set.
pub struct PreparedRun {
    pub repository: Repository,
    pub change_set: ChangeSet,
    pub version: Version,
    pub start: Start,
    pub posts: Vec<String>,
}

/// Why a run cannot start.
pub enum PrepareError {
    /// A problem with the pull request itself, which is reported in a reply there.
    PullRequest(ChangeSetId, Error),
    /// Any other problem, which only the owner is shown.
    Local(Error),
}

impl From<Error> for PrepareError {
    fn from(error: Error) -> Self {
        Self::Local(error)
    }
}

/// Prepares a run on a change set. It uses the network only if posts on a pull request asked for the run.
pub fn prepare(
    home: &Home,
    run: &Run,
    id: ChangeSetId,
    posts: &[String],
) -> Result<PreparedRun, PrepareError> {
    let journal = &home.journal;
    let change_set: ChangeSet = journal.get(&id)?;
    let repository: Repository = journal.get(&change_set.repository_id)?;
    if let Some(number) =
        change_set.pull_request.as_ref().map(|pull| pull.number).filter(|_| !posts.is_empty())
    {
        let connection = Connection::open(home, repository.id, &repository.destination)?;
        let pull = connection.base_repo().and_then(|base_repo| base_repo.pull(number));
        if change_set.is_foreign() {
            import_foreign_pull(home, &repository, &connection, &change_set, &pull?)?;
        } else {
            pull.and_then(|pull| ensure_head_is_ours(&repository, &change_set, &pull))
                .map_err(|why| PrepareError::PullRequest(id, why))?;
            let query = BranchQuery { change_set, pushed: true };
            RemoteState::fetch(home, &repository, &Ok(connection), vec![query], &[])?
                .record(home, &repository)?;
        }
    }
    run::ensure_allowed(journal, run)?;
    let composer = Composer::open(home, &repository)?;
    let change_set: ChangeSet = journal.get(&id)?;
    let start = composer.start_of_run(&change_set, run.role)?;
    let version: Version = journal.get(&change_set.newest())?;
    drop(composer);
    workplace::check_out(home, repository.id, &start, &workplace::work_folder(home, run.id))?;
    Ok(PreparedRun { repository, change_set, version, start, posts: posts.to_vec() })
}

/// Fails unless the pull request's head is the dedicated branch, since a push would not reach it otherwise.
fn ensure_head_is_ours(repository: &Repository, change_set: &ChangeSet, pull: &Pull) -> Result<()> {
    let Destination::Provider { repository: pinned, .. } = &repository.destination else { return Ok(()) };
    let why = match &pull.head_repository {
        None => "is in a repository that no longer exists".to_owned(),
        Some(id) if *id != pinned.id || pull.branch != change_set.branch_name() => {
            format!("is not Countersign's own in {}", pinned.path)
        }
        Some(_) => return Ok(()),
    };
    Err(Code::ForkHead.because(format!("The branch of #{} {why}.", pull.request.number)))
}

fn import_foreign_pull(
    home: &Home,
    repository: &Repository,
    connection: &Connection,
    change_set: &ChangeSet,
    pull: &Pull,
) -> Result<()> {
    let number = pull.request.number;
    let names = [connection.base_repo()?.provider.head_ref(number), format!("refs/heads/{}", pull.target)];
    let found = connection.target_remote().commits(&names, Some(home.journal.target_tip(repository.id)?))?;
    let composer = Composer::open(home, repository)?;
    let unreadable = || {
        Code::NotFound
            .because(format!("#{number} has no commit that shares history with its target."))
            .hint("Read it on its page.")
    };
    let [Some(&head), Some(&target)] = names.each_ref().map(|name| found.get(name)) else {
        return Err(unreadable());
    };
    let base = composer.store.merge_base(head, target)?.ok_or_else(unreadable)?;
    foreign::add_version(
        home,
        &composer,
        change_set,
        base,
        head,
        Message::new(&format!("#{number} {}", pull.title))?,
        &pull.author,
    )
}
