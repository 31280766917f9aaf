//! Identifies the linked repository that a clone belongs to, even if its folder has moved.

use std::path::Path;

use countersign_engine::clone;
use countersign_forge::{address::Address, connection::names};
use countersign_git::{checkout::Checkout, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Result,
    repository::{Destination, Hosted, Repository},
};

use super::remotes;

/// A clone that is about to be linked.
pub struct Candidate<'a> {
    home: &'a Home,
    checkout: &'a Checkout,
    /// Its usable remotes, the likeliest first, or the one that the owner chose.
    remotes: Vec<(String, Address)>,
}

/// Why a clone is taken for a linked repository, the weakest reason first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// It is in the same folder, with the same history and another destination.
    Folder,
    /// It has the same history, and the destination was a folder that is gone or is this clone.
    History,
    Destination,
}

impl<'a> Candidate<'a> {
    pub fn new(home: &'a Home, checkout: &'a Checkout, chosen_remote: Option<&str>) -> Result<Self> {
        let mut names = remotes::remote_names(checkout, None)?;
        names.retain(|name| chosen_remote.is_none_or(|chosen| chosen == name));
        let usable = |name: String| remotes::address_of(checkout, &name).ok().map(|address| (name, address));
        Ok(Self { home, checkout, remotes: names.into_iter().filter_map(usable).collect() })
    }

    /// Returns the linked repository that this clone is, but never one whose own clone still exists
    /// elsewhere. With `resolved`, it also finds one that was renamed on its provider.
    pub fn identify(&self, resolved: Option<&Destination>) -> Result<Option<Repository>> {
        let mut found = Vec::new();
        for linked in self.home.journal.all::<Repository>()? {
            let is_here = linked.git_dir == self.checkout.git_dir;
            if let Some(evidence) = self.evidence(&linked, resolved)?
                && (is_here || has_lost_its_clone(self.home, &linked)?)
            {
                found.push(((evidence, is_here, linked.name == self.checkout.name()), linked));
            }
        }
        Ok(found.into_iter().max_by_key(|(rank, _)| *rank).map(|(_, linked)| linked))
    }

    /// Returns the repositories whose rules also apply to this clone: those that publish to `destination`,
    /// and those with the same history that have lost their clone.
    pub fn relatives(&self, destination: &Destination) -> Result<Vec<Repository>> {
        let mut relatives = Vec::new();
        for linked in self.home.journal.all::<Repository>()? {
            let overlaps =
                hosted_ids(&linked.destination).any(|own| hosted_ids(destination).any(|other| other == own));
            let address = self.address_for(&linked);
            let is_its_clone = matches!(address, Some(Address::Folder(folder)) if [&linked.path, &linked.git_dir].contains(&folder));
            if overlaps
                || is_its_clone
                || self.names(&linked)
                || (!linked.git_dir.exists() && clone::shares_history(self.home, &linked, self.checkout)?)
            {
                relatives.push(linked);
            }
        }
        Ok(relatives)
    }

    /// Returns whether the clone's remote has the address that `linked` publishes to, in any spelling.
    pub fn names(&self, linked: &Repository) -> bool {
        let Some(address) = self.address_for(linked) else { return false };
        let as_linked =
            linked.remote.as_ref().and_then(|remote| Address::parse(&remote.url, &linked.path).ok());
        as_linked.is_some_and(|original| original.same_as(address)) || names(address, &linked.destination)
    }

    /// Returns the address of the remote that the clone would use if it were linked as `linked`.
    fn address_for(&self, linked: &Repository) -> Option<&Address> {
        let named = self
            .remotes
            .iter()
            .find(|(name, _)| linked.remote.as_ref().is_some_and(|remote| remote.name == *name));
        named.or(self.remotes.first()).map(|(_, address)| address)
    }

    fn evidence(&self, linked: &Repository, resolved: Option<&Destination>) -> Result<Option<Evidence>> {
        let pinned = hosted_ids(&linked.destination).next();
        if self.names(linked)
            || (pinned.is_some() && pinned == resolved.and_then(|destination| hosted_ids(destination).next()))
        {
            return Ok(Some(Evidence::Destination));
        }
        let is_here = linked.git_dir == self.checkout.git_dir;
        let evidence = match &linked.destination {
            destination if may_have_moved(destination) => Evidence::History,
            _ if is_here => Evidence::Folder,
            _ => return Ok(None),
        };
        // Without its store nothing shows that the folder holds another project.
        let is_same = clone::shares_history(self.home, linked, self.checkout)?
            || (is_here && Store::of(self.home, linked.id).is_err());
        Ok(is_same.then_some(evidence))
    }
}

/// Returns whether branches pushed to `before` are also at `now`, given that both belong to one repository.
pub fn is_same_destination(before: &Destination, now: &Destination) -> bool {
    let address = |destination: &Destination| Address::parse(&destination.git_url(), Path::new("/")).ok();
    match (before, now) {
        (Destination::Local { .. }, Destination::Local { .. }) => true,
        (Destination::Git { .. }, Destination::Git { .. }) => match address(before).zip(address(now)) {
            Some((_, Address::Folder(_))) if may_have_moved(before) => true,
            addresses => addresses.is_some_and(|(before, now)| before.same_as(&now)),
        },
        _ => before.pin() == now.pin(),
    }
}

/// Returns whether the repository's folder is gone, or now holds a clone of something else.
pub fn has_lost_its_clone(home: &Home, linked: &Repository) -> Result<bool> {
    let Some(checkout) = Checkout::of(linked).unwrap_or_default() else { return Ok(true) };
    Ok(!Candidate::new(home, &checkout, None)?.names(linked)
        && !clone::shares_history(home, linked, &checkout)?)
}

/// Returns whether the destination is a folder that may have moved, so that its address proves nothing.
fn may_have_moved(destination: &Destination) -> bool {
    match destination {
        Destination::Local { .. } => true,
        Destination::Git { url, .. } => Path::new(url).is_absolute() && !Path::new(url).exists(),
        Destination::Provider { .. } => false,
    }
}

/// Yields the provider's address and the repository's id, and then the same for its upstream.
fn hosted_ids(destination: &Destination) -> impl Iterator<Item = (&str, &str)> {
    let found: Option<(&str, [Option<&Hosted>; 2])> = match destination {
        Destination::Provider { account, repository, upstream } => {
            Some((&account.url, [Some(repository), upstream.as_ref()]))
        }
        Destination::Git { .. } | Destination::Local { .. } => None,
    };
    found
        .into_iter()
        .flat_map(|(url, both)| both.into_iter().flatten().map(move |hosted| (url, hosted.id.as_str())))
}
