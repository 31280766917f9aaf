//! JSON over HTTP with the owner's token, and what the statuses common to all providers mean.

use std::{
    error::Error as _,
    thread,
    time::{Duration, Instant},
};

use countersign_model::{Code, Error, Result, account::ProviderKind, secret, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{
    Method, StatusCode,
    blocking::{Client, RequestBuilder},
    header::{ACCEPT, HeaderMap, IF_NONE_MATCH},
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{etag, rate_limit};
use crate::{
    network::{Network, UNTRUSTED_HINT},
    token::Token,
};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// A rate limit that ends sooner than this is waited out, and a longer one is reported.
const PATIENCE: Duration = Duration::from_secs(5);
/// Every provider allows a page of this size.
const PAGE: usize = 50;
const MAX_PAGES: u32 = 2000;

#[derive(Clone)]
pub struct Api {
    name: &'static str,
    base: String,
    client: Client,
    token: Token,
}

/// An answer that is not about the token, a rate limit or the server's health.
pub struct Response {
    name: &'static str,
    status: StatusCode,
    headers: HeaderMap,
    body: Value,
}

impl Api {
    pub fn new(kind: ProviderKind, base: String, network: &Network, token: &Token) -> Result<Self> {
        Ok(Self { name: kind.name(), base, client: network.client()?, token: token.clone() })
    }

    /// Another API of the same host.
    pub fn at(&self, base: &str) -> Self {
        Self { base: base.to_owned(), ..self.clone() }
    }

    pub fn get(&self, path: &str) -> Result<Response> {
        let url = format!("{}{path}", self.base);
        let get = || self.send(self.client.get(&url), Some(&url));
        get().or_else(|error| if rate_limit::remaining(&self.base).is_zero() { Err(error) } else { get() })
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Response> {
        self.write(Method::POST, path, body)
    }

    /// Never sent twice: the caller first finds out whether it took effect.
    pub fn write(&self, method: Method, path: &str, body: &Value) -> Result<Response> {
        self.send(self.client.request(method, format!("{}{path}", self.base)).json(body), None)
    }

    /// A whole list. `path` ends where the page size goes, as in `/pulls?per_page=`.
    pub fn pages<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.pages_of(path, "")
    }

    /// The same for a list that each reply has at a JSON pointer.
    pub fn pages_of<T: DeserializeOwned>(&self, path: &str, list: &str) -> Result<Vec<T>> {
        self.walk(path, list, false)
    }

    /// For a list that does not say whether it goes on, from a server that may make its pages smaller.
    pub fn pages_until_empty<T: DeserializeOwned>(&self, path: &str, list: &str) -> Result<Vec<T>> {
        self.walk(path, list, true)
    }

    /// The next page's address is never taken from the reply, since the token would follow it anywhere.
    fn walk<T: DeserializeOwned>(&self, path: &str, list: &str, until_empty: bool) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            let mut reply = self.get(&format!("{path}{PAGE}&page={page}"))?;
            let announced = until_empty || reply.has_next_page();
            if let Some(found) =
                reply.body.pointer_mut(list).filter(|_| reply.status.is_success() && !list.is_empty())
            {
                // Gitea writes an empty list as null.
                reply.body = if found.is_null() { Value::Array(Vec::new()) } else { found.take() };
            }
            let items: Vec<T> = reply.read()?;
            let more = !items.is_empty() && (announced || items.len() == PAGE);
            all.extend(items);
            if !more {
                return Ok(all);
            }
        }
        Err(Code::Unreachable
            .because(format!("A list of {} has no end.", self.name))
            .hint("Check the provider's kind and its web address."))
    }

    /// Sends a request, reads the whole answer, and logs both with no headers or bodies.
    fn exchange(&self, request: RequestBuilder) -> reqwest::Result<(StatusCode, HeaderMap, Vec<u8>)> {
        let request = request.build()?;
        let request_line = format!("{} {}", request.method(), request.url());
        let started = Instant::now();
        let answer = self.client.execute(request).and_then(|response| {
            Ok((response.status(), response.headers().clone(), response.bytes()?.into()))
        });
        let outcome =
            answer.as_ref().map_or_else(|_| "no answer".to_owned(), |(status, ..)| status.to_string());
        tracing::info!(request = request_line, ms = started.elapsed().as_millis(), outcome, "http");
        answer
    }

    /// `reading` is the address of a request whose reply may be kept.
    fn send(&self, mut request: RequestBuilder, reading: Option<&str>) -> Result<Response> {
        let name = self.name;
        let limited = |wait: Duration| {
            let minutes = text::count(wait.as_secs().div_ceil(60) as usize, "minute");
            Code::Unreachable
                .because(format!("{name} is limiting the rate of requests."))
                .hint(format!("Try again in {minutes}."))
        };
        match rate_limit::remaining(&self.base) {
            wait if wait > PATIENCE => return Err(limited(wait)),
            wait => thread::sleep(wait),
        }
        let kept = reading.and_then(etag::find);
        if let Some(kept) = &kept {
            request = request.header(IF_NONE_MATCH, &kept.tag);
        }
        let request = request.bearer_auth(self.token.expose()).header(ACCEPT, "application/json");
        let (mut status, mut headers, mut bytes) =
            self.exchange(request).map_err(|error| unreachable(name, &error))?;
        match (status, kept, reading) {
            (StatusCode::NOT_MODIFIED, Some(mut kept), _) => {
                kept.headers.extend(headers);
                (status, headers, bytes) = (StatusCode::OK, kept.headers, kept.body);
            }
            (StatusCode::OK, _, Some(url)) => etag::keep(url, &headers, &bytes),
            _ => {}
        }
        let reply =
            Response { name, status, headers, body: serde_json::from_slice(&bytes).unwrap_or_default() };
        if let Some(wait) = rate_limit::asked_for(status, &reply.headers, &reply.said()) {
            rate_limit::pause(&self.base, wait);
            return Err(limited(wait));
        }
        match status {
            StatusCode::UNAUTHORIZED => Err(Code::AuthFailed
                .because(format!("{name} does not accept the token: it is wrong, expired or revoked."))),
            StatusCode::FORBIDDEN => Err(reply.forbidden()),
            _ if status.is_server_error() => {
                Err(reply.refusal(Code::Unreachable).hint("Try again in a minute."))
            }
            _ => Ok(reply),
        }
    }
}

impl Response {
    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        let misplaced = "Check the provider's kind and its web address.";
        if !self.status.is_success() {
            return Err(self.refusal(Code::Unreachable).hint(misplaced));
        }
        serde_json::from_value(self.body).map_err(|error| {
            Code::Unreachable
                .because(format!("The answer is not one that {} gives.", self.name))
                .hint(misplaced)
                .caused_by(&error)
        })
    }

    /// `None` if nothing is there, or if what was there has moved.
    pub fn found<T: DeserializeOwned>(self) -> Result<Option<T>> {
        if self.is_missing() || self.status.is_redirection() {
            return Ok(None);
        }
        self.read().map(Some)
    }

    /// The answer to a request that opens a pull request, or changes one.
    pub fn accepted<T: DeserializeOwned>(self) -> Result<T> {
        if self.status.is_client_error() { Err(self.refusal(Code::PullRequestRefused)) } else { self.read() }
    }

    pub fn has_next_page(&self) -> bool {
        self.header("link").is_some_and(|links| links.contains(r#"rel="next""#))
            || self.header("x-next-page").is_some_and(|next| !next.is_empty())
    }

    pub fn status(&self) -> StatusCode {
        self.status
    }

    pub fn is_missing(&self) -> bool {
        self.status == StatusCode::NOT_FOUND
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The provider's own explanation, from each of the fields in which one of them gives it.
    pub fn said(&self) -> String {
        let each = |field: &str| {
            self.body[field].as_array().map_or(std::slice::from_ref(&self.body[field]), Vec::as_slice)
        };
        let parts = ["message", "errors", "error", "error_description", "scope"].into_iter().flat_map(each);
        let parts: Vec<_> = parts.filter_map(|part| part.as_str().or(part["message"].as_str())).collect();
        parts.join(": ")
    }

    fn forbidden(&self) -> Error {
        let (said, token) = (self.said(), self.refusal(Code::AuthFailed));
        if self.header("x-github-sso").is_some() {
            Code::AuthFailed
                .because("The organisation uses single sign-on, and this token is not authorised for it.")
                .hint("On GitHub's token page, choose Configure SSO beside the token, then try again.")
        } else if said.contains("scope") {
            token.hint("Make a token with that scope, and replace the account's token with it.")
        } else if said.contains("Resource not accessible") {
            token.hint("Give the token write access to Contents and Pull requests here. An organisation may have to approve it first.")
        } else {
            self.refusal(Code::PermissionDenied)
        }
    }

    pub fn refusal(&self, code: Code) -> Error {
        let said = text::one_line(&text::shortened(&secret::mask(&self.said()), 300));
        let answered = format!("{} answered {}", self.name, self.status);
        code.because(match said.trim_end_matches('.') {
            "" => format!("{answered}."),
            said => format!("{answered}: {said}."),
        })
    }
}

fn unreachable(name: &str, error: &reqwest::Error) -> Error {
    let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = cause.map_or_else(|| "no answer".to_owned(), |cause| secret::mask(&cause.to_string()));
    let failure = Code::Unreachable
        .because(format!("{name} cannot be reached: {}.", text::one_line(&cause)))
        .caused_by(error);
    if cause.contains("certificate") { failure.hint(UNTRUSTED_HINT) } else { failure }
}

/// Rules are often for administrators to read. One that cannot be read is left to the push to find.
pub fn if_readable<T: DeserializeOwned + Default>(reply: Result<Response>) -> Result<T> {
    match reply {
        Err(error) if error.code == Code::Unreachable => Err(error),
        reply => Ok(reply.and_then(Response::read).unwrap_or_default()),
    }
}

/// One segment of a path, or one value of a query.
pub fn escaped(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// A repository's path or a branch's name, with its slashes kept.
pub fn escaped_path(path: &str) -> String {
    path.split('/').map(escaped).collect::<Vec<_>>().join("/")
}
