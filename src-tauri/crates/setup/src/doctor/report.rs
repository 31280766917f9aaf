//! One file that a user can attach to a bug report.

use std::{env::consts, fs, fs::File, io::Write, path::Path};

use countersign_model::{Code, Result, Time, secret};
use countersign_system::log;

/// How much of the end of the log a report holds. GitHub takes an attachment of up to 25 MB.
const LOG_BYTES: usize = 4 << 20;

/// Writes the version, the `diagnoses` and the recent log, with secrets masked. It never replaces a file.
pub fn write_report(home: &Path, diagnoses: &str, file: &Path) -> Result<()> {
    let version = env!("CARGO_PKG_VERSION");
    let heading = format!("Countersign {version} on {} {}, {}", consts::OS, consts::ARCH, Time::now());
    let report =
        format!("{heading}\n\n== Doctor\n{}\n== Log\n{}", secret::mask(diagnoses), recent_log(home)?);

    let written = File::create_new(file).and_then(|mut file| file.write_all(report.as_bytes()));
    written.map_err(|error| {
        Code::Io
            .because(format!("The report could not be written to {}: {error}.", file.display()))
            .hint("Give --report the name of a new file, in a folder that you can write.")
    })
}

/// Returns the last whole lines of the log, which was masked as it was written.
fn recent_log(home: &Path) -> Result<String> {
    let days = fs::read_dir(log::folder(home)).into_iter().flatten().flatten();
    let mut days: Vec<_> = days.map(|entry| entry.path()).collect();
    // Each name ends in its date.
    days.sort();
    let mut lines = Vec::new();
    while lines.len() < LOG_BYTES
        && let Some(day) = days.pop()
    {
        lines.splice(..0, fs::read(day)?);
    }
    let lines = String::from_utf8_lossy(&lines);
    let start = lines.floor_char_boundary(lines.len().saturating_sub(LOG_BYTES));
    let line_start = lines[..start].rfind('\n').map_or(0, |end| end + 1);
    Ok(lines[line_start..].to_owned())
}
