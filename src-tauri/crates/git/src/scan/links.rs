//! Entries that point elsewhere: symbolic links and submodules.

use countersign_model::{
    ObjectId, Result,
    file::{Entry, FileChange, Mode},
    finding::{Finding, Rule},
    path, text,
};

use crate::store::Store;

/// The most links that are followed in one path, as on Linux.
const MAX_LINKS: usize = 40;
/// No system follows a link with a longer target.
const MAX_TARGET_BYTES: usize = 4096;

pub fn finding(store: &Store, tree: ObjectId, file: &FileChange) -> Result<Option<Finding>> {
    let commit = |side: Option<Entry>| side.filter(|it| it.mode == Mode::Submodule).map(|it| it.id.short());
    let (rule, message) = match (commit(file.old), commit(file.new), file.new) {
        (.., Some(Entry { id, mode: Mode::Symlink })) if escapes(store, tree, &file.path)? => {
            let target = text::quoted(&path::escape(&store.blob(id)?));
            (Rule::Symlink, format!("This link leads out of the repository's files, to {target}."))
        }
        (Some(old), Some(new), _) if old == new => (Rule::Submodule, "This submodule changes place.".into()),
        (Some(old), Some(new), _) => (
            Rule::Submodule,
            format!("This submodule moves from {old} to {new}, which the diff cannot show."),
        ),
        (None, Some(new), _) => {
            (Rule::Submodule, format!("This adds a submodule at {new}, whose files the diff cannot show."))
        }
        (Some(_), None, _) => (Rule::Submodule, "This submodule is removed.".into()),
        (None, None, _) => return Ok(None),
    };
    Ok(Some(Finding::in_file(rule, file, message)))
}

/// Whether a link leads out of the repository's files. It resolves the path as a checkout would, since a link
/// can escape by way of another that stays inside.
fn escapes(store: &Store, tree: ObjectId, link: &str) -> Result<bool> {
    let components = |path: &str| path.rsplit('/').map(str::to_owned).collect::<Vec<_>>();
    let mut remaining = components(link);
    let mut resolved = Vec::new();
    let mut followed = 0;
    while let Some(component) = remaining.pop() {
        match component.as_str() {
            "" | "." => {}
            ".." if resolved.pop().is_none() => return Ok(true),
            ".." => {}
            _ if component.eq_ignore_ascii_case(".git") => return Ok(true),
            _ => {
                resolved.push(component);
                let Some(Entry { id, mode: Mode::Symlink }) = store.entry(tree, &resolved.join("/"))? else {
                    continue;
                };
                followed += 1;
                if followed > MAX_LINKS || store.size(id)? > MAX_TARGET_BYTES {
                    return Ok(false);
                }
                let target = store.blob(id)?;
                // A checkout ends the target at its first NUL.
                let target = path::escape(target.split(|byte| *byte == 0).next().unwrap_or_default());
                if target.starts_with('/') {
                    return Ok(true);
                }
                resolved.pop();
                remaining.extend(components(&target));
            }
        }
    }
    Ok(false)
}
