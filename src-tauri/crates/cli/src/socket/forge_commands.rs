//! The `gh` and `glab` commands that agents use by habit.

use std::{fs, io, path::PathBuf, process::ExitCode, thread, time::Duration};

use clap::{Args, Parser, Subcommand};
use countersign_gate::{
    Attachments, Gate,
    protocol::{Call, Reading, Subject, Topic},
};
use countersign_git::checkout::Contents;
use countersign_model::{Code, Result, text};

use serde_json::Value;

use super::remote_helper;
use crate::output::{Format, Output};

const AVAILABLE: &str = "Available: `gh pr create --title T --body B`, `gh pr view`, `gh pr checks` and `gh pr diff`, each with an \
    optional number, `gh pr list`, `gh run view --log-failed`, `gh issue view NUMBER`, and for glab `mr create`, `mr view`, `mr diff`, \
    `ci status`, `ci trace` and `issue view`. `git push` proposes further commits. You need no login.";
/// gh's exit code for checks that are still running.
const PENDING: u8 = 8;
const WATCH_INTERVAL: Duration = Duration::from_secs(30);

#[derive(Parser)]
#[command(disable_help_flag = true, disable_help_subcommand = true)]
struct Line {
    #[arg(short = 'R', long, global = true)]
    repo: Option<String>,
    #[command(subcommand)]
    noun: Noun,
}

#[derive(Subcommand)]
enum Noun {
    #[command(subcommand, alias = "mr")]
    Pr(PullVerb),
    #[command(subcommand)]
    Issue(IssueVerb),
    #[command(subcommand)]
    Run(RunVerb),
    #[command(subcommand)]
    Ci(CiVerb),
}

#[derive(Subcommand)]
enum PullVerb {
    #[command(alias = "new")]
    Create(Create),
    View(View),
    Checks(View),
    Diff(View),
    #[command(alias = "status")]
    List {
        /// Every card is listed, whichever filters are given.
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        filters: Vec<String>,
    },
}

#[derive(Subcommand)]
enum IssueVerb {
    View(View),
}

#[derive(Subcommand)]
enum RunVerb {
    View {
        id: Option<u64>,
        #[arg(long, required = true)]
        log_failed: bool,
    },
}

#[derive(Subcommand)]
enum CiVerb {
    Status,
    Trace,
}

#[derive(Args, Default)]
struct View {
    /// A number, an address or a branch.
    subject: Option<String>,
    /// Comments are always shown.
    #[arg(short, long)]
    comments: bool,
    /// Every field is given, whichever are named.
    #[arg(long, value_name = "FIELDS")]
    json: Option<String>,
    /// A path of fields, such as `.author.login`.
    #[arg(short = 'q', long)]
    jq: Option<String>,
    #[arg(long)]
    watch: bool,
    #[arg(long)]
    name_only: bool,
}

#[derive(Args)]
struct Create {
    #[arg(short, long, allow_hyphen_values = true)]
    title: Option<String>,
    #[arg(short, long, alias = "description", allow_hyphen_values = true)]
    body: Option<String>,
    #[arg(short = 'F', long)]
    body_file: Option<PathBuf>,
    #[arg(short = 'H', long, alias = "source-branch", short_alias = 's')]
    head: Option<String>,
    #[arg(short, long, action = clap::ArgAction::Count, short_aliases = ['d', 'y'], aliases = ["fill-first", "fill-verbose", "draft", "wip", "yes", "push", "no-editor"])]
    fill: u8,
    /// What only the owner sets.
    #[arg(short = 'B', long, short_aliases = ['r', 'l', 'a', 'm', 'p'], aliases = ["target-branch", "reviewer", "label", "assignee", "milestone", "project"])]
    base: Vec<String>,
    #[arg(long, action = clap::ArgAction::Count, aliases = ["squash-before-merge", "no-maintainer-edit"])]
    remove_source_branch: u8,
}

pub fn run(gate: Result<Gate>, program: &str, arguments: Vec<String>) -> ExitCode {
    let words: Vec<_> = arguments.iter().map(String::as_str).collect();
    if matches!(
        words[..],
        [] | ["--version" | "version" | "help", ..] | ["auth", "status", ..] | [.., "--help"]
    ) {
        let text = format!("Countersign stands in for {program} here. {AVAILABLE}");
        return Format::Text.success(&Output { text, ..Output::default() });
    }
    let answered = parse(program, arguments).and_then(|line| answer(&gate?, line));
    match answered {
        Ok((output, format)) => {
            let printed = format.success(&output);
            match output.json["exit_code"].as_u64().and_then(|code| u8::try_from(code).ok()) {
                Some(code) => ExitCode::from(code),
                None => printed,
            }
        }
        Err(error) => Format::Text.failure(&error),
    }
}

fn parse(program: &str, mut arguments: Vec<String>) -> Result<Line> {
    // The two give these letters different meanings.
    for argument in arguments.iter_mut().filter(|_| program == "glab") {
        match argument.as_str() {
            "-d" => *argument = "--description".into(),
            "-b" => *argument = "--target-branch".into(),
            _ => {}
        }
    }
    let words = [program.to_owned()].into_iter().chain(arguments);
    Line::try_parse_from(words.clone()).map_err(|error| {
        let reason = text::shortened(
            error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: "),
            100,
        );
        let typed = text::shortened(&words.collect::<Vec<_>>().join(" "), 80);
        Code::InvalidArgument
            .because(format!(
                "Countersign stands in for {program} here, and cannot answer `{typed}`: {reason}."
            ))
            .hint(AVAILABLE)
    })
}

fn answer(gate: &Gate, Line { repo, noun }: Line) -> Result<(Output, Format)> {
    let (topic, view) = match noun {
        Noun::Pr(PullVerb::Create(request)) => return Ok((create(gate, request)?, Format::Text)),
        Noun::Pr(PullVerb::List { .. }) => return Ok((gate.call(Call::List)?, Format::Text)),
        Noun::Pr(PullVerb::View(view)) => (Topic::Pull, view),
        Noun::Pr(PullVerb::Checks(view)) => (Topic::Checks, view),
        Noun::Pr(PullVerb::Diff(view)) => (Topic::Diff, view),
        Noun::Issue(IssueVerb::View(view)) => (Topic::Issue, view),
        Noun::Run(RunVerb::View { id, .. }) => (Topic::FailedLogs(id), View::default()),
        Noun::Ci(CiVerb::Status) => (Topic::Checks, View::default()),
        Noun::Ci(CiVerb::Trace) => (Topic::FailedLogs(None), View::default()),
    };
    let (subject, repository) = match view.subject.as_deref().map(|it| it.trim_start_matches(['#', '!'])) {
        Some(given) if let Ok(number) = given.parse() => (Subject::Number(number), repo),
        Some(given) if let Some((path, number)) = split_address(given) => {
            (Subject::Number(number), Some(path))
        }
        _ if topic == Topic::Issue => {
            return Err(Code::InvalidArgument
                .because("An issue's number or address is missing.")
                .hint(AVAILABLE));
        }
        Some(branch) => (Subject::Branch(branch.to_owned()), repo),
        None => (Subject::Branch(current_branch(gate)?), repo),
    };
    let is_checks = topic == Topic::Checks;
    let reading = Reading { topic, subject, repository };
    let mut output = gate.call(Call::Read(reading.clone()))?;
    while view.watch && output.json["ci"]["state"] == "running" {
        thread::sleep(WATCH_INTERVAL);
        output = gate.call(Call::Read(reading.clone()))?;
    }
    if is_checks {
        output.json["exit_code"] = match output.json["ci"]["state"].as_str() {
            Some("passed" | "skipped") => 0,
            Some("running") => PENDING,
            _ => 1,
        }
        .into();
    }
    if view.name_only {
        let files = output.json["files"].as_array().into_iter().flatten();
        output.text = files.filter_map(|file| file["path"].as_str()).collect::<Vec<_>>().join("\n");
    } else if let Some(path) = &view.jq {
        output.text = field(&output.json, path)?;
    }
    Ok((output, Format::new(view.json.is_some() && view.jq.is_none())))
}

fn field(json: &Value, path: &str) -> Result<String> {
    let found = json.pointer(&path.trim().replace('.', "/")).ok_or_else(|| {
        Code::InvalidArgument.because(format!("The answer has no field {}.", text::quoted(path))).hint(
            "--jq takes one path of fields, such as .url. Before the owner's click there is no pull request.",
        )
    })?;
    Ok(found.as_str().map_or_else(|| found.to_string(), str::to_owned))
}

/// Splits the address of an issue or a pull request into its repository and its number.
fn split_address(url: &str) -> Option<(String, u32)> {
    let kinds = ["/-/merge_requests/", "/-/issues/", "/pull/", "/pulls/", "/issues/"];
    let (repository, rest) =
        kinds.iter().find_map(|kind| url.split_once(kind)).filter(|_| url.contains("://"))?;
    Some((repository.to_owned(), rest.split(['/', '#', '?']).next()?.parse().ok()?))
}

fn current_branch(gate: &Gate) -> Result<String> {
    let name =
        gate.checkout.as_ref().map(|it| it.ask().args(["symbolic-ref", "--short", "-q", "HEAD"]).answer());
    Ok(name.transpose()?.flatten().unwrap_or("HEAD".to_owned()))
}

fn create(gate: &Gate, request: Create) -> Result<Output> {
    let body = match &request.body_file {
        Some(file) => Some(
            if file == "-" { io::read_to_string(io::stdin()) } else { fs::read_to_string(file) }.map_err(
                |error| {
                    Code::InvalidArgument
                        .because(format!("The body's file cannot be read: {error}."))
                        .hint("Check the path.")
                },
            )?,
        ),
        None => request.body,
    };
    let revision = request.head.map_or("HEAD".to_owned(), |branch| {
        format!("refs/heads/{}", branch.rsplit(':').next().unwrap_or_default())
    });
    let description = match (request.title, body) {
        (Some(title), body) => Some(format!(
            "{}\n\n{}",
            title.replace('\n', " "),
            body.unwrap_or_default().trim_start_matches('\u{feff}')
        )),
        (None, None) => None,
        (None, Some(_)) => {
            return Err(Code::InvalidArgument.because("A body needs a title.").hint("Add --title."));
        }
    };
    let contents = Some(Contents::Commit(revision));
    let card =
        gate.call_with(Call::Push { description }, Attachments { contents, ..Attachments::default() })?;
    let mut text = remote_helper::report(&card);
    if !request.base.is_empty() {
        text +=
            "\nThe target comes from the checkout. Only the owner changes it, or sets reviewers and labels.";
    }
    Ok(Output { text, ..card })
}
