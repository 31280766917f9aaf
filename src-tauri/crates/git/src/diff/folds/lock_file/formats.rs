//! The lock files of Cargo, npm, pnpm, Yarn, uv, Poetry and Go.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value, json};

use super::package::{Package, strings_under};

/// The source of a package whose entry names none, and that is no part of the project.
const REGISTRY: &str = "the default registry";

pub const PUBLIC_SOURCES: [&str; 5] = [
    REGISTRY,
    "registry+https://github.com/rust-lang/crates.io-index",
    "https://registry.npmjs.org",
    "https://registry.yarnpkg.com",
    "https://pypi.org/simple, with files on https://files.pythonhosted.org",
];

pub struct LockFile {
    pub packages: Vec<Package>,
    /// All that is not in `packages`.
    pub rest: Value,
}

/// Returns the parser for a file of this lower-case name.
pub fn parser(name: &str) -> Option<fn(&str) -> Option<LockFile>> {
    Some(match name {
        "cargo.lock" => |text| toml_packages(text, |entry| string(&entry["source"])),
        "uv.lock" => |text| toml_packages(text, uv_source),
        "poetry.lock" => |text| toml_packages(text, poetry_source),
        "package-lock.json" | "npm-shrinkwrap.json" => npm,
        "pnpm-lock.yaml" => pnpm,
        "yarn.lock" => |text| if text.contains("\n__metadata:") { yarn(text) } else { yarn_classic(text) },
        "go.sum" => go,
        _ => return None,
    })
}

/// Parses a file by its lower-case name. An empty one has no packages.
pub fn parse(name: &str, content: &[u8]) -> Option<LockFile> {
    let parse = parser(name)?;
    if content.is_empty() {
        return Some(LockFile { packages: Vec::new(), rest: Value::Null });
    }
    parse(str::from_utf8(content).ok()?.trim_start_matches('\u{feff}'))
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

/// Takes a table out of a document, which then holds the rest.
fn take_table(document: &mut Value, key: &str) -> Option<Map<String, Value>> {
    match document.as_object_mut()?.remove(key) {
        Some(Value::Object(table)) => Some(table),
        Some(_) => None,
        None => Some(Map::new()),
    }
}

fn toml_packages(text: &str, source: fn(&Value) -> String) -> Option<LockFile> {
    let mut rest: Value = toml::from_str(text).ok()?;
    // Poetry's hash of pyproject.toml changes with every edit of that.
    if let Some(metadata) = rest.get_mut("metadata").and_then(Value::as_object_mut) {
        metadata.remove("content-hash");
    }
    let entries = rest.as_object_mut()?.remove("package").unwrap_or(json!([]));
    let packages = entries.as_array()?.iter().map(|entry| {
        Some(Package::new(
            entry["name"].as_str()?,
            &string(&entry["version"]),
            source(entry),
            "",
            entry.clone(),
        ))
    });
    Some(LockFile { packages: packages.collect::<Option<_>>()?, rest })
}

/// uv fetches each file from the address in the lock file, whatever registry that names.
fn uv_source(entry: &Value) -> String {
    let source = &entry["source"];
    let Some(registry) = source["registry"].as_str() else {
        return Vec::from_iter(strings_under(source, &["git", "url"])).join(", ");
    };
    let addresses = strings_under(&json!([entry["sdist"], entry["wheels"]]), &["url"]);
    let host = |address: &String| address.splitn(4, '/').take(3).collect::<Vec<_>>().join("/");
    let hosts: BTreeSet<_> = addresses.iter().map(host).collect();
    format!("{registry}, with files on {}", Vec::from_iter(hosts).join(" and "))
}

fn poetry_source(entry: &Value) -> String {
    match &entry["source"] {
        Value::Null => REGISTRY.to_owned(),
        source if source["type"] == "git" => {
            format!("{}#{}", string(&source["url"]), string(&source["resolved_reference"]))
        }
        source => string(&source["url"]),
    }
}

/// Returns the registry of a tarball's address, if that is where it keeps this version of this package. Otherwise
/// the address could be of any other package, and is returned whole.
fn npm_source(address: &str, name: &str, version: &str) -> String {
    let unscoped = name.rsplit('/').next().unwrap_or(name);
    let tarball = format!("/{name}/-/{unscoped}-{version}.tgz");
    let without_hash = address.split('#').next().unwrap_or(address);
    without_hash.strip_suffix(&tarball).unwrap_or(address).to_owned()
}

fn npm(text: &str) -> Option<LockFile> {
    let mut rest: Value = serde_json::from_str(text).ok()?;
    let has_paths = rest.get("packages").is_some();
    let mut packages = Vec::new();
    let mut add = |path: &str, entry: Value| {
        let installed_as = path.rsplit("node_modules/").next().unwrap_or(path);
        let (name, version) = (entry["name"].as_str().unwrap_or(installed_as), string(&entry["version"]));
        let source = match entry["resolved"].as_str() {
            _ if entry["link"] == true || !path.contains("node_modules/") => String::new(),
            Some(address) => npm_source(address, installed_as, &version),
            None if name == installed_as => REGISTRY.to_owned(),
            // An alias has the code of another package.
            None => format!("npm:{name}"),
        };
        let name = if path.is_empty() { name } else { installed_as };
        packages.push(Package::new(name, &version, source, path, entry.clone()));
    };
    take_table(&mut rest, "packages")?.into_iter().for_each(|(path, entry)| add(&path, entry));
    // Version 1 has only this tree, and version 2 repeats the packages in it for older clients.
    let mut pending = vec![(String::new(), take_table(&mut rest, "dependencies")?)];
    while let Some((parent, table)) = pending.pop() {
        for (name, mut entry) in table {
            let path = format!("{parent}node_modules/{name}");
            pending.push((format!("{path}/"), take_table(&mut entry, "dependencies")?));
            if !has_paths || entry["resolved"].is_string() {
                add(&path, entry);
            }
        }
    }
    Some(LockFile { packages, rest })
}

/// Splits `name@rest`. A scoped name starts with an `@` of its own.
fn split_name(key: &str) -> Option<(&str, &str)> {
    let at = key.get(1..)?.find('@')? + 1;
    Some((&key[..at], &key[at + 1..]))
}

fn pnpm(text: &str) -> Option<LockFile> {
    let mut rest: Value = serde_saphyr::from_str(text).ok()?;
    let mut snapshots = BTreeMap::<String, Vec<Value>>::new();
    let without_peers = |key: &str| key.trim_start_matches('/').split('(').next().unwrap_or(key).to_owned();
    for (key, snapshot) in take_table(&mut rest, "snapshots")? {
        snapshots.entry(without_peers(&key)).or_default().push(json!([key, snapshot]));
    }
    let mut packages = Vec::new();
    for (key, mut entry) in take_table(&mut rest, "packages")? {
        let id = without_peers(&key);
        let (name, version) = split_name(&id).or(id.rsplit_once('/'))?;
        let resolution = &entry["resolution"];
        let source = match resolution["tarball"].as_str() {
            Some(address) => npm_source(address, name, version),
            None if resolution["type"] == "directory" => String::new(),
            None if resolution["repo"].is_string() => {
                format!("{}#{}", string(&resolution["repo"]), string(&resolution["commit"]))
            }
            None => REGISTRY.to_owned(),
        };
        entry.as_object_mut()?.insert("snapshots".to_owned(), json!(snapshots.remove(&id)));
        packages.push(Package::new(name, version, source, &key, entry));
    }
    Some(LockFile { packages, rest: json!([rest, snapshots]) })
}

fn yarn(text: &str) -> Option<LockFile> {
    let mut entries: Map<String, Value> = serde_saphyr::from_str(text).ok()?;
    let rest = entries.remove("__metadata")?;
    let packages = entries.into_iter().map(|(key, entry)| {
        let (name, _) = split_name(&key)?;
        let (version, resolution) = (string(&entry["version"]), string(&entry["resolution"]));
        let source = match resolution.strip_prefix(name) {
            Some(place) if place == format!("@npm:{version}") => REGISTRY.to_owned(),
            // Yarn's own patch of a package such as TypeScript.
            Some(place)
                if place.starts_with(&format!("@patch:{name}@npm%3A{version}#")) && is_builtin(place) =>
            {
                REGISTRY.to_owned()
            }
            Some(place) if place.starts_with("@workspace:") => String::new(),
            _ => resolution,
        };
        Some(Package::new(name, &version, source, &key, entry))
    });
    Some(LockFile { packages: packages.collect::<Option<_>>()?, rest })
}

fn is_builtin(patch: &str) -> bool {
    let patches = patch.split_once('#').map_or("", |(_, rest)| rest.split("::").next().unwrap_or(rest));
    patches
        .split('&')
        .all(|it| it.trim_start_matches("optional!").trim_start_matches('~').starts_with("builtin<"))
}

/// Yarn 1 writes a heading for each package, and under it indented lines of a key and a value.
fn yarn_classic(text: &str) -> Option<LockFile> {
    let mut entries: Vec<(&str, Map<String, Value>)> = Vec::new();
    for line in text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        let Some(field) = line.strip_prefix("  ") else {
            entries.push((line.strip_suffix(':')?, Map::new()));
            continue;
        };
        let fields = &mut entries.last_mut()?.1;
        if field.starts_with(' ') {
            fields.insert(field.to_owned(), Value::Null);
        } else {
            let (key, value) = field.split_once(' ').unwrap_or((field, ""));
            let [key, value] = [key.trim_end_matches(':'), value].map(|text| text.trim().trim_matches('"'));
            // Which of two values Yarn would use is not for this parser to guess.
            if fields.insert(key.to_owned(), json!(value)).is_some() {
                return None;
            }
        }
    }
    let packages = entries.into_iter().map(|(key, fields)| {
        let entry = Value::Object(fields);
        let (name, _) = split_name(key.trim_start_matches('"'))?;
        let version = string(&entry["version"]);
        Some(Package::new(
            name,
            &version,
            npm_source(&string(&entry["resolved"]), name, &version),
            key,
            entry,
        ))
    });
    Some(LockFile { packages: packages.collect::<Option<_>>()?, rest: Value::Null })
}

/// A module's path is its source, so another source is another module.
fn go(text: &str) -> Option<LockFile> {
    let mut modules = BTreeMap::<(&str, &str), Vec<Value>>::new();
    for line in text.lines().filter(|line| !line.trim().is_empty()) {
        let [name, file, hash] = line.split_whitespace().collect::<Vec<_>>()[..] else { return None };
        let sums = modules.entry((name, file.trim_end_matches("/go.mod"))).or_default();
        sums.push(json!({ "file": file, "hash": hash }));
    }
    let packages = modules.into_iter().map(|((name, version), sums)| {
        Package::new(name, version, REGISTRY.to_owned(), "", json!({ "sums": sums }))
    });
    Some(LockFile { packages: packages.collect(), rest: Value::Null })
}
