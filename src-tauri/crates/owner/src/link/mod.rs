//! Linking a clone: pinning its destination and target, and giving it a store.

mod choice;
mod destination;
mod identify;
mod inherit;
mod moved;
mod remotes;
mod rename;
mod resolve;
mod seed;
mod suggest;
mod unlink;

use std::{
    collections::BTreeMap,
    env, fs,
    path::{Path, PathBuf},
};

use countersign_engine::git_config;
use countersign_forge::connection::names;
use countersign_git::checkout::Checkout;
use countersign_journal::{Appended, Home, Lock, OwnerTx};
use countersign_model::{
    Code, RepositoryId, Result, Time,
    branch::BranchTemplate,
    change_set::ChangeSetEnd,
    commit::{CommitSettings, GitConfig},
    event::{Actor, Event, EventKind},
    proposal::{ProposalState, ProposalStep},
    pull_request::{PullRequestOptions, Routing},
    repository::{Observation, Repository},
    request::LinkRequest,
};
use serde::Serialize;
use serde_json::json;
use specta::Type;

pub use self::{
    choice::LinkChoice,
    rename::follow_rename,
    suggest::{RemoteSuggestion, Suggestion, inspect},
    unlink::{unlink, unpublished_work},
};
use self::{
    identify::{Candidate, has_lost_its_clone, is_same_destination},
    resolve::{Resolved, Target, fetch_target, resolve},
};
use crate::{change_set, commits, journal::OwnerJournal, store::LostWork};

/// A link that was made, and what the owner should know of it.
#[derive(Clone, Debug, Serialize, Type)]
pub struct LinkOutcome {
    pub repository: Repository,
    /// Where its clone was until now.
    pub moved_from: Option<PathBuf>,
    /// The names of the repositories whose policy it has taken over.
    pub policy_from: Vec<String>,
    /// Set if its store was damaged and has been rebuilt: the work that could not be brought back.
    pub lost: Option<Vec<LostWork>>,
}

/// Links a clone. Linking it again keeps its id, policy and history, even if it has moved or was cloned anew,
/// and rebuilds a damaged store.
pub fn link(home: &Home, choice: &LinkChoice) -> Result<LinkOutcome> {
    let checkout = suggest::clone_at(&choice.path)?;
    let root = checkout.clone_root()?;
    let branch_template = choice.branch_template.as_deref().map(BranchTemplate::new).transpose()?;
    let _lock = Lock::Link.acquire(home)?;
    let candidate = Candidate::new(home, &checkout, choice.remote.as_deref())?;
    let likely = candidate.identify(None)?;
    let mut templates = likely.iter().cloned().chain(home.journal.all()?);
    let template = templates.find(|linked| candidate.names(linked));
    let resolved = resolve(home, &choice.with_defaults_from(template.as_ref()), &checkout, likely.as_ref())?;
    let earlier = candidate.identify(Some(&resolved.destination))?;

    let id = earlier.as_ref().map_or_else(RepositoryId::random, |earlier| earlier.id);
    let moved_from = earlier.as_ref().map(|earlier| earlier.path.clone()).filter(|path| *path != root);
    let same_destination = earlier
        .as_ref()
        .is_some_and(|earlier| is_same_destination(&earlier.destination, &resolved.destination));
    let mut relatives = Vec::new();
    for relative in
        candidate.relatives(&resolved.destination)?.into_iter().filter(|relative| relative.id != id)
    {
        // If several repositories have lost their clone and the folder's name differs, this may be any of
        // them.
        let is_ambiguous = moved_from.as_ref().is_some_and(|path| path.file_name() != root.file_name());
        if !same_destination || (is_ambiguous && has_lost_its_clone(home, &relative)?) {
            relatives.push(relative);
        }
    }

    let verified = fetch_target(home, id, choice, (&checkout, &resolved), earlier.as_ref());
    if verified.is_err() && earlier.is_none() {
        // It may not have been created yet.
        let _ = fs::remove_dir_all(home.store_path(id));
    }
    let Target { name: target, tip: target_tip, is_default_branch, rebuild } = verified?;
    let mut fresh = new_repository(id, &checkout, resolved, target)?;
    if earlier.is_none() {
        fresh.git_config =
            GitConfig { changed_at: None, ..git_config::read(home, &fresh, &checkout, target_tip)? };
    }
    let new_ids = moved_from.as_ref().map(|path| moved::new_checkout_ids(path, &checkout)).transpose()?;

    let repository = home.journal.write(&Actor::Owner, |tx| {
        let earlier = tx.find::<Repository>(&id)?;
        let mut repository = inherit::with_settings(fresh, earlier.as_ref(), &relatives)?;
        repository.branch_template = branch_template.unwrap_or(repository.branch_template);
        if earlier.is_some() && !same_destination {
            abandon_open_work(tx, &repository)?;
        }
        let summary = format!(
            "Linked {} to {}, into {}",
            repository.name,
            repository.destination.label(),
            repository.target
        );
        let event = Event::new(EventKind::RepositoryLinked, summary).in_repository(id);
        let event = tx.append(event.with(json!({ "policy": repository.policy })))?;
        if !relatives.is_empty() {
            // A policy that was taken over starts no runs.
            event.delete::<Routing>(&id)?;
        }
        if let Some(other) = tx.repository_at(&checkout.git_dir)?.filter(|other| other.id != id) {
            event.put(&moved::displaced(other))?;
        }
        event.put(&repository)?;
        inherit::restrict_agents(tx, &event, &repository, &relatives)?;
        new_ids.iter().try_for_each(|ids| moved::reassign_change_sets(tx, &event, &repository, ids))?;
        clear_resolved_refusals(tx, &event, id)?;
        let now = Time::now();
        let mut other_targets = BTreeMap::new();
        if let Some(earlier) = earlier.filter(|_| same_destination && rebuild.is_none()) {
            let seen: Observation = tx.get(&id)?;
            other_targets = seen.other_targets;
            other_targets.insert(earlier.target, Some(seen.target_tip));
            other_targets.remove(&repository.target);
        }
        event.put(&Observation {
            repository_id: id,
            obstacle: None,
            renamed: false,
            at: now,
            target_tip,
            follows_default_branch: is_default_branch,
            other_targets,
            target_at: now,
        })?;
        event.delete::<LinkRequest>(&repository.path.display().to_string())?;
        Ok(repository)
    })?;
    let lost = rebuild.map(|rebuild| rebuild.finish(home, &repository)).transpose()?;
    let repository = commits::follow_git_config(home, repository.id)?;
    let with_policy = relatives.into_iter().filter(|relative| !relative.policy.trim().is_empty());
    Ok(LinkOutcome {
        repository,
        moved_from,
        policy_from: with_policy.map(|relative| relative.name).collect(),
        lost,
    })
}

/// Builds the repository record with the settings of a first link.
fn new_repository(
    id: RepositoryId,
    checkout: &Checkout,
    resolved: Resolved,
    target: String,
) -> Result<Repository> {
    let Resolved { remote, destination, .. } = resolved;
    let xdg_config_home = env::var_os("XDG_CONFIG_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    let path = checkout.clone_root()?;
    Ok(Repository {
        id,
        name: suggest::folder_name(&path),
        path,
        git_dir: checkout.git_dir.clone(),
        target_remote: match destination.upstream() {
            Some(upstream) => remotes::remote_names(checkout, remote.as_ref())?.into_iter().find(|name| {
                remotes::address_of(checkout, name).is_ok_and(|address| names(&address, &upstream))
            }),
            None => remote.as_ref().map(|remote| remote.name.clone()),
        },
        remote,
        commits: CommitSettings::default(),
        git_config: GitConfig::default(),
        destination,
        target,
        branch_template: BranchTemplate::default(),
        pull_requests: PullRequestOptions::default(),
        policy: String::new(),
        filters: Vec::new(),
        xdg_config_home,
    })
}

/// Clears the refusals that linking resolves, so that cards stop asking for a new link.
fn clear_resolved_refusals(tx: &OwnerTx, event: &Appended, id: RepositoryId) -> Result<()> {
    for mut card in tx.unfinished_of(id)?.into_iter().filter(|card| card.state() == ProposalState::Pending) {
        if card
            .last_refusal
            .take_if(|why| matches!(why.code, Code::RemoteMismatch | Code::StoreDamaged))
            .is_some()
        {
            event.put(&card)?;
        }
    }
    Ok(())
}

/// Discards the cards and abandons the change sets that were meant for the previous destination.
fn abandon_open_work(tx: &OwnerTx, repository: &Repository) -> Result<()> {
    for mut proposal in tx.unfinished_of(repository.id)? {
        if proposal.state().is_in_flight() {
            return Err(Code::Busy.because("A push to the present destination has not been settled yet."));
        }
        if proposal.state() == ProposalState::Pending {
            let reason = "The clone was linked elsewhere, so this must be proposed again".to_owned();
            tx.advance(&mut proposal, ProposalStep::Discard { reason })?;
        }
    }
    for change_set in tx.published_and_open(repository.id)? {
        change_set::end(tx, change_set, ChangeSetEnd::Abandoned)?;
    }
    Ok(())
}

pub fn dismiss_link_request(home: &Home, path: &Path) -> Result<()> {
    let event = Event::new(EventKind::LinkDismissed, "Declined to link a clone");
    home.journal
        .write(&Actor::Owner, |tx| tx.append(event)?.delete::<LinkRequest>(&path.display().to_string()))
}
