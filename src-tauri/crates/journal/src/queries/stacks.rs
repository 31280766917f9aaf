//! Queries for the change sets that a proposal may build on, or share work with.

use countersign_model::{
    CheckoutId, RepositoryId, Result, change_set::ChangeSet, listing::Listing, proposal::ProposalState, text,
};

use crate::Journal;

impl Journal {
    /// Returns a repository's open change sets, the last created first.
    pub fn open_change_sets(&self, repository: RepositoryId) -> Result<Vec<ChangeSet>> {
        self.select(
            "WHERE repository_id = ? AND state = 'open' ORDER BY +rowid DESC",
            [repository.to_string()],
        )
    }

    /// Returns the targets of a repository's open change sets, each once.
    pub fn open_targets(&self, repository: RepositoryId) -> Result<Vec<String>> {
        let sql =
            "SELECT DISTINCT body -> 'target' FROM change_sets WHERE repository_id = ? AND state = 'open'";
        self.query(sql, [repository.to_string()])
    }

    /// Returns the change sets that were composed from a checkout, the last composed first.
    pub fn latest_of_checkout(
        &self,
        repository: RepositoryId,
        checkout: CheckoutId,
        limit: u32,
    ) -> Result<Vec<ChangeSet>> {
        let clauses = "WHERE checkout_id = ? AND +repository_id = ? ORDER BY composed_seq DESC LIMIT ?";
        self.select(clauses, (checkout.to_string(), repository.to_string(), limit))
    }

    /// Returns the open change sets that are stacked on another, the first created first.
    pub fn stacked_change_sets(&self, repository: RepositoryId) -> Result<Vec<ChangeSet>> {
        let clauses = "WHERE repository_id = ? AND state = 'open' AND body ->> 'stacked_on' IS NOT NULL ORDER BY +rowid";
        self.select(clauses, [repository.to_string()])
    }

    /// Returns a repository's merged change sets, the last composed first.
    pub fn latest_merged(&self, repository: RepositoryId, limit: u32) -> Result<Vec<ChangeSet>> {
        let clauses = "WHERE +repository_id = ? AND +state = 'merged' ORDER BY composed_seq DESC LIMIT ?";
        self.select(clauses, (repository.to_string(), limit))
    }

    /// Returns the number of a change set's newest version, unless that was rejected or withdrawn. Then it
    /// returns that of the published one, if there is one.
    pub fn live_version(&self, change_set: &ChangeSet) -> Result<Option<u32>> {
        let is_turned_down = self.newest_proposal(change_set)?.is_some_and(|card| {
            card.version == change_set.version
                && matches!(card.state(), ProposalState::Rejected | ProposalState::Withdrawn)
        });
        Ok(if is_turned_down || change_set.version == 0 {
            change_set.published_version
        } else {
            Some(change_set.version)
        })
    }

    /// Returns how a sentence names a change set: by its title in quotes, and its pull request's number.
    pub fn label_of(&self, change_set: &ChangeSet) -> Result<String> {
        let listing = change_set.proposal_id.map(|id| self.get::<Listing>(&id)).transpose()?;
        let title = listing.map_or_else(|| change_set.id.to_string(), |listing| listing.title);
        let number =
            change_set.pull_request.as_ref().map_or(String::new(), |pull| format!(" (#{})", pull.number));
        Ok(format!("\"{}\"{number}", text::one_line(&text::shortened(&title, 60))))
    }
}
