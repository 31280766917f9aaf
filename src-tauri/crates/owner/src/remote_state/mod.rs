//! One look at a destination. The click and the background work take the same one.

mod merge_status;
mod record;

use countersign_forge::{
    connection::{Connection, ensure_clone_matches, gone},
    provider::Pull,
};
use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    Code, ObjectId, Result, Time, change_set::ChangeSet, repository::Repository, version::Version,
};
use countersign_system::parallel;

pub use self::merge_status::absorbed;

/// A fact that could not be established is its error.
pub struct RemoteState {
    began: Time,
    /// It looked at the clone itself, although the repository has a remote.
    aside: bool,
    renamed: bool,
    /// Whether the provider keeps the destination private, if it was asked.
    private: Option<bool>,
    /// The clone names the destination, and the owner can push there.
    pub permission: Result<()>,
    pub target: Result<ObjectId>,
    pub branches: Vec<RemoteBranch>,
}

pub struct RemoteBranch {
    /// As it was when the survey began.
    change_set: ChangeSet,
    pub tip: Result<Option<ObjectId>>,
    pub pull: Result<Option<Pull>>,
}

/// A change set to look at.
pub struct BranchQuery {
    pub change_set: ChangeSet,
    /// Whether a push of it may ever have arrived, so that it may have a pull request.
    pub pushed: bool,
}

impl RemoteState {
    pub fn take(
        home: &Home,
        repository: &Repository,
        connection: &Result<Connection>,
        subjects: Vec<BranchQuery>,
    ) -> Result<Self> {
        let (began, known) = (home.clock.now(), home.journal.target_tip(repository.id)?);
        let connection = || connection.as_ref().map_err(Clone::clone);
        let names: Vec<_> = subjects.iter().map(|subject| subject.change_set.branch_name()).collect();
        let aside =
            home.journal.get::<Repository>(&repository.id)?.destination.pin() != repository.destination.pin();

        let branches = || {
            // Pull requests first: if one is merged, the target that is fetched then holds the merge.
            let pulls: Vec<_> =
                subjects.iter().map(|subject| pull_of(connection()?, repository, subject)).collect();
            (
                pulls,
                connection().and_then(|connection| connection.tips(&repository.target, &names, Some(known))),
            )
        };
        let ((pulls, tips), (agrees, standing)) = parallel::join(branches, || {
            parallel::join(|| ensure_clone_matches(repository), || connection()?.repositories())
        });
        let renamed = matches!(&standing, Ok(Some(now)) if now.renamed.is_some());
        let private = standing.iter().flatten().map(|now| now.repository.hosted.private).next();
        let no_pulls = matches!(&standing, Ok(Some(now)) if !now.takes_pulls());
        let writable = standing.and_then(|now| now.map_or(Ok(()), |now| now.writable()));

        // What was read from another repository than the pinned one is no fact about it.
        let elsewhere = writable.clone().err().filter(|error| error.code == Code::DestinationChanged);
        let tips = elsewhere.map_or(tips, Err);
        let tip_of = |name: &str| tips.as_ref().map(|tips| tips.get(name).copied()).map_err(Clone::clone);
        let target = tip_of(&repository.target).and_then(|tip| {
            tip.or(aside.then_some(known)).ok_or_else(|| {
                Code::BaseNotOnTarget
                    .because(format!(
                        "{} has no branch {} any more.",
                        repository.destination.label(),
                        repository.target
                    ))
                    .hint("Restore that branch, or link the clone again with another target.")
            })
        });
        let branches =
            subjects.into_iter().zip(pulls).map(|(BranchQuery { change_set, .. }, pull)| RemoteBranch {
                tip: tip_of(change_set.branch_name()),
                pull: tips
                    .as_ref()
                    .map_err(Clone::clone)
                    .and(if no_pulls && change_set.pull_request.is_none() { Ok(None) } else { pull }),
                change_set,
            });
        let permission = agrees.and(writable).and(tips.as_ref().map(drop).map_err(Clone::clone));
        Ok(Self { began, aside, renamed, private, permission, target, branches: branches.collect() })
    }

    /// The commit of the target to measure a version against. A clone's own branch may trail its remote,
    /// which is no reason to refuse a branch that stays in the clone.
    pub fn target_for(&self, store: &Store, version: &Version) -> Result<ObjectId> {
        let tip = self.target.clone()?;
        Ok(if self.aside && !store.contains(tip, version.base)? { version.base } else { tip })
    }
}

fn pull_of(connection: &Connection, repository: &Repository, subject: &BranchQuery) -> Result<Option<Pull>> {
    let BranchQuery { change_set, pushed } = subject;
    match (connection.route(change_set, &repository.target), &change_set.pull_request) {
        (Some((provider, route)), Some(known)) => {
            provider.pull(route.into, known.number)?.map(Some).ok_or_else(|| gone(known.number))
        }
        (Some((provider, route)), None) if *pushed => provider.find_pull(&route),
        _ => Ok(None),
    }
}
