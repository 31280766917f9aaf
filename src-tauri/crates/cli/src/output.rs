//! The only code that prints. Whatever a command returns, no terminal escape gets past it.

use std::{
    io,
    io::{ErrorKind, Write},
    process::ExitCode,
};

use countersign_model::{Code, Error, text};
use serde_json::{Value, json};

const WRONG_USAGE: u8 = 2;

/// What a command has to say, in both formats.
pub struct Output {
    pub json: Value,
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Text,
    Json,
}

impl Format {
    pub fn new(json: bool) -> Self {
        if json { Self::Json } else { Self::Text }
    }

    pub fn success(self, output: &Output) -> ExitCode {
        let printed = match self {
            Self::Text => print(io::stdout(), &output.text),
            Self::Json => print(io::stdout(), &text::json(&output.json)),
        };
        match printed {
            // A reader such as `head` has seen all that it wants.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => Self::Text.failure(
                &Code::Io
                    .because(format!("The command succeeded, but its output could not be written: {error}."))
                    .hint("Send standard output somewhere else."),
            ),
            _ => ExitCode::SUCCESS,
        }
    }

    pub fn failure(self, error: &Error) -> ExitCode {
        error.log();
        let Error { code, message, hint, .. } = error;
        self.complain(
            error,
            &format!("error ({code}): {}\n{}", text::one_line(message), text::one_line(hint)),
        );
        ExitCode::FAILURE
    }

    /// What the argument parser has to say: the help, the version, or a mistake.
    pub fn usage(self, usage: &clap::Error) -> ExitCode {
        let said = usage.render().to_string();
        if !usage.use_stderr() {
            return self.success(&Output { json: json!({ "text": said }), text: said });
        }
        let mistake = match said.strip_prefix("error: ") {
            Some(rest) => rest.split("\n\n").next().unwrap_or(rest).split_whitespace().collect(),
            None => vec!["a command is missing"],
        };
        let error = Code::InvalidArgument
            .because(format!("Wrong usage: {}.", text::shortened(&mistake.join(" "), 300)))
            .hint("Run the command with --help to see what it takes.");
        self.complain(&error, &said);
        ExitCode::from(WRONG_USAGE)
    }

    /// Tells a person what is under way.
    pub fn progress(self, line: &str) {
        if self == Self::Text {
            let _ = print(io::stderr(), line);
        }
    }

    /// If this cannot be printed, the exit code is all that is left to say it with.
    fn complain(self, error: &Error, for_people: &str) {
        let _ = match self {
            Self::Text => print(io::stderr(), for_people),
            Self::Json => print(io::stdout(), &text::json(&error.to_json())),
        };
    }
}

fn print(mut stream: impl Write, lines: &str) -> io::Result<()> {
    writeln!(stream, "{}", text::visible(lines.trim_end_matches('\n')))?;
    stream.flush()
}
