//! From changes that an agent sends without a checkout to the work of the next version.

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
    version::{Amendments, Footing, Origin, Version},
};
use serde_json::{Value, json};

use super::{Composer, Work, draft::Draft};

impl Composer<'_> {
    /// The change set's newest files, or the target's, as `change` leaves them.
    pub fn import(
        &self,
        change_set: &ChangeSet,
        message: Message,
        agent: &str,
        change: impl FnOnce(&mut Draft) -> Result<()>,
    ) -> Result<Work> {
        let newest = self.newest_version(change_set)?;
        let onto = newest.as_ref().map_or(Ok(self.target), |version| self.caught_up(change_set, version))?;
        let mut draft = Draft {
            home: self.home,
            store: &self.store,
            onto,
            tree: self.store.tree_of(onto)?,
            written: Default::default(),
        };
        change(&mut draft)?;
        draft.refuse_filtered()?;
        let (message, amendments) = self.inherited(change_set, message)?;
        self.refuse_left_out(&amendments.left_out, onto, draft.tree)?;
        let commit = self.store.private_commit(draft.tree, &[onto])?;
        self.apart_from_checkout(change_set, commit, (message, amendments), agent)
    }

    /// The change set's checkout lacks this work, so its next snapshot is added to it.
    pub(super) fn apart_from_checkout(
        &self,
        change_set: &ChangeSet,
        commit: ObjectId,
        (message, amendments): (Message, Amendments),
        agent: &str,
    ) -> Result<Work> {
        let newest = self.newest_version(change_set)?;
        let footing = Footing { anchor: Some(change_set.newest()), carried: Some(change_set.version + 1) };
        let (findings, origin) = newest.map(|version| (version.findings, version.origin)).unwrap_or_default();
        let origin = origin.map(|origin| Origin { footing, ..origin });
        Ok(Work { commit, message, agent: agent.to_owned(), findings, origin, amendments })
    }

    /// A card for an import, which shows that import alone and leaves the change set as it is.
    pub fn import_card(&self, change_set: &ChangeSet, work: Work) -> Result<Proposal> {
        let (store, commit) = (&self.store, work.commit);
        let base = store.parents(commit)?.first().copied().unwrap_or(self.target);
        let files = diff::changes(store, base, commit)?;
        if files.is_empty() {
            return Err(Code::NothingToPublish.because("These files already have this content."));
        }
        let mut preview = Version {
            key: change_set.version_key(change_set.version + 1),
            composition: commit,
            tree: store.tree_of(commit)?,
            base,
            lease: None,
            message: work.message,
            agent: work.agent,
            style: self.repository.commits.clone(),
            summary: Summary::of(&files),
            files,
            findings: Vec::new(),
            origin: None,
            amendments: work.amendments,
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

    /// The version that an import's card makes now. Other imports may have gone in since it was drawn.
    pub fn imported(
        &self,
        ProposalContext { change_set, version: preview, .. }: &ProposalContext,
    ) -> Result<Version> {
        let again = |draft: &mut Draft| draft.repeat(preview.base, preview.composition);
        self.version(change_set, self.import(change_set, preview.message.clone(), &preview.agent, again)?)?
            .ok_or_else(|| {
                Code::NothingToPublish
                    .because("With this import the change set would be empty.")
                    .hint("Reject it, or end the change set.")
            })
    }
}
