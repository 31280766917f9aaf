//! Composes the version that a change of the owner's makes.

use std::collections::HashSet;

use countersign_engine::compose::{Composer, Resolutions, Target, Work};
use countersign_git::diff;
use countersign_model::{
    Code, Error, Result,
    change_set::ChangeSet,
    finding::{Finding, Rule},
    proposal_context::ProposalContext,
    recheck,
    version::Version,
};

use super::{Change, Revision};
use crate::remote_state::RemoteState;

/// Returns the next version with its change set, which is a new one if the old branch cannot carry it. `None` if the
/// change set below has come to hold all of a waiting card's work.
pub fn version(
    composer: &Composer,
    context: &ProposalContext,
    change: Change,
    remote_state: Option<&RemoteState>,
) -> Result<Option<(ChangeSet, Version)>> {
    let ProposalContext { version: last, repository, .. } = context;
    let mut change_set = context.change_set.clone();
    last.ensure_stored()?;
    let mut work = composer.work_of(&change_set, last)?;
    let resolutions = &mut Resolutions::default();

    let mut amended = HashSet::new();
    match (change, remote_state) {
        (Change::Amendment(amendment), _) => {
            let before = work.commit;
            composer.amend(last, &mut work, amendment)?;
            amended = diff::changed_paths(&composer.store, before, work.commit)?;
        }
        (Change::Revision(Revision::FollowParent), _) => {
            composer.follow_parent(&change_set, &mut work, resolutions)?
        }
        (Change::Revision(Revision::UpdateToTarget), Some(_)) if context.must_follow_parent() => {
            composer.follow_parent(&change_set, &mut work, resolutions)?;
        }
        (Change::Revision(Revision::UpdateToTarget), Some(remote_state)) => {
            let tip = remote_state.tip_of(repository, &change_set.target)?;
            // Commits that the target has dropped would otherwise come back as part of this change.
            recheck::ensure_base_on_target(context, composer.store.contains(tip, last.target_base())?)?;
            work.target.tip = tip;
            let (onto, name) = composer.base_branch_of(&work)?;
            work.commit = composer.merge(work.commit, onto, &name, resolutions)?;
        }
        (Change::Revision(Revision::Unstack), _) => {
            let stacked = composer.stacked_version(&change_set)?.ok_or_else(|| {
                Code::InvalidArgument
                    .because("This is not stacked on an unmerged change set.")
                    .hint("There is nothing to do.")
            })?;
            if context.parent.as_ref().is_some_and(|parent| parent.change_set.is_open()) {
                leave_branch(context, &mut change_set, &mut work);
            }
            composer.unstack(&change_set, &mut work, &stacked)?;
        }
        (Change::Target(name), Some(remote_state)) => {
            if change_set.task_id().is_some() {
                return Err(Code::InvalidArgument
                    .because("A task goes into each repository's default target.")
                    .hint("Link the clone with that target, and start the task again."));
            }
            let tip =
                remote_state.tip_of(repository, name).map_err(|why| no_such_branch(why, context, name))?;
            if work.stack.is_none() && !composer.store.contains(tip, last.base)? {
                leave_branch(context, &mut change_set, &mut work);
            }
            composer.retarget(&change_set, &mut work, Target { name: name.to_owned(), tip })?;
        }
        (Change::Revision(Revision::TakeInTheirCommits), Some(remote_state)) => {
            remote_state.permission.clone()?
        }
        (Change::Revision(_) | Change::Target(_), _) => {}
    }

    let is_cut =
        matches!(change, Change::Amendment(_) | Change::Target(_) | Change::Revision(Revision::Unstack));
    match composer.version(&change_set, work)? {
        Some(next) if is_unchanged(context, &next) => Err(up_to_date()),
        Some(mut next) if !(is_cut && next.files.is_empty()) => {
            let name = format!("version {}", last.key.number);
            let merged = next.files.iter().filter(|file| !amended.contains(&file.path));
            let findings = composer.mismerged(&change_set, merged, last.tree, &name)?;
            next.findings.extend(findings);
            Ok(Some((change_set, next)))
        }
        None if context.proposal.state().is_pushed() && change_set.id == last.key.change_set_id => {
            Err(up_to_date())
        }
        None if matches!(change, Change::Revision(Revision::FollowParent)) => Ok(None),
        _ => Err(Code::NothingToPublish
            .because("That would leave nothing to publish.")
            .hint("Reject this version instead.")),
    }
}

/// Moves published work to a new change set. Its branch has commits that the new base lacks, and a fast-forward could
/// only revert them, so that merging it would mark them as merged without their content.
fn leave_branch(context: &ProposalContext, change_set: &mut ChangeSet, work: &mut Work) {
    if change_set.branch_tip.is_some() {
        *change_set = ChangeSet::new(&context.repository, change_set.source);
        work.message = context.version.description().clone();
        let old = context
            .change_set
            .pull_request
            .as_ref()
            .map_or("its old branch".to_owned(), |pull| format!("#{}", pull.number));
        let message = format!(
            "This gets a new branch, since the old one has commits that do not belong in it. Close {old} by hand."
        );
        work.findings.push(Finding::new(Rule::NewBranch, "", None, message));
    }
}

fn is_unchanged(
    ProposalContext { version: last, change_set, repository, .. }: &ProposalContext,
    next: &Version,
) -> bool {
    next.is_same_change(&Version { target: change_set.target.clone(), ..last.clone() })
        && (&next.message, &next.amendments.left_out) == (&last.message, &last.amendments.left_out)
        && next.amendments.edits == last.amendments.edits
        && last.style.meets(&repository.commit_style_on(last.local_branch()))
}

fn up_to_date() -> Error {
    Code::NothingToPublish.because("This change is up to date already.").hint("There is nothing to do.")
}

fn no_such_branch(why: Error, context: &ProposalContext, name: &str) -> Error {
    if why.code != Code::BaseNotOnTarget {
        return why;
    }
    Code::NotFound
        .because(format!("{} has no branch {name}.", context.repository.destination.label()))
        .hint("Choose a branch that is there, without the remote's name before it.")
}
