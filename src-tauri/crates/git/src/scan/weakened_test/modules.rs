//! Rust's tests run only while a `mod` line names their file.

use std::sync::LazyLock;

use countersign_model::{ObjectId, Result, regexes};
use regex::bytes::Regex;

use super::holds_inline_tests;
use crate::store::Store;

static DECLARATION: LazyLock<Regex> =
    LazyLock::new(|| regexes::compile_bytes(r"(?m-u)^[ \t]*(?:#\[.*\] *)?(?:pub\S* +)?mod +(\w+) *;"));

/// Returns the modules that `content` declares in files of their own.
pub fn declared(content: &[u8]) -> Vec<String> {
    DECLARATION.captures_iter(content).map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect()
}

/// Returns the file of a module that `parent` declared, if `tree` still has it and it holds tests.
pub fn test_file(store: &Store, tree: ObjectId, parent: &str, module: &str) -> Result<Option<String>> {
    let beside = &parent[..parent.rfind('/').map_or(0, |slash| slash + 1)];
    let below = format!("{}/", parent.trim_end_matches(".rs"));
    for folder in [beside, &below] {
        for path in [format!("{folder}{module}.rs"), format!("{folder}{module}/mod.rs")] {
            if holds_inline_tests(&super::content(store, store.entry(tree, &path)?)?) {
                return Ok(Some(path));
            }
        }
    }
    Ok(None)
}
