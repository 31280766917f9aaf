//! Which checkout and which change set a proposal means when it names none.

use countersign_git::{
    checkout::{Branches, Checkout, Snapshot},
    delta::Delta,
};
use countersign_model::{
    CheckoutId, Code, Error, Result, change_set::ChangeSet, message::Message, path, proposal::ProposalState,
    repository::Repository, text,
};

use super::Agent;
use crate::{clone, compose::Composer};

/// How many of the checkout's change sets are searched for the agent's current one.
const SEARCHED: usize = 30;

impl Agent {
    /// Returns the worktree with this id, or else the one that the agent works in.
    ///
    /// A client can enter a new worktree and keep its server in the old folder. That shows as a worktree that was made
    /// and edited since the agent began, while nothing has been edited in the old one.
    pub(super) fn checkout_to_propose(
        &self,
        repository: &Repository,
        started_in: &Checkout,
        id: Option<&str>,
    ) -> Result<Checkout> {
        if let Some(id) = id {
            let id: CheckoutId = id.parse()?;
            return started_in.worktree(id)?.ok_or_else(|| {
                Code::NotFound
                    .because(format!("This repository has no checkout {id}."))
                    .hint("list_repositories gives the ids.")
            });
        }
        let Some(began) = self.began.filter(|_| started_in.git_dir.join("worktrees").exists()) else {
            return Ok(started_in.clone());
        };
        let is_new = |checkout: &Checkout, path: &str| {
            checkout.changed_at(path).is_some_and(|changed| changed >= began)
        };
        let has_new_edits = |checkout: &Checkout| {
            let edits = clone::view(&self.home, repository, checkout).and_then(|view| view.edits());
            edits.is_ok_and(|edits| edits.iter().any(|edit| is_new(checkout, &path::escape(&edit.path))))
        };

        let mut entered = Vec::new();
        for root in started_in
            .worktrees()?
            .into_iter()
            .filter(|root| *root != started_in.root && root.join(".git").is_file())
        {
            let is_inside = root.starts_with(&started_in.root);
            entered.extend(Checkout::around(&root)?.filter(|other| is_inside || is_new(other, ".git")));
        }
        if entered.is_empty() || has_new_edits(started_in) {
            return Ok(started_in.clone());
        }
        entered.retain(has_new_edits);
        match &entered[..] {
            [] => Ok(started_in.clone()),
            [only] if only.root.starts_with(&started_in.root) => Ok(only.clone()),
            several => {
                let named: Vec<_> = several
                    .iter()
                    .chain([started_in])
                    .map(|it| format!("{} ({})", text::one_line(&it.name()), it.id()))
                    .collect();
                Err(Code::InvalidArgument
                    .because(format!(
                        "Nothing has been edited in {} since you began, and another worktree has new edits.",
                        text::one_line(&started_in.name())
                    ))
                    .hint(format!("Pass the checkout_id of the one that you mean: {}.", named.join(", "))))
            }
        }
    }

    /// Fails if the owner has sent back a card below this change set and not its own, since a proposal may then be
    /// the answer to that.
    pub(super) fn ensure_none_sent_back_below(&self, current: &ChangeSet) -> Result<()> {
        let journal = &self.home.journal;
        let is_sent_back = |change_set: &ChangeSet| {
            let card = journal.newest_proposal(change_set)?;
            Ok::<_, Error>(
                change_set.is_open()
                    && card.is_some_and(|card| card.state() == ProposalState::ChangesRequested),
            )
        };
        let mut parent = current.stacked_on.filter(|_| is_sent_back(current) == Ok(false));
        while let Some(key) = parent {
            let below: ChangeSet = journal.get(&key.change_set_id)?;
            if is_sent_back(&below)? {
                let [lower, higher] = [&below, current]
                    .map(|it| Ok::<_, Error>(format!("{} ({})", journal.label_of(it)?, it.id)));
                return Err(Code::ChangeSetAmbiguous
                    .because(format!(
                        "The owner has asked for changes to {}, and {} is stacked on it.",
                        lower?, higher?
                    ))
                    .hint("Give the change_set_id of the one that this is for."));
            }
            parent = below.stacked_on;
        }
        Ok(())
    }

    /// Returns the change set that this agent last proposed from this branch of the checkout, or from a branch that was
    /// only made or renamed to hold the same work. It may have ended.
    pub(super) fn current_change_set<'a>(
        &self,
        composer: &Composer,
        recent: &'a [ChangeSet],
        (branches, snapshot): (&Branches, &Snapshot),
        message: &Message,
    ) -> Result<Option<&'a ChangeSet>> {
        let store = &composer.store;
        for change_set in recent.iter().take(SEARCHED) {
            let Some(version) = composer.newest_version(change_set)? else { continue };
            let Some(origin) =
                version.origin.as_ref().filter(|origin| origin.agent.eq_ignore_ascii_case(&self.name))
            else {
                continue;
            };
            let Some(branch) = origin.checkout.branch.as_ref().filter(|branch| **branch != branches.current)
            else {
                return Ok(Some(change_set));
            };
            let is_same_task = !branches.local.contains_key(branch)
                || store.tree_of(origin.snapshot)? == snapshot.tree
                || version.description().title() == message.title();
            let work = Delta { from: origin.snapshot_base, to: origin.snapshot };
            if is_same_task
                && change_set.is_open()
                && work.presence(store, snapshot.tree, |_| true)?.is_whole()
            {
                return Ok(Some(change_set));
            }
        }
        Ok(None)
    }
}
