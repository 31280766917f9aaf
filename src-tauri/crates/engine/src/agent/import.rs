//! The tools that change files without a checkout.

use std::path::Path;

use countersign_model::{
    Code, Result,
    change_set::{ChangeSet, ChangeSetSource},
    message::Message,
    path,
    policy::{ImportRule, Policy},
    recheck,
    repository::{Access, Repository},
    text,
    version::Version,
};
use serde_json::{Value, json};

use super::{
    Agent, Answer,
    call::{Call, is_repeat},
    idempotency::Key,
    request::{EditFiles, MAX_FILE_CHARACTERS, MAX_IMPORT_BYTES, MAX_IMPORT_FILES, ProposeFileImport},
};
use crate::{
    clone,
    compose::{Draft, ImportedFile, Patch},
};

/// The arguments that both tools take.
struct ImportCall<'a> {
    tool: &'static str,
    repository_id: &'a str,
    message: &'a str,
    idempotency_key: &'a str,
    change_set_id: Option<&'a str>,
    expected_version: Option<u32>,
    /// The whole request.
    input: Value,
    /// The field of `input` that holds file content, and what replaces it in the journal.
    redacted: (&'static str, Value),
}

impl Agent {
    pub fn propose_file_import(&self, request: &ProposeFileImport) -> Result<Answer> {
        ensure_within_limits(
            "files",
            request.files.iter().map(|file| (file.path.as_str(), vec![file.content.as_str()])).collect(),
        )?;
        let files = request
            .files
            .iter()
            .map(|file| Ok(ImportedFile { path: file.path.parse()?, content: &file.content }));
        let files: Vec<_> = files.collect::<Result<_>>()?;
        let import = ImportCall {
            tool: "propose_file_import",
            repository_id: &request.repository_id,
            message: &request.message,
            idempotency_key: &request.idempotency_key,
            change_set_id: request.change_set_id.as_deref(),
            expected_version: request.expected_change_set_version,
            input: json!(request),
            redacted: (
                "files",
                files
                    .iter()
                    .map(|file| json!({ "path": file.path.as_str(), "bytes": file.content.len() }))
                    .collect(),
            ),
        };
        self.import(import, |draft| draft.write(&files))
    }

    pub fn edit_files(&self, request: &EditFiles) -> Result<Answer> {
        let texts = request
            .edits
            .iter()
            .map(|edit| (edit.path.as_str(), edit.old.iter().chain(&edit.new).map(String::as_str).collect()));
        ensure_within_limits("edits", texts.collect())?;
        request.edits.iter().try_for_each(|edit| edit.operation().map(drop))?;
        let import = ImportCall {
            tool: "edit_files",
            repository_id: &request.repository_id,
            message: &request.message,
            idempotency_key: &request.idempotency_key,
            change_set_id: request.change_set_id.as_deref(),
            expected_version: request.expected_change_set_version,
            input: json!(request),
            redacted: (
                "edits",
                request
                    .edits
                    .iter()
                    .map(|edit| json!({ "op": edit.op, "path": edit.path, "to": edit.to }))
                    .collect(),
            ),
        };
        self.import(import, |draft| draft.edit(&request.edits))
    }

    /// Applies a patch to the target, or to a change set, and proposes the result. `here` is the current folder.
    pub fn propose_patch(
        &self,
        saved: &[u8],
        here: &Path,
        message: Option<String>,
        change_set_id: Option<&str>,
    ) -> Result<Answer> {
        let (repository, checkout) = self.current_repository(Access::Propose)?;
        let patch = Patch::parse(&self.home, saved)?;
        let message = Message::new(&message.or_else(|| patch.message()).ok_or_else(|| {
            Code::InvalidArgument.because("A plain diff has no message.").hint("Give one with -m.")
        })?)?;
        let arguments = json!({ "message": message.as_str(), "patch_bytes": saved.len(), "change_set_id": change_set_id });

        self.once(&repository, None, arguments, |call| {
            let change_set = match change_set_id {
                Some(id) => self.writable_change_set(&repository, id, Some(checkout))?,
                None => ChangeSet::new(&repository, ChangeSetSource::Import),
            };
            let composer = &call.composer;
            composer.ensure_idle(&change_set)?;
            let work =
                composer.import(&change_set, message.clone(), &self.name, |draft| draft.apply(&patch))?;
            // A patch needs nothing of the checkout, so one that cannot be read only gives no evidence.
            let view = clone::view(&self.home, &repository, checkout).ok();
            let started_in = here.strip_prefix(checkout.agents_root()).unwrap_or(Path::new(""));
            composer.ensure_from_root(
                &work,
                view.as_ref(),
                &path::escape(started_in.as_os_str().as_encoded_bytes()),
            )?;
            let version = composer
                .version(&change_set, work)?
                .ok_or_else(|| Code::NothingToPublish.because("The patch changes nothing."))?;
            if change_set_id.is_none()
                && let Some(duplicate) = self.find_pending_duplicate(&repository, &version)?
            {
                return self.repeat(call, &duplicate);
            }
            let to = composer.default_destination(&change_set)?;
            self.record(call, change_set, Some(version), Some(to))
        })
    }

    /// Finds a change set with no checkout, whose pending card has the same tree and message.
    fn find_pending_duplicate(
        &self,
        repository: &Repository,
        version: &Version,
    ) -> Result<Option<ChangeSet>> {
        let journal = &self.home.journal;
        for proposal in journal.unfinished_of(repository.id)? {
            let pending_version = journal.version_of(&proposal)?;
            let change_set = journal.get::<ChangeSet>(&proposal.change_set_id)?;
            let is_pending_publication = proposal.is_pending() && proposal.publication().is_some();
            if is_pending_publication
                && change_set.checkout_id().is_none()
                && (pending_version.tree, &pending_version.message) == (version.tree, &version.message)
            {
                return Ok(Some(change_set));
            }
        }
        Ok(None)
    }

    fn import(&self, import: ImportCall, change: impl FnOnce(&mut Draft) -> Result<()>) -> Result<Answer> {
        let ImportCall { change_set_id, expected_version, input: mut arguments, redacted, .. } = import;
        let message = Message::new(import.message)?;
        if expected_version.is_some_and(|number| number == 0 || change_set_id.is_none()) {
            return Err(Code::InvalidArgument
                .because("expected_change_set_version starts at 1, and needs change_set_id."));
        }
        let repository = self.repository(import.repository_id, Access::Propose)?;
        let key = Key::new(repository.id, import.tool, import.idempotency_key, &arguments)?;
        arguments[redacted.0] = redacted.1;

        self.once(&repository, Some(key), arguments, |call| {
            let change_set = match change_set_id {
                Some(id) => self.writable_change_set(&repository, id, self.checkout_in(&repository))?,
                None => ChangeSet::new(&repository, ChangeSetSource::Import),
            };
            expected_version
                .iter()
                .try_for_each(|expected| recheck::ensure_version(*expected, change_set.version))?;
            call.composer.ensure_idle(&change_set)?;
            let work = call.composer.import(&change_set, message.clone(), &self.name, change)?;
            if Policy::parse(&repository.policy)?.imports == ImportRule::Ask {
                let Call { composer, key, arguments, .. } = call;
                let card = composer.import_card(&change_set, work)?;
                let keyed = key.map(|key| key.answered(card.version_key(), Some(card.id)));
                composer.record_import_card(&change_set, &card, arguments, keyed)?;
                return self.answer((card.version_key(), Some(card.id)));
            }
            match call.composer.version(&change_set, work)? {
                version if is_repeat(&call.composer, &change_set, version.as_ref(), &message)? => {
                    self.repeat(call, &change_set)
                }
                Some(version) => self.record(call, change_set, Some(version), None),
                None => Err(Code::NothingToPublish.because("These files already have this content.")),
            }
        })
    }
}

/// Fails if the import is too large. Each entry is a path, and the texts that were sent for it.
fn ensure_within_limits(name: &str, entries: Vec<(&str, Vec<&str>)>) -> Result<()> {
    if !(1..=MAX_IMPORT_FILES).contains(&entries.len()) {
        return Err(Code::InvalidArgument
            .because(format!("{name} must hold 1 to 20 {name}, not {}.", entries.len()))
            .hint("Send more in further calls, each with the first one's change_set_id."));
    }
    let too_long = |text: &&str| text.chars().count() > MAX_FILE_CHARACTERS;
    if let Some((path, _)) = entries.iter().find(|(_, texts)| texts.iter().any(too_long)) {
        return Err(Code::InvalidArgument
            .because(format!("{} has more than 100,000 characters.", text::quoted(path)))
            .hint("Write it in a checkout and use publish_changes."));
    }
    let bytes: usize = entries.iter().flat_map(|(_, texts)| texts).map(|text| text.len()).sum();
    if bytes > MAX_IMPORT_BYTES {
        return Err(Code::ImportTooLarge
            .because(format!("The import has {bytes} bytes of UTF-8; the limit is 200,000.")));
    }
    Ok(())
}
