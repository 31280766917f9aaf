//! The rotating log file, which holds no secrets.

use std::{
    env, fmt, io,
    io::Write,
    panic,
    path::{Path, PathBuf},
    process,
    sync::Mutex,
};

use countersign_model::secret;
use tracing::level_filters::LevelFilter;
use tracing_appender::rolling::{RollingFileAppender, Rotation};
use tracing_subscriber::{
    filter::Targets,
    fmt::{
        format::Writer,
        time::{FormatTime, SystemTime},
    },
    layer::SubscriberExt,
};

use crate::os;

const DAYS_KEPT: usize = 7;

/// The variable that sets the level: `error`, `warn`, `info`, `debug`, `trace` or `off`.
const LEVEL_VARIABLE: &str = "COUNTERSIGN_LOG";

pub fn folder(home: &Path) -> PathBuf {
    home.join("logs")
}

/// Starts logging to the home, and logs every panic.
///
/// A home that cannot be written gets no log. Opening it reports that to whoever asked for the work.
pub fn start(home: &Path) {
    let folder = folder(home);
    if os::create_private_folder(home).and_then(|()| os::create_private_folder(&folder)).is_err() {
        return;
    }
    let file = RollingFileAppender::builder()
        .rotation(Rotation::DAILY)
        .filename_prefix("countersign")
        .filename_suffix("log")
        .max_log_files(DAYS_KEPT)
        .build(folder);
    let Ok(file) = file else { return };

    let setting = env::var(LEVEL_VARIABLE).ok().filter(|value| !value.trim().is_empty());
    let level = setting.as_ref().map_or(Ok(LevelFilter::INFO), |value| value.trim().parse());
    // Libraries log whole requests and messages at their lower levels, and those can hold a token.
    let filter = Targets::new()
        .with_default(LevelFilter::WARN)
        .with_target("countersign", level.clone().unwrap_or(LevelFilter::INFO));
    let format = tracing_subscriber::fmt::layer()
        .with_timer(TimeAndProcess)
        .with_target(false)
        .with_writer(Mutex::new(Redacting(file)));
    // It fails only if this process has a log already.
    let _ = tracing::subscriber::set_global_default(tracing_subscriber::registry().with(format).with(filter));
    if let Err(error) = level {
        tracing::warn!(setting, %error, "{LEVEL_VARIABLE} is not a level, so info is used");
    }

    let print_panic = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let location = info.location().map(tracing::field::display);
        tracing::error!(location, panic = info.payload_as_str(), "panicked");
        print_panic(info);
    }));
}

/// Starts each line with the time, the version and the process id, since all processes share one file.
struct TimeAndProcess;

impl FormatTime for TimeAndProcess {
    fn format_time(&self, line: &mut Writer<'_>) -> fmt::Result {
        SystemTime.format_time(line)?;
        write!(line, " v{} pid={}", env!("CARGO_PKG_VERSION"), process::id())
    }
}

/// A writer that masks secrets. The subscriber writes each record whole, so a secret never spans two writes.
struct Redacting<W>(W);

impl<W: Write> Write for Redacting<W> {
    fn write(&mut self, record: &[u8]) -> io::Result<usize> {
        self.0.write_all(secret::mask(&String::from_utf8_lossy(record)).as_bytes())?;
        Ok(record.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn secrets_never_reach_the_file() {
        secret::conceal("s3cr3t-value");
        let mut file = Redacting(Vec::new());
        file.write_all(b"sent s3cr3t-value twice").unwrap();
        assert_eq!(String::from_utf8(file.0).unwrap(), "sent [redacted] twice");
    }
}
