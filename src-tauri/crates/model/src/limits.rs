//! Size limits of a version. Anything larger is probably a build folder or a data set, proposed by accident.

use crate::{Code, Result, text};

pub const MAX_FILES: usize = 50_000;
/// The largest file allowed. GitHub refuses a push with a larger one.
pub const MAX_FILE_BYTES: u64 = 100 << 20;
pub const MAX_VERSION_BYTES: u64 = 1 << 30;

/// Fails if there are too many files, or they are too large. Takes each changed path with its new size.
pub fn ensure_within(files: impl IntoIterator<Item = (impl AsRef<str>, u64)>) -> Result<()> {
    let files: Vec<_> = files.into_iter().collect();
    if files.len() > MAX_FILES {
        let count = files.len();
        let example = text::quoted(files[count / 2].0.as_ref());
        return Err(Code::LimitExceeded
            .because(format!("This changes {count} files, such as {example}. The limit is 50,000.")));
    }
    ensure_sizes(files)
}

/// Like [`ensure_within`], without the limit on the number of files.
pub fn ensure_sizes(files: impl IntoIterator<Item = (impl AsRef<str>, u64)>) -> Result<()> {
    let files: Vec<_> = files.into_iter().collect();
    let Some((largest, bytes)) = files.iter().max_by_key(|(_, bytes)| *bytes) else { return Ok(()) };
    let largest = text::quoted(largest.as_ref());
    if *bytes > MAX_FILE_BYTES {
        return Err(
            Code::LimitExceeded.because(format!("{largest} has {bytes} bytes. The limit is 100 MiB a file."))
        );
    }
    match files.iter().map(|(_, bytes)| bytes).sum::<u64>() {
        ..=MAX_VERSION_BYTES => Ok(()),
        total => Err(Code::LimitExceeded.because(format!(
            "The changed files have {total} bytes in all, and {largest} is the largest. The limit is 1 GiB a version."
        ))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_limit_is_itself_allowed() {
        let rest = MAX_VERSION_BYTES - 10 * MAX_FILE_BYTES;
        for over in [0, 1] {
            let version = [vec![("a", MAX_FILE_BYTES); 10], vec![("b", rest + over)]].concat();
            for files in
                [vec![("a", 0); MAX_FILES + over as usize], vec![("a", MAX_FILE_BYTES + over)], version]
            {
                assert_eq!(ensure_within(files).is_ok(), over == 0);
            }
        }
    }
}
