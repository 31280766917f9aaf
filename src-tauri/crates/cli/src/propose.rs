//! `propose` and `withdraw`, for the checkout that contains the current folder.

use std::{
    env,
    fs::File,
    io::Read,
    path::{Component, Path, PathBuf},
};

use countersign_engine::{
    agent::{
        Agent, Answer, ToolResult,
        request::{PublishChanges, WithdrawProposal},
    },
    compose::{Note, Patch},
    feedback::Remark,
};
use countersign_model::{Code, Result, text};
use serde_json::{Value, json};

use crate::{
    arguments::Propose,
    card,
    card::Reader,
    output::{Format, Output},
};

pub fn run(home: &Path, request: Propose, format: Format) -> Result<Output> {
    let current_dir = env::current_dir()?;
    let agent = Agent::new(home, &request.agent, &current_dir)?;
    let answer = match &request.patch {
        Some(file) => agent.propose_patch(
            &read_patch(file)?,
            &current_dir,
            request.patch_message(),
            request.change_set.as_deref(),
        )?,
        None => {
            let root = agent.checkout_root().map(PathBuf::as_path);
            agent.publish_changes(&request.for_checkout(root, &current_dir)?)?
        }
    };
    Ok(match format {
        Format::Json => output(&agent, &answer),
        // A large card's JSON takes more memory than all the rest, so it is built only to be printed.
        Format::Text => with_unread_feedback(&agent, &answer, Value::Null),
    })
}

impl Propose {
    pub fn patch_message(&self) -> Option<String> {
        (!self.message.is_empty()).then(|| self.message.join("\n\n"))
    }

    /// Returns the tool's request for the checkout at `root`.
    pub fn for_checkout(self, root: Option<&Path>, current_dir: &Path) -> Result<PublishChanges> {
        // Outside a checkout the paths cannot be resolved, and `publish_changes` reports the error.
        let from_root = |paths: &[PathBuf]| {
            let root = root.filter(|_| !paths.is_empty());
            root.map(|root| paths.iter().map(|path| relative_to_root(root, current_dir, path)).collect())
                .transpose()
        };
        let parse_note = |given: &String| {
            let (path, line, text) = split_note(given).ok_or_else(|| {
                Code::InvalidArgument
                    .because(format!("The note {} names no line.", text::quoted(given)))
                    .hint("Write it as PATH:LINE:TEXT, such as src/pay.rs:12:Only this line is new.")
            })?;
            let path =
                root.map_or(Ok(path.to_owned()), |root| relative_to_root(root, current_dir, path.as_ref()))?;
            Ok(Note { path, line, text: text.to_owned() })
        };
        let notes = self.note.iter().map(parse_note).collect::<Result<Vec<_>>>()?;
        Ok(PublishChanges {
            notes: Some(notes).filter(|notes| !notes.is_empty()),
            message: self.message.join("\n\n"),
            paths: from_root(&self.paths)?,
            resolved: from_root(&self.resolved)?,
            change_set_id: self.change_set,
            new_change_set: self.new.then_some(true),
            ..PublishChanges::default()
        })
    }
}

/// Splits `PATH:LINE:TEXT` at its first number between colons. The path and the text may have colons too.
fn split_note(given: &str) -> Option<(&str, u32, &str)> {
    given.match_indices(':').find_map(|(colon, _)| {
        let (line, text) = given[colon + 1..].split_once(':')?;
        Some((&given[..colon], line.parse().ok()?, text))
    })
}

pub fn withdraw(home: &Path, proposal_id: String, agent: &str) -> Result<Output> {
    let agent = Agent::new(home, agent, &env::current_dir()?)?;
    Ok(output(&agent, &agent.withdraw_proposal(&WithdrawProposal { proposal_id })?))
}

pub fn read_patch(file: &Path) -> Result<Vec<u8>> {
    let source = if file == "-" { Path::new("/dev/stdin") } else { file };
    let mut patch = Vec::new();
    File::open(source)
        .and_then(|opened| opened.take(Patch::MAX_BYTES as u64 + 1).read_to_end(&mut patch))
        .map_err(|error| {
            Code::InvalidArgument
                .because(format!(
                    "The patch {} cannot be read: {error}.",
                    text::quoted(&file.to_string_lossy())
                ))
                .hint("Check the path.")
        })?;
    Ok(patch)
}

/// Renders the answer, followed by any unread feedback on the agent's other change sets.
pub fn output(agent: &Agent, answer: &Answer) -> Output {
    with_unread_feedback(agent, answer, json!(answer))
}

fn with_unread_feedback(agent: &Agent, answer: &Answer, json: Value) -> Output {
    let text = match answer {
        Answer::Proposed(card) => card::as_text(card, Reader::Agent),
        Answer::Composed(version) => {
            format!("This is version {} of change set {}.", version.version, version.change_set_id)
        }
    };
    let content = answer.content();
    let mut result = ToolResult::of_card(json, content.change_set_id, &content.feedback);
    let unread: Vec<_> =
        agent.attach_unread_feedback(&mut result, usize::MAX).iter().map(Remark::describe).collect();
    let mut output = Output { json: result.json, text };
    if !unread.is_empty() {
        output.text += &format!("\n\nUnread feedback on your other change sets\n\n{}", unread.join("\n\n"));
    }
    output
}

/// Converts a path from the command line into one relative to the checkout's root. As in git, `..` is
/// resolved lexically, and symlinks are followed only up to the root, because the path may name a symlink or
/// a deleted file.
fn relative_to_root(root: &Path, current_dir: &Path, given: &Path) -> Result<String> {
    let mut path = PathBuf::new();
    for component in current_dir.join(given).components() {
        if component == Component::ParentDir {
            path.pop();
        } else {
            path.push(component);
        }
    }
    let invalid = |problem: &str| {
        Code::InvalidPath
            .because(format!("The path {} {problem}.", text::quoted(&given.to_string_lossy())))
            .hint("Name a file or a folder of this checkout, relative to the current folder.")
    };
    let root_as_written =
        path.ancestors().filter(|ancestor| ancestor.canonicalize().is_ok_and(|real| real == root)).last();
    let relative = root_as_written.and_then(|prefix| path.strip_prefix(prefix).ok());
    let relative = relative.ok_or_else(|| invalid("is outside this checkout"))?;
    relative.to_str().map(str::to_owned).ok_or_else(|| invalid("is not UTF-8"))
}
