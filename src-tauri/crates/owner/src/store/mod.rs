//! Store maintenance: verifying it, rebuilding it, and deleting expired work.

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
    version::Version,
};

pub use self::rebuild::{LostWork, Rebuild};

/// Deletes expired work, and packs what is loose. The caller holds the lock.
pub fn maintain(home: &Home, repository: RepositoryId) -> Result<()> {
    let store = Store::of(home, repository)?;
    // If refs are missing, git would treat the work that they kept as garbage.
    if store.is_being_rebuilt() || !store.is_kept(home.journal.target_tip(repository)?) {
        return Ok(());
    }
    let expired = retention::apply(home, &store, repository);
    store.pack().and(expired)
}

/// Fails unless the store is intact, and holds everything that the journal says it does.
pub fn verify(home: &Home, repository: RepositoryId) -> Result<()> {
    let records = Records::read(&home.journal, repository)?;
    let store = Store::of(home, repository)?;
    store.verify()?;
    if !records.kept_commits().all(|commit| store.is_kept(commit)) {
        return Err(damaged("commits that cards name are missing"));
    }
    for waiting in records.proposals.iter().filter(|card| is_unpushed(card)) {
        let mut pointers = records.outgoing(&store, waiting)?.into_iter();
        if let Some(missing) = pointers.find(|pointer| !pointer.is_intact_in(store.path())) {
            return Err(damaged(&format!("it lacks the content of {}", text::quoted(&missing.path))));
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

    /// Yields the versions and import previews whose files the store should hold.
    fn stored(&self) -> impl Iterator<Item = &Version> {
        let previews = self.proposals.iter().filter_map(|card| card.preview());
        self.versions.iter().chain(previews).filter(|version| version.removed.is_none())
    }

    /// Yields the commits that were given a ref before the journal named them.
    fn kept_commits(&self) -> impl Iterator<Item = ObjectId> {
        let private = self.versions.iter().flat_map(Version::private_commits);
        self.stored().map(|version| version.composition).chain(private).chain([self.target])
    }

    /// Returns the kept commits, plus the commits of the remote and the clone that records name.
    fn named_commits(&self) -> HashSet<ObjectId> {
        let origins = self.versions.iter().flat_map(|version| &version.origin);
        let mut named: HashSet<_> = self.kept_commits().collect();
        named.extend(origins.flat_map(|origin| [origin.head, origin.snapshot_base]));
        named.extend(
            self.versions
                .iter()
                .flat_map(|version| {
                    [
                        Some(version.base),
                        Some(version.fork_point()),
                        Some(version.target_base()),
                        version.lease,
                    ]
                })
                .flatten(),
        );
        named.extend(
            self.change_sets
                .iter()
                .flat_map(|change_set| [change_set.branch_tip, change_set.merged_as()])
                .flatten(),
        );
        let waiting = self.proposals.iter().filter(|card| is_unpushed(card));
        named.extend(
            waiting
                .filter_map(Proposal::publication)
                .flat_map(|publication| [publication.target.shown, publication.target.tip]),
        );
        named
    }

    fn version_of<'a>(&'a self, card: &'a Proposal) -> Option<&'a Version> {
        card.preview().or_else(|| self.versions.iter().find(|version| version.key == card.version_key()))
    }

    /// Returns the LFS pointers that a card's push would upload, except those that never had content, which
    /// block the card.
    fn outgoing(&self, store: &Store, card: &Proposal) -> Result<Vec<Pointer>> {
        let Some(version) = self.version_of(card).filter(|_| card.publication().is_some()) else {
            return Ok(Vec::new());
        };
        let mut pointers = lfs::outgoing(store, &version.files, version.lease)?;
        let lacks_content = |finding: &&Finding| finding.rule == Rule::Lfs && finding.level == Level::Block;
        pointers.retain(|pointer| {
            version.findings.iter().filter(lacks_content).all(|finding| finding.path != pointer.path)
        });
        Ok(pointers)
    }

    /// Writes the versions and proposals that differ from `before` under one event.
    fn put_changed(&self, before: &Self, tx: &OwnerTx, event: Event) -> Result<()> {
        let event = tx.append(event)?;
        for (now, _) in self.versions.iter().zip(&before.versions).filter(|(now, old)| now != old) {
            event.put(now)?;
            if now.removed.is_some() {
                // Clear the viewed marks, which are compared with the files that they were set on.
                tx.viewed_of(now.key.change_set_id)?
                    .iter()
                    .try_for_each(|mark| tx.mark_viewed(mark, false))?;
            }
        }
        let mut changed = self.proposals.iter().zip(&before.proposals).filter(|(now, old)| now != old);
        changed.try_for_each(|(now, _)| event.put(now))
    }
}

fn is_unpushed(card: &Proposal) -> bool {
    card.state() == ProposalState::Pending || card.state().is_in_flight()
}

/// Withdraws a card that can no longer be pushed, and tells its agent why.
pub(crate) fn withdraw(tx: &OwnerTx, card: &Proposal, why: &str) -> Result<()> {
    let mut card: Proposal = tx.get(&card.id)?;
    tx.advance(&mut card, ProposalStep::Discard { reason: why.to_owned() }).map(drop)
}
