//! `propose` and `withdraw`, for the checkout around the current folder.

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
    compose::Patch,
    feedback::Remark,
};
use countersign_model::{Code, Result, text};
use serde_json::json;

use crate::{arguments::Propose, card, card::Reader, output::Output};

pub fn run(home: &Path, request: Propose) -> Result<Output> {
    let here = env::current_dir()?;
    let agent = Agent::new(home, &request.agent, &here)?;
    if let Some(file) = &request.patch {
        let message = (!request.message.is_empty()).then(|| request.message.join("\n\n"));
        return Ok(output(
            &agent,
            &agent.propose_patch(&read_patch(file)?, &here, message, request.change_set.as_deref())?,
        ));
    }
    // Outside a checkout the paths mean nothing, and proposing says why.
    let root = agent.checkout_root().filter(|_| !request.paths.is_empty());
    let paths = root.map(|root| request.paths.iter().map(|path| from_root(root, &here, path)).collect());
    let answer = agent.publish_changes(&PublishChanges {
        message: request.message.join("\n\n"),
        paths: paths.transpose()?,
        change_set_id: request.change_set,
        new_change_set: request.new.then_some(true),
        ..PublishChanges::default()
    })?;
    Ok(output(&agent, &answer))
}

pub fn withdraw(home: &Path, proposal_id: String, agent: &str) -> Result<Output> {
    let agent = Agent::new(home, agent, &env::current_dir()?)?;
    Ok(output(&agent, &agent.withdraw_proposal(&WithdrawProposal { proposal_id })?))
}

fn read_patch(file: &Path) -> Result<Vec<u8>> {
    let (source, mut patch) = (if file == "-" { Path::new("/dev/stdin") } else { file }, Vec::new());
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

fn output(agent: &Agent, answer: &Answer) -> Output {
    let mut output = match answer {
        Answer::Proposed(card) => card::output(card, Reader::Agent),
        Answer::Composed(version) => Output {
            json: json!(version),
            text: format!("This is version {} of change set {}.", version.version, version.change_set_id),
        },
    };
    let content = answer.content();
    let mut result = ToolResult::of_card(output.json, content.change_set_id, &content.feedback);
    let unread: Vec<_> =
        agent.attach_unread_feedback(&mut result, usize::MAX).iter().map(Remark::describe).collect();
    output.json = result.json;
    if !unread.is_empty() {
        output.text += &format!("\n\nUnread feedback on your other change sets\n\n{}", unread.join("\n\n"));
    }
    output
}

/// As in git, `..` is resolved by name, and a symlink is followed only on the way to the root:
/// the path may name a symlink, or a file that is deleted.
fn from_root(root: &Path, here: &Path, given: &Path) -> Result<String> {
    let mut path = PathBuf::new();
    for step in here.join(given).components() {
        if step == Component::ParentDir {
            path.pop();
        } else {
            path.push(step);
        }
    }
    let refused = |why: &str| {
        Code::InvalidPath
            .because(format!("The path {} {why}.", text::quoted(&given.to_string_lossy())))
            .hint("Name a file or a folder of this checkout, relative to the current folder.")
    };
    let spelt_root =
        path.ancestors().filter(|above| above.canonicalize().is_ok_and(|real| real == root)).last();
    let inside = spelt_root.and_then(|escaped_path| path.strip_prefix(escaped_path).ok());
    let inside = inside.ok_or_else(|| refused("is outside this checkout"))?;
    inside.to_str().map(str::to_owned).ok_or_else(|| refused("is not UTF-8"))
}
