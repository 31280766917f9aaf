//! Follows a hook's check through the programs that run other programs: lefthook, pre-commit and lint-staged.

use std::collections::HashSet;

use countersign_model::{ObjectId, Result, hook::Hook, patterns::Patterns, policy::CheckRule, text};
use serde_json::Value;

use super::{
    Runner,
    reach::{CheckInput, Reach, join_path},
};
use crate::{hook_config, hook_config::LefthookConfig, hooks::PRE_COMMIT_FILE, store::Store};

/// The tools that hooks call, each with the files that hold its settings. The key of its name in `package.json` does
/// too.
const TOOLS: [(&str, &[&str]); 3] = [
    ("lint-staged", &["lint-staged.config.*", ".lintstagedrc*"]),
    ("nano-staged", &[".nano-staged.*", "nano-staged.*", ".nanostagedrc"]),
    ("commitlint", &["commitlint.config.*", ".commitlintrc*"]),
];

/// Records everything that the check of a hook runs.
pub fn follow(reach: &mut Reach, check: &CheckRule, hook: Hook) -> Result<()> {
    let runner = Runner::Check(check.name.clone());
    let folders = reach.changed_folders;
    let mut walk = Walk { reach, runner, from_target: Patterns::new(&check.from_target)? };
    walk.command(&check.run, ".")?;
    if walk.reach.words.contains_key("lefthook") {
        walk.lefthook(hook, &check.run)?;
    }
    if walk.reach.words.contains_key("pre-commit") {
        walk.pre_commit()?;
    }
    for (tool, files) in TOOLS {
        if walk.reach.words.contains_key(tool) {
            folders.iter().try_for_each(|folder| walk.tool(tool, files, folder))?;
        }
    }
    Ok(())
}

/// Returns the words of the commands that the check of a hook runs in `tree`, and the paths that they name.
pub fn hook_commands(store: &Store, tree: ObjectId, check: &CheckRule, hook: Hook) -> Result<HookCommands> {
    let root = [".".to_owned()];
    let mut reach = Reach::new(store, tree, &root);
    follow(&mut reach, check, hook)?;
    Ok(HookCommands { words: reach.words.into_keys().collect(), paths: reach.parts.into_keys().collect() })
}

pub struct HookCommands {
    pub words: HashSet<String>,
    /// They need not exist.
    pub paths: Vec<String>,
}

struct Walk<'a, 'b> {
    reach: &'a mut Reach<'b>,
    runner: Runner,
    from_target: Patterns,
}

impl Walk<'_, '_> {
    fn command(&mut self, text: &str, folder: &str) -> Result<()> {
        self.reach.follow(text, folder, &self.runner)
    }

    /// Records a file of settings, unless the check runs with the target's copy of it.
    fn settings(&mut self, path: &str) {
        if self.from_target.matching(path).is_none() {
            self.reach.record(path, CheckInput::WholeFile, &self.runner);
        }
    }

    /// `run` is the check's command, which can hold the settings that only the clone has.
    fn lefthook(&mut self, hook: Hook, run: &str) -> Result<()> {
        let (store, tree) = (self.reach.store, self.reach.tree);
        let config = LefthookConfig::read(store, tree)?;
        config.files.iter().for_each(|(path, _)| self.settings(path));
        let values = |key| [config.values_for(hook, key), hook_config::values(run, key).concat()].concat();
        let folders = [vec![".".to_owned()], values("root")].concat();
        for command in [values("run"), values("files"), values("runner")].concat() {
            folders.iter().try_for_each(|folder| self.command(&command, &join_path(folder, "")))?;
        }
        let mut scripts = values("rc");
        for folder in [vec![".lefthook".to_owned()], values("source_dir")].concat() {
            scripts.extend(hook_config::paths_matching(store, tree, &format!("{folder}/{hook}/*"))?);
        }
        for script in scripts {
            self.command(&format!("sh {}", text::shell_word(&script)), ".")?;
        }
        Ok(())
    }

    fn pre_commit(&mut self) -> Result<()> {
        let Some(config) = hook_config::read_file(self.reach.store, self.reach.tree, PRE_COMMIT_FILE)? else {
            return Ok(());
        };
        self.settings(PRE_COMMIT_FILE);
        for words in [hook_config::values(&config, "entry"), hook_config::values(&config, "args")].concat() {
            let command = words.join(" ");
            self.command(&command, ".")?;
            // An entry of the language `script` is a path, even with no slash in it.
            self.command(&format!("./{command}"), ".")?;
        }
        // A published hook is named after its tool, as `ruff-check` is.
        for id in hook_config::values(&config, "id").concat() {
            for word in id.split('-').chain([&*id]) {
                self.reach.words.entry(word.to_owned()).or_insert_with(|| self.runner.clone());
            }
        }
        Ok(())
    }

    fn tool(&mut self, tool: &str, files: &[&str], folder: &str) -> Result<()> {
        let (store, tree) = (self.reach.store, self.reach.tree);
        let manifest = join_path(folder, "package.json");
        self.reach.record(&manifest, CheckInput::Setting(tool.to_owned()), &self.runner);
        let package = hook_config::read_file(store, tree, &manifest)?.unwrap_or_default();
        let mut texts = vec![package_setting(&package, tool)];
        for pattern in files {
            for path in hook_config::paths_matching(store, tree, &join_path(folder, pattern))? {
                self.settings(&path);
                texts.extend(hook_config::read_file(store, tree, &path)?);
            }
        }
        // The settings may be a program, so whatever could be a command is taken for one.
        for line in texts.iter().flat_map(|text| text.lines()) {
            let quotations =
                line.match_indices(['"', '\'', '`']).filter_map(|(at, _)| hook_config::quoted(&line[at..]));
            let bare = line.split_once(": ").or(line.split_once("- ")).map(|(_, value)| value.to_owned());
            quotations.chain(bare).try_for_each(|command| self.command(&command, folder))?;
        }
        Ok(())
    }
}

/// Returns the value of a top-level key of a `package.json`, as JSON with one item to a line.
pub fn package_setting(content: &str, key: &str) -> String {
    let package: Value = serde_json::from_str(content).unwrap_or_default();
    package.get(key).map(|value| format!("{value:#}")).unwrap_or_default()
}
