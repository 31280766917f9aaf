//! `hook`: reads what a client reports on standard input, and answers in that client's form.
//!
//! Nothing here opens the home. Each step that needs the journal goes through [`Ask`].

use std::{
    env, io,
    io::{Read, Write},
    path::{Path, PathBuf},
    process::{self, ExitCode},
    thread,
};

use clap::Args;
use countersign_engine::agent::{HookAnswer, HookEvent, HookRequest};
use countersign_git::checkout::Checkout;
use countersign_model::{Code, ProposalId, Result, session, session::SessionClient, text};
use countersign_setup::connect::Client;
use countersign_system::os;
use serde_json::{Value, json};

use super::push;
use crate::{output::Format, owner::one_of};

const MAX_INPUT_BYTES: u64 = 64 * 1024 * 1024;
/// More of a prompt than a card keeps, so that a secret at the cut is still recognised.
const MAX_PROMPT_CHARACTERS: usize = 16_000;
const ID_LENGTH: usize = 36;
/// The exit code on which a client gives standard error to its model.
const INTERRUPT: u8 = 2;
const DENIAL: &str = "The owner publishes through Countersign. Use Countersign's publish_changes tool, or run \
                      `countersign propose -m MESSAGE`. On the owner's click, it pushes and opens the pull request.";

/// Calls `Agent::hook` for an agent in this folder.
pub type Ask<'a> = &'a dyn Fn(&Path, &HookRequest) -> Result<HookAnswer>;

#[derive(Args)]
pub struct Hook {
    #[arg(value_parser = one_of::<Client>(), ignore_case = true)]
    pub client: Client,
    /// Only deny a shell command that pushes or opens a pull request
    #[arg(long)]
    deny_push: bool,
}

enum Reply {
    Nothing,
    Json(Value),
    /// Words for the model, which deny a call or start a turn.
    Interrupt(String),
}

impl Hook {
    /// Answers the hook. A failure exits with 1, which a client reports and then goes on.
    pub fn run(&self, ask: Ask) -> ExitCode {
        // A write fails only if the client has gone.
        match read_input().and_then(|input| self.reply(&input, ask)) {
            Ok(Reply::Nothing) => {}
            Ok(Reply::Json(json)) => drop(writeln!(io::stdout(), "{json}")),
            Ok(Reply::Interrupt(words)) => {
                drop(writeln!(io::stderr(), "{words}"));
                return ExitCode::from(INTERRUPT);
            }
            Err(error) => return Format::Text.failure(&error),
        }
        ExitCode::SUCCESS
    }

    fn reply(&self, input: &Value, ask: Ask) -> Result<Reply> {
        if self.deny_push {
            return Ok(self.deny_push(input));
        }
        let Some(client) = self.client.with_sessions() else { return Ok(Reply::Nothing) };
        // A session whose id is no UUID is not recorded, so no id can become a flag of the client's.
        let Ok(session_id) = string(input, "session_id").parse() else { return Ok(Reply::Nothing) };
        let cwd = input["cwd"].as_str().map_or_else(env::current_dir, |cwd| Ok(PathBuf::from(cwd)))?;
        let ask = |event| ask(&cwd, &HookRequest { client, session_id, event });
        let wake_up = |event| -> Result<Option<String>> {
            Ok(match ask(event)? {
                HookAnswer::Feedback { change_sets } => Some(session::wake_up(&change_sets)),
                HookAnswer::Nothing | HookAnswer::Latest { .. } => None,
            })
        };

        let name = string(input, "hook_event_name");
        let reply = match name {
            "SessionStart" => ask(HookEvent::Started).map(|_| None)?,
            "SessionEnd" => ask(HookEvent::Ended).map(|_| None)?,
            "UserPromptSubmit" | "BeforeAgent" => {
                let prompt = text::shortened(string(input, "prompt"), MAX_PROMPT_CHARACTERS);
                wake_up(HookEvent::Prompted { prompt })?
                    .map(|words| output(name, "additionalContext", words.into()))
            }
            "PreToolUse" => with_true_checkout(input, &cwd, &ask)?.map(|it| output(name, "updatedInput", it)),
            "PostToolUse" | "AfterTool" => {
                proposed(input, client, &cwd)?.map(ask).transpose().map(|_| None)?
            }
            "Stop" | "AfterAgent" => {
                let wait = client == SessionClient::Claude && is_attended();
                if wait {
                    // A client that is killed does not end its hooks.
                    thread::spawn(|| os::wait_until_output_closes().then(|| process::exit(0)));
                }
                wake_up(HookEvent::Stopped { wait })?.map(Reply::Interrupt)
            }
            _ => None,
        };
        Ok(reply.unwrap_or(Reply::Nothing))
    }

    fn deny_push(&self, input: &Value) -> Reply {
        // Copilot's arguments come as an object, or as its JSON text.
        let arguments = match input.get("tool_input").unwrap_or(&input["toolArgs"]) {
            Value::String(json) => serde_json::from_str(json).unwrap_or_default(),
            arguments => arguments.clone(),
        };
        match self.client {
            _ if !push::publishes(string(&arguments, "command")) => Reply::Nothing,
            Client::Copilot => {
                Reply::Json(json!({ "permissionDecision": "deny", "permissionDecisionReason": DENIAL }))
            }
            _ => Reply::Interrupt(DENIAL.to_owned()),
        }
    }
}

fn read_input() -> Result<Value> {
    let mut input = Vec::new();
    io::stdin().take(MAX_INPUT_BYTES).read_to_end(&mut input)?;
    serde_json::from_slice(&input).ok().filter(Value::is_object).ok_or_else(|| {
        Code::InvalidArgument
            .because("The hook's input is not a JSON object.")
            .hint("An agent client runs this command itself. `countersign connect` sets that up.")
    })
}

/// Whether Claude Code runs a waiting hook in the background. With `-p`, it would wait for the hook and never exit.
fn is_attended() -> bool {
    let entry_point = env::var("CLAUDE_CODE_ENTRYPOINT").unwrap_or_default();
    let attended = env::var("CLAUDE_CODE_SESSION_ATTENDED");
    !entry_point.starts_with("sdk") && attended.map_or(entry_point == "cli", |attended| attended == "1")
}

/// Returns a tool's arguments with the checkout that the agent is in now. Claude Code keeps its server in the old
/// folder when it enters a worktree.
fn with_true_checkout(
    input: &Value,
    cwd: &Path,
    ask: &dyn Fn(HookEvent) -> Result<HookAnswer>,
) -> Result<Option<Value>> {
    let field = match string(input, "tool_name") {
        "mcp__countersign__publish_changes" => "checkout_id",
        "mcp__countersign__read_change_set" => "change_set_id",
        _ => return Ok(None),
    };
    let mut arguments = input["tool_input"].clone();
    let Some(checkout) =
        Checkout::around(cwd)?.filter(|_| arguments.is_object() && arguments[field].is_null())
    else {
        return Ok(None);
    };
    // The server cannot propose from another clone, such as a submodule that the agent's shell has entered.
    if let Some(project) = env::var_os("CLAUDE_PROJECT_DIR")
        && Checkout::around(project.as_ref())?.is_none_or(|project| project.git_dir != checkout.git_dir)
    {
        return Ok(None);
    }
    arguments[field] = if field == "checkout_id" {
        json!(checkout.id())
    } else if let HookAnswer::Latest { change_set_id } = ask(HookEvent::Reading)? {
        json!(change_set_id)
    } else {
        return Ok(None);
    };
    Ok(Some(arguments))
}

/// Returns the event for a tool's result, if the tool or its shell command proposes.
fn proposed(input: &Value, client: SessionClient, cwd: &Path) -> Result<Option<HookEvent>> {
    if !string(input, "tool_name").contains("countersign")
        && !push::proposes(string(&input["tool_input"], "command"))
    {
        return Ok(None);
    }
    let result = input["tool_response"].to_string().replace("\\n", " ");
    let mut candidates: Vec<ProposalId> = Vec::new();
    for word in
        result.split(|c: char| !c.is_ascii_hexdigit() && c != '-').filter(|word| word.len() == ID_LENGTH)
    {
        candidates.extend(word.parse().ok().filter(|id| !candidates.contains(id)));
    }
    // Gemini finds a session only from the folder that it began in. Claude Code's folder follows its shell.
    let checkout = if client == SessionClient::Claude { None } else { Checkout::around(cwd)? };
    let folder = checkout.and_then(|checkout| {
        Some(cwd.canonicalize().ok()?.strip_prefix(checkout.root).ok()?.to_str()?.to_owned())
    });
    Ok(Some(HookEvent::Proposed { candidates, folder: folder.unwrap_or_default() }))
}

fn output(event: &str, field: &str, value: Value) -> Reply {
    Reply::Json(json!({ "hookSpecificOutput": { "hookEventName": event, field: value } }))
}

fn string<'a>(object: &'a Value, field: &str) -> &'a str {
    object[field].as_str().unwrap_or_default()
}
