//! Compares a checkout with its merged change set. Countersign never changes a checkout, so it gives the
//! command that updates it.

use std::{borrow::Cow, collections::BTreeSet};

use countersign_git::checkout::{Checkout, View};
use countersign_journal::Home;
use countersign_model::{
    CheckoutId, ObjectId, Result, path, proposal_context::ProposalContext, repository::Repository,
};
use serde::Serialize;
use specta::Type;

use crate::clone;

/// How many of a checkout's own commits are compared with what was merged.
const COMMITS_SEARCHED: usize = 50;

/// How to bring a checkout up to date after its change set is merged.
#[derive(Clone, Debug, Serialize, Type)]
pub struct CatchUp {
    pub checkout: String,
    /// The checkout's edited files that are not as they were merged. None means that nothing is lost
    /// by taking the target as it is.
    pub differing: Vec<String>,
    /// The command to run in the checkout.
    pub command: String,
}

impl CatchUp {
    /// Compares the checkout with the merge. Returns `None` unless the change set is merged and its checkout
    /// still lacks the merge.
    pub fn read(
        home: &Home,
        ProposalContext { change_set, repository, .. }: &ProposalContext,
    ) -> Result<Option<Self>> {
        let (Some(merged), Some(id)) = (change_set.merged_as(), change_set.checkout_id()) else {
            return Ok(None);
        };
        let Some(main) = Checkout::around(&repository.path)? else { return Ok(None) };
        let root = main.worktrees()?.into_iter().find(|root| CheckoutId::of(root) == id);
        let Some(checkout) = root.map(|root| Checkout::around(&root)).transpose()?.flatten() else {
            return Ok(None);
        };

        let view = clone::view(home, repository, &checkout)?;
        let Some(base) = view.merge_base(merged)?.filter(|base| *base != merged) else { return Ok(None) };
        let unmerged = |work| unmerged(&view, base, work, merged);
        let differing = unmerged(view.tree())?;
        // Replaying commits that were squashed would conflict with the squash.
        let mut last_merged = base;
        for commit in view.commits_since(base, COMMITS_SEARCHED)? {
            if differing.is_empty() || unmerged(commit)?.is_empty() {
                last_merged = commit;
                break;
            }
        }
        let command = command(repository, last_merged, differing.is_empty());
        Ok(Some(Self { checkout: checkout.name(), differing, command }))
    }
}

/// Returns the files that `work` has edited since `base`, and that are not as they were merged.
fn unmerged(view: &View, base: ObjectId, work: ObjectId, merged: ObjectId) -> Result<Vec<String>> {
    let changed_since = |commit| -> Result<BTreeSet<_>> {
        Ok(view.changes(commit, work)?.iter().map(|change| path::escape(&change.path)).collect())
    };
    Ok(changed_since(base)?.intersection(&changed_since(merged)?).cloned().collect())
}

/// Builds the catch-up command. Edits go through the stash, and commits after `last_merged` are replayed, so
/// a command that is run late loses nothing.
fn command(repository: &Repository, last_merged: ObjectId, all_merged: bool) -> String {
    let edits = if all_merged { "git stash --include-untracked" } else { "git add --all" };
    let from = repository.remote.as_ref().map(|own| repository.target_remote.as_ref().unwrap_or(&own.name));
    let from = shell_quote(from.map_or(".", String::as_str));
    let target = shell_quote(&repository.target);
    let last_merged = last_merged.short();
    format!("git fetch {from} {target} && {edits} && git rebase --autostash --onto FETCH_HEAD {last_merged}")
}

/// Quotes a word for the shell. Only a NUL cannot be quoted, and no git name contains one.
fn shell_quote(word: &str) -> Cow<'_, str> {
    shlex::try_quote(word).unwrap_or_default()
}
