//! What git says when it cannot read a part of a checkout, turned into the name of that part.

use std::{fs::File, io::ErrorKind, path::Path, sync::LazyLock};

use countersign_model::{Code, Error, path, regexes, text};
use countersign_system::os;
use regex::bytes::Regex;

use crate::failure;

/// The folders that `git ls-files` passed over, each with its closing slash. One that has vanished is
/// not among them.
pub(super) fn unopened_folders(said: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    static WARNING: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile_bytes(r"(?ms-u)^warning: could not open directory '(.*?)': ([^\n']*)$")
    });
    let is_gone = |why: &[u8]| why == b"No such file or directory" || why == b"Not a directory";
    WARNING.captures_iter(said).filter(move |found| !is_gone(&found[2])).map(|found| found[1].to_vec())
}

/// The tracked files that `git diff-files` could not look at.
pub(super) fn unseen_files(said: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = said.split(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"warning: "));
    lines.filter_map(|line| line.strip_suffix(b": Permission denied"))
}

/// The folder above `name` that may not be entered, if there is one, with its closing slash.
pub(super) fn closed_folder(root: &Path, name: &[u8]) -> Option<Vec<u8>> {
    let mut folders = memchr::memchr_iter(b'/', name).map(|slash| &name[..=slash]);
    let is_closed = |folder: &&[u8]| {
        let inside = root.join(os::path_from_bytes(folder)).join(".").metadata();
        inside.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    };
    folders.find(is_closed).map(<[u8]>::to_vec)
}

/// The error for a file that is there and cannot be read.
pub(super) fn unreadable_file(root: &Path, name: &[u8]) -> Option<Error> {
    let file = root.join(os::path_from_bytes(name));
    let kind = file.symlink_metadata().ok()?.file_type();
    let why = if kind.is_file() {
        File::open(file).err().filter(|error| error.kind() != ErrorKind::NotFound)?.kind().to_string()
    } else if kind.is_dir() || kind.is_symlink() {
        return None;
    } else {
        "it is a pipe, a socket or a device".to_owned()
    };
    let message = format!("{} cannot be read: {why}.", text::quoted(&path::escape(name)));
    Some(Code::Io.because(message).hint("Make it readable, have git ignore it, or propose other paths only."))
}

/// Whether git failed on a file that another program removed or rewrote under it.
pub(super) fn is_race(said: &str) -> bool {
    ["fatal: Unable to process path ", "confused by unstable object source"]
        .iter()
        .any(|it| said.contains(it))
        && ["No such file or directory", "short read", "unstable"].iter().any(|it| said.contains(it))
}

/// A name that git passed over. Where `git add` fails, `update-index` only warns.
pub(super) fn refused_name(said: &str) -> Option<Error> {
    let path = said.lines().find_map(|line| line.strip_prefix("Ignoring path "))?;
    let message = format!("Git refuses to store a file named {}.", text::quoted(path));
    Some(Code::InvalidPath.because(message).hint("Rename it, or have git ignore it."))
}

/// The error for a command that failed while it read the checkout's files.
pub(super) fn explain(said: &str) -> Error {
    let logged = failure::from_stderr("Reading the checkout", said);
    let fatal = said.lines().rev().find_map(|line| line.strip_prefix("fatal: ")).unwrap_or_default();
    if let Some((path, filter)) =
        fatal.strip_suffix("' failed").and_then(|it| it.split_once(": clean filter '"))
    {
        Code::PolicyBlocked
            .because(format!("The git filter {} failed on {}.", text::quoted(filter), text::quoted(path)))
            .hint("Ask the owner to check that the filter is installed, and that the clone is unlocked.")
    } else if fatal.starts_with("BOM is ") || fatal.starts_with("failed to encode ") {
        Code::InvalidArgument
            .because(format!("A file does not match its working-tree-encoding: {}.", text::one_line(fatal)))
            .hint("Save it in the encoding that .gitattributes names.")
    } else if let Some(path) = fatal.strip_prefix("Unable to process path ")
        && logged.code == Code::GitFailed
    {
        Code::Io
            .because(format!("{} could not be read. Another program may be changing it.", text::quoted(path)))
            .hint("Try again, or have git ignore it.")
    } else {
        logged
    }
}
