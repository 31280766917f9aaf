//! What must hold before a run starts, found out afresh.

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

/// What a run is given.
pub struct Ready {
    pub repository: Repository,
    pub change_set: ChangeSet,
    pub version: Version,
    pub start: Start,
    pub posts: Vec<String>,
}

pub enum Unready {
    /// Something about the pull request itself, which those who asked there are told.
    PullRequest(ChangeSetId, Error),
    Here(Error),
}

impl From<Error> for Unready {
    fn from(error: Error) -> Self {
        Self::Here(error)
    }
}

/// A run that the owner asked for needs no network.
pub fn establish(home: &Home, run: &Run, id: ChangeSetId, posts: &[String]) -> Result<Ready, Unready> {
    let journal = &home.journal;
    let change_set: ChangeSet = journal.get(&id)?;
    let repository: Repository = journal.get(&change_set.repository_id)?;
    if let Some(number) =
        change_set.pull_request.as_ref().map(|pull| pull.number).filter(|_| !posts.is_empty())
    {
        let connection = Connection::open(home, repository.id, &repository.destination)?;
        let pull = connection.base_repo().and_then(|base_repo| base_repo.pull(number));
        if change_set.is_foreign() {
            adopt(home, &repository, &connection, &change_set, &pull?)?;
        } else {
            pull.and_then(|pull| head_is_ours(&repository, &change_set, &pull))
                .map_err(|why| Unready::PullRequest(id, why))?;
            let subject = BranchQuery { change_set, pushed: true };
            RemoteState::take(home, &repository, &Ok(connection), vec![subject])?
                .record(home, &repository)?;
        }
    }
    run::ensure_allowed(journal, run)?;
    let composer = Composer::open(home, &repository)?;
    let change_set: ChangeSet = journal.get(&id)?;
    let (start, version): (_, Version) =
        (composer.start_of_run(&change_set, run.role)?, journal.get(&change_set.newest())?);
    drop(composer);
    workplace::check_out(home, repository.id, &start, &workplace::work(home, run.id))?;
    Ok(Ready { repository, change_set, version, start, posts: posts.to_vec() })
}

/// A push to the dedicated branch would otherwise not reach the pull request that asked for it.
fn head_is_ours(repository: &Repository, change_set: &ChangeSet, pull: &Pull) -> Result<()> {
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

fn adopt(
    home: &Home,
    repository: &Repository,
    connection: &Connection,
    change_set: &ChangeSet,
    pull: &Pull,
) -> Result<()> {
    let number = pull.request.number;
    let names = [connection.base_repo()?.provider.head_ref(number), format!("refs/heads/{}", pull.target)];
    let found = connection.with_target().commits(&names, Some(home.journal.target_tip(repository.id)?))?;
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
        repository,
        &composer,
        change_set,
        base,
        head,
        Message::new(&format!("#{number} {}", pull.title))?,
        &pull.author,
    )
}
