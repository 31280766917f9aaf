//! A snapshot of a destination's state. Approvals and background polls fetch it the same way.

mod merge_status;
mod record;
mod record_branch;
mod unmoved;

use std::collections::{BTreeSet, HashMap};

use countersign_forge::{
    connection::{Connection, ensure_clone_matches, gone},
    provider::Pull,
};
use countersign_git::store::Store;
use countersign_journal::{Home, Journal};
use countersign_model::{
    Code, ObjectId, Result, Time,
    branch::is_branch_name,
    change_set::ChangeSet,
    proposal_context::ProposalContext,
    recheck,
    repository::{Observation, Repository},
};
use countersign_system::parallel;

pub use self::{merge_status::merge_commit_of, unmoved::confirm_unmoved};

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
    /// The default target, which is another than the repository's if that has been renamed.
    default_target: String,
    /// The tips of those of the targets and branches that exist.
    tips: Result<HashMap<String, ObjectId>>,
    /// The targets that were looked for.
    targets: BTreeSet<String>,
    branches: Vec<RemoteBranch>,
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
    /// Fetches the branches of `queries`, and the targets of all open change sets.
    pub fn fetch(
        home: &Home,
        repository: &Repository,
        connection: &Result<Connection>,
        queries: Vec<BranchQuery>,
        further_targets: &[&str],
    ) -> Result<Self> {
        let began = home.clock.now();
        let observation: Observation = home.journal.get(&repository.id)?;
        let known = observation.target_tip;
        let mut targets: BTreeSet<_> = home.journal.open_targets(repository.id)?.into_iter().collect();
        targets.extend(
            observation.other_targets.into_iter().filter(|(_, tip)| tip.is_none()).map(|(gone, _)| gone),
        );
        targets.extend(
            further_targets.iter().chain([&repository.target.as_str()]).map(|name| (*name).to_owned()),
        );
        let connection = || connection.as_ref().map_err(Clone::clone);
        let names: Vec<_> = queries.iter().map(|query| query.change_set.branch_name()).collect();
        let is_clone_only =
            home.journal.get::<Repository>(&repository.id)?.destination.pin() != repository.destination.pin();

        let branches = || {
            // Pull requests first: if one is merged, the target that is fetched then holds the merge.
            let pulls: Vec<_> = queries.iter().map(|query| pull_of(connection()?, query)).collect();
            targets.extend(
                pulls
                    .iter()
                    .flatten()
                    .flatten()
                    .map(|pull| pull.target.clone())
                    .filter(|name| is_target(&home.journal, repository, name)),
            );
            let targets: Vec<_> = targets.iter().map(String::as_str).collect();
            let tips = connection().and_then(|connection| connection.tips(&targets, &names, Some(known)));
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
        let mut tips = destination_changed.map_or(tips, Err);
        let mut default_target = repository.target.clone();
        if let (Ok(tips), Ok(connection)) = (&mut tips, connection())
            && !tips.contains_key(&default_target)
            && !is_clone_only
            && observation.follows_default_branch
            && let Some((name, tip)) = renamed_default(home, repository, connection, known)?
        {
            tips.insert(name.clone(), tip);
            default_target = name;
        }
        let tip_of = |name: &str| tips.as_ref().map(|tips| tips.get(name).copied()).map_err(Clone::clone);
        let branches =
            queries.into_iter().zip(pulls).map(|(BranchQuery { change_set, .. }, pull)| RemoteBranch {
                tip: tip_of(change_set.branch_name()),
                pull: tips
                    .as_ref()
                    .map_err(Clone::clone)
                    .and(if no_pulls && change_set.pull_request.is_none() { Ok(None) } else { pull }),
                change_set,
            });
        let branches = branches.collect();
        let permission = clone_matches.and(writable).and(tips.as_ref().map(drop).map_err(Clone::clone));
        Ok(Self {
            began,
            is_clone_only,
            renamed,
            private,
            permission,
            default_target,
            tips,
            targets,
            branches,
        })
    }

    pub fn branch_of(&self, change_set: &ChangeSet) -> Option<&RemoteBranch> {
        self.branches.iter().find(|branch| branch.change_set.id == change_set.id)
    }

    /// Returns the tip of a target or a branch. Fails if it could not be fetched, or is gone.
    pub fn tip_of(&self, repository: &Repository, name: &str) -> Result<ObjectId> {
        let name = if name == repository.target { &self.default_target } else { name };
        let tips = self.tips.as_ref().map_err(Clone::clone)?;
        tips.get(name).copied().ok_or_else(|| recheck::target_gone(repository, name))
    }

    /// Returns the commit of a target to compare work with, which holds that target up to `base`. A clone's own
    /// branch may trail its remote, which is no reason to refuse a branch that stays in the clone.
    pub fn target_tip(
        &self,
        store: &Store,
        repository: &Repository,
        target: &str,
        base: ObjectId,
    ) -> Result<ObjectId> {
        match self.tip_of(repository, target) {
            Ok(tip) if self.is_clone_only && !store.contains(tip, base)? => Ok(base),
            Err(_) if self.is_clone_only && self.tips.is_ok() => Ok(base),
            tip => tip,
        }
    }

    /// Returns the tip of the branch that must hold what a version builds on: its parent's, or else its target.
    pub fn base_tip(&self, store: &Store, context: &ProposalContext) -> Result<ObjectId> {
        let ProposalContext { repository, change_set, version, parent, .. } = context;
        let target_tip = self.target_tip(store, repository, &change_set.target, version.target_base())?;
        match parent {
            Some(parent) => self.tip_of(repository, parent.change_set.branch_name()),
            None => Ok(target_tip),
        }
    }
}

impl BranchQuery {
    /// Returns the queries for a proposal's branch and its parent's, as the journal has them now.
    pub fn of(journal: &Journal, context: &ProposalContext, may_be_pushed: bool) -> Result<Vec<Self>> {
        let mut queries = Vec::new();
        // A parent's branch that is somewhere else would seem to be deleted.
        let parent = context.parent.as_ref().filter(|parent| parent.has_same_destination);
        for id in [context.change_set.id].into_iter().chain(parent.map(|parent| parent.change_set.id)) {
            let change_set: ChangeSet = journal.get(&id)?;
            let pushed =
                change_set.published_version.is_some() || (may_be_pushed && id == context.change_set.id);
            queries.push(Self { change_set, pushed });
        }
        Ok(queries)
    }
}

/// Whether a pull request's base is a branch that a change set can be for.
fn is_target(journal: &Journal, repository: &Repository, name: &str) -> bool {
    is_branch_name(name) && journal.is_change_set_branch(repository, name) == Ok(false)
}

/// Returns the destination's default branch with its tip, if it holds all that the missing default target had.
fn renamed_default(
    home: &Home,
    repository: &Repository,
    connection: &Connection,
    last_tip: ObjectId,
) -> Result<Option<(String, ObjectId)>> {
    let remote = connection.target_remote();
    let Ok(Some(name)) = remote.default_branch() else { return Ok(None) };
    let Some(tip) = remote.tips(&[&name], Some(last_tip)).ok().and_then(|mut tips| tips.remove(&name)) else {
        return Ok(None);
    };
    Ok((is_target(&home.journal, repository, &name)
        && Store::of(home, repository.id)?.contains(tip, last_tip)?)
    .then_some((name, tip)))
}

fn pull_of(connection: &Connection, query: &BranchQuery) -> Result<Option<Pull>> {
    let BranchQuery { change_set, pushed } = query;
    match (connection.route(change_set, &change_set.target), &change_set.pull_request) {
        (Some((provider, route)), Some(known)) => {
            provider.pull(route.into, known.number)?.map(Some).ok_or_else(|| gone(known.number))
        }
        (Some((provider, route)), None) if *pushed => provider.find_pull(&route),
        _ => Ok(None),
    }
}
