//! Names a change set's branch by the owner's template.

use countersign_git::checkout::{Branches, Checkout};
use countersign_journal::{Home, Journal};
use countersign_model::{
    Result, branch,
    branch::BranchFacts,
    change_set::ChangeSet,
    repository::{PublishTo, Repository},
    version::Version,
};

/// Returns the name for a change set whose newest version is this one. One that is known to be taken gets the short
/// id added. The click asks the remote.
pub fn name_for(
    home: &Home,
    repository: &Repository,
    change_set: &ChangeSet,
    version: &Version,
    to: PublishTo,
) -> Result<String> {
    let targets = [&*version.target, &*repository.target];
    let local_branch = version.local_branch();
    let name = repository.branch_template.render(&BranchFacts {
        id: change_set.id,
        message: &version.message,
        local_branch: local_branch.filter(|name| *name != "HEAD" && !targets.contains(name)),
        login: &repository.login(),
    });
    if branch::id_in(&name).is_some() {
        return Ok(name);
    }
    let mut known = targets.map(str::to_owned).to_vec();
    if let Some(checkout) = Checkout::of(repository)? {
        let Branches { local, remote, .. } = Branches::read(repository, &checkout)?;
        known.extend(if to == PublishTo::Clone { local } else { remote }.into_keys());
    }
    let is_taken = known.iter().any(|other| branch::collide(other, &name))
        || holder_of(&home.journal, repository, change_set, &name)?.is_some();
    Ok(if is_taken { format!("{name}-{}", branch::short_id(change_set.id)) } else { name })
}

/// Returns another change set that has pushed this name to the same destination, or still may.
pub fn holder_of(
    journal: &Journal,
    repository: &Repository,
    asking: &ChangeSet,
    name: &str,
) -> Result<Option<ChangeSet>> {
    let destination = |id| journal.get::<Repository>(&id).map(|it| it.destination.pin());
    for other in journal.change_sets_named(name)? {
        if other.id != asking.id
            && (other.is_open() || other.branch_tip.is_some())
            && destination(other.repository_id)? == destination(repository.id)?
        {
            return Ok(Some(other));
        }
    }
    Ok(None)
}
