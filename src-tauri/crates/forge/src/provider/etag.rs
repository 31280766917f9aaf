//! A cache of responses that a provider can confirm with a 304, which GitHub does not count against its rate
//! limit.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use reqwest::header::{ETAG, HeaderMap, HeaderValue};

/// The total size of bodies above which the responses that were used longest ago are dropped.
const MAX_BYTES: usize = 8 * 1024 * 1024;

#[derive(Clone)]
pub struct CachedResponse {
    pub tag: HeaderValue,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
    used_at: Instant,
}

/// Locks the cache. The provider authorizes each request afresh, so a response cached for one token is never
/// shown to another by mistake.
fn cache() -> MutexGuard<'static, HashMap<String, CachedResponse>> {
    static CACHE: LazyLock<Mutex<HashMap<String, CachedResponse>>> = LazyLock::new(Mutex::default);
    CACHE.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn find(url: &str) -> Option<CachedResponse> {
    let mut cache = cache();
    let cached = cache.get_mut(url)?;
    cached.used_at = Instant::now();
    Some(cached.clone())
}

pub fn store(url: &str, headers: &HeaderMap, body: &[u8]) {
    let Some(tag) = headers.get(ETAG).cloned() else { return };
    let mut cache = cache();
    let cached =
        CachedResponse { tag, headers: headers.clone(), body: body.to_owned(), used_at: Instant::now() };
    cache.insert(url.to_owned(), cached);
    while cache.values().map(|cached| cached.body.len()).sum::<usize>() > MAX_BYTES {
        let oldest = cache.values().map(|cached| cached.used_at).min();
        cache.retain(|_, cached| Some(cached.used_at) != oldest);
    }
}
