//! Finds or opens the pull request for a pushed branch, and points it at the right one.

use countersign_forge::{
    connection::Connection,
    provider::{Pull, PullState},
};
use countersign_journal::Home;
use countersign_model::{
    Code, Error, Result,
    change_set::{ChangeSet, ChangeSetState},
    event::{Actor, Event, EventKind},
    proposal_context::ProposalContext,
    pull_request::PullRequestOptions,
    text,
};

use super::{Publisher, Stage};
use crate::journal::OwnerJournal;

/// Why the pull request is being opened now.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Occasion {
    /// The destination was rechecked a moment ago.
    AfterPush,
    Later,
    /// A draft was refused, and the owner chose one that is ready for review.
    AsReady,
}

impl Publisher<'_> {
    /// Opens the pull request. Leaves the proposal `published`, or `pushed` with the reason.
    pub(super) fn open_pull_request(
        &self,
        context: &ProposalContext,
        connection: &Result<Connection>,
        occasion: Occasion,
    ) -> Result<()> {
        if context.must_point_pull_request() {
            let pointed = connection.as_ref().map_err(Clone::clone).and_then(|connection| {
                point(self.home, connection, &context.change_set, context.pull_target())
            });
            if let Err(why) = pointed {
                return self.recorder.mark_pull_request_pending(&why);
            }
        }
        let publication = context.proposal.as_publication()?;
        let options = &publication.pull_request_options;
        // A poll can find the pull request before its reviewers and labels are set.
        let has_extras = !options.reviewers.is_empty() || !options.labels.is_empty();
        if (context.change_set.pull_request.is_some() && !has_extras)
            || context.change_set.state() != ChangeSetState::Open
        {
            return self.recorder.finish(None, None);
        }
        (self.progress)(Stage::OpeningPullRequest);
        let draft = options.draft && occasion != Occasion::AsReady;
        let found = connection.as_ref().map_err(Clone::clone).and_then(|connection| {
            if occasion != Occasion::AfterPush {
                connection.repositories()?.map_or(Ok(()), |repositories| repositories.ensure_writable())?;
            }
            // A branch that did not exist a moment ago cannot have a pull request.
            let is_new = occasion == Occasion::AfterPush && context.version.lease.is_none();
            let pull = find_or_open(context, connection, draft, is_new)?;
            let open = pull.as_ref().filter(|pull| pull.state == PullState::Open);
            let notice =
                open.map(|pull| add_reviewers_and_labels(context, connection, pull, options)).transpose()?;
            Ok((pull, notice.flatten()))
        });
        match found {
            Ok((Some(pull), None)) if pull.state == PullState::Open && draft && !pull.request.draft => {
                let notice = Code::DraftRefused
                    .because(format!("#{} is open, but not as a draft.", pull.request.number))
                    .hint("Mark it as a draft there, if it is not ready for review.");
                self.recorder.finish(Some(pull), Some(notice))
            }
            Ok((pull, notice)) => self.recorder.finish(pull, notice),
            Err(_) if matches!(connection.as_ref().map(Connection::repositories), Ok(Ok(Some(repositories))) if !repositories.takes_pulls()) => {
                self.recorder.mark_pull_request_pending(
                    &Code::PullRequestRefused.because("This repository does not take pull requests."),
                )
            }
            Err(why) => self.recorder.mark_pull_request_pending(&why),
        }
    }
}

/// Finds the branch's pull request, or opens one. A failed lookup is an error, so it never leads to a
/// duplicate.
fn find_or_open(
    context: &ProposalContext,
    connection: &Connection,
    draft: bool,
    is_new: bool,
) -> Result<Option<Pull>> {
    let route = connection.route(&context.change_set, context.pull_target());
    let (Some((provider, route)), Some(text)) =
        (route, &context.proposal.as_publication()?.pull_request_text)
    else {
        return Ok(None);
    };
    if !is_new && let Some(pull) = provider.find_pull(&route)? {
        return Ok(Some(pull));
    }
    // After a failure, the answer may have been lost, or somebody may have opened one meanwhile.
    provider
        .open_pull(&route, text, draft)
        .map(Some)
        .or_else(|why| provider.find_pull(&route)?.map(Some).ok_or(why))
}

/// Returns a notice if the provider refuses some, and fails only if another attempt could succeed.
fn add_reviewers_and_labels(
    context: &ProposalContext,
    connection: &Connection,
    pull: &Pull,
    PullRequestOptions { reviewers, labels, .. }: &PullRequestOptions,
) -> Result<Option<Error>> {
    let Some((provider, route)) = connection.route(&context.change_set, context.pull_target()) else {
        return Ok(None);
    };
    let number = pull.request.number;
    let mut refusals = Vec::new();
    let mut note = |what: String, outcome: Result<()>| match outcome {
        Err(why) if why.code.is_transient() => Err(why),
        outcome => {
            refusals.extend(outcome.err().map(|why| (what, why.message)));
            Ok(())
        }
    };
    // One at a time, since a provider refuses all for one that it does not know. Nobody reviews their own.
    for reviewer in reviewers.iter().filter(|login| !login.eq_ignore_ascii_case(&pull.author)) {
        note(
            format!("the reviewer {reviewer}"),
            provider.request_reviews(route.into, number, std::slice::from_ref(reviewer)),
        )?;
    }
    if !labels.is_empty() {
        note("some labels".to_owned(), provider.add_labels(route.into, number, labels))?;
    }
    let (missing, reasons): (Vec<_>, Vec<_>) = refusals.into_iter().unzip();
    Ok((!missing.is_empty()).then(|| {
        Code::PullRequestRefused
            .because(format!(
                "#{number} is open, but without {}. {}",
                missing.join(" and "),
                reasons.join(" ")
            ))
            .hint("Add them on its page.")
    }))
}

/// Makes a change set's pull request go into `branch`. It looks first, so a repeat changes nothing.
pub fn point(home: &Home, connection: &Connection, change_set: &ChangeSet, branch: &str) -> Result<()> {
    let (Some((provider, route)), Some(known)) =
        (connection.route(change_set, branch), &change_set.pull_request)
    else {
        return Ok(());
    };
    let mut pull = connection.base_repo()?.pull(known.number)?;
    if pull.state == PullState::Open && pull.target != branch {
        pull = provider.point_pull(&route, known.number)?;
        if pull.target != branch {
            return Err(Code::PullRequestRefused
                .because(format!("#{} still goes into {}.", known.number, text::one_line(&pull.target)))
                .hint(format!("Change its base to {branch} on the provider.")));
        }
    }
    home.journal.write(&Actor::Countersign, |tx| {
        let mut change_set: ChangeSet = tx.get(&change_set.id)?;
        let summary = format!("#{} goes into {}", known.number, pull.target);
        change_set.pull_target = Some(pull.target);
        tx.append(Event::new(EventKind::Observed, summary).about(&change_set))?.put(&change_set)
    })
}
