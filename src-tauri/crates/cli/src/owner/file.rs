//! Reads a text file named on the command line.

use std::{fs::File, io::Read, path::Path};

use countersign_engine::compose::MAX_EDITED_BYTES;
use countersign_model::{Code, Result, policy::MAX_BYTES, text};

/// Reads a small file that holds a setting. `noun` names the file in error messages, and `code` is the error code
/// for invalid content.
pub fn read(file: &Path, noun: &str, code: Code) -> Result<String> {
    read_up_to(MAX_BYTES, file, noun, code).map_err(|error| {
        let hint = format!("{} The earlier {noun} is still in force.", error.hint);
        error.hint(hint)
    })
}

/// Reads the owner's text of a file on a card.
pub fn read_edit(file: &Path) -> Result<String> {
    read_up_to(MAX_EDITED_BYTES, file, "edited", Code::InvalidArgument)
}

fn read_up_to(max_bytes: usize, file: &Path, noun: &str, code: Code) -> Result<String> {
    let invalid = |code: Code, problem: &str, hint: &str| {
        code.because(format!("The {noun} file {} {problem}.", text::quoted(&file.to_string_lossy())))
            .hint(hint)
    };
    let mut bytes = Vec::new();
    File::open(file).and_then(|opened| opened.take(max_bytes as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| invalid(Code::InvalidArgument, &format!("cannot be read: {error}"), "Check the path."),
    )?;
    if bytes.len() > max_bytes {
        return Err(invalid(code, &format!("is larger than {} KiB", max_bytes >> 10), "Shorten it."));
    }
    String::from_utf8(bytes).map_err(|_| invalid(code, "is not UTF-8", "Save it as UTF-8 text."))
}
