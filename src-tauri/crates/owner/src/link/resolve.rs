//! Resolves the owner's choice to a remote, a destination and a target that exists.

use countersign_forge::{connection::Connection, provider::Priority};
use countersign_git::checkout::Checkout;
use countersign_journal::Home;
use countersign_model::{
    Code, ObjectId, RepositoryId, Result,
    branch::is_branch_name,
    repository::{CloneRemote, Destination, Repository},
    text,
};

use super::{LinkChoice, destination, remotes, seed, suggest};
use crate::{store, store::Rebuild};

/// The remote and the destination that the owner's choice resolves to.
pub struct Resolved {
    pub remote: Option<CloneRemote>,
    pub destination: Destination,
    /// The default branch according to the clone.
    pub likely_target: String,
    /// The default branch, if that is known without asking git.
    pub default_branch: Option<String>,
}

pub fn resolve(
    home: &Home,
    choice: &LinkChoice,
    checkout: &Checkout,
    likely: Option<&Repository>,
) -> Result<Resolved> {
    let remotes = remotes::remote_names(checkout, likely.and_then(|linked| linked.remote.as_ref()))?;
    let Some(name) = choice.remote.as_ref().or(remotes.first()) else {
        let own = suggest::likely_target(checkout, "refs/heads/")?;
        let destination = Destination::Local { git_dir: checkout.git_dir.clone() };
        return Ok(Resolved {
            remote: None,
            destination,
            likely_target: own.clone(),
            default_branch: Some(own),
        });
    };
    let suggested = suggest::suggest(home, checkout, name)?;
    let address = remotes::address_of(checkout, name)?;
    let preferred = likely.and_then(|linked| linked.destination.account());
    let (destination, default_branch) =
        destination::resolve(home, choice, (&suggested, preferred), &address)?;
    let remote = Some(CloneRemote { name: name.clone(), url: address.url() });
    Ok(Resolved { remote, destination, likely_target: suggested.target, default_branch })
}

/// The target, whose tip is in the store.
pub struct Target {
    pub name: String,
    pub tip: ObjectId,
    pub is_default_branch: bool,
    /// Set if the store was damaged.
    pub rebuild: Option<Rebuild>,
}

pub fn fetch_target(
    home: &Home,
    id: RepositoryId,
    choice: &LinkChoice,
    (checkout, resolved): (&Checkout, &Resolved),
    earlier: Option<&Repository>,
) -> Result<Target> {
    let Resolved { remote, destination, likely_target, default_branch } = resolved;
    let ref_prefix =
        remote.as_ref().map_or("refs/heads".to_owned(), |remote| format!("refs/remotes/{}", remote.name));
    let tracked = checkout.commit(&format!("{ref_prefix}/{likely_target}"))?;
    let (known, rebuild) = match earlier.map(|_| store::verify(home, id)) {
        None => (seed::create_store(&home.store_path(id), checkout, tracked)?, None),
        Some(Ok(())) => (Some(home.journal.target_tip(id)?), None),
        Some(Err(why)) if why.code == Code::StoreDamaged => {
            let rebuild = Rebuild::begin(home, id)?;
            (seed::refill(&rebuild.store, checkout, tracked)?, Some(rebuild))
        }
        Some(Err(why)) => return Err(why),
    };
    let connection = Connection::for_clone(home, id, &checkout.root, destination, Priority::Click)?;
    let chosen = choice.target.as_deref().map(str::trim).or(earlier.map(|earlier| earlier.target.as_str()));
    let default_branch = match default_branch {
        Some(name) => name.clone(),
        None => connection.remote.default_branch()?.unwrap_or(likely_target.clone()),
    };
    let name = chosen.unwrap_or(&default_branch).to_owned();
    if !is_branch_name(&name) {
        return Err(Code::InvalidArgument.because(format!("{} is not a branch name.", text::quoted(&name))));
    }
    let tip = connection.tips(&[&name], &[], known)?.remove(&name).ok_or_else(|| {
        Code::NotFound
            .because(format!("{} has no branch {name}.", destination.label()))
            .hint("Choose a branch that is there, or push this one first.")
    })?;
    Ok(Target { is_default_branch: name == default_branch, name, tip, rebuild })
}
