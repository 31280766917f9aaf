//! Follows commands through a tree, to every script, target and file that they run.
//!
//! It also records what they look for and do not find, such as a `pretest` script. So only the base is
//! followed: a version can change what runs only by changing something that is recorded here.

use std::{
    collections::{BTreeMap, HashMap, VecDeque},
    rc::Rc,
};

use countersign_model::{
    ObjectId, Result,
    file::{Entry, Mode},
};

use super::{
    Runner, folder_of, package_scripts, read_text, recipes, recipes::Recipes, shell, shell::ShellCall,
};
use crate::{scan::weakened_test::TestPath, store::Store};

/// A part of a file that a command depends on.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum CheckInput {
    WholeFile,
    Script(String),
    /// A top-level key of a `package.json`.
    Setting(String),
    Target(String),
    DefaultTarget,
    Variable(String),
    /// The lines of a Makefile that apply to every target.
    Globals,
}

/// Shell text that is yet to be followed.
struct Command {
    text: String,
    folder: String,
    /// The folder of the file that holds it, which a script often changes to.
    script_folder: String,
}

/// The parts of files that a set of commands depends on.
pub struct Reach<'a> {
    pub store: &'a Store,
    pub tree: ObjectId,
    /// The folders that hold a changed file at any depth. They stand for the packages of a workspace.
    pub changed_folders: &'a [String],
    /// By path, each part with the first runner that reaches it.
    pub parts: BTreeMap<String, BTreeMap<CheckInput, Runner>>,
    /// The words of what the configured checks run.
    pub words: HashMap<String, Runner>,
    scripts: HashMap<String, Rc<BTreeMap<String, String>>>,
    recipes: HashMap<String, Rc<Recipes>>,
    pending: VecDeque<Command>,
}

impl<'a> Reach<'a> {
    pub fn new(store: &'a Store, tree: ObjectId, changed_folders: &'a [String]) -> Self {
        Self {
            store,
            tree,
            changed_folders,
            parts: BTreeMap::new(),
            words: HashMap::new(),
            scripts: HashMap::new(),
            recipes: HashMap::new(),
            pending: VecDeque::new(),
        }
    }

    /// Records everything that the shell command `text` runs when it starts in `folder`.
    pub fn follow(&mut self, text: &str, folder: &str, runner: &Runner) -> Result<()> {
        self.queue(text, folder, folder);
        while let Some(Command { text, folder: start, script_folder }) = self.pending.pop_front() {
            let mut folder = start.clone();
            for call in shell::calls(&text) {
                // A subshell's `cd` ends with it, and one to a variable cannot be followed.
                let places = [folder.as_str(), &start, &script_folder];
                match call {
                    ShellCall::ChangeFolder(to) if !to.contains('$') => folder = join_path(&folder, &to),
                    ShellCall::Word(word) if matches!(runner, Runner::Check(_)) => {
                        self.words.entry(word).or_insert_with(|| runner.clone());
                    }
                    call => {
                        for place in places {
                            self.call(&call, place, runner)?;
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn call(&mut self, call: &ShellCall, cwd: &str, runner: &Runner) -> Result<()> {
        match call {
            ShellCall::Script { name, in_workspaces: true, .. } => {
                self.changed_folders.iter().try_for_each(|folder| self.script(folder, name, runner))
            }
            ShellCall::Script { folder, name, .. } => self.script(&join_path(cwd, folder), name, runner),
            ShellCall::Targets { folder, files, names } => {
                self.targets(&join_path(cwd, folder), files, names, runner)
            }
            ShellCall::Program(path) => {
                let path = join_path(cwd, path);
                let is_data =
                    entry(self.store, self.tree, &path)?.is_some_and(|entry| entry.mode == Mode::File);
                if is_data && !path.ends_with(".sh") { Ok(()) } else { self.file(&path, cwd, runner) }
            }
            // A test that is run by name is left to `weakened_test`, which allows additions to it.
            ShellCall::Interpreted { path, by_shell: false } if TestPath::of(path) == TestPath::Named => {
                Ok(())
            }
            ShellCall::Interpreted { path, .. } => self.file(&join_path(cwd, path), cwd, runner),
            ShellCall::Config(path) => {
                self.record(&join_path(cwd, path), CheckInput::WholeFile, runner);
                Ok(())
            }
            ShellCall::ChangeFolder(_) | ShellCall::Word(_) => Ok(()),
        }
    }

    fn file(&mut self, path: &str, cwd: &str, runner: &Runner) -> Result<()> {
        if !self.record(path, CheckInput::WholeFile, runner) {
            return Ok(());
        }
        let entry = entry(self.store, self.tree, path)?;
        let content = read_text(self.store, entry)?;
        if entry.is_some_and(|entry| entry.mode == Mode::Symlink) {
            return self.file(&join_path(folder_of(path), &content), cwd, runner);
        }
        let is_shell = match content.lines().next().filter(|line| line.starts_with("#!")) {
            Some(shebang) => shebang.contains("sh"),
            // The folders of hooks have a dot, as `.husky` does, and their scripts need no shebang.
            None if ["husky", "hook"].iter().any(|word| folder_of(path).contains(word)) => {
                path.ends_with("sh") || path.rsplit('/').next().is_some_and(|name| !name.contains('.'))
            }
            None => path.ends_with("sh") || !path.contains('.'),
        };
        if is_shell {
            self.queue(&content, cwd, folder_of(path));
        }
        Ok(())
    }

    fn script(&mut self, folder: &str, pattern: &str, runner: &Runner) -> Result<()> {
        let path = join_path(folder, "package.json");
        let scripts = self.scripts_in(&path)?;
        let names = match pattern.split_once('*') {
            Some((start, _)) => {
                scripts.keys().map(String::as_str).filter(|it| it.starts_with(start)).collect()
            }
            None => vec![pattern],
        };
        for name in names.iter().flat_map(|name| ["pre", "", "post"].map(|hook| format!("{hook}{name}"))) {
            if self.record(&path, CheckInput::Script(name.clone()), runner) {
                scripts.get(&name).into_iter().for_each(|text| self.queue(text, folder, folder));
            }
        }
        Ok(())
    }

    fn targets(&mut self, folder: &str, files: &[String], names: &[String], runner: &Runner) -> Result<()> {
        // A file that is missing counts too: a new GNUmakefile would take the Makefile's place.
        let mut paths: Vec<_> = files.iter().map(|file| join_path(folder, file)).collect();
        let mut parsed = Vec::new();
        while let Some(path) = paths.get(parsed.len()) {
            let file = self.recipes_in(&path.clone())?;
            let is_include = |line: &&String| line.contains("include ") || line.starts_with("import ");
            for included in file.global_lines.iter().filter(is_include).flat_map(|it| it.split(' ').skip(1)) {
                let included = join_path(folder, included.trim_matches(['"', '\'']));
                if !paths.contains(&included) {
                    paths.push(included);
                }
            }
            parsed.push(file);
        }
        let parsed: Vec<_> = parsed.iter().map(Rc::as_ref).collect();
        let record = |reach: &mut Self, part: CheckInput| {
            paths.iter().filter(|path| reach.record(path, part.clone(), runner)).count() > 0
        };
        let mut pending = names.to_vec();
        if names.is_empty() {
            record(self, CheckInput::DefaultTarget);
            let lines = parsed.iter().flat_map(|file| &file.global_lines);
            let goal = lines
                .filter(|it| it.starts_with(".DEFAULT_GOAL"))
                .find_map(|it| it.rsplit([' ', '=']).next());
            pending
                .extend(goal.map(str::to_owned).or(parsed.iter().find_map(|file| file.first_target.clone())));
        }
        record(self, CheckInput::Globals);
        while let Some(name) = pending.pop() {
            if !record(self, CheckInput::Target(name.clone())) {
                continue;
            }
            for target in parsed.iter().filter_map(|file| file.target(&name)) {
                let (prerequisites, used) = recipes::expand(&target.prerequisites.join(" "), &parsed);
                pending.extend(prerequisites.split_whitespace().map(str::to_owned));
                let (commands, more) = recipes::expand(&target.commands.join("\n"), &parsed);
                self.queue(&commands, folder, folder);
                for variable in used.into_iter().chain(more) {
                    record(self, CheckInput::Variable(variable));
                }
            }
        }
        Ok(())
    }

    /// Records that `runner` depends on a part. Returns whether the part is new.
    pub fn record(&mut self, path: &str, part: CheckInput, runner: &Runner) -> bool {
        let parts = self.parts.entry(path.to_owned()).or_default();
        let is_new = !parts.contains_key(&part);
        parts.entry(part).or_insert_with(|| runner.clone());
        is_new
    }

    fn queue(&mut self, text: &str, folder: &str, script_folder: &str) {
        self.pending.push_back(Command {
            text: text.into(),
            folder: folder.into(),
            script_folder: script_folder.into(),
        });
    }

    pub fn scripts_in(&mut self, path: &str) -> Result<Rc<BTreeMap<String, String>>> {
        cached(&mut self.scripts, (self.store, self.tree), path, package_scripts)
    }

    pub fn recipes_in(&mut self, path: &str) -> Result<Rc<Recipes>> {
        cached(&mut self.recipes, (self.store, self.tree), path, Recipes::parse)
    }
}

fn cached<T>(
    cache: &mut HashMap<String, Rc<T>>,
    (store, tree): (&Store, ObjectId),
    path: &str,
    parse: fn(&str) -> T,
) -> Result<Rc<T>> {
    if let Some(known) = cache.get(path) {
        return Ok(known.clone());
    }
    let parsed = Rc::new(parse(&read_text(store, entry(store, tree, path)?)?));
    cache.insert(path.to_owned(), parsed.clone());
    Ok(parsed)
}

fn entry(store: &Store, tree: ObjectId, path: &str) -> Result<Option<Entry>> {
    if path == "." { Ok(None) } else { store.entry(tree, path) }
}

/// Joins and normalizes a path in the tree, with `.` for the root. A variable in it, as in `$ROOT/test.sh`,
/// stands for `folder`.
pub fn join_path(folder: &str, path: &str) -> String {
    let mut names = Vec::new();
    for name in folder.split('/').chain(path.split('/')) {
        match name {
            ".." => drop(names.pop()),
            "" | "." => {}
            _ if name.contains(['$', '\0']) => {}
            _ => names.push(name),
        }
    }
    if names.is_empty() { ".".to_owned() } else { names.join("/") }
}
