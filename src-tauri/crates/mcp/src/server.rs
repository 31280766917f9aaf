//! Answers the protocol's requests from the table of tools.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::SystemTime,
};

use countersign_engine::agent::page_of_failure;
use countersign_model::{Code, text};
use rmcp::{
    ErrorData, RoleServer, ServerHandler,
    model::{
        CallToolRequestParams, CallToolResponse, CallToolResult, Implementation, ListToolsResult,
        PaginatedRequestParams, ServerCapabilities, ServerConfig,
    },
    service::RequestContext,
};

use crate::{
    backend::{Backend, ToolCall},
    tools,
};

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
    pub backend: Arc<dyn Backend>,
    /// When the client started this server.
    pub began: SystemTime,
    pub client_left: Arc<AtomicBool>,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("countersign", env!("CARGO_PKG_VERSION")))
            .with_instructions(if self.backend.is_run() { RUN_INSTRUCTIONS } else { INSTRUCTIONS })
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let audience = self.backend.audience();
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
        let client =
            context.client_info().map(|client| client.title.unwrap_or(client.name)).unwrap_or_default();
        let client_left = self.client_left.clone();
        let call = ToolCall {
            name: tool.name,
            arguments: request.arguments.unwrap_or_default(),
            client,
            began: self.began,
            is_cancelled: Box::new(move || client_left.load(Ordering::Relaxed) || context.ct.is_cancelled()),
        };
        let backend = self.backend.clone();
        let span = tracing::error_span!("tool", name = tool.name);
        let call = move || span.in_scope(|| backend.call(call));
        let outcome = tokio::task::spawn_blocking(call).await.unwrap_or_else(|_logged_panic| {
            Err(page_of_failure(&Code::Io.because("The tool stopped before it could answer.")))
        });
        Ok(outcome.map_or_else(CallToolResult::structured_error, CallToolResult::structured).into())
    }
}
