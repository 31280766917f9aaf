//! Replies that a provider can confirm with a 304, which GitHub does not count against its rate limit.

use std::{
    collections::HashMap,
    sync::{LazyLock, Mutex, MutexGuard, PoisonError},
};

use reqwest::header::{ETAG, HeaderMap, HeaderValue};

/// When the bodies come to more than this, all are forgotten.
const MAX_BYTES: usize = 8 * 1024 * 1024;

#[derive(Clone)]
pub struct Kept {
    pub tag: HeaderValue,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

/// The provider judges each request afresh, so a reply kept for one token is never shown to another by mistake.
fn all() -> MutexGuard<'static, HashMap<String, Kept>> {
    static ALL: LazyLock<Mutex<HashMap<String, Kept>>> = LazyLock::new(Mutex::default);
    ALL.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn find(url: &str) -> Option<Kept> {
    all().get(url).cloned()
}

pub fn keep(url: &str, headers: &HeaderMap, body: &[u8]) {
    let Some(tag) = headers.get(ETAG).cloned() else { return };
    let mut all = all();
    if all.values().map(|kept| kept.body.len()).sum::<usize>() > MAX_BYTES {
        all.clear();
    }
    all.insert(url.to_owned(), Kept { tag, headers: headers.clone(), body: body.to_owned() });
}
