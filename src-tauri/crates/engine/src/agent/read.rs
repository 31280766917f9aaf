//! The tools that only read.

use std::{
    borrow::Cow,
    thread,
    time::{Duration, Instant},
};

use countersign_git::{diff_text, store::Store};
use countersign_model::{
    Code, Result,
    change_set::ChangeSet,
    event::Event,
    feedback::FeedbackState,
    file,
    file::{Entry, Mode},
    finding::Finding,
    path::RepoPath,
    policy::Policy,
    proposal::Proposal,
    repository::Access,
    secret::MASK,
    text,
    version::Version,
};
use serde_json::{Value, json};

use super::{
    Agent, card_page, page,
    page::{PAGE_BYTES, ToolResult},
    request::{MAX_WAIT_SECONDS, ReadChangeSet, ReadRepository},
};
use crate::listening;

/// How often a waiting tool polls the journal.
pub const POLL: Duration = Duration::from_millis(100);
const EVENT_BYTES: usize = 1500;
const IMPORT_BYTES: usize = 800;
const PATH_BYTES: usize = 1200;
/// How many of the newest imports are listed. The events name the others.
const IMPORTS_LISTED: usize = 5;

impl Agent {
    pub fn read_repository(&self, request: &ReadRepository) -> Result<Value> {
        let path = RepoPath::scope(request.path.as_deref().unwrap_or_default())?;
        let [start] = page::parse_cursor(request.cursor.as_deref())?;
        let repository = self.repository(&request.repository_id, Access::Read)?;
        let change_set =
            request.change_set_id.as_ref().map(|id| self.change_set(&repository, id)).transpose()?;
        // A change set whose first import still waits has no version yet.
        let version =
            change_set.as_ref().map(|change_set| self.home.journal.find::<Version>(&change_set.newest()));
        let (commit, findings) = match (version.transpose()?.flatten(), change_set) {
            (Some(version), Some(change_set)) => {
                version.ensure_stored()?;
                let newest = self.home.journal.newest_proposal(&change_set)?;
                let owners_findings = newest
                    .filter(|proposal| proposal.version == version.key.number)
                    .map(|proposal| proposal.owners_findings().to_vec());
                let raised = version.findings.into_iter().chain(owners_findings.unwrap_or_default());
                (version.composition, Policy::parse(&repository.policy)?.findings(&[], raised)?)
            }
            _ => (self.home.journal.target_tip(repository.id)?, Vec::new()),
        };
        let store = Store::of(&self.home, repository.id)?;
        let entry = match &path {
            None => Entry { id: store.tree_of(commit)?, mode: Mode::Folder },
            Some(path) => store.entry(commit, path.as_str())?.ok_or_else(|| {
                Code::NotFound
                    .because(format!("There is no {}.", text::quoted(path.as_str())))
                    .hint("List its folder first.")
            })?,
        };
        let name = path.as_ref().map_or("", RepoPath::as_str);
        let path = page::truncate_to_fit(name.into(), PATH_BYTES);
        let mut result =
            json!({ "commit_oid": commit, "path": path, "kind": entry.mode, "digest": entry.id });
        let next = match entry.mode {
            Mode::Folder => list_folder(&store, entry, start, &mut result)?,
            Mode::Submodule => None,
            Mode::File | Mode::Executable | Mode::Symlink => {
                read_file(&store.blob(entry.id)?, (name, &findings), start, &mut result)?
            }
        };
        if let Some(next) = next {
            result["next_cursor"] = next.to_string().into();
        }
        Ok(result)
    }

    pub fn read_change_set(&self, request: &ReadChangeSet) -> Result<ToolResult> {
        let wait = request.wait_seconds.unwrap_or(0);
        if wait > MAX_WAIT_SECONDS {
            return Err(Code::InvalidArgument.because("wait_seconds is at most 45."));
        }
        let journal = &self.home.journal;
        let change_set = self.readable_change_set(request.change_set_id.as_deref())?;
        let id = change_set.id;
        let is_recipient = self.receives_feedback_on(&change_set)?;
        let seen = request.after_seq.map_or_else(|| journal.last_seq(), Ok)?;
        let deadline = Instant::now() + Duration::from_secs(wait.into());
        // An answer that came before the wait began is not waited for.
        let has_unread_feedback = is_recipient
            && request.after_seq.is_none()
            && journal.feedback_of(id)?.iter().any(|feedback| feedback.state == FeedbackState::Unread);
        let may_wait = || !has_unread_feedback && Instant::now() < deadline && !(self.client_disconnected)();
        let listening = (is_recipient && may_wait()).then(|| listening::announce(&self.home, id));
        while may_wait() && journal.events_of(id, seen)?.is_empty() {
            thread::sleep(POLL);
        }
        drop(listening);

        journal.read(|| {
            let change_set = self.readable_change_set(Some(&id.to_string()))?;
            let proposal = journal.newest_proposal(&change_set)?;
            let proposal = proposal.filter(|proposal| proposal.version == change_set.version);
            let imports = journal.imports_of(id)?;
            let shown = proposal.as_ref().or(imports.last().filter(|_| change_set.version == 0));
            let answer = self.answer((change_set.newest(), shown.map(|proposal| proposal.id)))?;

            let events = journal.events_of(id, request.after_seq.unwrap_or(0))?;
            let brief = |event: &Event| {
                json!({ "seq": event.seq, "kind": event.kind, "summary": text::shortened(&event.summary, 160) })
            };
            let listed = page::take_fitting(events.iter().map(brief), EVENT_BYTES);
            let last_seq = events[..listed.len()].last().map_or(seen, |event| event.seq);
            let more = listed.len() < events.len();
            let mut extra_fields =
                vec![("events", listed.into()), ("more_events", more.into()), ("last_seq", last_seq.into())];
            if !imports.is_empty() {
                let brief = |card: &Proposal| {
                    let note = card.note.as_deref().map(|note| text::shortened(note, 160));
                    json!({ "proposal_id": card.id, "state": card.state(), "note": note })
                };
                let newest = imports.iter().rev().take(IMPORTS_LISTED).map(brief).collect();
                extra_fields.push(("imports", page::truncate_to_fit(newest, IMPORT_BYTES)));
            }
            card_page::card_page_at(&answer, request.cursor.as_deref(), extra_fields)
        })
    }

    /// Returns the change set with this id, or else the run's, or else the checkout's latest, if the agent
    /// may read it.
    fn readable_change_set(&self, id: Option<&str>) -> Result<ChangeSet> {
        let Some(id) =
            id.map(str::parse).transpose()?.or(self.run.as_ref().and_then(|run| run.change_set_id()))
        else {
            if self.run.is_some() {
                return Err(Code::InvalidArgument
                    .because("A task has several change sets.")
                    .hint("read_task gives their ids."));
            }
            let (repository, checkout) = self.current_repository(Access::Read)?;
            return self.home.journal.latest_of_checkout(repository.id, checkout.id(), 1)?.pop().ok_or_else(
                || {
                    Code::NotFound
                        .because("This checkout has proposed nothing yet.")
                        .hint("Give change_set_id.")
                },
            );
        };
        self.ensure_within_binding(id)?;
        let change_set: ChangeSet = self.home.journal.get(&id)?;
        self.repository(&change_set.repository_id.to_string(), Access::Read)?;
        Ok(change_set)
    }
}

/// Adds a page of the folder's entries to `result`. Returns where the next page starts, if there is one.
fn list_folder(store: &Store, folder: Entry, start: usize, result: &mut Value) -> Result<Option<usize>> {
    let entries = store.entries(folder.id)?;
    let rest = entries.iter().skip(start).map(|(name, entry)| json!({ "name": name, "kind": entry.mode }));
    let listed = page::take_fitting(rest, PAGE_BYTES);
    let end = start + listed.len();
    result["entries"] = listed.into();
    Ok((end < entries.len()).then_some(end))
}

/// Adds a page of the file's text to `result`, with secrets masked. Returns where the next page starts, if
/// there is one.
fn read_file(
    bytes: &[u8],
    (path, findings): (&str, &[Finding]),
    start: usize,
    result: &mut Value,
) -> Result<Option<usize>> {
    result["bytes"] = bytes.len().into();
    if file::is_binary(bytes) {
        result["note"] = "This file is binary, so it cannot be read as text.".into();
        return Ok(None);
    }
    let masked = diff_text::without_secrets(findings, path, bytes.to_vec());
    let content = text::readable(&masked);
    let mut notes = Vec::new();
    if matches!(content, Cow::Owned(_)) {
        notes.push(r"This file is not UTF-8: \xFC stands for the byte FC, and \x5C for a backslash. Edit it in a checkout.".into());
    }
    if masked != bytes {
        notes.push(format!("Secrets are shown as {MASK}. Write the file again without them."));
    }
    if !notes.is_empty() {
        result["note"] = notes.join(" ").into();
    }
    let rest = content.get(start..).ok_or_else(|| {
        Code::InvalidArgument
            .because("The cursor does not fit this file.")
            .hint("Read it again from the start.")
    })?;
    let end = page::prefix_within(rest, PAGE_BYTES).len();
    result["content"] = rest[..end].into();
    Ok((end < rest.len()).then_some(start + end))
}
