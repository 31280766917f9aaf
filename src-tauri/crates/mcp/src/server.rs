//! Answers the protocol's requests from the table of tools.

use std::{
    path::PathBuf,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::SystemTime,
};

use countersign_engine::agent::{Agent, Audience, RESULT_BYTES, ToolResult, page_of_failure};
use countersign_model::{Code, Error, text};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};

use crate::tools;

/// Some clients show a model only the first line, and only 250 characters of it.
const INSTRUCTIONS: &str = "\
To push, publish or open a pull request, call publish_changes instead of git push: it proposes your \
checkout's changes, and on the owner's click Countersign pushes a dedicated branch and opens a draft pull request.
You need not commit, and you never name a branch or hold a token. A pending card is not pushed yet: tell the \
user that it waits for them in Countersign. Only the owner approves. Address any feedback or unread_feedback in a result, \
then propose again. A failure has a code and a hint: follow the hint.";

const RUN_INSTRUCTIONS: &str = "\
Countersign started you, for one change set or task. The tools read its state, its checks and what others have said of it.
You never push, name a branch or hold a token. A failure has a code and a hint: follow the hint.";

pub(crate) struct Server {
    /// The id from `--run`.
    pub run: Option<String>,
    pub home: PathBuf,
    /// The name from `--agent`.
    pub agent: Option<String>,
    pub started_in: PathBuf,
    /// When the client started this server.
    pub began: SystemTime,
    pub client_left: Arc<AtomicBool>,
}

impl Server {
    fn agent_name(&self, context: &RequestContext<RoleServer>) -> String {
        let reported = || context.client_info().map(|client| client.title.unwrap_or(client.name));
        self.agent.clone().or_else(reported).unwrap_or_default()
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("countersign", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.run.is_some() { RUN_INSTRUCTIONS } else { INSTRUCTIONS })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let audience = Audience::of(&self.home, self.run.as_deref());
        let listed = tools::all().into_iter().filter(|tool| tool.is_listed(audience));
        Ok(ListToolsResult::with_all_items(listed.map(|tool| tool.listing()).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let Some(tool) = tools::all().into_iter().find(|tool| tool.name == request.name) else {
            let message = format!("There is no tool {}.", text::quoted(&request.name));
            return Err(ErrorData::invalid_params(message, None));
        };
        let home = self.home.clone();
        let name = self.agent_name(&context);
        let folder = self.started_in.clone();
        let arguments = request.arguments.unwrap_or_default();
        let client_left = self.client_left.clone();
        let is_cancelled = move || client_left.load(Ordering::Relaxed) || context.ct.is_cancelled();
        let run = self.run.clone();
        let began = self.began;
        let span = tracing::error_span!("tool", name = tool.name);
        let call = move || {
            let _span = span.entered();
            let log_and_render = |error: Error| {
                error.log();
                page_of_failure(&error)
            };
            let agent =
                run.map_or_else(|| Agent::new(&home, &name, &folder), |run| Agent::bound(&home, &run));
            let agent = agent.map_err(log_and_render)?.until(is_cancelled).since(began);
            let mut outcome =
                (tool.call)(&agent, arguments).map_err(|error| ToolResult::from(log_and_render(error)));
            let (Ok(result) | Err(result)) = &mut outcome;
            agent.attach_unread_feedback(result, RESULT_BYTES);
            outcome.map(|result| result.json).map_err(|failure| failure.json)
        };
        let outcome = tokio::task::spawn_blocking(call).await.unwrap_or_else(|_logged_panic| {
            Err(page_of_failure(&Code::Io.because("The tool stopped before it could answer.")))
        });
        Ok(outcome.map_or_else(CallToolResult::structured_error, CallToolResult::structured).into())
    }
}
