//! Prints command results. All output goes through this module, which makes terminal escapes harmless.

use std::{
    io,
    io::{ErrorKind, Write},
    process::ExitCode,
};

/// The result of a command, as JSON and as text.
pub use countersign_gate::protocol::Reply as Output;
use countersign_model::{Code, Error, text};
use serde_json::json;

use crate::layout::quote;

const USAGE_EXIT_CODE: u8 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn new(json: bool) -> Self {
        if json { Self::Json } else { Self::Text }
    }

    /// Prints the output of a successful command and returns the exit code.
    pub fn success(self, output: &Output) -> ExitCode {
        let printed = match self {
            Self::Text => print(io::stdout(), &output.text),
            Self::Json => print(io::stdout(), &text::json(&output.json)),
        };
        match printed {
            // A broken pipe is not a failure: a reader such as `head` closes it once it has enough.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Self::Text.failure(
                &Code::Io
                    .because(format!("The command succeeded, but its output could not be written: {error}."))
                    .hint("Send standard output somewhere else."),
            ),
            _ => ExitCode::SUCCESS,
        }
    }

    /// Logs and prints an error, and returns the exit code.
    pub fn failure(self, error: &Error) -> ExitCode {
        error.log();
        let Error { code, message, hint, excerpt, .. } = error;
        let lines: String = excerpt.iter().flat_map(|lines| quote(lines)).map(|line| line + "\n").collect();
        self.print_error(
            error,
            &format!("error ({code}): {}\n{lines}{}", text::one_line(message), text::one_line(hint)),
        );
        ExitCode::FAILURE
    }

    /// Prints the argument parser's output: the help, the version, or a usage error.
    pub fn usage(self, usage: &clap::Error) -> ExitCode {
        let rendered = usage.render().to_string();
        if !usage.use_stderr() {
            return self.success(&Output { json: json!({ "text": rendered }), text: rendered });
        }
        let problem = match rendered.strip_prefix("error: ") {
            Some(rest) => rest.split("\n\n").next().unwrap_or(rest).split_whitespace().collect(),
            None => vec!["a command is missing"],
        };
        let error = Code::InvalidArgument
            .because(format!("Wrong usage: {}.", text::shortened(&problem.join(" "), 300)))
            .hint("Run the command with --help to see what it takes.");
        self.print_error(&error, &rendered);
        ExitCode::from(USAGE_EXIT_CODE)
    }

    /// Prints a progress line on standard error. Does nothing in JSON mode.
    pub fn progress(self, line: &str) {
        if self == Self::Text {
            let _ = print(io::stderr(), line);
        }
    }

    /// Prints an error. A failed write is ignored, since the exit code still reports the failure.
    fn print_error(self, error: &Error, as_text: &str) {
        let _ = match self {
            Self::Text => print(io::stderr(), as_text),
            Self::Json => print(io::stdout(), &text::json(&error.to_json())),
        };
    }
}

fn print(mut stream: impl Write, lines: &str) -> io::Result<()> {
    writeln!(stream, "{}", text::visible(lines.trim_end_matches('\n')))?;
    stream.flush()
}
