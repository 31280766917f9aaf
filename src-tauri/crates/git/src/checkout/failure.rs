//! Parses git's errors about unreadable parts of a checkout, to name the file or folder at fault.

use std::{fs::File, io::ErrorKind, path::Path, sync::LazyLock};

use countersign_model::{Code, Error, path, regexes, text};
use countersign_system::os;
use regex::bytes::Regex;

use crate::failure;

/// Returns the folders that `git ls-files` could not open, each with a trailing slash. Folders that no longer
/// exist are left out.
pub(super) fn unopened_folders(stderr: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    static WARNING: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile_bytes(r"(?ms-u)^warning: could not open directory '(.*?)': ([^\n']*)$")
    });
    let is_gone = |reason: &[u8]| reason == b"No such file or directory" || reason == b"Not a directory";
    WARNING.captures_iter(stderr).filter(move |found| !is_gone(&found[2])).map(|found| found[1].to_vec())
}

/// Returns the tracked files that `git diff-files` had no permission to read.
pub(super) fn inaccessible_files(stderr: &[u8]) -> impl Iterator<Item = &[u8]> {
    let lines = stderr.split(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"warning: "));
    lines.filter_map(|line| line.strip_suffix(b": Permission denied"))
}

/// Returns the outermost folder above `name` that cannot be entered, with a trailing slash.
pub(super) fn inaccessible_folder(root: &Path, name: &[u8]) -> Option<Vec<u8>> {
    let mut folders = memchr::memchr_iter(b'/', name).map(|slash| &name[..=slash]);
    let is_inaccessible = |folder: &&[u8]| {
        let inside = root.join(os::path_from_bytes(folder)).join(".").metadata();
        inside.is_err_and(|error| error.kind() == ErrorKind::PermissionDenied)
    };
    folders.find(is_inaccessible).map(<[u8]>::to_vec)
}

/// Returns an error if the file exists and cannot be read.
pub(super) fn unreadable_file(root: &Path, name: &[u8]) -> Option<Error> {
    let file = root.join(os::path_from_bytes(name));
    let kind = file.symlink_metadata().ok()?.file_type();
    let reason = if kind.is_file() {
        File::open(file).err().filter(|error| error.kind() != ErrorKind::NotFound)?.kind().to_string()
    } else if kind.is_dir() || kind.is_symlink() {
        return None;
    } else {
        "it is a pipe, a socket or a device".to_owned()
    };
    let message = format!("{} cannot be read: {reason}.", text::quoted(&path::escape(name)));
    Some(Code::Io.because(message).hint("Make it readable, have git ignore it, or propose other paths only."))
}

/// Whether git failed on a file that another program removed or rewrote under it.
pub(super) fn is_race(stderr: &str) -> bool {
    ["fatal: Unable to process path ", "confused by unstable object source"]
        .iter()
        .any(|it| stderr.contains(it))
        && ["No such file or directory", "short read", "unstable"].iter().any(|it| stderr.contains(it))
}

/// Returns an error if git skipped a file because of its name. Where `git add` fails, `update-index` only
/// warns.
pub(super) fn refused_name(stderr: &str) -> Option<Error> {
    let path = stderr.lines().find_map(|line| line.strip_prefix("Ignoring path "))?;
    let message = format!("Git refuses to store a file named {}.", text::quoted(path));
    Some(Code::InvalidPath.because(message).hint("Rename it, or have git ignore it."))
}

/// Builds the error for a command that failed while it read the checkout's files.
pub(super) fn explain(stderr: &str) -> Error {
    let generic = failure::from_stderr("Reading the checkout", stderr);
    let fatal = stderr.lines().rev().find_map(|line| line.strip_prefix("fatal: ")).unwrap_or_default();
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
        && generic.code == Code::GitFailed
    {
        Code::Io
            .because(format!("{} could not be read. Another program may be changing it.", text::quoted(path)))
            .hint("Try again, or have git ignore it.")
    } else {
        generic
    }
}
