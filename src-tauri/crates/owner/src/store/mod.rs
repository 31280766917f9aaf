//! A store's upkeep: verifying it, rebuilding it, and deleting the work that has expired.

mod rebuild;
mod removal;
mod retention;

use std::collections::HashSet;

use countersign_git::{failure::damaged, lfs, lfs::Pointer, store::Store};
use countersign_journal::{Home, Journal, OwnerTx};
use countersign_model::{
    ObjectId, RepositoryId, Result,
    change_set::ChangeSet,
    event::Event,
    finding::{Finding, Level, Rule},
    proposal::{Proposal, ProposalState, ProposalStep},
    text,
    version::{Version, VersionKey},
};

pub use self::rebuild::{LostWork, Rebuild};

/// Deletes expired work, and packs what is loose. The caller holds the lock.
pub fn maintain(home: &Home, repository: RepositoryId) -> Result<()> {
    let store = Store::of(home, repository)?;
    // Where refs are missing, git would take the work that they kept for litter.
    if store.is_being_rebuilt() || !store.is_kept(home.journal.target_tip(repository)?) {
        return Ok(());
    }
    let expired = retention::apply(home, &store, repository);
    store.pack().and(expired)
}

/// Fails unless the store is sound, and holds all that the journal says it does.
pub fn verify(home: &Home, repository: RepositoryId) -> Result<()> {
    let (records, store) = (Records::read(&home.journal, repository)?, Store::of(home, repository)?);
    store.verify()?;
    if !records.kept_commits().all(|commit| store.is_kept(commit)) {
        return Err(damaged("commits that cards name are missing"));
    }
    for waiting in records.proposals.iter().filter(|card| is_unpushed(card)) {
        let mut pointers = records.outgoing(&store, waiting)?.into_iter();
        if let Some(hollow) = pointers.find(|pointer| !pointer.is_intact_in(store.path())) {
            return Err(damaged(&format!("it lacks the content of {}", text::quoted(&hollow.path))));
        }
    }
    Ok(())
}

/// The records that name a repository's commits, each oldest first.
#[derive(Clone, PartialEq)]
struct Records {
    target: ObjectId,
    change_sets: Vec<ChangeSet>,
    versions: Vec<Version>,
    proposals: Vec<Proposal>,
}

impl Records {
    fn read(journal: &Journal, repository: RepositoryId) -> Result<Self> {
        journal.read(|| {
            Ok(Self {
                target: journal.target_tip(repository)?,
                change_sets: journal.change_sets_in(repository)?,
                versions: journal.versions_in(repository)?,
                proposals: journal.proposals_in(repository)?,
            })
        })
    }

    /// The versions, and what imports' cards show, as far as the store is to hold their files.
    fn stored(&self) -> impl Iterator<Item = &Version> {
        let previews = self.proposals.iter().filter_map(|card| card.preview());
        self.versions.iter().chain(previews).filter(|version| version.removed.is_none())
    }

    /// The commits that were each given a ref before the journal named them.
    fn kept_commits(&self) -> impl Iterator<Item = ObjectId> {
        let private = self.versions.iter().flat_map(Version::private_commits);
        self.stored().map(|version| version.composition).chain(private).chain([self.target])
    }

    /// Those, and the commits of the remote and the clone that records name.
    fn named_commits(&self) -> HashSet<ObjectId> {
        let origins = self.versions.iter().flat_map(|version| &version.origin);
        let mut named: HashSet<_> = self.kept_commits().collect();
        named.extend(origins.flat_map(|origin| [origin.head, origin.snapshot_base]));
        named.extend(self.versions.iter().flat_map(|version| [Some(version.base), version.lease]).flatten());
        named.extend(self.change_sets.iter().flat_map(|it| [it.branch_tip, it.merged_as()]).flatten());
        let waiting = self.proposals.iter().filter(|card| is_unpushed(card));
        named.extend(
            waiting.filter_map(Proposal::publication).flat_map(|it| [it.target.shown, it.target.tip]),
        );
        named
    }

    fn version_of<'a>(&'a self, card: &'a Proposal) -> Option<&'a Version> {
        card.preview().or_else(|| self.versions.iter().find(|it| it.key == card.version_key()))
    }

    fn was_pushed(&self, key: VersionKey) -> bool {
        let mut cards = self.proposals.iter().filter(|card| card.version_key() == key);
        cards.any(|card| card.publication().is_some() && card.approved().is_some())
    }

    /// The LFS content that a card's push would upload. A pointer that never had any blocks its card.
    fn outgoing(&self, store: &Store, card: &Proposal) -> Result<Vec<Pointer>> {
        let Some(version) = self.version_of(card).filter(|_| card.publication().is_some()) else {
            return Ok(Vec::new());
        };
        let mut pointers = lfs::outgoing(store, &version.files, version.lease)?;
        let is_hollow = |it: &&Finding| it.rule == Rule::Lfs && it.level == Level::Block;
        pointers
            .retain(|pointer| version.findings.iter().filter(is_hollow).all(|it| it.path != pointer.path));
        Ok(pointers)
    }

    /// Writes the versions and proposals that differ from `before` under one event.
    fn put_changed(&self, before: &Self, journal: &OwnerTx, event: Event) -> Result<()> {
        let event = journal.append(event)?;
        for (now, _) in self.versions.iter().zip(&before.versions).filter(|(now, then)| now != then) {
            event.put(now)?;
            if now.removed.is_some() {
                // A mark is compared with the files that it was set on.
                journal
                    .viewed_of(now.key.change_set_id)?
                    .iter()
                    .try_for_each(|it| journal.mark_viewed(it, false))?;
            }
        }
        let mut changed = self.proposals.iter().zip(&before.proposals).filter(|(now, then)| now != then);
        changed.try_for_each(|(now, _)| event.put(now))
    }
}

fn is_unpushed(card: &Proposal) -> bool {
    card.state() == ProposalState::Pending || card.state().is_in_flight()
}

/// Withdraws a card whose files are leaving the store, and tells its agent why.
fn withdraw(journal: &OwnerTx, card: &Proposal, why: &str) -> Result<()> {
    let mut card: Proposal = journal.get(&card.id)?;
    journal.advance(&mut card, ProposalStep::Discard { reason: why.to_owned() }).map(drop)
}
