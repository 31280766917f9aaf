//! One entry of a lock file, in any format.

use std::collections::BTreeSet;

use serde_json::{Value, json};

#[derive(PartialEq)]
pub struct Package {
    pub name: String,
    pub version: String,
    /// A registry, or the package's own address if it is not where a registry would have it. Empty for a package of
    /// the project itself.
    pub source: String,
    pub has_install_script: bool,
    checksums: BTreeSet<String>,
    /// Its whole entry, with the key.
    entry: Value,
}

impl Package {
    pub fn new(name: &str, version: &str, source: String, key: &str, entry: Value) -> Self {
        Self {
            name: name.to_owned(),
            version: version.to_owned(),
            source,
            checksums: strings_under(&entry, &["checksum", "integrity", "hash"]),
            has_install_script: entry["hasInstallScript"] == true || entry["requiresBuild"] == true,
            entry: json!([key, entry]),
        }
    }

    /// Whether a checksum has given way to another, or all are gone. One more file, such as a new wheel, is usual.
    pub fn has_other_content_than(&self, old: &Self) -> bool {
        let (now, before) = (&self.checksums, &old.checksums);
        !now.is_superset(before) && (now.is_empty() || !now.is_subset(before))
    }
}

/// Returns the strings under these keys, at any depth.
pub fn strings_under(value: &Value, keys: &[&str]) -> BTreeSet<String> {
    match value {
        Value::Array(items) => items.iter().flat_map(|item| strings_under(item, keys)).collect(),
        Value::Object(fields) => fields
            .iter()
            .flat_map(|(key, value)| match value {
                Value::String(text) if keys.contains(&key.as_str()) => BTreeSet::from([text.clone()]),
                _ => strings_under(value, keys),
            })
            .collect(),
        _ => BTreeSet::new(),
    }
}
