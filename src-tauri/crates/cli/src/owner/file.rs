//! Reading a small text file that the owner names.

use std::{fs::File, io::Read, path::Path};

use countersign_model::{Code, Result, policy::MAX_BYTES, text};

/// `noun` says what the file is, and `code` is for content that cannot be one.
pub fn read(file: &Path, noun: &str, code: Code) -> Result<String> {
    let refused = |code: Code, why: &str, next: &str| {
        code.because(format!("The {noun} file {} {why}.", text::quoted(&file.to_string_lossy())))
            .hint(format!("{next} The earlier {noun} is still in force."))
    };
    let mut bytes = Vec::new();
    File::open(file).and_then(|opened| opened.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| refused(Code::InvalidArgument, &format!("cannot be read: {error}"), "Check the path."),
    )?;
    if bytes.len() > MAX_BYTES {
        return Err(refused(code, "is larger than 256 KiB", "Shorten it."));
    }
    String::from_utf8(bytes).map_err(|_| refused(code, "is not UTF-8", "Save it as UTF-8 text."))
}
