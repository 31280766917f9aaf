//! The MCP server on the agent's side of a socket. Each call connects afresh, so it outlasts a broken connection.

use std::path::{Path, PathBuf};

use countersign_engine::agent::{Audience, page_of_failure};
use countersign_gate::{Attachments, Gate, protocol::Call};
use countersign_git::checkout::Contents;
use countersign_mcp::{Backend, ToolCall};
use countersign_model::{Code, Result};
use serde_json::Value;

struct Socket {
    path: PathBuf,
    folder: PathBuf,
    audience: Audience,
}

pub fn serve(path: &Path, folder: PathBuf) -> Result<()> {
    let asked = Gate::new(path, Path::new("/")).and_then(|gate| gate.call(Call::Audience));
    let audience = asked.ok().and_then(|reply| serde_json::from_value(reply.json).ok());
    countersign_mcp::serve(Socket {
        path: path.to_owned(),
        folder,
        audience: audience.unwrap_or(Audience::Ordinary { workspaces: false }),
    })
}

impl Socket {
    fn send(
        &self,
        ToolCall { name, mut arguments, began, is_cancelled, .. }: ToolCall,
    ) -> Result<Result<Value, Value>> {
        let mut gate = Gate::new(&self.path, if self.is_run() { Path::new("/") } else { &self.folder })?;
        // Only this side knows its worktrees.
        let id = arguments.get("checkout_id").and_then(|id| id.as_str()?.parse().ok());
        if let Some(worktree) =
            gate.checkout.as_ref().zip(id).map(|(it, id)| it.worktree(id)).transpose()?.flatten()
        {
            gate.checkout = Some(worktree);
            arguments.remove("checkout_id");
        }
        let paths = arguments.get("paths").filter(|_| !arguments.contains_key("expected_workspace_digest"));
        let paths: Vec<String> =
            paths.and_then(|paths| serde_json::from_value(paths.clone()).ok()).unwrap_or_default();
        let contents = Some(Contents::Files { paths: super::scopes(&paths), began: Some(began) });
        let attachments =
            Attachments { contents, is_cancelled: Some(&is_cancelled), ..Attachments::default() };
        Ok(serde_json::from_value(
            gate.call_with(Call::Tool { name: name.to_owned(), arguments }, attachments)?.json,
        )?)
    }
}

impl Backend for Socket {
    fn audience(&self) -> Audience {
        self.audience
    }

    fn is_run(&self) -> bool {
        !matches!(self.audience, Audience::Ordinary { .. })
    }

    fn call(&self, call: ToolCall) -> Result<Value, Value> {
        self.send(call).unwrap_or_else(|mut error| {
            // A run's socket lasts as long as the run, so trying again cannot help.
            if self.is_run() && error.code == Code::Unreachable {
                error = Code::AgentNotAllowed
                    .because("This run has ended, or has lost its connection to Countersign.")
                    .hint("Stop here. The owner can start it again.");
            }
            Err(page_of_failure(&error))
        })
    }
}
