//! What Countersign asks of a provider's CI.

use std::sync::LazyLock;

use countersign_model::{
    Error, ObjectId, Result,
    pull_request::{Ci, CiResult, CiState},
    regexes,
    repository::Hosted,
    secret, text,
};
use regex::Regex;

/// How much of a log is kept. It fits one page of a tool's result.
const LOG_LINES: usize = 60;
const LOG_CHARACTERS: usize = 3500;
const LINE_CHARACTERS: usize = 400;

/// A commit of a pull request.
pub struct CiSubject<'a> {
    /// The repository that the pull request leads into.
    pub on: &'a Hosted,
    pub number: u32,
    pub commit: ObjectId,
    /// The branch that it goes into, whose rules may require results.
    pub base: &'a str,
}

pub trait CiApi {
    /// Returns the newest result of each job.
    fn ci(&self, subject: &CiSubject) -> Ci;
    /// Downloads the end of a job's log. Returns `None` if the provider has none, or does not show it.
    fn raw_log(&self, subject: &CiSubject, result: &CiResult) -> Result<Option<Vec<u8>>>;

    /// Returns the last lines of a failed job's log, with their secrets masked.
    fn log(&self, subject: &CiSubject, result: &CiResult) -> Result<Option<String>> {
        Ok(self.raw_log(subject, result)?.map(|raw| last_lines(&String::from_utf8_lossy(&raw))))
    }
}

/// Builds a CI result from any provider's status word, as their words do not conflict. An unknown word never
/// counts as a pass.
pub(super) fn ci_result(name: String, status: &str, url: Option<String>) -> CiResult {
    let state = match status {
        "success" => CiState::Passed,
        "failure" | "failed" | "error" | "timed_out" | "cancelled" | "canceled" | "action_required"
        | "startup_failure" => CiState::Failed,
        "pending"
        | "queued"
        | "in_progress"
        | "waiting"
        | "requested"
        | "running"
        | "created"
        | "preparing"
        | "waiting_for_resource"
        | "scheduled"
        | "canceling"
        | "manual" => CiState::Running,
        "skipped" | "neutral" | "warning" => CiState::Skipped,
        _ => CiState::Unknown,
    };
    CiResult {
        url: url.filter(|url| url.starts_with("http")),
        ..CiResult::new(text::shortened(&name, 200), state)
    }
}

/// Combines the lists in which a provider keeps CI results, and keeps the last fetch error.
pub(super) fn collect_ci(commit: ObjectId, lists: impl IntoIterator<Item = Result<Vec<CiResult>>>) -> Ci {
    let mut results = Vec::new();
    let mut fetch_error = None::<Error>;
    for list in lists {
        match list {
            Ok(list) => results.extend(list),
            Err(error) => fetch_error = Some(error),
        }
    }
    Ci::new(commit, results, fetch_error)
}

/// Adds the results that the base requires and that nothing has reported, so that CI has not passed without them.
/// `required` gives their names or patterns, and is asked only if it could matter.
pub(super) fn with_required(
    ci: Ci,
    required: impl FnOnce() -> Result<Vec<String>>,
    matches: impl Fn(&str, &str) -> bool,
) -> Ci {
    if ci.state != CiState::Passed {
        return ci;
    }
    let is_missing = |name: &String| !ci.results.iter().any(|result| matches(name, &result.name));
    let expected = |name| ci_result(format!("{name} (required, and not reported yet)"), "pending", None);
    let missing = required().map(|names| names.into_iter().filter(is_missing).map(expected).collect());
    collect_ci(ci.commit_oid, [Ok(ci.results), missing])
}

/// Returns the lines that lead up to a log's last error, without colours, times and folding marks.
fn last_lines(raw: &str) -> String {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        regexes::compile(concat!(
            r"\x1b\[[0-9;?]*[A-Za-z]|section_(start|end):\d+:[^\r\n]*\r|##\[(end)?group\]|::(end)?group::",
            r"|(?m)^\x{feff}?\d{4}-\d\d-\d\dT[\d:.]+Z( \d\d[OE][ +]| )?",
        ))
    });
    let plain = secret::mask(&NOISE.replace_all(raw, ""));
    // A carriage return redraws its line, as progress bars do.
    let lines = plain.lines().map(|line| line.trim_end().rsplit('\r').next().unwrap_or_default());
    let mut lines: Vec<_> = lines.filter(|line| !line.is_empty()).collect();
    // After the failed step, Actions logs its clean-up.
    let is_error = |line: &&str| line.starts_with("##[error]") || line.contains("❌  Failure - ");
    lines.truncate(lines.iter().rposition(is_error).map_or(lines.len(), |at| at + 1));

    let mut kept = Vec::new();
    let mut characters = 0;
    for line in lines.iter().rev().take(LOG_LINES) {
        let line = text::shortened(&text::visible(line), LINE_CHARACTERS);
        characters += line.chars().count() + 1;
        if characters > LOG_CHARACTERS {
            break;
        }
        kept.insert(0, line);
    }
    kept.join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_ends_at_its_last_error_and_loses_its_decoration() {
        let actions = "\u{feff}2026-01-02T03:04:05.1234567Z ##[group]Run make\r\n\
            2026-01-02T03:04:06.1Z 10%\r100%\n2026-01-02T03:04:07.1Z \x1b[31mFAILED\x1b[0m pay\n\
            2026-01-02T03:04:08.1Z ##[error]Process completed with exit code 2.\n2026-01-02T03:04:09.1Z Post job cleanup.\n";
        assert_eq!(
            last_lines(actions),
            "Run make\n100%\nFAILED pay\n##[error]Process completed with exit code 2."
        );
        let gitlab = "section_start:1:step_script\r\x1b[0K$ make\nsection_end:2:step_script\r\x1b[0KERROR: Job failed\n";
        assert_eq!(last_lines(gitlab), "$ make\nERROR: Job failed");
    }

    #[test]
    fn a_log_is_bounded_however_long_its_lines_are() {
        assert_eq!(last_lines(&"short\n".repeat(1000)).lines().count(), LOG_LINES);
        assert!(last_lines(&format!("{}\n", "a ".repeat(5000)).repeat(20)).chars().count() <= LOG_CHARACTERS);
    }
}
