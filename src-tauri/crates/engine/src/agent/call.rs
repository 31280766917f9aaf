//! What all the tools that compose have in common.

use std::collections::BTreeSet;

use countersign_model::{
    CheckoutId, Result,
    change_set::ChangeSet,
    finding::Level,
    message::Message,
    proposal::ProposalState,
    repository::{PublishTo, Repository},
    version::Version,
};
use serde_json::Value;

use super::{Agent, Answer, idempotency::Key, tasks::ensure_task_allows};
use crate::compose::{Composed, Composer};

/// The state that a proposing tool holds for the length of one call.
pub(super) struct Call<'a> {
    pub composer: Composer<'a>,
    pub key: Option<Key>,
    /// The call's arguments, redacted for the journal.
    pub arguments: Value,
    /// The checkout that takes over a change set whose worktree is gone.
    pub takes_up: Option<CheckoutId>,
}

impl Agent {
    /// Proposes the newest version, unless that has been done.
    pub(super) fn propose_newest(&self, call: Call, change_set: ChangeSet, to: PublishTo) -> Result<Answer> {
        let already_proposed = call.composer.newest_proposal(&change_set)?.is_some_and(|proposal| {
            proposal.version == change_set.version
                && proposal.publish_to() == Some(to)
                && proposal.state() != ProposalState::Withdrawn
        });
        if already_proposed {
            self.repeat(call, &change_set)
        } else {
            self.record(call, change_set, None, Some(to))
        }
    }

    /// Runs `work` under the repository's compose lock. If the idempotency key was used before, returns the
    /// first result instead.
    pub(super) fn once<'a>(
        &'a self,
        repository: &'a Repository,
        key: Option<Key>,
        arguments: Value,
        work: impl FnOnce(Call<'a>) -> Result<Answer>,
    ) -> Result<Answer> {
        let composer = Composer::open(&self.home, repository)?;
        match key.as_ref().map(|key| key.first_result(&self.home.journal)).transpose()?.flatten() {
            Some(first) => self.answer(first),
            None => work(Call { composer, key, arguments, takes_up: None }),
        }
    }

    /// Journals the new version, if there is one, and proposes it if `to` is given.
    pub(super) fn record(
        &self,
        call: Call,
        change_set: ChangeSet,
        version: Option<Version>,
        to: Option<PublishTo>,
    ) -> Result<Answer> {
        let Call { composer, key, arguments, takes_up } = call;
        let subject = match &version {
            Some(new) => new,
            None => &self.home.journal.get::<Version>(&change_set.newest())?,
        };
        subject.ensure_stored()?;
        let proposal = to.map(|to| composer.publication(&change_set, subject, to, &self.name)).transpose()?;
        let subject = subject.key;
        ensure_task_allows(&self.home.journal, &change_set, proposal.as_ref())?;
        let proposal_id = proposal.as_ref().map(|proposal| proposal.id);
        let kept = composer.keep(Composed { change_set, version, proposal, arguments })?;
        self.home.journal.write_as_agent(&self.name, |tx| {
            composer.record(tx, kept)?;
            takes_up.iter().try_for_each(|checkout| tx.take_up(subject.change_set_id, *checkout))?;
            key.map_or(Ok(()), |key| tx.remember_call(&key.answered(subject, proposal_id)))
        })?;
        self.answer((subject, proposal_id))
    }

    /// Answers a repeated call with the change set's current state.
    pub(super) fn repeat(&self, call: Call, change_set: &ChangeSet) -> Result<Answer> {
        let proposal = call.composer.newest_proposal(change_set)?;
        let proposal =
            proposal.filter(|proposal| proposal.version == change_set.version).map(|proposal| proposal.id);
        if let Some(key) = call.key {
            let keyed = key.answered(change_set.newest(), proposal);
            self.home
                .journal
                .write_as_agent(&self.name, |tx| tx.repeat_call(change_set, &keyed, call.arguments))?;
        }
        self.answer((change_set.newest(), proposal))
    }
}

/// Returns the ids of the findings about checkout paths that the version leaves out.
fn omissions(version: &Version) -> BTreeSet<&str> {
    let named =
        version.findings.iter().filter(|finding| finding.rule.is_omission() && !finding.path.is_empty());
    named.map(|finding| finding.id.as_str()).collect()
}

/// Returns whether `next` only repeats the newest version. `next` is `None` if there is nothing to add.
pub(super) fn is_repeat(
    composer: &Composer,
    change_set: &ChangeSet,
    next: Option<&Version>,
    message: &Message,
) -> Result<bool> {
    let Some(newest) = composer.newest_version(change_set)? else { return Ok(false) };
    let is_blocked = |version: &Version| version.findings.iter().any(|finding| finding.level == Level::Block);
    let same_commit = match next {
        _ if newest.removed.is_some() => false,
        // The same commit can lose a block, as when the content of an LFS pointer has been fetched.
        Some(next) if is_blocked(&newest) && !is_blocked(next) => false,
        Some(next) if omissions(next) != omissions(&newest) => false,
        Some(next) if next.line_notes != newest.line_notes => false,
        Some(next) => next.is_same_change(&newest) && next.amendments.note == newest.amendments.note,
        None => change_set.published_version == Some(change_set.version),
    };
    // The owner's wording may have taken the place of the agent's new message.
    Ok(same_commit
        && (newest.has_message(message) || next.is_some_and(|next| next.message == newest.message)))
}
