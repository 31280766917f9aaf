//! The targets and variables of a Makefile or a justfile.

use std::collections::BTreeMap;

/// Variables that refer to each other are expanded this deep, and only while the text is this short.
const MAX_EXPANSIONS: usize = 4;
const MAX_EXPANDED_BYTES: usize = 64 << 10;

/// Lines that start with these change how every recipe runs.
const GLOBAL_PREFIXES: [&str; 11] = [
    "SHELL",
    ".SHELLFLAGS",
    "MAKEFLAGS",
    ".IGNORE",
    ".ONESHELL",
    ".DEFAULT_GOAL",
    "export ",
    "include ",
    "-include ",
    "set ",
    "import ",
];

#[derive(Default)]
pub struct Recipes {
    targets: BTreeMap<String, Target>,
    /// The assignments to each variable.
    variables: BTreeMap<String, Vec<Assignment>>,
    pub first_target: Option<String>,
    pub global_lines: Vec<String>,
}

#[derive(Default)]
pub struct Target {
    pub prerequisites: Vec<String>,
    pub commands: Vec<String>,
    /// Its rules, their conditions and their commands.
    pub lines: Vec<String>,
}

struct Assignment {
    line: String,
    value: String,
}

impl Recipes {
    pub fn parse(content: &str) -> Self {
        let content = content.replace("\\\n", " ");
        let mut recipes = Self::default();
        let mut current = Vec::<String>::new();
        let mut conditions = Vec::new();
        let mut lines =
            content.lines().filter(|line| !line.trim().is_empty() && !line.trim().starts_with('#'));
        while let Some(line) = lines.next() {
            let statement = line.split(" #").next().unwrap_or(line).trim();
            let keyword = statement.split([' ', '(']).next().unwrap_or_default();
            let is_conditional = !line.starts_with('\t')
                && ["ifeq", "ifneq", "ifdef", "ifndef", "else", "endif"].contains(&keyword);
            if is_conditional {
                match keyword {
                    "endif" => drop(conditions.pop()),
                    "else" => conditions.last_mut().into_iter().for_each(|it: &mut String| *it += statement),
                    _ => conditions.push(statement.to_owned()),
                }
            } else if line.starts_with([' ', '\t']) && !current.is_empty() {
                for name in &current {
                    recipes.target_mut(name).add_command(line.trim(), &conditions);
                }
            } else if let Some(name) = statement.strip_prefix("define ") {
                let body: Vec<_> = lines.by_ref().take_while(|line| line.trim() != "endef").collect();
                recipes.assign(name.trim_end_matches([' ', '=', ':']), body.join("\n"), body.join("\n"));
            } else {
                if GLOBAL_PREFIXES.iter().any(|start| statement.starts_with(start)) {
                    recipes.global_lines.push(statement.to_owned());
                }
                current = recipes.add_statement(statement, &conditions);
            }
        }
        recipes
    }

    /// Adds an assignment or a rule. Returns the targets that the next commands belong to.
    fn add_statement(&mut self, statement: &str, conditions: &[String]) -> Vec<String> {
        let rule =
            statement.split_once(':').filter(|(_, rest)| !rest.trim_start_matches(':').starts_with('='));
        let assignment = statement.split_once('=').and_then(|(name, value)| {
            let name = name.trim_start_matches("export ").trim_start_matches("override ");
            let name = name.trim_end_matches([':', '?', '+', '!']).trim();
            (!name.contains([' ', ':'])).then_some((name, value))
        });
        if let Some((name, value)) = assignment {
            self.assign(name, format!("{} {statement}", conditions.join(" ")), value.trim().to_owned());
            return Vec::new();
        }
        let Some((names, rest)) = rule else { return Vec::new() };
        let (prerequisites, command) = rest.split_once(';').unwrap_or((rest, ""));
        let names: Vec<_> =
            names.split_whitespace().map(|name| name.trim_start_matches('@').to_owned()).collect();
        for name in &names {
            if !name.starts_with('.') && !name.contains('%') {
                self.first_target.get_or_insert_with(|| name.clone());
            }
            let target = self.target_mut(name);
            target.lines.push(format!("{name}:{prerequisites}"));
            target.prerequisites.push(prerequisites.trim_start_matches(':').to_owned());
            target.add_command(command.trim(), conditions);
        }
        names
    }

    fn target_mut(&mut self, name: &str) -> &mut Target {
        self.targets.entry(name.to_owned()).or_default()
    }

    fn assign(&mut self, name: &str, line: String, value: String) {
        self.variables.entry(name.to_owned()).or_default().push(Assignment { line, value });
    }

    /// Finds a target by its name, or by a pattern such as `test-%`.
    pub fn target(&self, name: &str) -> Option<&Target> {
        let matches = |pattern: &str| {
            pattern.split_once('%').is_some_and(|(start, end)| name.starts_with(start) && name.ends_with(end))
        };
        self.targets.get(name).or_else(|| Some(self.targets.iter().find(|(pattern, _)| matches(pattern))?.1))
    }

    pub fn assignments(&self, name: &str) -> impl Iterator<Item = &str> {
        self.variables.get(name).into_iter().flatten().map(|it| it.line.as_str())
    }
}

impl Target {
    fn add_command(&mut self, command: &str, conditions: &[String]) {
        if !command.is_empty() {
            self.lines.push(format!("{} {command}", conditions.join(" ")));
            self.commands.push(command.trim_start_matches(['@', '-', '+']).to_owned());
        }
    }
}

/// Expands the variables of these files in `text`. Also returns the names of all variables that it refers to.
pub fn expand(text: &str, files: &[&Recipes]) -> (String, Vec<String>) {
    let mut text = text.replace("$(MAKE)", "make").replace("${MAKE}", "make");
    let mut used = Vec::new();
    for _ in 0..MAX_EXPANSIONS {
        let mut references = Vec::new();
        for (open, close) in [("$(call ", ','), ("$(", ')'), ("${", '}'), ("{{", '}')] {
            for after in text.split(open).skip(1) {
                let name = after.split([close, ')']).next().unwrap_or_default();
                references.push((format!("{open}{name}{close}"), name.trim().to_owned()));
            }
        }
        references.sort();
        references.dedup();
        for (reference, name) in references {
            let assigned = files.iter().flat_map(|file| file.variables.get(&name)).flatten();
            let value = assigned.map(|it| it.value.as_str()).collect::<Vec<_>>().join(" ");
            let growth = value.len() * text.matches(&reference).count();
            if !value.is_empty() && text.len() + growth < MAX_EXPANDED_BYTES {
                text = text.replace(&reference, &value);
            }
            used.push(name);
        }
    }
    (text, used)
}
