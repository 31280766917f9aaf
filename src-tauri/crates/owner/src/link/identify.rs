//! Which linked repository a clone is, wherever its folder is now.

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

    /// The repository that it is. Never one whose own clone is still in place elsewhere.
    /// With `resolved`, one that has been renamed on its provider is found too.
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

    /// The repositories whose rules hold for it as well: those that publish to `destination`, and those of the
    /// same history that have lost their clone.
    pub fn relatives(&self, destination: &Destination) -> Result<Vec<Repository>> {
        let mut relatives = Vec::new();
        for linked in self.home.journal.all::<Repository>()? {
            let overlaps = hosted(&linked.destination).any(|own| hosted(destination).any(|it| it == own));
            let address = self.address_for(&linked);
            let is_its_clone =
                matches!(address, Some(Address::Folder(it)) if [&linked.path, &linked.git_dir].contains(&it));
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

    /// Whether its remote has the address that `linked` publishes to, in any spelling.
    pub fn names(&self, linked: &Repository) -> bool {
        let Some(address) = self.address_for(linked) else { return false };
        let as_linked =
            linked.remote.as_ref().and_then(|remote| Address::parse(&remote.url, &linked.path).ok());
        as_linked.is_some_and(|it| it.same_as(address)) || names(address, &linked.destination)
    }

    /// Of the remote that a link as `linked` would use.
    fn address_for(&self, linked: &Repository) -> Option<&Address> {
        let named =
            self.remotes.iter().find(|(name, _)| linked.remote.as_ref().is_some_and(|it| it.name == *name));
        named.or(self.remotes.first()).map(|(_, address)| address)
    }

    fn evidence(&self, linked: &Repository, resolved: Option<&Destination>) -> Result<Option<Evidence>> {
        let pinned = hosted(&linked.destination).next();
        if self.names(linked) || (pinned.is_some() && pinned == resolved.and_then(|it| hosted(it).next())) {
            return Ok(Some(Evidence::Destination));
        }
        let is_here = linked.git_dir == self.checkout.git_dir;
        let evidence = match &linked.destination {
            destination if may_have_moved(destination) => Evidence::History,
            _ if is_here => Evidence::Folder,
            _ => return Ok(None),
        };
        // Without its store nothing shows that the folder holds another project.
        let is_same = clone::shares_history(self.home, &linked, self.checkout)?
            || (is_here && Store::of(self.home, linked.id).is_err());
        Ok(is_same.then_some(evidence))
    }
}

/// Whether branches that were pushed to `before` are at `now`, given that both are of one repository.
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

/// Whether its folder is gone, or now holds a clone of something else.
pub fn has_lost_its_clone(home: &Home, linked: &Repository) -> Result<bool> {
    let Some(checkout) = Checkout::of(&linked).unwrap_or_default() else { return Ok(true) };
    Ok(!Candidate::new(home, &checkout, None)?.names(linked)
        && !clone::shares_history(home, &linked, &checkout)?)
}

/// Such a destination has no address that outlasts a move.
fn may_have_moved(destination: &Destination) -> bool {
    match destination {
        Destination::Local { .. } => true,
        Destination::Git { url, .. } => Path::new(url).is_absolute() && !Path::new(url).exists(),
        Destination::Provider { .. } => false,
    }
}

/// The provider's address and the id of the repository, and then of its upstream.
fn hosted(destination: &Destination) -> impl Iterator<Item = (&str, &str)> {
    let found: Option<(&str, [Option<&Hosted>; 2])> = match destination {
        Destination::Provider { account, repository, upstream } => {
            Some((&account.url, [Some(repository), upstream.as_ref()]))
        }
        Destination::Git { .. } | Destination::Local { .. } => None,
    };
    found.into_iter().flat_map(|(url, both)| both.into_iter().flatten().map(move |it| (url, it.id.as_str())))
}
