//! JSON-RPC messages on a byte stream, one to a line.
//!
//! rmcp's own reader drops a line that it cannot parse, which leaves the client waiting for ever.
//! This one answers it with an error, under the request's id wherever that can be read.

use std::{fmt, io, mem};

use countersign_model::text;
use rmcp::{
    ErrorData, RoleServer,
    model::{ClientJsonRpcMessage, RequestId, ServerJsonRpcMessage},
    transport::{Transport, async_rw::AsyncRwTransport},
};
use serde::{
    Deserializer,
    de::{IgnoredAny, MapAccess, Visitor},
};
use tokio::{
    io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, Empty},
    task::JoinHandle,
};

/// The size limit of a message. It is above the largest import, however its text is escaped.
const MAX_MESSAGE_BYTES: usize = 4 * 1024 * 1024;
/// How much of the end of a longer line is kept. The TypeScript SDK writes the id last.
const TAIL_BYTES: usize = 512;

/// The server's end of a connection, on any reader and writer.
pub(crate) struct LineTransport<R, W: AsyncWrite> {
    reader: BufReader<R>,
    /// The line so far. It lives here because the service loop cancels `receive` at any time.
    line: Vec<u8>,
    writer: AsyncRwTransport<RoleServer, Empty, W>,
    /// The error reply that is being written. The next line waits for it.
    replying: Option<JoinHandle<io::Result<()>>>,
}

impl<R, W> LineTransport<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    pub fn new(reader: R, writer: W) -> Self {
        let writer = AsyncRwTransport::new_server(tokio::io::empty(), writer);
        Self { reader: BufReader::new(reader), line: Vec::new(), writer, replying: None }
    }

    /// Reads the next line, or `None` at the end of the input. A line over the limit has its middle dropped.
    async fn read_line(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            let available = self.reader.fill_buf().await?;
            if available.is_empty() {
                return Ok(Some(mem::take(&mut self.line)).filter(|line| !line.is_empty()));
            }
            let end = available.iter().position(|byte| *byte == b'\n').map(|at| at + 1);
            let taken = end.unwrap_or(available.len());
            self.line.extend_from_slice(&available[..taken]);
            self.reader.consume(taken);
            if self.line.len() > MAX_MESSAGE_BYTES + TAIL_BYTES {
                self.line.drain(MAX_MESSAGE_BYTES..self.line.len() - TAIL_BYTES);
            }
            if end.is_some() {
                return Ok(Some(mem::take(&mut self.line)));
            }
        }
    }
}

impl<R, W> Transport<RoleServer> for LineTransport<R, W>
where
    R: AsyncRead + Send + Unpin,
    W: AsyncWrite + Send + Unpin + 'static,
{
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.writer.send(message)
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            if let Some(replying) = &mut self.replying {
                let written = replying.await;
                self.replying = None;
                written.ok()?.ok()?;
            }
            let line = self.read_line().await;
            let line =
                line.inspect_err(|error| tracing::warn!(%error, "reading a message failed")).ok()??;
            match parse(&line) {
                Line::Message(message) => return Some(*message),
                Line::Ignored => {}
                Line::Invalid(error, id) => {
                    let reply = self.writer.send(ServerJsonRpcMessage::error(error, id));
                    self.replying = Some(tokio::spawn(reply));
                }
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        self.writer.close().await
    }
}

enum Line {
    Message(Box<ClientJsonRpcMessage>),
    /// A blank line, or a notification that this server does not know. Neither gets a reply.
    Ignored,
    Invalid(ErrorData, Option<RequestId>),
}

fn parse(line: &[u8]) -> Line {
    if line.len() > MAX_MESSAGE_BYTES {
        let error = ErrorData::invalid_request("The message is larger than 4 MiB. Send less at once.", None);
        return Line::Invalid(error, first_id(line).or_else(|| last_id(line)));
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Line::Ignored;
    }
    if let Ok(message) = serde_json::from_slice(line) {
        return Line::Message(message);
    }
    let error = match serde_json::from_slice::<serde_json::Value>(line) {
        Ok(json) if json["method"].is_string() && json.get("id").is_none() => return Line::Ignored,
        Ok(_) => ErrorData::invalid_request("The message is not a JSON-RPC 2.0 request.", None),
        Err(error) => {
            let message = format!(
                "The message is not valid JSON: {}. Send one object to a line, in UTF-8, and never half of a \
                 surrogate pair, as in an emoji that was cut in two.",
                text::one_line(&error.to_string())
            );
            ErrorData::parse_error(message, None)
        }
    };
    Line::Invalid(error, first_id(line))
}

/// Reads the id of an invalid message, if everything before it can be skipped. Skipping does not decode
/// strings.
fn first_id(line: &[u8]) -> Option<RequestId> {
    struct Id<'a>(&'a mut Option<RequestId>);

    impl<'de> Visitor<'de> for Id<'_> {
        type Value = ();

        fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
            formatter.write_str("an object")
        }

        fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<(), A::Error> {
            while fields.next_key::<String>()?.is_some_and(|name| name != "id") {
                fields.next_value::<IgnoredAny>()?;
            }
            *self.0 = fields.next_value()?;
            Ok(())
        }
    }

    let mut id = None;
    // The rest of the line is known to be wrong.
    let _ = serde_json::Deserializer::from_slice(line).deserialize_map(Id(&mut id));
    id
}

/// Reads the id from the last fields of a message whose middle was dropped.
fn last_id(line: &[u8]) -> Option<RequestId> {
    let tail = &line[line.len().saturating_sub(TAIL_BYTES)..];
    let start = tail.windows(4).rposition(|bytes| bytes == br#""id""#)?;
    let mut fields: serde_json::Value = serde_json::from_slice(&[b"{", &tail[start..]].concat()).ok()?;
    serde_json::from_value(fields["id"].take()).ok()
}
