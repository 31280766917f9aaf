//! The tools that propose a publication, and the one that withdraws a proposal.

use countersign_git::checkout::{Branches, Checkout, Snapshot};
use countersign_model::{
    Code, Error, ObjectId, Result,
    change_set::{ChangeSet, ChangeSetSource},
    finding::{Finding, Rule},
    message::Message,
    path::RepoPath,
    proposal::{Effect, Proposal, ProposalState},
    recheck,
    repository::{Access, Observation, PublishTo},
    text,
    version::Version,
};
use serde_json::json;

use super::{
    Agent, Answer,
    call::{Call, is_repeat},
    idempotency::Key,
    request::{ProposePublication, PublishChanges, WithdrawProposal},
    tasks::partial_delivery_error,
};
use crate::{
    clone,
    compose::{CheckoutInput, Composer},
    poll,
};

impl Agent {
    /// Proposes a change set's newest version, if it is the version and commit that the request expects.
    pub fn propose_publication(&self, request: &ProposePublication, to: PublishTo) -> Result<Answer> {
        let pinned: ObjectId = request.expected_composition_oid.parse()?;
        if request.expected_change_set_version == 0 {
            return Err(Code::InvalidArgument.because("expected_change_set_version starts at 1."));
        }
        let repository = self.repository(&request.repository_id, Access::Propose)?;
        let key = Key::new(
            repository.id,
            &format!("propose_{}", Effect::from(to)),
            &request.idempotency_key,
            &json!(request),
        )?;

        self.once(&repository, Some(key), json!(request), |call| {
            let change_set =
                self.writable_change_set(&repository, &request.change_set_id, self.checkout_in(&repository))?;
            if change_set.task_id().is_some() {
                return Err(partial_delivery_error());
            }
            recheck::ensure_version(request.expected_change_set_version, change_set.version)?;
            let version: Version = self.home.journal.get(&change_set.newest())?;
            recheck::ensure_pin(
                (request.expected_change_set_version, pinned),
                (change_set.version, version.composition),
            )?;
            self.propose_newest(call, change_set, to)
        })
    }

    /// Composes a version from the checkout and proposes it.
    pub fn publish_changes(&self, request: &PublishChanges) -> Result<Answer> {
        self.publish_checkout(request, None)
    }

    /// Like [`Self::publish_changes`], with another checkout in place of the agent's.
    pub(super) fn publish_checkout(
        &self,
        request: &PublishChanges,
        other: Option<&Checkout>,
    ) -> Result<Answer> {
        let message = Message::new(&request.message)?;
        let paths = parse_scopes(request.paths.as_deref())?;
        let wants_new = request.new_change_set == Some(true);
        if wants_new && request.change_set_id.is_some() {
            return Err(Code::InvalidArgument.because("Give change_set_id or new_change_set, not both."));
        }
        let (repository, started_in) = self.current_repository(Access::Propose)?;
        let resolved = parse_scopes(request.resolved.as_deref().filter(|paths| !paths.is_empty()))?;
        let checkout = self.checkout_to_propose(
            &repository,
            other.unwrap_or(started_in),
            request.checkout_id.as_deref(),
        )?;
        let branches = Branches::read(&repository, &checkout)?;
        let target = clone::target(&self.home, &repository, &checkout, &branches)?;

        let publish = || {
            let input = json!([request, checkout.id()]);
            let key = request
                .idempotency_key
                .as_ref()
                .map(|key| Key::new(repository.id, "publish_changes", key, &input));
            self.once(&repository, key.transpose()?, json!(request), |mut call| {
                // The digest covers the whole checkout, so checking it reads all of it.
                let paths_to_read =
                    if request.expected_workspace_digest.is_some() { &[] } else { &paths[..] };
                let for_target = repository.targeting(&target);
                let mut snapshot = clone::snapshot(&self.home, &for_target, &checkout, paths_to_read)?;
                let expected_digest = request.expected_workspace_digest.as_ref();
                if expected_digest.is_some_and(|expected| *expected != snapshot.digest()) {
                    return Err(
                        Code::StaleWorkspace.because("The checkout has changed since that digest was taken.")
                    );
                }
                snapshot.narrow_findings(&paths);
                let found = call.composer.take_in(&mut snapshot, &target)?;

                let recent = self.home.journal.latest_of_checkout(
                    repository.id,
                    checkout.id(),
                    clone::RECENT_CHANGE_SETS,
                )?;
                let current =
                    self.current_change_set(&call.composer, &recent, (&branches, &snapshot), &message)?;
                let change_set = match (&request.change_set_id, current.filter(|current| current.is_open())) {
                    (Some(id), _) => self.writable_change_set(&repository, id, Some(&checkout))?,
                    (None, Some(open)) if !wants_new && open.published_version.is_none() => {
                        self.ensure_none_sent_back_below(open)?;
                        open.clone()
                    }
                    (None, Some(open))
                        if was_composed_from(&call.composer, open, (&snapshot, &paths), &message)? =>
                    {
                        return self.repeat(call, open);
                    }
                    (None, Some(open)) if !wants_new => return Err(self.still_open_error(open)?),
                    (None, _) => {
                        ChangeSet::new(&repository, ChangeSetSource::Checkout { checkout_id: checkout.id() })
                    }
                };
                if let Some(ended) = current.filter(|current| !current.is_open()) {
                    // Its unpublished edits are part of what is proposed now.
                    call.composer.withdraw(&self.name, ended)?;
                }
                call.takes_up = Some(checkout.id()).filter(|id| change_set.checkout_id() != Some(*id));

                let target = call.composer.cut_from(&change_set, &mut snapshot, found)?;
                let input = CheckoutInput {
                    checkout: &checkout,
                    snapshot: &snapshot,
                    branches: &branches,
                    target,
                    paths: &paths,
                    resolved: &resolved,
                    recent: &recent,
                    message: &message,
                    notes: request.notes.as_deref().unwrap_or_default(),
                    agent: &self.name,
                    began: self.began,
                };
                self.propose_checkout(call, change_set, &input)
            })
        };
        match publish() {
            // A pull request may have been merged, or a branch pushed, since the remote was last asked.
            Err(refusal)
                if matches!(refusal.code, Code::ChangeSetAmbiguous | Code::UnsupportedRepository) =>
            {
                if poll::request(&self.home, &self.name, repository.id, &target)? {
                    publish()
                } else {
                    Err(refusal)
                }
            }
            answer => answer,
        }
    }

    /// Builds the refusal of a proposal that may or may not be meant for a published change set.
    fn still_open_error(&self, open: &ChangeSet) -> Result<Error> {
        let label = self.home.journal.label_of(open)?;
        let mut message =
            format!("This checkout's change set {}, {label}, is published and still open.", open.id);
        if !self.home.app_running() {
            let seen = self.home.journal.get::<Observation>(&open.repository_id)?.at;
            message += &format!(
                " That was so at {seen}: the Countersign app is not running, so nothing has looked since."
            );
        }
        Ok(Code::ChangeSetAmbiguous.because(message))
    }

    /// Withdraws a proposal. Withdrawing it again is not an error.
    pub fn withdraw_proposal(&self, request: &WithdrawProposal) -> Result<Answer> {
        let journal = &self.home.journal;
        let id = request.proposal_id.parse()?;
        let card: Proposal = journal.get(&id)?;
        card.ensure_decided_alone()?;
        if card.delivery().is_some() {
            return Err(Code::AgentNotAllowed
                .because("Only the owner takes back a task's delivery.")
                .hint("Give the task a follow-up instead."));
        }
        let Proposal { repository_id, change_set_id, .. } = card;
        let repository = self.repository(&repository_id.to_string(), Access::Propose)?;
        self.ensure_own(&journal.get(&change_set_id)?, self.checkout_in(&repository))?;
        journal.write_as_agent(&self.name, |tx| match tx.get::<Proposal>(&id)?.state() {
            ProposalState::Withdrawn => Ok(()),
            _ => tx.withdraw(id),
        })?;
        self.answer((card.version_key(), Some(id)))
    }

    fn propose_checkout(&self, call: Call, change_set: ChangeSet, input: &CheckoutInput) -> Result<Answer> {
        if change_set.checkout_id().is_none() {
            return Err(Code::InvalidArgument
                .because(format!("Change set {} was imported, and belongs to no checkout.", change_set.id))
                .hint("Add to it with propose_file_import."));
        }
        let composer = &call.composer;
        let work = composer.work_of_checkout(&change_set, input)?;
        // A new change set goes where the one below it has gone.
        let parent = work.stack.filter(|_| change_set.version == 0).map(|stack| stack.parent.change_set_id);
        let parent = parent.map(|id| self.home.journal.get::<ChangeSet>(&id)).transpose()?;
        let to = composer.default_destination(parent.as_ref().unwrap_or(&change_set))?;
        let left_out: Vec<_> = work.amendments.left_out.iter().map(|file| file.path.clone()).collect();
        let omitted: Vec<_> =
            work.findings.iter().filter(|it| it.rule.is_omission() && !it.path.is_empty()).cloned().collect();
        let not_pulled =
            work.findings.iter().find(|it| it.rule == Rule::NotPulled).map(|it| it.message.clone());
        let mut version = composer.version(&change_set, work)?;
        if let Some(version) = version.as_mut().filter(|_| !input.notes.is_empty()) {
            version.line_notes = composer.place_notes(input.notes, input.snapshot.tree, version)?;
        }
        let is_unnamed = |newest: Version| {
            omitted.iter().any(|it| it.rule == Rule::Incomplete && !newest.findings.contains(it))
        };
        let omits_more = version.is_none() && composer.newest_version(&change_set)?.is_some_and(is_unnamed);
        if !omits_more && is_repeat(composer, &change_set, version.as_ref(), input.message)? {
            return self.propose_newest(call, change_set, to);
        }
        composer.ensure_idle(&change_set)?;
        if let Some(version) = version {
            return self.record(call, change_set, Some(version), Some(to));
        }
        if input.paths.is_empty() {
            composer.withdraw(&self.name, &change_set)?;
        }
        if let Some(note) = not_pulled.filter(|_| left_out.is_empty() && omitted.is_empty()) {
            return Err(Code::NothingToPublish.because("The checkout holds nothing new.").hint(note));
        } else if !left_out.is_empty() && omitted.is_empty() {
            let files = text::listed(&left_out);
            return Err(Code::NothingToPublish
                .because(format!("The checkout holds nothing new but what the owner left out: {files}."))
                .hint("To ask for such a file again, start a new change set and name it in paths."));
        }
        Err(nothing_to_publish(&omitted, &input.target.name))
    }
}

/// Builds the error for a checkout with no changes. It names what a version would leave out, since the agent's
/// edits may be there.
fn nothing_to_publish(omitted: &[Finding], target: &str) -> Error {
    let message =
        format!("The checkout holds no change that is not already proposed, published or in {target}.");
    let Some(most_severe) = omitted.iter().min_by_key(|finding| finding.level) else {
        return Code::NothingToPublish.because(message);
    };
    let paths: Vec<_> = omitted.iter().map(|finding| &finding.path).collect();
    Code::NothingToPublish
        .because(format!("{message} That does not count {}.", text::listed(&paths)))
        .hint(format!("{}: {}", text::one_line(&most_severe.path), most_severe.message))
}

/// Returns whether the newest version was composed from exactly these files, with this message.
fn was_composed_from(
    composer: &Composer,
    change_set: &ChangeSet,
    (snapshot, paths): (&Snapshot, &[RepoPath]),
    message: &Message,
) -> Result<bool> {
    Ok(composer.newest_version(change_set)?.is_some_and(|newest| {
        newest.has_message(message)
            && !snapshot.omits_more_than(&newest)
            && newest.origin.is_some_and(|origin| origin.fingerprint == snapshot.fingerprint(paths))
    }))
}

/// Returns the outermost of the given paths, or none if they cover the whole checkout.
fn parse_scopes(given: Option<&[String]>) -> Result<Vec<RepoPath>> {
    const MAX_PATHS: usize = 1000;
    let Some(given) = given else { return Ok(Vec::new()) };
    if !(1..=MAX_PATHS).contains(&given.len()) {
        return Err(Code::InvalidArgument
            .because("paths must hold 1 to 1,000 paths.")
            .hint("Leave it out to propose everything."));
    }
    let parsed: Vec<Option<RepoPath>> =
        given.iter().map(|path| RepoPath::scope(path)).collect::<Result<_>>()?;
    let mut paths: Vec<RepoPath> = parsed.into_iter().collect::<Option<_>>().unwrap_or_default();
    paths.sort_by(|one, other| one.as_str().split('/').cmp(other.as_str().split('/')));
    paths.dedup_by(|inner, outer| outer.covers(inner.as_str()));
    Ok(paths)
}
