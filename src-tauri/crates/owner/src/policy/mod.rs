//! Setting a repository's policy: as a whole, or one part at a time, which keeps the owner's comments.

mod document;
mod form;

use countersign_engine::{card::Card, context};
use countersign_journal::Home;
use countersign_model::{
    Code, ProposalId, RepositoryId, Result, Time,
    event::{Actor, Event, EventKind},
    policy::{CheckRule, NotSecret, Policy},
    proposal_context::ProposalContext,
    pull_request::Routing,
    repository::Repository,
    text,
};
use serde_json::json;
use toml_edit::DocumentMut;

pub use self::form::{PolicyChange, PolicyForm, change_policy};
use crate::journal::OwnerJournal;

pub fn set_policy(home: &Home, id: RepositoryId, toml: &str) -> Result<()> {
    replace(home, id, "Set the policy", |_| Ok(toml.to_owned()))
}

/// Edits the stored TOML. If the result is invalid, the policy is unchanged. `action` starts the event's
/// summary, which ends with " of" and the repository's name.
pub fn edit_policy(
    home: &Home,
    id: RepositoryId,
    action: &str,
    edit: impl FnOnce(&mut DocumentMut),
) -> Result<()> {
    replace(home, id, action, |stored| edited(stored, edit))
}

fn edited(toml: &str, edit: impl FnOnce(&mut DocumentMut)) -> Result<String> {
    let Ok(mut document) = toml.parse::<DocumentMut>() else {
        Policy::parse(toml)?;
        return Err(Code::InvalidPolicy
            .because("The policy uses syntax of TOML 1.1, and the forms can edit only TOML 1.0.")
            .hint("Edit it as text, or write each inline table on one line."));
    };
    edit(&mut document);
    Ok(document.to_string())
}

pub fn set_checks(home: &Home, id: RepositoryId, checks: &[CheckRule]) -> Result<()> {
    edit_policy(home, id, "Set the checks", |policy| document::set_checks(policy, checks))
}

/// Marks a finding as not a secret. The mark covers that value in that file, so it holds for later versions
/// too.
pub fn mark_not_secret(home: &Home, id: ProposalId, finding: &str) -> Result<Card> {
    let ProposalContext { findings, repository, .. } = context::read(&home.journal, id)?;
    let finding =
        findings.iter().find(|candidate| candidate.id.eq_ignore_ascii_case(finding)).ok_or_else(|| {
            Code::NotFound
                .because(format!("This card has no finding {}.", text::quoted(finding)))
                .hint("`countersign show` gives the ids.")
        })?;
    let fingerprint = finding.fingerprint.clone().ok_or_else(|| {
        Code::InvalidArgument
            .because(format!("This finding is not a suspicion that can be dismissed. {}", finding.message))
            .hint("The agent must change the version, unless the finding can be confirmed.")
    })?;
    let mark = NotSecret { path: finding.path.clone(), fingerprint };
    let action = format!("Marked {} as not a secret", finding.place());
    edit_policy(home, repository.id, &action, |policy| document::mark(policy, &mark))?;
    Card::read(home, id)
}

fn replace(
    home: &Home,
    id: RepositoryId,
    action: &str,
    new: impl FnOnce(&str) -> Result<String>,
) -> Result<()> {
    home.journal.write(&Actor::Owner, |tx| {
        let mut repository: Repository = tx.get(&id)?;
        repository.policy = new(&repository.policy)?;
        let has_routing = Policy::parse(&repository.policy)?.follow_up().is_some();
        let event = Event::new(EventKind::PolicySet, format!("{action} of {}", repository.name));
        let event = tx.append(event.in_repository(id).with(json!({ "policy": repository.policy })))?;
        if !has_routing {
            event.delete::<Routing>(&id)?;
        } else if tx.find::<Routing>(&id)?.is_none() {
            event.put(&Routing { repository_id: id, since: Time::now() })?;
        }
        event.put(&repository)
    })?;
    // The policy is set either way, and an approval raises the same findings.
    if let Err(error) = crate::findings::rescan_for_policy(home, id) {
        tracing::warn!(%error, "the waiting cards were not scanned under the new policy");
    }
    Ok(())
}
