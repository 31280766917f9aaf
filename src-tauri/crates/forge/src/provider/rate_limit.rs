//! Tracks each provider's rate limit, and how long to wait for it.

use std::{
    collections::BTreeMap,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use reqwest::{StatusCode, header::HeaderMap};

/// The wait that GitHub asks for when its response names no time.
const DEFAULT_WAIT_SECONDS: u64 = 60;
/// The longest wait, in seconds. No provider's window is longer, so a greater figure is a wrong clock.
const LONGEST: u64 = 60 * 60;

/// Returns how long to wait, if this answer is a rate limit. GitHub sends one as 403 or as 429.
pub fn requested_wait(status: StatusCode, headers: &HeaderMap, explanation: &str) -> Option<Duration> {
    let number = |name: &str| headers.get(name)?.to_str().ok()?.parse::<u64>().ok();
    let limit = |field: &str| {
        number(&format!("x-ratelimit-{field}")).or_else(|| number(&format!("ratelimit-{field}")))
    };
    let now = jiff::Timestamp::now().as_second().unsigned_abs();
    let reset = limit("reset").filter(|_| limit("remaining") == Some(0)).map(|at| at.saturating_sub(now));
    let stated = number("retry-after").or(reset);
    let limited = match status {
        StatusCode::FORBIDDEN => stated.is_some() || explanation.contains("rate limit"),
        _ => status == StatusCode::TOO_MANY_REQUESTS,
    };
    limited.then(|| Duration::from_secs(stated.unwrap_or(DEFAULT_WAIT_SECONDS).clamp(1, LONGEST)))
}

pub fn pause(api: &str, wait: Duration) {
    pauses().insert(api.to_owned(), Instant::now() + wait);
}

pub fn remaining(api: &str) -> Duration {
    pauses().get(api).map_or(Duration::ZERO, |until| until.saturating_duration_since(Instant::now()))
}

fn pauses() -> MutexGuard<'static, BTreeMap<String, Instant>> {
    static PAUSES: Mutex<BTreeMap<String, Instant>> = Mutex::new(BTreeMap::new());
    PAUSES.lock().unwrap_or_else(PoisonError::into_inner)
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
