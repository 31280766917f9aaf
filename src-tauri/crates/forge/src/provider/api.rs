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

/// The longest rate limit that is waited out. A longer one is reported.
const MAX_RATE_LIMIT_WAIT: Duration = Duration::from_secs(5);
/// The page size, which every provider allows.
const PAGE_SIZE: usize = 50;
const MAX_PAGES: u32 = 2000;

#[derive(Clone)]
pub struct Api {
    name: &'static str,
    base: String,
    client: Client,
    token: Token,
}

/// A response that is not an authentication, rate limit or server error.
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

    /// Returns a client for another API of the same host.
    pub fn at(&self, base: &str) -> Self {
        Self { base: base.to_owned(), ..self.clone() }
    }

    /// Sends a GET request, and retries once after a rate limit.
    pub fn get(&self, path: &str) -> Result<Response> {
        let url = format!("{}{path}", self.base);
        let get = || self.send(self.client.get(&url), Some(&url));
        get().or_else(|error| if rate_limit::remaining(&self.base).is_zero() { Err(error) } else { get() })
    }

    pub fn post(&self, path: &str, body: &Value) -> Result<Response> {
        self.write(Method::POST, path, body)
    }

    /// Sends a request that changes something. It is never retried: the caller first finds out whether it
    /// took effect.
    pub fn write(&self, method: Method, path: &str, body: &Value) -> Result<Response> {
        self.send(self.client.request(method, format!("{}{path}", self.base)).json(body), None)
    }

    /// Fetches every page of a list. `path` ends where the page size goes, as in `/pulls?per_page=`.
    pub fn pages<T: DeserializeOwned>(&self, path: &str) -> Result<Vec<T>> {
        self.pages_of(path, "")
    }

    /// Like [`Self::pages`], for a list that each response has at the JSON pointer `list`.
    pub fn pages_of<T: DeserializeOwned>(&self, path: &str, list: &str) -> Result<Vec<T>> {
        self.fetch_pages(path, list, false)
    }

    /// Fetches pages until one is empty, for a list that does not say whether it goes on, from a server that
    /// may make its pages smaller.
    pub fn pages_until_empty<T: DeserializeOwned>(&self, path: &str, list: &str) -> Result<Vec<T>> {
        self.fetch_pages(path, list, true)
    }

    /// Fetches pages by number. The next page's address is never taken from the reply, since the token would
    /// follow it anywhere.
    fn fetch_pages<T: DeserializeOwned>(&self, path: &str, list: &str, until_empty: bool) -> Result<Vec<T>> {
        let mut all = Vec::new();
        for page in 1..=MAX_PAGES {
            let mut response = self.get(&format!("{path}{PAGE_SIZE}&page={page}"))?;
            let has_next = until_empty || response.has_next_page();
            if let Some(found) =
                response.body.pointer_mut(list).filter(|_| response.status.is_success() && !list.is_empty())
            {
                // Gitea writes an empty list as null.
                response.body = if found.is_null() { Value::Array(Vec::new()) } else { found.take() };
            }
            let items: Vec<T> = response.read()?;
            let more = !items.is_empty() && (has_next || items.len() == PAGE_SIZE);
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

    /// Sends a request with the token. `cache_url` is the address of a request whose response may be cached.
    fn send(&self, mut request: RequestBuilder, cache_url: Option<&str>) -> Result<Response> {
        let name = self.name;
        let limited = |wait: Duration| {
            let minutes = text::count(wait.as_secs().div_ceil(60) as usize, "minute");
            Code::Unreachable
                .because(format!("{name} is limiting the rate of requests."))
                .hint(format!("Try again in {minutes}."))
        };
        match rate_limit::remaining(&self.base) {
            wait if wait > MAX_RATE_LIMIT_WAIT => return Err(limited(wait)),
            wait => thread::sleep(wait),
        }
        let cached = cache_url.and_then(etag::find);
        if let Some(cached) = &cached {
            request = request.header(IF_NONE_MATCH, &cached.tag);
        }
        let request = request.bearer_auth(self.token.expose()).header(ACCEPT, "application/json");
        let (mut status, mut headers, mut bytes) =
            self.exchange(request).map_err(|error| unreachable(name, &error))?;
        match (status, cached, cache_url) {
            (StatusCode::NOT_MODIFIED, Some(mut cached), _) => {
                cached.headers.extend(headers);
                status = StatusCode::OK;
                headers = cached.headers;
                bytes = cached.body;
            }
            (StatusCode::OK, _, Some(url)) => etag::store(url, &headers, &bytes),
            _ => {}
        }
        let response =
            Response { name, status, headers, body: serde_json::from_slice(&bytes).unwrap_or_default() };
        if let Some(wait) = rate_limit::requested_wait(status, &response.headers, &response.explanation()) {
            rate_limit::pause(&self.base, wait);
            return Err(limited(wait));
        }
        match status {
            StatusCode::UNAUTHORIZED => Err(Code::AuthFailed
                .because(format!("{name} does not accept the token: it is wrong, expired or revoked."))),
            StatusCode::FORBIDDEN => Err(response.forbidden()),
            _ if status.is_server_error() => {
                Err(response.refusal(Code::Unreachable).hint("Try again in a minute."))
            }
            _ => Ok(response),
        }
    }
}

impl Response {
    /// Parses the body of a successful response.
    pub fn read<T: DeserializeOwned>(self) -> Result<T> {
        let hint = "Check the provider's kind and its web address.";
        if !self.status.is_success() {
            return Err(self.refusal(Code::Unreachable).hint(hint));
        }
        serde_json::from_value(self.body).map_err(|error| {
            Code::Unreachable
                .because(format!("The answer is not one that {} gives.", self.name))
                .hint(hint)
                .caused_by(&error)
        })
    }

    /// Parses the body. Returns `None` if nothing is there, or if what was there has moved.
    pub fn found<T: DeserializeOwned>(self) -> Result<Option<T>> {
        if self.is_missing() || self.status.is_redirection() {
            return Ok(None);
        }
        self.read().map(Some)
    }

    /// Parses the response to a request that opens or changes a pull request.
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

    /// Returns the provider's own explanation, from each of the fields in which one of them gives it.
    pub fn explanation(&self) -> String {
        let each = |field: &str| {
            self.body[field].as_array().map_or(std::slice::from_ref(&self.body[field]), Vec::as_slice)
        };
        let parts = ["message", "errors", "error", "error_description", "scope"].into_iter().flat_map(each);
        let parts: Vec<_> = parts.filter_map(|part| part.as_str().or(part["message"].as_str())).collect();
        parts.join(": ")
    }

    fn forbidden(&self) -> Error {
        let explanation = self.explanation();
        let auth_error = self.refusal(Code::AuthFailed);
        if self.header("x-github-sso").is_some() {
            Code::AuthFailed
                .because("The organisation uses single sign-on, and this token is not authorised for it.")
                .hint("On GitHub's token page, choose Configure SSO beside the token, then try again.")
        } else if explanation.contains("scope") {
            auth_error.hint("Make a token with that scope, and replace the account's token with it.")
        } else if explanation.contains("Resource not accessible") {
            auth_error.hint("Give the token write access to Contents and Pull requests here. An organisation may have to approve it first.")
        } else {
            self.refusal(Code::PermissionDenied)
        }
    }

    /// Builds an error from the status and the provider's explanation.
    pub fn refusal(&self, code: Code) -> Error {
        let explanation = text::one_line(&text::shortened(&secret::mask(&self.explanation()), 300));
        let answered = format!("{} answered {}", self.name, self.status);
        code.because(match explanation.trim_end_matches('.') {
            "" => format!("{answered}."),
            explanation => format!("{answered}: {explanation}."),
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

/// Parses a response, or returns the default if it cannot be read. Rules are often for administrators only,
/// and the push itself reports one that is broken.
pub fn if_readable<T: DeserializeOwned + Default>(response: Result<Response>) -> Result<T> {
    match response {
        Err(error) if error.code == Code::Unreachable => Err(error),
        response => Ok(response.and_then(Response::read).unwrap_or_default()),
    }
}

/// Percent-encodes one segment of a path, or one value of a query.
pub fn escaped(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// Percent-encodes a repository's path or a branch's name, with its slashes kept.
pub fn escaped_path(path: &str) -> String {
    path.split('/').map(escaped).collect::<Vec<_>>().join("/")
}
