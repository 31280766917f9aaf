//! A life's checkout, and what its agent does there with an editor and with git.

use std::{collections::BTreeMap, fs, path::Path, process::Command};

use countersign_git::store::Store;
use countersign_model::ObjectId;
use fastrand::Rng;

use crate::rule_tests::Fixture;

/// The first two are there from the start.
pub const FILES: [&str; 4] = ["a.txt", "b.txt", "c.txt", "d.txt"];
pub const LAST_TOKEN: &str = "last";
/// The one line that is no token. It is in many places, so that a diff can line them up in more than one way.
const COMMON_LINE: &str = "same";

/// Each token, with the files that have it: one for each time that they do.
pub type Tokens = BTreeMap<String, Vec<String>>;

pub struct Project {
    pub fixture: Fixture,
    pub random: Rng,
    pub steps: Vec<String>,
    pub last_edited: String,
    last_line: usize,
    serial: usize,
}

impl Project {
    pub fn new(fixture: Fixture, seed: u64) -> Self {
        let mut project = Self {
            fixture,
            random: Rng::with_seed(seed),
            steps: Vec::new(),
            last_edited: FILES[0].to_owned(),
            last_line: 0,
            serial: 0,
        };
        for file in &FILES[..2] {
            let line = |number| if number % 4 == 3 { COMMON_LINE.to_owned() } else { project.token("base") };
            let lines: Vec<_> = (0..12).map(line).collect();
            fs::write(project.fixture.clone_path().join(file), lines.join("\n") + "\n").unwrap();
        }
        project.fixture.git(&["commit", "--all", "--message", "Lines"]);
        project.fixture.git(&["push", "--set-upstream", "origin", "HEAD:main"]);
        project.fixture.git(&["clone", "../shop.git", "../colleague"]);
        project
    }

    pub fn note(&mut self, step: String) {
        self.steps.push(step);
    }

    fn token(&mut self, author: &str) -> String {
        self.serial += 1;
        format!("{author}{}", self.serial)
    }

    /// Makes one edit in the checkout. Returns the token that it removed, if any.
    pub fn edit(&mut self) -> Option<String> {
        self.edit_in(&self.fixture.clone_path(), "agent")
    }

    /// Half of the edits are on or beside the line of the last one.
    pub fn edit_in(&mut self, folder: &Path, author: &str) -> Option<String> {
        let is_near = self.random.bool();
        let file =
            if is_near { self.last_edited.clone() } else { FILES[self.random.usize(0..6) % 4].to_owned() };
        let content = fs::read_to_string(folder.join(&file)).unwrap_or_default();
        let mut lines: Vec<_> = content.lines().map(str::to_owned).collect();
        let at = if is_near {
            (self.last_line + self.random.usize(0..3)).saturating_sub(1)
        } else {
            self.random.usize(0..=lines.len())
        };
        let at = at.min(lines.len());
        let token = self.token(author);

        let kind = self.random.usize(0..10);
        let removed = (kind < 4 && at < lines.len()).then(|| lines.remove(at));
        let added = match kind {
            0 if removed.is_some() => vec![],
            8 => vec![token, COMMON_LINE.to_owned()],
            9 => vec![COMMON_LINE.to_owned(), token],
            _ => vec![token],
        };
        lines.splice(at..at, added.clone());
        fs::write(folder.join(&file), lines.iter().map(|line| format!("{line}\n")).collect::<String>())
            .unwrap();
        self.note(format!("{author} edits {file}:{at} -{removed:?} +{added:?}"));
        self.last_edited = file;
        self.last_line = at;
        removed
    }

    pub fn add_file(&mut self) {
        fs::write(self.fixture.clone_path().join("last.txt"), format!("{LAST_TOKEN}\n")).unwrap();
    }

    /// Runs one of the commands of everyday git use. One that stops at a conflict is given up.
    pub fn use_git(&mut self) {
        let branch = format!("work{}", self.random.usize(0..2));
        let has_local_commit =
            || !self.fixture.git(&["rev-list", "-1", "HEAD", "--not", "--remotes"]).is_empty();
        let commands = match self.random.usize(0..15) {
            0..3 => "add --all; commit --message Work".to_owned(),
            3 if has_local_commit() => "add --all; commit --amend --no-edit".to_owned(),
            4 if has_local_commit() => "reset --soft HEAD~".to_owned(),
            3 | 4 => format!("switch --create {branch}"),
            5 => format!(
                "add --all; commit --allow-empty --message Work; switch --force-create {branch} --no-track origin/main"
            ),
            6 => format!("switch {}", ["main", &branch][self.random.usize(0..2)]),
            7 => "stash".to_owned(),
            8 => "stash --include-untracked".to_owned(),
            9 => "stash pop".to_owned(),
            10 => "reset --hard".to_owned(),
            11 => "fetch --prune; reset --hard origin/main".to_owned(),
            12 => "fetch --prune; add --all; rebase --autostash origin/main".to_owned(),
            13 => "pull --ff-only origin main".to_owned(),
            _ => "add --all; commit --allow-empty --message Work; pull --no-rebase --no-edit origin main"
                .to_owned(),
        };
        self.note(format!("git {commands}"));
        let clone = self.fixture.clone_path();
        let is_done = commands.split("; ").all(|command| try_git(&clone, command).is_some());
        if !is_done || !self.fixture.git(&["ls-files", "--unmerged"]).is_empty() {
            self.note("  = failed".to_owned());
            let is_aborted =
                ["rebase --abort", "merge --abort"].iter().any(|command| try_git(&clone, command).is_some());
            if !is_aborted && !self.fixture.git(&["ls-files", "--unmerged"]).is_empty() {
                self.fixture.git(&["reset", "--hard"]);
            }
        }
    }

    pub fn checkout(&self) -> Tokens {
        let read = |file: &str| Some((file.to_owned(), fs::read(self.fixture.clone_path().join(file)).ok()?));
        tokens(FILES.into_iter().chain(["last.txt"]).filter_map(read))
    }

    /// Returns the tokens of the commit of `main` that the checkout stands on.
    pub fn pulled(&self) -> Tokens {
        let remote = self.fixture.folder.path().join("shop.git");
        let main = self.fixture.git(&["--git-dir", remote.to_str().unwrap(), "rev-list", "main"]);
        let own = self.fixture.git(&["rev-list", "--topo-order", "HEAD"]);
        let shared = own.lines().find(|commit| main.contains(commit)).unwrap();
        tokens_in(&Store::open(&remote).unwrap(), shared.parse().unwrap())
    }

    /// Returns the tokens of a branch of the remote, if it exists.
    pub fn branch(&self, name: &str) -> Option<Tokens> {
        let remote = self.fixture.folder.path().join("shop.git");
        let tip = fs::read_to_string(remote.join("refs/heads").join(name)).ok()?;
        Some(tokens_in(&Store::open(&remote).unwrap(), tip.trim().parse().unwrap()))
    }

    /// Returns each file as a card's base, the card and the checkout have it.
    pub fn files_around(&self, base: ObjectId, card: ObjectId) -> String {
        let store = Store::of(&self.fixture.home, self.fixture.repository).unwrap();
        let describe = |file: &str| {
            let stored = |commit| store.text(store.entry(commit, file).unwrap()).unwrap().unwrap();
            let texts = [
                stored(base),
                stored(card),
                fs::read(self.fixture.clone_path().join(file)).unwrap_or_default(),
            ];
            let [base, card, checkout] =
                texts.map(|text| String::from_utf8(text).unwrap().replace('\n', " "));
            format!("{file} base: {base}\n  {file} card: {card}\n  {file} checkout: {checkout}")
        };
        FILES.map(describe).join("\n  ")
    }

    pub fn stored(&self, commit: ObjectId) -> Tokens {
        tokens_in(&Store::of(&self.fixture.home, self.fixture.repository).unwrap(), commit)
    }
}

fn tokens_in(store: &Store, commit: ObjectId) -> Tokens {
    tokens(
        store.entries(commit).unwrap().into_iter().map(|(file, entry)| (file, store.blob(entry.id).unwrap())),
    )
}

fn tokens(files: impl Iterator<Item = (String, Vec<u8>)>) -> Tokens {
    let mut tokens = Tokens::new();
    for (file, content) in files {
        for line in String::from_utf8(content).unwrap().lines().filter(|line| *line != COMMON_LINE) {
            tokens.entry(line.to_owned()).or_default().push(file.clone());
        }
    }
    tokens
}

/// Runs git with these words. Returns what it printed, or `None` if it failed.
pub fn try_git(folder: &Path, words: &str) -> Option<String> {
    let mut git = Command::new("git");
    git.envs([("GIT_CONFIG_GLOBAL", "/dev/null"), ("GIT_CONFIG_NOSYSTEM", "1")]).current_dir(folder);
    git.args(["-c", "user.name=A", "-c", "user.email=a@example.invalid", "-c", "maintenance.auto=false"]);
    let output = git.args(words.split(' ')).output().unwrap();
    output.status.success().then(|| String::from_utf8(output.stdout).unwrap().trim().to_owned())
}
