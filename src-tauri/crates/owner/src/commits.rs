//! How a repository's commits and branches are made.

use countersign_engine::{branch, git_config};
use countersign_journal::{Appended, Home, Lock, OwnerTx};
use countersign_model::{
    Code, RepositoryId, Result,
    branch::BranchTemplate,
    commit::{CommitSettings, Identity},
    event::{Actor, Event, EventKind},
    proposal::Proposal,
    repository::Repository,
    version::Version,
};

use crate::journal::OwnerJournal;

/// Sets how commits and branches are made. Pending cards get a new version in this style from
/// [`sync`](crate::sync()). The template applies to all change sets that have no branch yet.
pub fn set_commit_settings(
    home: &Home,
    id: RepositoryId,
    settings: &CommitSettings,
    branch_template: BranchTemplate,
) -> Result<Repository> {
    let commits = CommitSettings {
        committer: settings.committer.as_ref().map(validated).transpose()?,
        ..settings.clone()
    };
    follow_git_config(home, id)?;
    let _lock = Lock::Compose(id).acquire(home)?;
    home.journal.write(&Actor::Owner, |tx| {
        let repository = Repository { commits, branch_template, ..tx.get(&id)? };
        let event =
            Event::new(EventKind::CommitStyleSet, format!("Set how commits are made in {}", repository.name));
        let event = tx.append(event.in_repository(id))?;
        // What was refused under the earlier settings is tried afresh.
        for waiting in tx.pending_of(id)? {
            event.put(&waiting.without_refusal())?;
        }
        event.put(&repository)?;
        rename_unpushed_branches(home, tx, &event, &repository)?;
        Ok(repository)
    })
}

fn validated(committer: &Identity) -> Result<Identity> {
    let [name, email] = [&committer.name, &committer.email].map(|given| given.trim().to_owned());
    let is_valid = |value: &str| {
        (1..=200).contains(&value.len()) && !value.contains(|c: char| c.is_control() || "<>".contains(c))
    };
    if !is_valid(&name) || !is_valid(&email) || !email.contains('@') || email.contains(' ') {
        return Err(Code::InvalidArgument.because(
            "A committer needs a name and an e-mail address, each on one line and without < or >.",
        ));
    }
    Ok(Identity { name, email })
}

/// Applies the template to branches that are not pushed yet, since the remote may refuse their old names.
fn rename_unpushed_branches(
    home: &Home,
    tx: &OwnerTx,
    event: &Appended,
    repository: &Repository,
) -> Result<()> {
    for mut change_set in tx.open_change_sets(repository.id)?.into_iter().filter(|it| it.can_rename_branch())
    {
        let card = tx.newest_proposal(&change_set)?;
        if card.as_ref().is_some_and(|card| card.state().is_in_flight()) {
            continue;
        }
        let to = card.as_ref().and_then(Proposal::publish_to).unwrap_or(repository.destination.publish_to());
        let name = match tx.find::<Version>(&change_set.newest())? {
            Some(version) => branch::name_for(home, repository, &change_set, &version, to)?,
            None => repository.branch_template.first_name(change_set.id),
        };
        let before = change_set.clone();
        change_set.name_from_template(&name);
        if change_set != before {
            event.put(&change_set)?;
            card.into_iter().try_for_each(|card| event.put(&card.for_another_branch()?))?;
        }
    }
    Ok(())
}

/// Records the clone's git configuration as it stands now, and returns the repository.
pub fn follow_git_config(home: &Home, id: RepositoryId) -> Result<Repository> {
    let repository: Repository = home.journal.get(&id)?;
    match git_config::changed(home, &repository, None) {
        Some(current) => {
            home.journal.write(&Actor::Countersign, |tx| git_config::record(tx, &repository, current))
        }
        None => Ok(repository),
    }
}
