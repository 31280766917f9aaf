//! Turns changes that an agent sends without a checkout into the work of the next version.

use countersign_git::{diff, scan};
use countersign_model::{
    Code, ObjectId, Result,
    change_set::ChangeSet,
    file::Summary,
    listing::Listing,
    message::Message,
    policy::Policy,
    proposal::{Import, Proposal, ProposalKind},
    proposal_context::ProposalContext,
    request::KeyedCall,
    version::{Amendments, Version},
};
use serde_json::{Value, json};

use super::{Composer, Work, draft::Draft};

impl Composer<'_> {
    /// Applies `change` to the change set's newest files, or to the target's if it has no version.
    pub fn import(
        &self,
        change_set: &ChangeSet,
        message: Message,
        agent: &str,
        change: impl FnOnce(&mut Draft) -> Result<()>,
    ) -> Result<Work> {
        let newest = self.newest_version(change_set)?;
        let onto = newest
            .as_ref()
            .map_or(Ok(self.target_of(change_set)?.tip), |version| self.caught_up(change_set, version))?;
        let mut draft = Draft {
            home: self.home,
            store: &self.store,
            onto,
            tree: self.store.tree_of(onto)?,
            written: Default::default(),
        };
        change(&mut draft)?;
        draft.ensure_unfiltered()?;
        let (message, amendments) = self.inherited(change_set, message)?;
        self.ensure_none_left_out(&amendments.left_out, onto, draft.tree)?;
        let commit = self.store.private_commit(draft.tree, &[onto])?;
        self.work_outside_checkout(change_set, commit, (message, amendments), agent)
    }

    /// Builds work that was made outside the change set's checkout. The checkout lacks it, so the next
    /// snapshot is added on top.
    pub(super) fn work_outside_checkout(
        &self,
        change_set: &ChangeSet,
        commit: ObjectId,
        (message, amendments): (Message, Amendments),
        agent: &str,
    ) -> Result<Work> {
        let newest = self.newest_version(change_set)?;
        let target = self.target_of(change_set)?;
        let stack = newest.as_ref().and_then(|version| version.stack);
        let (findings, origin) = newest.map(|version| (version.findings, version.origin)).unwrap_or_default();
        Ok(Work {
            commit,
            target,
            stack,
            message,
            agent: agent.to_owned(),
            findings,
            origin,
            checkout_files: None,
            amendments,
        })
    }

    /// Builds a card for an import, which shows that import alone and leaves the change set as it is.
    pub fn import_card(&self, change_set: &ChangeSet, work: Work) -> Result<Proposal> {
        let store = &self.store;
        let commit = work.commit;
        let base = store.parents(commit)?.first().copied().unwrap_or(work.target.tip);
        let files = diff::changes(store, base, commit)?;
        if files.is_empty() {
            return Err(Code::NothingToPublish.because("These files already have this content."));
        }
        let mut preview = Version {
            key: change_set.version_key(change_set.version + 1),
            composition: commit,
            tree: store.tree_of(commit)?,
            base,
            target: work.target.name,
            stack: None,
            description: None,
            lease: None,
            message: work.message,
            agent: work.agent,
            style: self.repository.commit_style(),
            summary: Summary::of(&files),
            files,
            findings: Vec::new(),
            origin: None,
            amendments: work.amendments,
            line_notes: Vec::new(),
            seq: 0,
            removed: None,
        };
        preview.findings = scan::findings(store, &preview, &Policy::parse(&self.repository.policy)?)?;
        let kind = ProposalKind::Import(Import { preview: Box::new(preview.clone()) });
        Ok(Proposal::pending(change_set, &preview, kind, &preview.agent))
    }

    pub fn record_import_card(
        &self,
        change_set: &ChangeSet,
        card: &Proposal,
        arguments: Value,
        call: Option<KeyedCall>,
    ) -> Result<()> {
        self.store.keep(card.composition)?;
        self.home.journal.write_as_agent(&card.agent, |tx| {
            self.ensure_room(card)?;
            let listing = Listing::new(card, change_set, &tx.version_of(card)?);
            let data = json!({ "arguments": arguments });
            tx.propose(change_set, card, &listing, "Asked to add files to the change set", data)?;
            call.iter().try_for_each(|call| tx.remember_call(call))
        })
    }

    /// Composes the version that approving an import's card makes now. Other imports may have been added
    /// since the card was made.
    pub fn imported(
        &self,
        ProposalContext { change_set, version: preview, .. }: &ProposalContext,
    ) -> Result<Version> {
        let replay = |draft: &mut Draft| draft.repeat(preview.base, preview.composition);
        let work = self.import(change_set, preview.message.clone(), &preview.agent, replay)?;
        self.version(change_set, work)?.ok_or_else(|| {
            Code::NothingToPublish
                .because("With this import the change set would be empty.")
                .hint("Reject it, or end the change set.")
        })
    }
}
