//! Plans an edit to one of a client's files, and saves it with the file's own encoding and line endings.

use std::{
    fs, io,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use countersign_model::{Code, Error, Result};
use serde::Serialize;
use similar::{Algorithm, ChangeTag, capture_diff_slices};
use specta::Type;
use tempfile::NamedTempFile;

/// The edited text, or what is wrong with the original and where.
pub(super) type EditResult = std::result::Result<String, String>;

const BOM: &str = "\u{feff}";

#[derive(Debug, Serialize, Type)]
pub struct FileEdit {
    pub path: PathBuf,
    pub exists: bool,
    /// Only the lines that change: their neighbours may hold other servers' tokens.
    pub lines: Vec<EditedLine>,
    #[serde(skip)]
    content: String,
}

#[derive(Debug, Serialize, Type)]
pub struct EditedLine {
    pub added: bool,
    pub text: String,
}

impl FileEdit {
    /// Plans an edit without writing it. `edit` gets the text with no BOM and with LF line endings.
    pub(super) fn plan(path: PathBuf, edit: impl FnOnce(&str) -> EditResult) -> Result<Self> {
        let saved = match fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => None,
            read => Some(read.map_err(|error| unusable(&path, &error.to_string()))?),
        };
        let whole = saved.as_deref().unwrap_or_default();
        let (bom, old) = whole.strip_prefix(BOM).map_or(("", whole), |rest| (BOM, rest));
        let new = edit(&old.replace("\r\n", "\n")).map_err(|reason| unusable(&path, &reason))?;
        let content = format!("{bom}{}", with_endings_of(old, &new));
        Ok(Self { path, exists: saved.is_some(), lines: changed_lines(old, &new), content })
    }

    /// Whether nothing is left in the file, so that it is deleted. A link stays, since the owner made it.
    fn deletes(&self) -> bool {
        let rest: String = self.content.trim_start_matches(BOM).split_whitespace().collect();
        self.exists && matches!(&*rest, "" | "{}") && !self.path.is_symlink()
    }

    pub(super) fn ensure_writable(&self) -> Result<()> {
        match fs::metadata(&self.path) {
            Ok(file) if file.permissions().readonly() => Err(self.unwritable("it is read-only")),
            _ => Ok(()),
        }
    }

    /// Replaces the file atomically, so a client that reads it meanwhile finds the whole old file or the
    /// whole new one.
    pub(super) fn save(&self) -> Result<()> {
        let replace = || -> io::Result<()> {
            if self.deletes() {
                return fs::remove_file(&self.path);
            }
            let real = resolve_links(&self.path);
            let folder = real.parent().ok_or(ErrorKind::IsADirectory)?;
            fs::create_dir_all(folder)?;
            let mut new = NamedTempFile::new_in(folder)?;
            new.write_all(self.content.as_bytes())?;
            if self.exists {
                new.as_file().set_permissions(fs::metadata(&real)?.permissions())?;
            }
            new.as_file().sync_all()?;
            Ok(new.persist(real).map(drop)?)
        };
        replace().map_err(|error| self.unwritable(&error.kind().to_string()))
    }

    fn unwritable(&self, reason: &str) -> Error {
        Code::Io
            .because(format!("{} cannot be written: {reason}.", self.path.display()))
            .hint("Make it writable, or copy the lines that `countersign connect --dry-run` shows.")
    }
}

fn unusable(path: &Path, reason: &str) -> Error {
    Code::InvalidSettings
        .because(format!("{} cannot be used: {}.", path.display(), reason.trim_end_matches('.')))
        .hint("Correct the file and try again. Nothing was changed.")
}

/// Follows symbolic links. The last may name a file that does not exist yet. A loop of links has already
/// failed the read.
fn resolve_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(link.parent()?.join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(64).last().unwrap_or_default()
}

/// Restores the line endings of `old`: each unchanged line keeps its own, and new lines get that of the first
/// line.
fn with_endings_of(old: &str, new: &str) -> String {
    let crlf: Vec<bool> = old.split_inclusive('\n').map(|line| line.ends_with("\r\n")).collect();
    let (before, after): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let mut endings = vec![crlf.first() == Some(&true); after.len()];
    let ended = old.matches('\n').count();
    for step in capture_diff_slices(Algorithm::Myers, &before, &after) {
        for kept in step.iter_changes(&before, &after) {
            if let (Some(from), Some(to)) = (kept.old_index().filter(|from| *from < ended), kept.new_index())
            {
                endings[to] = crlf[from];
            }
        }
    }
    let lines = new.split_inclusive('\n').zip(endings);
    lines.map(|(line, crlf)| if crlf { line.replace('\n', "\r\n") } else { line.to_owned() }).collect()
}

/// Returns the added and removed lines. A line that only gains a comma belongs to another entry, so it is not
/// shown.
fn changed_lines(old: &str, new: &str) -> Vec<EditedLine> {
    let (before, after): (Vec<_>, Vec<_>) = (old.lines().collect(), new.lines().collect());
    let without_commas = |lines: &[&str]| lines.iter().map(|line| line.replace(',', "")).collect::<Vec<_>>();
    let steps = capture_diff_slices(Algorithm::Myers, &without_commas(&before), &without_commas(&after));
    let changes = steps.iter().flat_map(|step| step.iter_changes(&before, &after));
    changes
        .filter(|change| change.tag() != ChangeTag::Equal)
        .map(|change| EditedLine {
            added: change.tag() == ChangeTag::Insert,
            text: change.value().to_owned(),
        })
        .collect()
}
