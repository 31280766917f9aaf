//! The MCP server that agents talk to, on standard input and output.
//!
//! It depends on core alone, so nothing that a tool can reach approves, pushes or reads a token.

mod arguments;
mod backend;
mod server;
mod tools;
mod transport;

use std::{
    io,
    pin::Pin,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    task::{Context, Poll},
    time::{Duration, SystemTime},
};

use countersign_model::{Code, Result};
use rmcp::{ServiceExt, service::ServerInitializeError};
use tokio::io::{AsyncRead, AsyncReadExt, ReadBuf};

pub use crate::backend::{Backend, Local, ToolCall, call_tool};
use crate::{server::Server, transport::LineTransport};

/// Serves one client, until it closes standard input.
pub fn serve(backend: impl Backend) -> Result<()> {
    let client_left = Arc::new(AtomicBool::new(false));
    let input = tokio::io::stdin().chain(EndOfInput(client_left.clone()));
    // The clock that dates files can be a tick behind.
    let began = SystemTime::now() - Duration::from_millis(10);
    let server = Server { backend: Arc::new(backend), began, client_left };

    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build()?;
    let served = runtime.block_on(async {
        match server.serve(LineTransport::new(input, tokio::io::stdout())).await {
            Ok(session) => Ok(session.waiting().await.map(drop).map_err(io::Error::from)?),
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(_) => Err(Code::InvalidArgument
                .because("The client did not open an MCP session.")
                .hint("Have an MCP client start this command. In a shell, use `countersign propose`.")),
        }
    });
    // Dropping the runtime would wait for a thread that may be reading standard input.
    runtime.shutdown_background();
    served
}

/// An empty reader chained after standard input. It sets a flag that tells waiting calls that the client has
/// gone.
struct EndOfInput(Arc<AtomicBool>);

impl AsyncRead for EndOfInput {
    fn poll_read(self: Pin<&mut Self>, _: &mut Context, _: &mut ReadBuf) -> Poll<io::Result<()>> {
        self.0.store(true, Ordering::Relaxed);
        Poll::Ready(Ok(()))
    }
}
