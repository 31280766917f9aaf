//! Reads a small text file named on the command line.

use std::{fs::File, io::Read, path::Path};

use countersign_model::{Code, Result, policy::MAX_BYTES, text};

/// Reads a UTF-8 file of at most `MAX_BYTES`. `noun` names the file in error messages, and `code` is the
/// error code for invalid content.
pub fn read(file: &Path, noun: &str, code: Code) -> Result<String> {
    let invalid = |code: Code, problem: &str, hint: &str| {
        code.because(format!("The {noun} file {} {problem}.", text::quoted(&file.to_string_lossy())))
            .hint(format!("{hint} The earlier {noun} is still in force."))
    };
    let mut bytes = Vec::new();
    File::open(file).and_then(|opened| opened.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| invalid(Code::InvalidArgument, &format!("cannot be read: {error}"), "Check the path."),
    )?;
    if bytes.len() > MAX_BYTES {
        return Err(invalid(code, "is larger than 256 KiB", "Shorten it."));
    }
    String::from_utf8(bytes).map_err(|_| invalid(code, "is not UTF-8", "Save it as UTF-8 text."))
}
