//! Runs of checks, and their results as a card shows them.

use serde::{Deserialize, Serialize};
use specta::Type;

use crate::{
    Code, ObjectId, ProposalId, RepositoryId, Result, Time,
    event::{Event, EventData, EventKind},
    policy::CheckRule,
    record::{Lifecycle, record},
    text,
};

/// The newest run of one command on one commit. Earlier ones are left in the events.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckRun {
    pub repository_id: RepositoryId,
    pub commit: ObjectId,
    pub rule: CheckRule,
    /// The card that it was run for. A trial on the target has none.
    pub proposal_id: Option<ProposalId>,
    /// The name of the card's branch, which a hook is given.
    #[serde(default)]
    pub branch: Option<String>,
    state: CheckState,
    pub detail: Option<String>,
    /// Whether the owner has allowed this one run without a sandbox.
    pub unconfined: bool,
    pub started_at: Option<Time>,
    pub duration_ms: Option<u32>,
    pub output: Option<String>,
    #[serde(default)]
    waiver: Option<Waiver>,
    #[serde(default)]
    evidence: Option<Evidence>,
}

/// The owner's decision that a failure does not hold one card back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Waiver {
    pub proposal_id: ProposalId,
    pub reason: String,
}

/// What a check that passed does with the version's test files alone, on its base.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, Type)]
#[serde(tag = "tests", rename_all = "snake_case")]
pub enum Evidence {
    /// That run has yet to end.
    Due,
    Fail {
        /// The last lines that it printed.
        output: String,
    },
    Pass,
    /// It could not be set up or started, or it ran out of time.
    Unknown,
}

record!(CheckRun, "check_runs", "check", |run| -> String {
    run.rule.key(run.repository_id, run.commit, run.branch.as_deref())
});

#[derive(Clone, Debug)]
pub enum CheckStep {
    /// Queues the check again, in place of its last result. `unconfined` is the owner's permission to use no
    /// sandbox.
    Queue {
        unconfined: bool,
    },
    Start {
        unconfined: bool,
    },
    End(CheckOutcome),
    Waive(Waiver),
    EndOnBase(Evidence),
}

/// How a check ended.
#[derive(Clone, Debug)]
pub struct CheckOutcome {
    /// Any state that is not under way.
    pub state: CheckState,
    pub detail: Option<String>,
    /// The end of the output, if the check did not pass.
    pub output: Option<String>,
    /// Whether it passed, and is to run once more for [`Evidence`].
    pub wants_evidence: bool,
}

impl From<CheckState> for CheckOutcome {
    fn from(state: CheckState) -> Self {
        Self { state, detail: None, output: None, wants_evidence: false }
    }
}

/// The data of a check's events.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct CheckChange {
    pub check: String,
    pub state: CheckState,
    pub required: bool,
    pub run: String,
    pub commit_oid: ObjectId,
    pub unconfined: bool,
    pub duration_ms: Option<u32>,
}

impl EventData for CheckChange {
    const KINDS: &[EventKind] = &[EventKind::CheckQueued, EventKind::CheckStarted, EventKind::CheckEnded];
}

impl Lifecycle for CheckRun {
    type Step = CheckStep;

    /// The event's summary is a clause, such as "lint passed". The caller says what it was run on.
    fn apply(&mut self, step: CheckStep) -> Result<Event> {
        let kind = match (self.state, step) {
            (_, CheckStep::Queue { unconfined }) => {
                *self = Self { unconfined, ..self.queued_again() };
                EventKind::CheckQueued
            }
            (CheckState::Queued, CheckStep::Start { unconfined }) => {
                self.state = CheckState::Running;
                self.started_at = Some(Time::now());
                self.unconfined = unconfined;
                EventKind::CheckStarted
            }
            (state, CheckStep::End(outcome)) if state.is_under_way() && !outcome.state.is_under_way() => {
                self.state = outcome.state;
                self.duration_ms = self.started_at.map(Time::elapsed_ms);
                self.detail = outcome.detail;
                self.output = outcome.output;
                self.evidence = outcome.wants_evidence.then_some(Evidence::Due);
                EventKind::CheckEnded
            }
            (state, CheckStep::Waive(waiver)) if state.is_failure() => {
                let summary = format!("{} was waived: {}", self.rule.name, waiver.reason);
                self.waiver = Some(waiver);
                return Ok(Event::new(EventKind::CheckWaived, summary).in_repository(self.repository_id));
            }
            (CheckState::Passed, CheckStep::EndOnBase(evidence)) => {
                let result = match evidence {
                    Evidence::Fail { .. } => "failed",
                    Evidence::Pass => "passed",
                    Evidence::Due | Evidence::Unknown => "gave no result",
                };
                let summary = format!("{} {result} with only the test files changed", self.rule.name);
                self.evidence = Some(evidence);
                return Ok(Event::new(EventKind::CheckedOnBase, summary).in_repository(self.repository_id));
            }
            (state, _) => {
                return Err(Code::InvalidArgument.because(format!("The check {}.", state.describe())));
            }
        };
        let event = Event::new(kind, format!("{} {}", self.rule.name, self.state.describe()));
        Ok(event.in_repository(self.repository_id).with(CheckChange {
            check: self.rule.name.clone(),
            state: self.state,
            required: self.rule.required,
            run: self.rule.run.clone(),
            commit_oid: self.commit,
            unconfined: self.unconfined,
            duration_ms: self.duration_ms,
        }))
    }
}

impl CheckRun {
    pub fn state(&self) -> CheckState {
        self.state
    }

    pub fn is_evidence_due(&self) -> bool {
        self.evidence == Some(Evidence::Due)
    }

    /// Returns a run of the same check on the same subject that has not started.
    #[must_use]
    pub fn queued_again(&self) -> Self {
        Self::queued(self.repository_id, self.commit, self.rule.clone(), self.proposal_id)
            .on_branch(self.branch.as_deref())
    }

    #[must_use]
    pub fn on_branch(self, branch: Option<&str>) -> Self {
        Self { branch: branch.map(str::to_owned), ..self }
    }

    pub fn queued(
        repository_id: RepositoryId,
        commit: ObjectId,
        rule: CheckRule,
        proposal_id: Option<ProposalId>,
    ) -> Self {
        Self {
            repository_id,
            commit,
            rule,
            proposal_id,
            branch: None,
            state: CheckState::Queued,
            detail: None,
            unconfined: false,
            started_at: None,
            duration_ms: None,
            output: None,
            waiver: None,
            evidence: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Type, strum::Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum CheckState {
    Queued,
    Running,
    Passed,
    Failed,
    TimedOut,
    Cancelled,
    /// No sandbox works here, so it runs only on the owner's click.
    NoSandbox,
}

impl CheckState {
    pub fn is_under_way(self) -> bool {
        matches!(self, Self::Queued | Self::Running)
    }

    /// Whether the command ran, and did not pass.
    pub fn is_failure(self) -> bool {
        matches!(self, Self::Failed | Self::TimedOut)
    }

    /// Returns the phrase that follows the check's name in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::Queued => "is queued",
            Self::Running => "is running",
            Self::Passed => "passed",
            Self::Failed => "failed",
            Self::TimedOut => "timed out",
            Self::Cancelled => "was cancelled",
            Self::NoSandbox => "has no sandbox to run in",
        }
    }
}

/// The newest result of one check on one commit, as a card shows it.
#[derive(Clone, Debug, Serialize, Type)]
pub struct Check {
    pub name: String,
    pub state: CheckState,
    pub required: bool,
    pub run: String,
    /// How it ended, or what it waits for.
    pub detail: Option<String>,
    /// Whether the owner ran it without a sandbox.
    pub unconfined: bool,
    pub started_at: Option<Time>,
    pub duration_ms: Option<u32>,
    /// The last lines that it printed, if it did not pass.
    pub output: Option<String>,
    /// The owner's reason for letting this card go out although it failed.
    pub waiver: Option<String>,
    pub evidence: Option<Evidence>,
}

impl Check {
    /// Returns the run as `card` shows it, or as a trial. Another card of the same commit shares the result,
    /// but not a waiver.
    pub fn of(rule: &CheckRule, run: CheckRun, card: Option<ProposalId>) -> Self {
        let CheckRun { state, detail, unconfined, started_at, duration_ms, output, waiver, evidence, .. } =
            run;
        let waiver = waiver.filter(|waiver| Some(waiver.proposal_id) == card).map(|waiver| waiver.reason);
        let CheckRule { name, required, run, .. } = rule.clone();
        Self {
            name,
            state,
            required,
            run,
            detail,
            unconfined,
            started_at,
            duration_ms,
            output,
            waiver,
            evidence,
        }
    }

    /// Whether the click waits for it to pass.
    pub fn holds_the_click(&self) -> bool {
        self.required && self.state != CheckState::Passed && self.waiver.is_none()
    }

    /// Whether the check is required and has failed, which blocks approval until somebody acts.
    pub fn has_failed(&self) -> bool {
        self.holds_the_click() && self.state.is_failure()
    }
}

/// Returns whether a version's tests fail without the rest of it, if its checks have shown either.
pub fn tests_fail_on_base(checks: &[Check]) -> Option<bool> {
    let evidence: Vec<_> = checks.iter().filter_map(|check| check.evidence.as_ref()).collect();
    if evidence.iter().any(|it| matches!(it, Evidence::Fail { .. })) {
        return Some(true);
    }
    // The check that has the new tests may be one that has not passed yet.
    let have_all_passed = checks.iter().all(|check| check.state == CheckState::Passed);
    (have_all_passed && !evidence.is_empty() && evidence.iter().all(|it| **it == Evidence::Pass))
        .then_some(false)
}

/// Fails unless every required check has passed, or is waived.
pub fn ensure_passed(checks: &[Check]) -> Result<()> {
    let mut unpassed: Vec<_> = checks.iter().filter(|check| check.holds_the_click()).collect();
    unpassed.sort_by_key(|check| check.state.is_under_way());
    let Some(first) = unpassed.first() else { return Ok(()) };
    let descriptions: Vec<_> =
        unpassed.iter().map(|check| format!("{} {}", check.name, check.state.describe())).collect();
    let refusal =
        Code::ChecksNotPassed.because(format!("The required check {}.", text::listed(&descriptions)));
    Err(match first.state {
        CheckState::Queued | CheckState::Running => {
            refusal.hint("Checks run while the app does, or on `countersign owner sync`. Wait for them.")
        }
        CheckState::NoSandbox => {
            refusal.hint("Install a sandbox, or read the change and run it without one.")
        }
        _ => refusal,
    })
}
