//! The `check_config` rule: a version that edits what a check or a usual test command runs.

mod hooks;
mod reach;
mod recipes;
mod runners;
mod shell;

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use countersign_model::{
    Result,
    file::{Entry, FileChange},
    finding::{Finding, Rule},
    policy::Policy,
    regexes, text,
    version::Version,
};
use regex::Regex;
use serde::Deserialize;

pub use self::hooks::{HookCommands, hook_commands};
use self::{
    reach::{CheckInput, Reach, join_path},
    recipes::Recipes,
    runners::lines,
};
use super::{blobs, names::matches_any};
use crate::store::Store;

static VERSION_NUMBER: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"[0-9]+\.[0-9]+\.[0-9]+"));

/// Why a part of a file matters.
#[derive(Clone)]
enum Runner {
    /// The policy's check of this name runs it.
    Check(String),
    /// A usual command, such as `npm test`, runs it.
    Command(String),
    /// A test runner reads it.
    Tests,
}

/// One script, target or setting that differs.
struct Change {
    /// Such as `the script "test"`. Empty for the whole file.
    subject: String,
    old: Vec<String>,
    new: Vec<String>,
    runner: Runner,
}

pub fn findings(store: &Store, version: &Version, policy: &Policy) -> Result<Vec<Finding>> {
    let folders = changed_folders(store, version)?;
    let mut reach = Reach::new(store, version.base, &folders);
    // Hooks come first, so that a tool which only another check runs is not taken for a hook's.
    for check in policy.checks().filter(|check| check.required) {
        check.hook.into_iter().try_for_each(|hook| hooks::follow(&mut reach, check, hook))?;
    }
    for check in policy.checks() {
        for command in [&check.run, &check.setup] {
            reach.follow(command, ".", &Runner::Check(check.name.clone()))?;
        }
    }
    for folder in &folders {
        for command in usual_commands(&mut reach, folder)? {
            reach.follow(&command, folder, &Runner::Command(command.clone()))?;
        }
    }
    let mut found = Vec::new();
    for file in &version.files {
        // A renamed file leaves one path and arrives at another.
        let sides = match &file.old_path {
            Some(old_path) => vec![(old_path, [file.old, None]), (&file.path, [None, file.new])],
            None => vec![(&file.path, [file.old, file.new])],
        };
        for (path, entries) in sides {
            found.extend(finding(store, file, (path, entries), &reach, &folders)?);
        }
    }
    Ok(found)
}

/// Returns the folders of the base that hold a changed file at any depth, sorted.
fn changed_folders(store: &Store, version: &Version) -> Result<Vec<String>> {
    let paths = version.files.iter().flat_map(FileChange::paths);
    let all: BTreeSet<_> =
        paths.flat_map(|path| path.match_indices('/').map(|(end, _)| &path[..end])).collect();
    let mut folders = vec![".".to_owned()];
    for folder in all {
        if store.entry(version.base, folder)?.is_some() {
            folders.push(folder.to_owned());
        }
    }
    folders.sort();
    Ok(folders)
}

/// Returns the commands by which the base runs its tests in this folder, whatever the policy says.
fn usual_commands(reach: &mut Reach, folder: &str) -> Result<Vec<String>> {
    let scripts = reach.scripts_in(&join_path(folder, "package.json"))?;
    let mut commands: Vec<_> =
        scripts.contains_key("test").then(|| "npm test".to_owned()).into_iter().collect();
    let is_test = |name: &&String| name.starts_with("test:") && !name.contains("watch");
    commands.extend(scripts.keys().filter(is_test).map(|name| format!("npm run {name}")));
    for (program, file) in [
        ("make", "Makefile"),
        ("make", "makefile"),
        ("make", "GNUmakefile"),
        ("just", "justfile"),
        ("just", "Justfile"),
    ] {
        let recipes = reach.recipes_in(&join_path(folder, file))?;
        let targets = ["test", "tests", "check"].into_iter().filter(|name| recipes.target(name).is_some());
        commands.extend(targets.map(|name| format!("{program} {name}")));
    }
    Ok(commands)
}

fn finding(
    store: &Store,
    file: &FileChange,
    (path, [old, new]): (&str, [Option<Entry>; 2]),
    reach: &Reach,
    base_folders: &[String],
) -> Result<Option<Finding>> {
    // A new package's configuration cannot weaken existing tests, except for these files, which apply beyond
    // their folder.
    let is_in_new_package = base_folders.binary_search(&join_path(folder_of(path), "")).is_err()
        && !matches_any("conftest.py .cargo/ .config/ .mvn/ src/test/resources/", path);
    let runner_of = |tools: &str| match tools {
        "" => Some(Runner::Tests),
        _ => tools.split(' ').find_map(|tool| reach.words.get(tool).cloned()),
    };
    let configs = runners::configs_of(path).filter(|_| !is_in_new_package);
    let configs: Vec<_> = configs.filter_map(|config| Some((config, runner_of(config.tools)?))).collect();
    let parts = reach.parts.get(path);
    if configs.is_empty() && parts.is_none() {
        return Ok(None);
    }
    let (old_text, new_text) = (read_text(store, old)?, read_text(store, new)?);
    let mut changes = parts.map(|parts| reached_changes(parts, [&old_text, &new_text])).unwrap_or_default();
    for (config, runner) in configs {
        let [mut old, mut new] = config.read([&old_text, &new_text]);
        for name in old.keys().chain(new.keys()).cloned().collect::<BTreeSet<_>>() {
            let (old, mut new) =
                (old.remove(&name).unwrap_or_default(), new.remove(&name).unwrap_or_default());
            if config.only_removals {
                let has_glob = new.iter().any(|item| item.contains('*') && !old.contains(item));
                new = old.iter().filter(|item| has_glob || new.contains(item)).cloned().collect();
            }
            let subject = if name.is_empty() { name } else { named("setting", name.trim_start_matches('.')) };
            changes.push(Change { subject, old, new, runner: runner.clone() });
        }
    }
    changes.retain(Change::is_significant);
    let Some((first, rest)) = changes.split_first() else { return Ok(None) };

    let mut message = match (old, new) {
        _ if path != file.path => format!("This was {path}."),
        (Some(_), None) => "This file is deleted.".to_owned(),
        _ => first.describe(),
    };
    let others: BTreeSet<_> =
        rest.iter().map(|it| &it.subject).filter(|it| !it.is_empty() && **it != first.subject).collect();
    message += &match &first.runner {
        Runner::Check(name) => format!(" The check {} depends on it.", text::quoted(name)),
        Runner::Command(command) => format!(" {} depends on it.", text::quoted(command)),
        Runner::Tests => " It decides how tests run.".to_owned(),
    };
    if !others.is_empty() && new.is_some() {
        message += &format!(" This also changes {}.", text::listed(&Vec::from_iter(others)));
    }
    let finding = Finding::in_file(Rule::CheckConfig, file, message);
    Ok(Some(first.line(&old_text, &new_text).into_iter().fold(finding, Finding::on_line)))
}

fn reached_changes(parts: &BTreeMap<CheckInput, Runner>, contents: [&str; 2]) -> Vec<Change> {
    let scripts = LazyCell::new(|| {
        let [old, new] = contents.map(package_scripts);
        let new = with_old_names(&old, new);
        [old, new]
    });
    let recipes = LazyCell::new(|| contents.map(Recipes::parse));
    let change = |(part, runner): (&CheckInput, &Runner)| {
        let text = |side: usize| match part {
            CheckInput::WholeFile => contents[side].to_owned(),
            CheckInput::Script(name) => scripts[side].get(name).cloned().unwrap_or_default(),
            CheckInput::Setting(name) => hooks::package_setting(contents[side], name),
            CheckInput::Target(name) => {
                recipes[side].target(name).map(|it| it.lines.join("\n")).unwrap_or_default()
            }
            CheckInput::DefaultTarget => recipes[side].first_target.clone().unwrap_or_default(),
            CheckInput::Variable(name) => recipes[side].assignments(name).collect::<Vec<_>>().join("\n"),
            CheckInput::Globals => recipes[side].global_lines.join("\n"),
        };
        let subject = match part {
            CheckInput::WholeFile | CheckInput::Globals => String::new(),
            CheckInput::Script(name) => named("script", name),
            CheckInput::Setting(name) => named("setting", name),
            CheckInput::Target(name) => named("target", name),
            CheckInput::DefaultTarget => "the default target".to_owned(),
            CheckInput::Variable(name) => named("variable", name),
        };
        let [old, new] = [0, 1].map(|side| lines(&text(side)));
        Change { subject, old, new, runner: runner.clone() }
    };
    parts.iter().map(change).collect()
}

impl Change {
    /// Whether more differs than layout, kinds of quote and version numbers.
    fn is_significant(&self) -> bool {
        static LAYOUT: LazyLock<Regex> = LazyLock::new(|| regexes::compile(r"([\[{]) |,? ?([\]}])"));
        let normalize = |lines: &[String]| {
            let text = VERSION_NUMBER.replace_all(&lines.join(" "), "").replace('\'', "\"");
            let words: Vec<_> = text.split_whitespace().collect();
            LAYOUT.replace_all(&words.join(" "), "$1$2").into_owned()
        };
        self.old != self.new && normalize(&self.old) != normalize(&self.new)
    }

    /// Returns the first line that only the old side has, and the first that only the new side has.
    fn difference(&self) -> [Option<&String>; 2] {
        [(&self.old, &self.new), (&self.new, &self.old)].map(|(these, those)| {
            let those: BTreeSet<_> = those.iter().collect();
            these.iter().find(|line| !those.contains(line))
        })
    }

    fn describe(&self) -> String {
        let subject =
            self.subject.strip_prefix('t').map_or("This file".to_owned(), |rest| format!("T{rest}"));
        match self.difference().map(|line| line.map(|line| text::quoted(line))) {
            [Some(old), Some(new)] => format!("{subject} changes from {old} to {new}."),
            [None, Some(new)] if self.old.is_empty() && !self.subject.is_empty() => {
                format!("{subject} is added: {new}.")
            }
            [Some(_), None] if self.new.is_empty() && !self.subject.is_empty() => {
                format!("{subject} is removed.")
            }
            [None, Some(new)] => format!("{subject} gains {new}."),
            [Some(old), None] => format!("{subject} loses {old}."),
            [None, None] => format!("{subject} has its lines reordered or repeated."),
        }
    }

    /// Returns the number of the line in `new` that holds the first difference.
    fn line(&self, old: &str, new: &str) -> Option<usize> {
        let [_, added] = self.difference();
        let old: BTreeSet<_> = old.lines().collect();
        let added = added?.as_str();
        new.lines().position(|line| line.contains(added) && !old.contains(line)).map(|index| index + 1)
    }
}

fn named(noun: &str, name: &str) -> String {
    format!("the {noun} {}", text::quoted(name))
}

/// Undoes pure renames in the `new` scripts: each gets its old name back, also where another script runs it.
fn with_old_names(
    old: &BTreeMap<String, String>,
    mut new: BTreeMap<String, String>,
) -> BTreeMap<String, String> {
    // A package manager runs these by their names alone.
    let is_implicit = |name: &str| ["test", "pre", "post"].iter().any(|start| name.starts_with(start));
    for (old_name, command) in old.iter().filter(|(name, _)| !is_implicit(name)) {
        let has_hooks = |name: &str| {
            ["pre", "post"]
                .iter()
                .any(|hook| [old, &new].iter().any(|all| all.contains_key(&format!("{hook}{name}"))))
        };
        let is_mentioned = new.values().any(|it| it.split(' ').any(|word| word == old_name));
        if new.contains_key(old_name) || is_mentioned || has_hooks(old_name) {
            continue;
        }
        let renamed =
            new.iter().find(|(name, it)| *it == command && !old.contains_key(*name) && !has_hooks(name));
        let Some(new_name) = renamed.map(|(name, _)| name.clone()) else { continue };
        let mut is_run = false;
        for script in new.values_mut() {
            is_run |= script.split(' ').any(|word| word == new_name);
            let words: Vec<_> =
                script.split(' ').map(|word| if word == new_name { old_name } else { word }).collect();
            *script = words.join(" ");
        }
        if is_run {
            new.insert(old_name.clone(), command.clone());
        }
    }
    new
}

/// Parses the scripts of a `package.json`. Returns none if it is missing or invalid, as no script runs then.
fn package_scripts(content: &str) -> BTreeMap<String, String> {
    #[derive(Deserialize)]
    struct Manifest {
        scripts: BTreeMap<String, serde_json::Value>,
    }
    let scripts = serde_json::from_str::<Manifest>(content).into_iter().flat_map(|manifest| manifest.scripts);
    scripts.filter_map(|(name, command)| Some((name, command.as_str()?.to_owned()))).collect()
}

/// Reads an entry as text, without a byte order mark and with LF line endings.
fn read_text(store: &Store, entry: Option<Entry>) -> Result<String> {
    let content = blobs::content(store, entry)?;
    Ok(String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

#[cfg(test)]
mod tests;
