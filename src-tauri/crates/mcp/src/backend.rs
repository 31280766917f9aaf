//! Where a tool's call goes.

use std::{path::PathBuf, time::SystemTime};

use countersign_engine::agent::{Agent, Audience, RESULT_BYTES, ToolResult, page_of_failure};
use countersign_model::{Code, Error, text};
use serde_json::{Map, Value};

use crate::tools;

/// What answers the tools: the home, or a socket to it.
pub trait Backend: Send + Sync + 'static {
    fn audience(&self) -> Audience;
    /// Whether the client was started as an agent run.
    fn is_run(&self) -> bool;
    /// Returns a tool's result, or the JSON of its failure.
    fn call(&self, call: ToolCall) -> Result<Value, Value>;
}

pub struct ToolCall {
    pub name: &'static str,
    pub arguments: Map<String, Value>,
    /// What the client calls itself.
    pub client: String,
    /// When the client started this server.
    pub began: SystemTime,
    pub is_cancelled: Box<dyn Fn() -> bool + Send>,
}

/// Answers from the home. Without `agent`, the client names itself. With `run`, it is that run's agent, and reaches
/// that run's change set alone.
pub struct Local {
    pub home: PathBuf,
    pub agent: Option<String>,
    pub started_in: PathBuf,
    pub run: Option<String>,
}

impl Backend for Local {
    fn audience(&self) -> Audience {
        Audience::of(&self.home, self.run.as_deref())
    }

    fn is_run(&self) -> bool {
        self.run.is_some()
    }

    fn call(&self, call: ToolCall) -> Result<Value, Value> {
        let agent = match &self.run {
            Some(run) => Agent::bound(&self.home, run),
            None => Agent::new(&self.home, self.agent.as_ref().unwrap_or(&call.client), &self.started_in),
        };
        let agent = agent.map_err(log_and_render)?.until(call.is_cancelled).since(call.began);
        call_tool(&agent, call.name, call.arguments, None)
    }
}

/// Calls a tool, and adds the unread feedback. With `audience`, only a tool that is listed for it is called.
pub fn call_tool(
    agent: &Agent,
    name: &str,
    arguments: Map<String, Value>,
    audience: Option<Audience>,
) -> Result<Value, Value> {
    let tool = tools::all()
        .into_iter()
        .find(|tool| tool.name == name && audience.is_none_or(|it| tool.is_listed(it)));
    let tool = tool.ok_or_else(|| {
        Code::AgentNotAllowed
            .because(format!("The tool {} is not available here.", text::quoted(name)))
            .hint("Use a listed one.")
    });
    let outcome = tool.and_then(|tool| (tool.call)(agent, arguments));
    let mut outcome = outcome.map_err(|error| ToolResult::from(log_and_render(error)));
    let (Ok(result) | Err(result)) = &mut outcome;
    agent.attach_unread_feedback(result, RESULT_BYTES);
    outcome.map(|result| result.json).map_err(|failure| failure.json)
}

fn log_and_render(error: Error) -> Value {
    error.log();
    page_of_failure(&error)
}
