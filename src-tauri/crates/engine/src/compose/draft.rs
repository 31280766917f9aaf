//! A tree that an agent changes by naming paths, with no checkout. No path can leave the tree, pass
//! through a link, or have a name that some file system takes for another's.

use std::collections::{BTreeSet, HashMap};

use countersign_git::{checkout::attributes, diff, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Code, Error, ObjectId, Result,
    file::{Entry, Mode},
    path,
    path::RepoPath,
    text,
};

use super::edit::{Edit, Operation};

const SUBMODULE_HINT: &str = "A submodule is another repository. Propose its files there.";

pub struct ImportedFile<'a> {
    pub path: RepoPath,
    pub content: &'a str,
}

pub struct Draft<'a> {
    pub(super) home: &'a Home,
    pub(super) store: &'a Store,
    /// The commit that it started from.
    pub(super) onto: ObjectId,
    pub(super) tree: ObjectId,
    /// The paths that have been given content.
    pub(super) written: BTreeSet<String>,
}

impl Draft<'_> {
    /// Writes whole text files.
    pub fn write(&mut self, files: &[ImportedFile]) -> Result<()> {
        let entry = |file: &ImportedFile| {
            let mode = self.text_mode(&file.path)?;
            self.ensure_no_escapes(file)?;
            Ok((file.path.clone(), Some(Entry { id: self.store.write_blob(file.content.as_bytes())?, mode })))
        };
        self.set(&files.iter().map(entry).collect::<Result<Vec<_>>>()?)
    }

    /// Applies the edits in order. Each `expected_digest` is of the file as it was before the first edit,
    /// since the agent cannot know what one of its edits hashes to.
    pub fn edit(&mut self, edits: &[Edit]) -> Result<()> {
        let mut original_digests = HashMap::new();
        for edit in edits {
            let (path, expected): (RepoPath, _) = (edit.path.parse()?, edit.expected_digest.trim());
            let stale =
                |how: &str| Code::StaleFile.because(format!("{} {how}.", text::quoted(path.as_str())));
            let file = self.entry_at(&path)?.ok_or_else(|| stale("does not exist"))?;
            let digest = *original_digests.entry(path.to_string()).or_insert(file.id);
            if !digest.to_string().eq_ignore_ascii_case(expected) {
                return Err(stale("has changed since that digest was taken"));
            }
            let with_mode = |mode| self.text_mode(&path).map(|_| Some(Entry { mode, ..file }));
            let new = match edit.operation()? {
                Operation::Delete => None,
                Operation::SetExecutable => with_mode(Mode::Executable)?,
                Operation::ClearExecutable => with_mode(Mode::File)?,
                Operation::Replace { old, new } => {
                    let mode = self.text_mode(&path)?;
                    let content = replace_once(&path, &self.store.blob(file.id)?, old, new)?;
                    Some(Entry { id: self.store.write_blob(content.as_bytes())?, mode })
                }
                Operation::Move { to } => {
                    self.set(&[(path, None)])?;
                    let to: RepoPath = to.parse()?;
                    if self.entry_at(&to)?.is_some() {
                        return Err(to.refused("exists already"));
                    }
                    original_digests.insert(to.to_string(), digest);
                    self.set(&[(to, Some(file))])?;
                    continue;
                }
            };
            self.set(&[(path, new)])?;
        }
        Ok(())
    }

    /// Replays the changes between two trees. Each file that they touch must still be as it was in the first.
    pub fn repeat(&mut self, from: ObjectId, to: ObjectId) -> Result<()> {
        let mut changes = Vec::new();
        for path in diff::changed_paths(self.store, from, to)? {
            let file = |tree| {
                Ok::<_, Error>(self.store.entry(tree, &path)?.filter(|entry| entry.mode != Mode::Folder))
            };
            if file(self.tree)? != file(from)? {
                return Err(Code::StaleFile
                    .because(format!(
                        "{} has changed in the change set since this was proposed.",
                        text::quoted(&path)
                    ))
                    .hint("Reject this card. The agent can send the file again."));
            }
            if str::from_utf8(&path::unescape(&path)).is_err() {
                return Err(Code::InvalidPath
                    .because(format!("The path {} is not UTF-8.", text::quoted(&path)))
                    .hint("Change that file in a checkout, and use publish_changes."));
            }
            changes.push((path.parse::<RepoPath>()?, file(to)?));
        }
        // Removals go first, so that a folder can take the place of a file.
        let (removed, written): (Vec<_>, Vec<_>) = changes.into_iter().partition(|(_, new)| new.is_none());
        self.set(&removed)?;
        written.iter().try_for_each(|(path, _)| self.entry_at(path).map(drop))?;
        self.set(&written)
    }

    /// Fails if a written path needs a git filter. Text arrives as it would stand in a checkout, and no
    /// filter runs on it here. Stored raw, it would be plaintext where encryption was meant.
    pub(super) fn ensure_unfiltered(&self) -> Result<()> {
        for tree in [self.onto, self.tree] {
            if let Some((path, filter)) =
                attributes::first_filtered(self.home, self.store, tree, &self.written)?
            {
                return Err(Code::PolicyBlocked
                    .because(format!(
                        "{} needs the git filter {}, which runs only on a checkout.",
                        text::quoted(&path),
                        text::quoted(&filter)
                    ))
                    .hint("Write that file in a checkout, and use publish_changes."));
            }
        }
        Ok(())
    }

    fn set(&mut self, changes: &[(RepoPath, Option<Entry>)]) -> Result<()> {
        let written = || changes.iter().filter(|(_, entry)| entry.is_some()).map(|(path, _)| path);
        ensure_no_collisions(written())?;
        let edits: Vec<_> = changes.iter().map(|(path, entry)| (path.as_str(), *entry)).collect();
        self.tree = self.store.edited(self.tree, &edits)?;
        self.written.extend(written().map(RepoPath::to_string));
        Ok(())
    }

    /// Returns the mode that text written at `path` gets: that of the file it replaces.
    fn text_mode(&self, path: &RepoPath) -> Result<Mode> {
        match self.entry_at(path)? {
            None => Ok(Mode::File),
            Some(link @ Entry { mode: Mode::Symlink, .. }) => Err(self.symlink_error(path, "is", link)?),
            Some(Entry { mode: Mode::Submodule, .. }) => {
                Err(path.refused("is a submodule").hint(SUBMODULE_HINT))
            }
            Some(file) => Ok(file.mode),
        }
    }

    /// Builds the error for a path that meets a symlink. `how` is "is" or "passes through".
    fn symlink_error(&self, path: &RepoPath, how: &str, link: Entry) -> Result<Error> {
        let target = text::quoted(&path::escape(&self.store.blob(link.id)?));
        Ok(path.refused(&format!("{how} a symlink to {target}")).hint(format!(
            "Use the path that the link leads to: {target}, counted from the link's own folder. To replace the link \
             itself, first delete it with edit_files."
        )))
    }

    /// Fails if the content has byte escapes. A file that is not UTF-8 is read with escapes, which must not
    /// be written back as its text.
    fn ensure_no_escapes(&self, file: &ImportedFile) -> Result<()> {
        if str::from_utf8(&text::unescaped(file.content)).is_err()
            && let Some(old) = self.entry_at(&file.path)?
            && str::from_utf8(&self.store.blob(old.id)?).is_err()
        {
            return Err(Code::InvalidArgument
                .because(format!(
                    r"{} is not UTF-8, and escapes such as \xFC would be written as text in place of its bytes.",
                    text::quoted(file.path.as_str())
                ))
                .hint("Edit it in a checkout, and use publish_changes."));
        }
        Ok(())
    }

    /// Returns the entry at `path`, if any. Fails if no file may have that path.
    fn entry_at(&self, path: &RepoPath) -> Result<Option<Entry>> {
        let mut here = Entry { id: self.tree, mode: Mode::Folder };
        for name in path.as_str().split('/') {
            match here.mode {
                Mode::Folder => {}
                Mode::Symlink => return Err(self.symlink_error(path, "passes through", here)?),
                Mode::Submodule => return Err(path.refused("lies in a submodule").hint(SUBMODULE_HINT)),
                Mode::File | Mode::Executable => return Err(path.refused("passes through a file")),
            }
            let entries = self.store.entries(here.id)?;
            let Some((_, entry)) = entries.iter().find(|(known, _)| known == name) else {
                let folded = path::folded(name);
                let existing = entries.iter().find(|(known, _)| path::folded(known) == folded);
                return existing.map_or(Ok(None), |(existing, _)| {
                    Err(name_collision_error(path, "differs", name, existing))
                });
            };
            here = *entry;
        }
        if here.mode == Mode::Folder { Err(path.refused("is a folder")) } else { Ok(Some(here)) }
    }
}

/// Replaces the one occurrence of `old` with `new`. Models write line feeds, so in a file whose lines all end
/// in CRLF, a line feed stands for CRLF.
fn replace_once(path: &RepoPath, content: &[u8], old: &str, new: &str) -> Result<String> {
    let invalid = |why: &str, hint: &str| {
        Code::InvalidArgument.because(format!("{} {why}.", text::quoted(path.as_str()))).hint(hint)
    };
    let content = std::str::from_utf8(content)
        .map_err(|_| invalid("is not UTF-8 text", "Edit it in a checkout, and use publish_changes."))?;
    let crlf = content.contains("\r\n") && content.matches('\n').count() == content.matches("\r\n").count();
    let [old, new] = [old, new]
        .map(|text| if crlf { text.replace("\r\n", "\n").replace('\n', "\r\n") } else { text.to_owned() });
    match (content.find(&old), content.rfind(&old)) {
        (Some(first), Some(last)) if first == last => Ok(content.replacen(&old, &new, 1)),
        (Some(_), _) => Err(invalid("holds the old text more than once", "Give more of the text around it.")),
        (None, _) => Err(invalid(
            "does not hold the old text",
            "Copy it exactly from read_repository, white space included.",
        )),
    }
}

/// Builds the error for a path with a `name` that some file system cannot tell from `existing`.
fn name_collision_error(path: &RepoPath, differs: &str, name: &str, existing: &str) -> Error {
    let how = if name.to_lowercase() == existing.to_lowercase() {
        "letter case"
    } else {
        "its Unicode form (NFC or NFD)"
    };
    path.refused(&format!("{differs} from {} only in {how}", text::quoted(existing))).hint(format!(
        "A Mac takes both for one file. Choose another name, or write it exactly as {}.",
        existing.escape_default()
    ))
}

fn ensure_no_collisions<'a>(paths: impl Iterator<Item = &'a RepoPath>) -> Result<()> {
    let mut seen = HashMap::new();
    for given in paths {
        let path = given.as_str();
        let folders = path.match_indices('/').map(|(end, _)| (&path[..end], Mode::Folder));
        for (name, kind) in folders.chain([(path, Mode::File)]) {
            match seen.insert(path::folded(name), (name, kind)) {
                Some((existing, _)) if existing != name => {
                    return Err(name_collision_error(
                        given,
                        "collides with another path of this import: it differs",
                        name,
                        existing,
                    ));
                }
                Some((_, earlier)) if kind == Mode::File || earlier != kind => {
                    return Err(given.refused("collides with another path of this import"));
                }
                _ => {}
            }
        }
    }
    Ok(())
}
