//! Keeps within a provider's rate limit, and keeps a part of it for the owner's clicks.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use reqwest::{StatusCode, header::HeaderMap};

/// Background work stops when less than this share of the limit is left.
const RESERVE_PERCENT: u64 = 10;
/// The wait that GitHub asks for when its response names no time.
const DEFAULT_WAIT_SECONDS: u64 = 60;
/// The longest wait, in seconds. No provider's window is longer, so a greater figure is a wrong clock.
const LONGEST: u64 = 60 * 60;

/// Whom a request is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Priority {
    /// The owner waits for it. It is sent whatever earlier requests were told.
    Click,
    Background,
}

/// The rate limit of one token, as one connection sees it.
#[derive(Clone)]
pub struct Limiter {
    key: String,
    priority: Priority,
    /// The end of a limit that this connection has met.
    paused_until: Arc<Mutex<Option<Instant>>>,
}

impl Limiter {
    pub fn new(key: String, priority: Priority) -> Self {
        Self { key, priority, paused_until: Arc::default() }
    }

    /// Returns what is left of a limit that this connection has met.
    pub fn pause(&self) -> Duration {
        time_until(*self.paused_until.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Returns how long this connection must leave the provider to the owner's clicks.
    pub fn hold(&self) -> Duration {
        time_until(holds().get(&self.key).copied().filter(|_| self.priority == Priority::Background))
    }

    /// Takes note of an answer. Returns how long to wait, if it is a rate limit.
    pub fn observe(&self, status: StatusCode, headers: &HeaderMap, explanation: &str) -> Option<Duration> {
        let wait = requested_wait(status, headers, explanation);
        let quota = |field| quota(headers, field);
        let is_low = quota("remaining")
            .zip(quota("limit"))
            .is_some_and(|(left, all)| left.saturating_mul(100) < all.saturating_mul(RESERVE_PERCENT));
        if let Some(hold) = wait.or_else(|| until_reset(headers).filter(|_| is_low).map(bounded)) {
            holds().insert(self.key.clone(), Instant::now() + hold);
        }
        if let Some(wait) = wait {
            *self.paused_until.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now() + wait);
        }
        wait
    }
}

/// Returns how long to wait, if this answer is a rate limit. GitHub sends one as 403 or as 429.
fn requested_wait(status: StatusCode, headers: &HeaderMap, explanation: &str) -> Option<Duration> {
    let reset = until_reset(headers).filter(|_| quota(headers, "remaining") == Some(0));
    let stated = number(headers, "retry-after").or(reset);
    let limited = match status {
        StatusCode::FORBIDDEN => stated.is_some() || explanation.contains("rate limit"),
        _ => status == StatusCode::TOO_MANY_REQUESTS,
    };
    limited.then(|| bounded(stated.unwrap_or(DEFAULT_WAIT_SECONDS)))
}

fn number(headers: &HeaderMap, name: &str) -> Option<u64> {
    headers.get(name)?.to_str().ok()?.parse().ok()
}

fn quota(headers: &HeaderMap, field: &str) -> Option<u64> {
    number(headers, &format!("x-ratelimit-{field}"))
        .or_else(|| number(headers, &format!("ratelimit-{field}")))
}

fn until_reset(headers: &HeaderMap) -> Option<u64> {
    Some(quota(headers, "reset")?.saturating_sub(jiff::Timestamp::now().as_second().unsigned_abs()))
}

fn bounded(seconds: u64) -> Duration {
    Duration::from_secs(seconds.clamp(1, LONGEST))
}

fn time_until(end: Option<Instant>) -> Duration {
    end.map_or(Duration::ZERO, |end| end.saturating_duration_since(Instant::now()))
}

fn holds() -> MutexGuard<'static, BTreeMap<String, Instant>> {
    static HOLDS: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());
    HOLDS.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wait(status: u16, headers: &[(&'static str, &str)], explanation: &str) -> Option<u64> {
        let headers =
            headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap())).collect();
        requested_wait(StatusCode::from_u16(status).unwrap(), &headers, explanation)
            .map(|wait| wait.as_secs())
    }

    #[test]
    fn the_stated_time_is_obeyed_and_a_plain_refusal_is_no_limit() {
        let far = ("x-ratelimit-reset", "99999999999");
        assert_eq!(wait(403, &[("retry-after", "7"), ("x-ratelimit-remaining", "0"), far], ""), Some(7));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "0"), far], ""), Some(LONGEST));
        assert_eq!(wait(403, &[], "You have exceeded a secondary rate limit"), Some(60));
        assert_eq!(wait(429, &[], ""), Some(60));
        assert_eq!(wait(403, &[("x-ratelimit-remaining", "12"), far], "Forbidden"), None);
        assert_eq!(wait(200, &[("x-ratelimit-remaining", "0"), far], ""), None);
    }
}
