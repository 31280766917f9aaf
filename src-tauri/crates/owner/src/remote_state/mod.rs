//! A snapshot of a destination's state. Approvals and background polls fetch it the same way.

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

pub use self::merge_status::merge_commit_of;

/// The fetched state of a destination. A field that could not be determined holds the error.
pub struct RemoteState {
    began: Time,
    /// Whether this is the state of the clone itself, although the repository has a remote.
    is_clone_only: bool,
    renamed: bool,
    /// Whether the provider keeps the destination private, if it was asked.
    private: Option<bool>,
    /// `Ok` if the clone's remote matches the destination, and the owner can push there.
    pub permission: Result<()>,
    pub target: Result<ObjectId>,
    pub branches: Vec<RemoteBranch>,
}

pub struct RemoteBranch {
    /// The change set as it was when the fetch began.
    change_set: ChangeSet,
    pub tip: Result<Option<ObjectId>>,
    pub pull: Result<Option<Pull>>,
}

/// A change set whose branch is to be fetched.
pub struct BranchQuery {
    pub change_set: ChangeSet,
    /// Whether a push of it may ever have arrived, so that it may have a pull request.
    pub pushed: bool,
}

impl RemoteState {
    pub fn fetch(
        home: &Home,
        repository: &Repository,
        connection: &Result<Connection>,
        queries: Vec<BranchQuery>,
    ) -> Result<Self> {
        let began = home.clock.now();
        let known = home.journal.target_tip(repository.id)?;
        let connection = || connection.as_ref().map_err(Clone::clone);
        let names: Vec<_> = queries.iter().map(|query| query.change_set.branch_name()).collect();
        let is_clone_only =
            home.journal.get::<Repository>(&repository.id)?.destination.pin() != repository.destination.pin();

        let branches = || {
            // Pull requests first: if one is merged, the target that is fetched then holds the merge.
            let pulls: Vec<_> =
                queries.iter().map(|query| pull_of(connection()?, repository, query)).collect();
            let tips =
                connection().and_then(|connection| connection.tips(&repository.target, &names, Some(known)));
            (pulls, tips)
        };
        let ((pulls, tips), (clone_matches, repositories)) = parallel::join(branches, || {
            parallel::join(|| ensure_clone_matches(repository), || connection()?.repositories())
        });
        let renamed = matches!(&repositories, Ok(Some(current)) if current.renamed.is_some());
        let private = repositories.iter().flatten().map(|current| current.repository.hosted.private).next();
        let no_pulls = matches!(&repositories, Ok(Some(current)) if !current.takes_pulls());
        let writable =
            repositories.and_then(|current| current.map_or(Ok(()), |current| current.ensure_writable()));

        // Discard what was read from a repository other than the pinned one.
        let destination_changed =
            writable.clone().err().filter(|error| error.code == Code::DestinationChanged);
        let tips = destination_changed.map_or(tips, Err);
        let tip_of = |name: &str| tips.as_ref().map(|tips| tips.get(name).copied()).map_err(Clone::clone);
        let target = tip_of(&repository.target).and_then(|tip| {
            tip.or(is_clone_only.then_some(known)).ok_or_else(|| {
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
            queries.into_iter().zip(pulls).map(|(BranchQuery { change_set, .. }, pull)| RemoteBranch {
                tip: tip_of(change_set.branch_name()),
                pull: tips
                    .as_ref()
                    .map_err(Clone::clone)
                    .and(if no_pulls && change_set.pull_request.is_none() { Ok(None) } else { pull }),
                change_set,
            });
        let permission = clone_matches.and(writable).and(tips.as_ref().map(drop).map_err(Clone::clone));
        Ok(Self { began, is_clone_only, renamed, private, permission, target, branches: branches.collect() })
    }

    /// Returns the commit of the target to compare a version with. A clone's own branch may trail its remote,
    /// which is no reason to refuse a branch that stays in the clone.
    pub fn target_for(&self, store: &Store, version: &Version) -> Result<ObjectId> {
        let tip = self.target.clone()?;
        Ok(if self.is_clone_only && !store.contains(tip, version.base)? { version.base } else { tip })
    }
}

fn pull_of(connection: &Connection, repository: &Repository, query: &BranchQuery) -> Result<Option<Pull>> {
    let BranchQuery { change_set, pushed } = query;
    match (connection.route(change_set, &repository.target), &change_set.pull_request) {
        (Some((provider, route)), Some(known)) => {
            provider.pull(route.into, known.number)?.map(Some).ok_or_else(|| gone(known.number))
        }
        (Some((provider, route)), None) if *pushed => provider.find_pull(&route),
        _ => Ok(None),
    }
}
