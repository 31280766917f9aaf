//! Queries of the journal, other than lookups by key.

mod grants;
mod inbox;
mod pull_requests;
mod repositories;
mod sessions;
mod stacks;
mod tasks;

use std::path::Path;

use countersign_model::{
    ChangeSetId, GrantId, ObjectId, ProposalId, RepositoryId, Result,
    change_set::ChangeSet,
    check::CheckRun,
    commit::CommitStyle,
    event::Event,
    feedback::Feedback,
    grant::{Grant, GrantSwitch},
    message::Message,
    proposal::{Proposal, ProposalState},
    repository::{Access, AgentAccess, Observation, Repository},
    version::Version,
    viewed::Viewed,
};
use serde::Deserialize;
use specta::Type;

use crate::database::Journal;

#[derive(Debug, Default, Deserialize, Type)]
pub struct EventFilter {
    pub repository_id: Option<RepositoryId>,
    pub actor: Option<String>,
    pub before_seq: Option<u32>,
}

impl Journal {
    pub fn events_after(&self, seq: u32) -> Result<Vec<Event>> {
        self.query("SELECT body FROM events WHERE seq > ? ORDER BY seq", [seq])
    }

    /// Returns the events with these numbers, oldest first.
    pub fn events_at(&self, seqs: &[u32]) -> Result<Vec<Event>> {
        let sql = "SELECT body FROM events WHERE seq IN (SELECT value FROM json_each(?)) ORDER BY seq";
        self.query(sql, [serde_json::json!(seqs)])
    }

    pub fn events_of(&self, change_set: ChangeSetId, after_seq: u32) -> Result<Vec<Event>> {
        let sql = "SELECT body FROM events WHERE change_set_id = ? AND seq > ? ORDER BY seq";
        self.query(sql, (change_set.to_string(), after_seq))
    }

    /// Returns the events that match `filter`, newest first.
    pub fn latest_events(&self, filter: &EventFilter, limit: u32) -> Result<Vec<Event>> {
        let sql = "SELECT body FROM events
                   WHERE seq < ?1 AND (?2 IS NULL OR repository_id = ?2) AND (?3 IS NULL OR actor = ?3)
                   ORDER BY seq DESC LIMIT ?4";
        let repository = filter.repository_id.map(|id| id.to_string());
        self.query(sql, (filter.before_seq.unwrap_or(u32::MAX), repository, &filter.actor, limit))
    }

    /// Returns the version that a proposal's card shows.
    pub fn version_of(&self, proposal: &Proposal) -> Result<Version> {
        proposal.preview().cloned().map_or_else(|| self.get(&proposal.version_key()), Ok)
    }

    /// Returns a change set's viewed marks.
    pub fn viewed_of(&self, change_set: ChangeSetId) -> Result<Vec<Viewed>> {
        self.select("WHERE change_set_id = ?", [change_set.to_string()])
    }

    /// Returns the cards of a change set's imports, oldest first.
    pub fn imports_of(&self, change_set: ChangeSetId) -> Result<Vec<Proposal>> {
        self.select("WHERE change_set_id = ? AND kind = 'import' ORDER BY rowid", [change_set.to_string()])
    }

    /// Finds other pending cards that change the same files as this one, and are not next to it in a stack. Returns, for each, the first shared
    /// path, the number of shared paths, and its message.
    pub fn overlaps(&self, proposal: ProposalId, limit: u32) -> Result<Vec<(String, usize, Message)>> {
        let sql = "SELECT json_array(first, shared, coalesce(versions.body ->> 'description', versions.body ->> 'message')) FROM (
                       SELECT ours.change_set_id AS own, theirs.change_set_id AS other, min(path) AS first, count(*) AS shared
                       FROM waiting_paths AS ours CROSS JOIN waiting_paths AS theirs USING (repository_id, path)
                       WHERE ours.proposal_id = ? AND theirs.change_set_id != ours.change_set_id GROUP BY other
                   ) CROSS JOIN change_sets ON change_sets.key = other AND state = 'open'
                AND change_sets.body ->> '$.stacked_on.change_set_id' IS NOT own
                AND other IS NOT (SELECT body ->> '$.stacked_on.change_set_id' FROM change_sets WHERE key = own)
                   CROSS JOIN versions ON versions.key = other || '/' || (change_sets.body ->> 'version') LIMIT ?";
        self.query(sql, (proposal.to_string(), limit))
    }

    /// Returns a change set's feedback, oldest first, drafts included.
    pub fn feedback_of(&self, change_set: ChangeSetId) -> Result<Vec<Feedback>> {
        self.select("WHERE change_set_id = ? ORDER BY rowid", [change_set.to_string()])
    }

    /// Returns the unread feedback of open change sets, oldest first.
    pub fn unread_feedback(&self) -> Result<Vec<Feedback>> {
        let sql =
            "SELECT feedback.body FROM feedback CROSS JOIN change_sets ON change_sets.key = change_set_id
                   WHERE feedback.state = 'unread' AND change_sets.state = 'open' ORDER BY feedback.rowid";
        self.query(sql, [])
    }

    pub fn pending_count(&self, agent: &str) -> Result<u32> {
        let sql = "SELECT count(*) FROM proposals WHERE state = 'pending' AND agent = ? COLLATE NOCASE";
        self.number(sql, [agent])
    }

    pub fn repository_at(&self, git_dir: &Path) -> Result<Option<Repository>> {
        Ok(self.select("WHERE git_dir = ?", [git_dir.to_string_lossy()])?.pop())
    }

    /// Returns the access that the owner has set for this agent, if any.
    pub fn access(&self, repository: RepositoryId, agent: &str) -> Result<Option<Access>> {
        Ok(self.find::<AgentAccess>(&AgentAccess::key_for(repository, agent))?.map(|row| row.access))
    }

    /// Returns the agents that have proposed in a repository.
    pub fn agents_of(&self, repository: RepositoryId) -> Result<Vec<String>> {
        // This skips from name to name in the index, whereas DISTINCT would scan every proposal.
        let sql = "WITH RECURSIVE agents (name) AS (
                       SELECT min(agent) FROM proposals WHERE repository_id = ?1
                       UNION ALL
                       SELECT (SELECT min(agent) FROM proposals WHERE repository_id = ?1 AND agent > name)
                       FROM agents WHERE name IS NOT NULL)
                   SELECT json_quote(name) FROM agents WHERE name IS NOT NULL AND name != ?2";
        self.query(sql, (repository.to_string(), countersign_model::agent_name::OWNER))
    }

    /// Returns the open change sets that have a branch.
    pub fn published_and_open(&self, repository: RepositoryId) -> Result<Vec<ChangeSet>> {
        let clauses = "WHERE repository_id = ? AND state = 'open' AND published_version IS NOT NULL";
        self.select(clauses, [repository.to_string()])
    }

    pub fn any_published_and_open(&self, repository: RepositoryId) -> Result<bool> {
        let sql = "SELECT EXISTS (
            SELECT 1 FROM change_sets WHERE repository_id = ? AND state = 'open' AND published_version > 0)";
        Ok(self.number(sql, [repository.to_string()])? == 1)
    }

    /// Returns the proposals that wait for the owner or for the remote, newest first.
    pub fn unfinished_proposals(&self) -> Result<Vec<Proposal>> {
        self.select("WHERE state IN ('pending', 'publishing', 'uncertain', 'pushed') ORDER BY rowid DESC", [])
    }

    /// Returns one repository's unfinished proposals, newest first.
    pub fn unfinished_of(&self, repository: RepositoryId) -> Result<Vec<Proposal>> {
        let clauses = "WHERE repository_id = ? AND state IN ('pending', 'publishing', 'uncertain', 'pushed')
            ORDER BY +rowid DESC";
        self.select(clauses, [repository.to_string()])
    }

    /// Returns the newest of a repository's unfinished proposals, without reading the others.
    pub fn newest_unfinished_of(&self, repository: RepositoryId) -> Result<Option<Proposal>> {
        let clauses = "WHERE rowid = (SELECT max(+rowid) FROM proposals
            WHERE repository_id = ? AND state IN ('pending', 'publishing', 'uncertain', 'pushed'))";
        Ok(self.select(clauses, [repository.to_string()])?.pop())
    }

    /// Whether any of a repository's proposals is in one of these states.
    pub fn any_in_states(&self, repository: RepositoryId, states: &[ProposalState]) -> Result<bool> {
        let sql = "SELECT EXISTS (
            SELECT 1 FROM proposals WHERE repository_id = ? AND state IN (SELECT value FROM json_each(?)))";
        Ok(self.number(sql, (repository.to_string(), serde_json::json!(states)))? == 1)
    }

    /// Returns a repository's cards that wait for the owner, newest first.
    pub fn pending_of(&self, repository: RepositoryId) -> Result<Vec<Proposal>> {
        self.select(
            "WHERE repository_id = ? AND state = 'pending' ORDER BY +rowid DESC",
            [repository.to_string()],
        )
    }

    /// Returns a repository's pending publications whose commit style is not the one that it asks for, newest first.
    pub fn pending_in_another_style(&self, repository: &Repository) -> Result<Vec<ProposalId>> {
        let sql = "SELECT json_array(proposals.key, versions.body -> 'style', versions.body ->> '$.origin.checkout.branch')
            FROM proposals
            CROSS JOIN versions ON versions.key = proposals.change_set_id || '/' || (proposals.body ->> 'version')
            WHERE repository_id = ? AND state = 'pending' AND kind = 'publication' ORDER BY +proposals.rowid DESC";
        let mut cards: Vec<(ProposalId, CommitStyle, Option<String>)> =
            self.query(sql, [repository.id.to_string()])?;
        cards.retain(|(_, style, branch)| !style.meets(&repository.commit_style_on(branch.as_deref())));
        Ok(cards.into_iter().map(|(id, ..)| id).collect())
    }

    /// Returns a change set's own card, which is its newest publication.
    pub fn newest_proposal(&self, change_set: &ChangeSet) -> Result<Option<Proposal>> {
        change_set.proposal_id.map(|id| self.get(&id)).transpose()
    }

    /// Returns the tip of a repository's default target, as it was last seen.
    pub fn target_tip(&self, repository: RepositoryId) -> Result<ObjectId> {
        Ok(self.get::<Observation>(&repository)?.target_tip)
    }

    /// Returns the checks that are queued or running, oldest first.
    pub fn checks_under_way(&self, repository: RepositoryId) -> Result<Vec<CheckRun>> {
        let clauses = "WHERE repository_id = ? AND state IN ('queued', 'running') ORDER BY rowid";
        self.select(clauses, [repository.to_string()])
    }

    /// Returns the grants that have not been revoked, oldest first. Some may have expired.
    pub fn unrevoked_grants(&self, repository: RepositoryId) -> Result<Vec<Grant>> {
        self.select("WHERE repository_id = ? AND revoked = 0 ORDER BY rowid", [repository.to_string()])
    }

    pub fn grants_paused(&self) -> Result<bool> {
        Ok(self.find::<GrantSwitch>(&GrantSwitch::KEY)?.unwrap_or_default().paused)
    }

    /// Returns the proposals that a grant has published or is publishing, newest first.
    pub fn approved_under(&self, grant: GrantId) -> Result<Vec<Proposal>> {
        self.select("WHERE grant_id = ? ORDER BY rowid DESC", [grant.to_string()])
    }

    /// Whether a version has been rejected or sent back since the last that was published.
    pub fn was_turned_down(&self, change_set: ChangeSetId) -> Result<bool> {
        let clauses = "WHERE change_set_id = ? AND state IN ('rejected', 'changes_requested', 'published')
                       AND kind != 'reply'
                       ORDER BY rowid DESC LIMIT 1";
        let last: Option<Proposal> = self.select(clauses, [change_set.to_string()])?.pop();
        Ok(last.is_some_and(|proposal| proposal.approved().is_none()))
    }
}
