//! JSON over HTTP with the owner's token, and what the statuses common to all providers mean.

use std::{
    error::Error as _,
    io::Read,
    thread,
    time::{Duration, Instant},
};

use countersign_model::{Code, Error, Result, account::ProviderKind, digest, secret, text};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use reqwest::{
    Method, StatusCode,
    blocking::{Client, RequestBuilder},
    header::{ACCEPT, HeaderMap, IF_NONE_MATCH, LOCATION},
};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{
    etag,
    rate_limit::{Limiter, Priority},
    response::Response,
};
use crate::{
    network::{Network, RESPONSE_TIMEOUT, UNTRUSTED_HINT},
    token::Token,
};

const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

/// The longest rate limit that is waited out. A longer one is reported.
const MAX_RATE_LIMIT_WAIT: Duration = Duration::from_secs(5);
/// The page size, which every provider allows.
const PAGE_SIZE: usize = 50;
const MAX_PAGES: u32 = 2000;

/// How much of the end of a log is kept while it is read.
const LOG_TAIL_BYTES: usize = 256 * 1024;
/// The version of GitHub's API that this was written for.
const GITHUB_API_VERSION: &str = "2022-11-28";

/// What a provider's API is opened with.
pub struct Access<'a> {
    pub url: &'a str,
    pub network: &'a Network,
    pub token: &'a Token,
    pub priority: Priority,
}

#[derive(Clone)]
pub struct Api {
    kind: ProviderKind,
    base: String,
    client: Client,
    token: Token,
    limiter: Limiter,
}

impl Api {
    pub fn new(kind: ProviderKind, base: String, access: &Access) -> Result<Self> {
        let limiter = Limiter::new(digest(format!("{base} {}", access.token.expose())), access.priority);
        Ok(Self { kind, base, client: access.network.client()?, token: access.token.clone(), limiter })
    }

    /// Returns a client for another API of the same host.
    pub fn at(&self, base: &str) -> Self {
        Self { base: base.to_owned(), ..self.clone() }
    }

    /// Sends a GET request, and retries once after a rate limit.
    pub fn get(&self, path: &str) -> Result<Response> {
        let url = format!("{}{path}", self.base);
        let get = || self.send(self.client.get(&url), Some(&url));
        get().or_else(|error| if self.limiter.pause().is_zero() { Err(error) } else { get() })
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
        self.fetch_pages(path, list, false, |_| true)
    }

    /// Like [`Self::pages_of`], for a feature that can be turned off. Its list is then empty.
    pub fn pages_if_found<T: DeserializeOwned>(&self, path: &str, list: &str) -> Result<Vec<T>> {
        self.pages_of(path, list).or_else(|error| match self.get(&format!("{path}1")) {
            Ok(response) if response.is_missing() => Ok(Vec::new()),
            _ => Err(error),
        })
    }

    /// Fetches pages until one is empty, for a list that does not say whether it goes on, from a server that
    /// may make its pages smaller.
    pub fn pages_until_empty<T: DeserializeOwned>(&self, path: &str, list: &str) -> Result<Vec<T>> {
        self.fetch_pages(path, list, true, |_| true)
    }

    /// Fetches the start of a list, up to the page that ends in an item that is not wanted.
    pub fn pages_while<T: DeserializeOwned>(
        &self,
        path: &str,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>> {
        self.fetch_pages(path, "", false, is_wanted)
    }

    /// Fetches pages by number. The next page's address is never taken from the reply, since the token would
    /// follow it anywhere.
    fn fetch_pages<T: DeserializeOwned>(
        &self,
        path: &str,
        list: &str,
        until_empty: bool,
        is_wanted: impl Fn(&T) -> bool,
    ) -> Result<Vec<T>> {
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
            // Forgejo lists what it cannot load as null.
            let items: Vec<Option<T>> = response.read()?;
            let more = !items.is_empty() && (has_next || items.len() == PAGE_SIZE);
            all.extend(items.into_iter().flatten());
            if !more || !all.last().is_none_or(&is_wanted) {
                return Ok(all);
            }
        }
        Err(Code::Unreachable
            .because(format!("A list of {} has no end.", self.kind.name()))
            .hint("Check the provider's kind and its web address."))
    }

    /// Downloads a log, and returns its end. Returns `None` if the provider has none, or does not show it.
    ///
    /// GitHub redirects to its storage, where the token is not sent.
    pub fn log_tail(&self, path: &str) -> Result<Option<Vec<u8>>> {
        self.wait_for_limit()?;
        let unreachable = |error| unreachable(self.kind.name(), &error);
        let request = self.authorized(self.client.get(format!("{}{path}", self.base)));
        let mut response = request.send().map_err(unreachable)?;
        let location =
            response.headers().get(LOCATION).and_then(|to| response.url().join(to.to_str().ok()?).ok());
        if let Some(to) =
            location.filter(|to| to.scheme() == "https" || to.origin() == response.url().origin())
        {
            response = self.client.get(to).send().map_err(|error| unreachable(error.without_url()))?;
        }
        let status = response.status();
        tracing::info!(request = format!("GET {}{path}", self.base), outcome = %status, "http");
        if status.is_server_error() || self.limiter.observe(status, response.headers(), "").is_some() {
            return Err(Code::Unreachable.because(format!("{} answered {status}.", self.kind.name())));
        } else if !status.is_success() {
            return Ok(None);
        }
        let started = Instant::now();
        let mut tail = Vec::new();
        while (&mut response).take(LOG_TAIL_BYTES as u64).read_to_end(&mut tail)? > 0 {
            tail.drain(..tail.len().saturating_sub(LOG_TAIL_BYTES));
            if started.elapsed() > RESPONSE_TIMEOUT {
                return Ok(None);
            }
        }
        Ok(Some(tail))
    }

    fn authorized(&self, request: RequestBuilder) -> RequestBuilder {
        let request = request.bearer_auth(self.token.expose()).header(ACCEPT, "application/json");
        match self.kind {
            ProviderKind::Github => request.header("x-github-api-version", GITHUB_API_VERSION),
            _ => request,
        }
    }

    /// Waits out a short rate limit, and fails during a longer one.
    fn wait_for_limit(&self) -> Result<()> {
        let (pause, hold) = (self.limiter.pause(), self.limiter.hold());
        if pause > MAX_RATE_LIMIT_WAIT {
            return Err(self.limited(pause));
        } else if hold > MAX_RATE_LIMIT_WAIT {
            return Err(Code::Busy
                .because(format!(
                    "What is left of {}'s rate limit is kept for your clicks.",
                    self.kind.name()
                ))
                .hint(format!("Countersign looks again in {}. Refresh looks now.", minutes(hold))));
        }
        thread::sleep(pause.max(hold));
        Ok(())
    }

    fn limited(&self, wait: Duration) -> Error {
        Code::Unreachable
            .because(format!("{} is limiting the rate of requests.", self.kind.name()))
            .hint(format!("Try again in {}.", minutes(wait)))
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
        let name = self.kind.name();
        self.wait_for_limit()?;
        let cached = cache_url.and_then(etag::find);
        if let Some(cached) = &cached {
            request = request.header(IF_NONE_MATCH, &cached.tag);
        }
        let (mut status, mut headers, mut bytes) =
            self.exchange(self.authorized(request)).map_err(|error| unreachable(name, &error))?;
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
        if let Some(wait) = self.limiter.observe(status, &response.headers, &response.explanation()) {
            return Err(self.limited(wait));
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

fn minutes(wait: Duration) -> String {
    text::count(wait.as_secs().div_ceil(60) as usize, "minute")
}

fn unreachable(name: &str, error: &reqwest::Error) -> Error {
    let cause = std::iter::successors(error.source(), |&cause| cause.source()).last();
    let cause = cause.map_or_else(|| "no answer".to_owned(), |cause| secret::mask(&cause.to_string()));
    let failure = Code::Unreachable
        .because(format!("{name} cannot be reached: {}.", text::one_line(&cause)))
        .caused_by(error);
    if cause.contains("certificate") { failure.hint(UNTRUSTED_HINT) } else { failure }
}

/// Percent-encodes one segment of a path, or one value of a query.
pub fn escaped(name: &str) -> String {
    utf8_percent_encode(name, ESCAPED).to_string()
}

/// Percent-encodes a repository's path or a branch's name, with its slashes kept.
pub fn escaped_path(path: &str) -> String {
    path.split('/').map(escaped).collect::<Vec<_>>().join("/")
}
