//! The tools about tasks. None of them approves a push.

use std::{
    thread,
    time::{Duration, Instant},
};

use countersign_git::store::Store;
use countersign_journal::Journal;
use countersign_model::{
    Code, Error, RepositoryId, Result, TaskId,
    change_set::ChangeSet,
    feedback::{Feedback, Lines, Subject},
    file::Side,
    proposal::Proposal,
    repository::Access,
    run::{Assignment, Role, Runner},
    secret,
    task::{Review, ReviewFinding, Task, Workspace},
    text,
};
use serde_json::{Value, json};

use super::{
    Agent, bound,
    brief::BriefRun,
    page,
    page::PAGE_BYTES,
    read::POLL,
    request::{ListRepositories, MAX_WAIT_SECONDS, ReadTask, StartTask, SubmitReview},
};
use crate::{
    feedback::comment,
    run, task,
    task::{
        Checkpoint, delivery, start,
        start::TaskOrder,
        view::{TaskLine, TaskView},
    },
};

const MAX_FINDINGS: usize = 50;
const MAX_FINDING_CHARACTERS: usize = 2000;
const TASKS_LISTED: u32 = 10;

/// Builds the error for proposing a single repository of a task.
pub(super) fn partial_delivery_error() -> Error {
    Code::AgentNotAllowed
        .because("This change set is a task's, which is delivered as a whole.")
        .hint("Go on with the task, with start_task.")
}

/// Refuses an agent's version or card that a task's change set cannot take.
pub(super) fn ensure_task_allows(
    journal: &Journal,
    change_set: &ChangeSet,
    card: Option<&Proposal>,
) -> Result<()> {
    // Only the workflow puts a part on a delivery card, so nobody could decide on this one.
    if card.is_some_and(|card| card.part_of().is_some()) {
        return Err(partial_delivery_error());
    }
    let Some(id) = change_set.task_id() else { return Ok(()) };
    delivery::ensure_not_approved(journal, &journal.get(&id)?)
}

impl Agent {
    /// Lists the workspaces whose repositories the agent may all read, with their latest tasks.
    pub fn list_workspaces(&self, request: &ListRepositories) -> Result<Value> {
        let [start] = page::parse_cursor(request.cursor.as_deref())?;
        let journal = &self.home.journal;
        let mut workspaces: Vec<Workspace> = journal.all()?;
        workspaces.retain(|workspace| {
            self.run.is_none()
                && workspace
                    .repositories
                    .iter()
                    .all(|id| self.repository(&id.to_string(), Access::Read).is_ok())
        });
        let mut tasks = journal.latest_tasks(TASKS_LISTED)?;
        tasks.retain(|task| self.ensure_may_read(task).is_ok());
        let describe = |workspace: &Workspace| {
            let task_lines = tasks.iter().filter(|task| task.workspace == workspace.name).map(TaskLine::from);
            let summarize = |line: TaskLine| {
                let title = text::shortened(&line.title, 80);
                json!({ "task_id": line.task_id, "title": title, "stage": line.stage })
            };
            let task_lines: Vec<_> = task_lines.map(summarize).collect();
            json!({ "name": workspace.name, "repositories": workspace.repositories.len(), "tasks": task_lines })
        };
        let listed = page::take_fitting(workspaces.iter().skip(start).map(describe), PAGE_BYTES);
        let end = start + listed.len();
        let runners = journal.all::<Runner>()?;
        let agents = page::take_fitting(runners.iter().map(|runner| json!(runner.agent)), 1000);
        let mut result = json!({ "workspaces": listed, "agents": agents });
        if end < workspaces.len() {
            result["next_cursor"] = end.to_string().into();
        }
        Ok(result)
    }

    pub fn start_task(&self, request: &StartTask) -> Result<Value> {
        self.ensure_unbound(Access::Propose)?;
        let order = TaskOrder {
            workspace: request.workspace.clone(),
            task_id: request.task_id.as_deref().map(str::parse).transpose()?,
            instruction: request.instruction.clone(),
            mode: request.mode,
            implementer: request.implementer.clone(),
            reviewer: request.reviewer.clone(),
            budget: start::DEFAULT_BUDGET,
            request_id: Some(request.request_id.clone()),
        };
        let allowed = |id: RepositoryId| self.repository(&id.to_string(), Access::Propose).map(drop);
        let id = self.home.journal.write_as_agent(&self.name, |tx| {
            start::start(tx, &order, allowed, |task| task::invalidate_checkpoint(tx, task))
        })?;
        self.page_of_task(id, None)
    }

    pub fn read_task(&self, request: &ReadTask) -> Result<Value> {
        let journal = &self.home.journal;
        let wait = request.wait_seconds.unwrap_or(0);
        if wait > MAX_WAIT_SECONDS {
            return Err(Code::InvalidArgument.because("wait_seconds is at most 45."));
        }
        let id = request
            .task_id
            .as_deref()
            .map(str::parse)
            .transpose()?
            .or(self.run.as_ref().and_then(|run| run.task_id()));
        let id = id.ok_or_else(|| {
            Code::InvalidArgument.because("task_id is missing.").hint("list_workspaces gives the ids.")
        })?;
        self.ensure_may_read(&task::get(journal, id)?)?;
        let deadline = Instant::now() + Duration::from_secs(wait.into());
        let is_busy = || {
            Result::<_>::Ok(
                task::get(journal, id)?.is_active() || !task::runs_under_way(journal, id)?.is_empty(),
            )
        };
        while Instant::now() < deadline && !(self.client_disconnected)() && is_busy()? {
            thread::sleep(POLL);
        }
        self.page_of_task(id, request.cursor.as_deref())
    }

    fn ensure_may_read(&self, task: &Task) -> Result<()> {
        if self.run.as_ref().is_some_and(|run| run.task_id() != Some(task.id)) {
            return Err(Code::AgentNotAllowed
                .because("This run is not bound to that task.")
                .hint("Leave task_id out."));
        }
        task.parts
            .iter()
            .try_for_each(|part| self.repository(&part.repository_id.to_string(), Access::Read).map(drop))
    }

    fn page_of_task(&self, id: TaskId, cursor: Option<&str>) -> Result<Value> {
        let [mut next_repository, mut next_finding] = page::parse_cursor(cursor)?;
        self.ensure_may_read(&task::get(&self.home.journal, id)?)?;
        let mut view = TaskView::read(&self.home.journal, id)?;
        // A reviewer starts afresh, with nothing that the implementer has said.
        if self.run.as_ref().is_some_and(|run| run.role == Role::Reviewer) {
            view.answer = None;
        }
        let findings =
            view.review.as_mut().map(|review| std::mem::take(&mut review.findings)).unwrap_or_default();
        let mut repositories = std::mem::take(&mut view.repositories);
        let run = view.runs.drain(..).next();
        repositories.sort_by_key(|part| part.version == 0);
        let mut result = json!(view);
        result["runs"] = json!(Vec::from_iter(run.as_ref().map(BriefRun::from)));
        result["app_running"] = self.home.app_running().into();
        let mut result = page::truncate_to_fit(result, PAGE_BYTES / 2);
        let listed = page::take_fitting(
            findings.iter().skip(next_finding).map(|finding| json!(finding)),
            PAGE_BYTES / 3,
        );
        next_finding += listed.len();
        result["findings"] = listed.into();
        let listed = page::take_fitting(
            repositories.iter().skip(next_repository).map(|part| json!(part)),
            PAGE_BYTES / 3,
        );
        next_repository += listed.len();
        result["repositories"] = listed.into();
        if next_repository < repositories.len() || next_finding < findings.len() {
            result["next_cursor"] = format!("{next_repository}.{next_finding}").into();
        }
        Ok(result)
    }

    /// Records a reviewer's verdict. A run has one verdict, and repeating it changes nothing.
    pub fn submit_review(&self, request: &SubmitReview) -> Result<Value> {
        let Some((run, Assignment::Task { task_id, checkpoint, .. })) =
            self.run.as_ref().filter(|run| run.role == Role::Reviewer).map(|run| (run, &run.assignment))
        else {
            return Err(Code::AgentNotAllowed
                .because("Only a task's reviewer can submit a review.")
                .hint("Finish your own part."));
        };
        let journal = &self.home.journal;
        let mut findings = request.findings.clone().unwrap_or_default();
        let task = task::get(journal, *task_id)?;
        let is_valid = |finding: &ReviewFinding| {
            !finding.text.trim().is_empty() && finding.text.chars().count() <= MAX_FINDING_CHARACTERS
        };
        if findings.len() > MAX_FINDINGS || !findings.iter().all(is_valid) {
            return Err(Code::InvalidArgument
                .because("A review has at most 50 findings, each of 1 to 2,000 characters."));
        }
        let comments: Vec<_> = findings
            .iter_mut()
            .map(|finding| self.line_comment(journal, &task, finding))
            .collect::<Result<_>>()?;
        let review = Review {
            run_id: run.id,
            agent: self.name.clone(),
            checkpoint: checkpoint.clone(),
            verdict: request.verdict,
            findings,
        };
        journal.write_as_agent(&self.name, |tx| {
            run::ensure_allowed(tx, &bound::running(tx, run.id)?)?;
            let task = task::get(tx, *task_id)?;
            task::ensure_independent(tx, &task, &self.name)?;
            if Checkpoint::of(tx, &task)?.digest != *checkpoint || task.run_id != Some(run.id) {
                return Err(Code::StaleVersion
                    .because("The task has changed since this run began, so this review is void.")
                    .hint("Exit."));
            }
            match task.reviews.last().filter(|earlier| earlier.run_id == run.id) {
                Some(earlier) if *earlier == review => Ok(()),
                Some(_) => {
                    Err(Code::IdempotencyConflict.because("This run has given its verdict.").hint("Exit."))
                }
                None => tx.review(task.id, review.clone(), comments.into_iter().flatten().collect()),
            }
        })?;
        Ok(json!({ "task_id": task_id, "checkpoint": checkpoint, "verdict": review.verdict }))
    }

    /// Normalizes the finding, naming its repository by folder. Returns a comment if it is about a line that
    /// the diff has.
    fn line_comment(
        &self,
        journal: &Journal,
        task: &Task,
        finding: &mut ReviewFinding,
    ) -> Result<Option<Feedback>> {
        finding.text = secret::mask(finding.text.trim());
        finding.path = finding.path.as_deref().map(|path| text::shortened(path, 1000));
        let part = match (&finding.repository, &task.parts[..]) {
            (None, [only]) => only,
            (None, _) => return Ok(None),
            (Some(name), parts) => {
                let named = parts.iter().find(|part| {
                    part.folder.eq_ignore_ascii_case(name) || part.repository_id.to_string() == *name
                });
                named.ok_or_else(|| {
                    Code::InvalidArgument
                        .because(format!("The task has no repository {}.", text::quoted(name)))
                        .hint("Give its folder's name.")
                })?
            }
        };
        finding.repository = Some(part.folder.clone());
        let card = journal
            .get::<ChangeSet>(&part.change_set_id)?
            .proposal_id
            .map(|id| journal.get::<Proposal>(&id))
            .transpose()?;
        let (Some(card), Some(path), Some(line)) = (card, finding.path.clone(), finding.line) else {
            return Ok(None);
        };
        let lines = Lines { path, side: Side::New, start: line, end: line };
        let store = Store::of(&self.home, part.repository_id)?;
        let passage = comment::passage(&store, &journal.version_of(&card)?, lines).ok();
        Ok(passage
            .map(|passage| Feedback::new(&card, &self.actor(), Subject::Comment(passage), &finding.text)))
    }
}
