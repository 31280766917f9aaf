//! Keeps HEAD, branches and tags in step between the clone and the private directory.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use countersign_model::{Code, ObjectId, Result, text};

use super::{PrivateGitDir, files::Untrusted, quarantine::Quarantine};
use crate::{checkout::Checkout, command};

/// Each ref's object. HEAD can instead be `ref: ` and a branch.
pub type Refs = BTreeMap<String, String>;

const HEAD: &str = "HEAD";
const SYMBOLIC: &str = "ref: ";
/// Replacements, which would show the owner other content than a commit has, are not among these.
const SHARED: [&str; 4] = ["refs/heads/", "refs/notes/", "refs/remotes/", "refs/tags/"];
const REFLOG_MESSAGE: &str = "countersign sandbox";

fn is_shared(name: &str) -> bool {
    SHARED.iter().any(|prefix| name.starts_with(prefix))
        && !name.ends_with("/HEAD")
        && gix_validate::reference::name(name.into()).is_ok()
}

pub fn read_outside(checkout: &Checkout) -> Result<Refs> {
    let format = "--format=%(objectname) %(refname) %(HEAD)";
    let listed = checkout.ask().args(["for-each-ref", format]).args(SHARED).run()?;
    let mut refs = Refs::new();
    for line in String::from_utf8_lossy(&listed).lines() {
        let [object, name, mark, ..] = line.split(' ').collect::<Vec<_>>()[..] else { continue };
        refs.extend(is_shared(name).then(|| (name.to_owned(), object.to_owned())));
        refs.extend((mark == "*").then(|| (HEAD.to_owned(), format!("{SYMBOLIC}{name}"))));
    }
    if !refs.contains_key(HEAD) {
        let unborn =
            checkout.ask().args(["symbolic-ref", "-q", HEAD]).answer()?.map(|it| format!("{SYMBOLIC}{it}"));
        refs.extend(
            unborn.or(checkout.commit(HEAD)?.map(|it| it.to_string())).map(|head| (HEAD.to_owned(), head)),
        );
    }
    Ok(refs)
}

pub fn read_inside(inside: &Untrusted, own: &Path) -> Result<Refs> {
    let is_object = |value: &str| value.parse::<ObjectId>().is_ok();
    // Packing writes the list before it deletes the loose files, so they are read first.
    let mut loose = Vec::new();
    for file in inside.files_below(Path::new("refs"))? {
        loose.extend(
            inside
                .read_text(&file)?
                .map(|value| (file.to_string_lossy().into_owned(), value.trim().to_owned())),
        );
    }
    let packed = inside.read_text(Path::new("packed-refs"))?.unwrap_or_default();
    let packed = packed
        .lines()
        .filter_map(|line| line.split_once(' '))
        .map(|(value, name)| (name.into(), value.into()));
    let mut refs: Refs = packed.chain(loose).collect();
    refs.retain(|name, value| is_shared(name) && is_object(value));

    let head = inside.read_text(&own.join(HEAD))?.unwrap_or_default().trim().to_owned();
    let is_branch = |name: &str| name.starts_with("refs/heads/") && is_shared(name);
    if !head.strip_prefix(SYMBOLIC).map_or(is_object(&head), is_branch) {
        return Err(Code::UnsupportedRepository.because("Its git directory has no valid HEAD."));
    }
    refs.insert(HEAD.to_owned(), head);
    Ok(refs)
}

impl PrivateGitDir {
    /// Takes each ref from the side that has changed it. Where both have, the clone's stands, and the sandbox's
    /// commit gets a branch of its own.
    pub(super) fn sync_refs(&mut self, inside: &Refs, quarantine: &Quarantine) -> Result<()> {
        let outside = read_outside(&self.checkout)?;
        let names: BTreeSet<_> =
            inside.keys().chain(outside.keys()).chain(self.synced.refs.keys()).cloned().collect();
        let changed_inside = |name: &&String| {
            ![&self.synced.refs, &outside].iter().any(|it| it.get(*name) == inside.get(*name))
        };
        let new: Vec<_> =
            names.iter().filter(changed_inside).filter_map(|name| inside.get(name)?.parse().ok()).collect();
        quarantine.import(&new)?;
        let in_use =
            if names.iter().any(|name| changed_inside(&name)) { self.branches_in_use()? } else { Vec::new() };

        // Deletions go first, so that a branch can take the place of a folder of branches. HEAD goes last.
        let mut names: Vec<_> = names.into_iter().collect();
        names.sort_by_key(|name| {
            (name == HEAD, inside.contains_key(name) && outside.contains_key(name), inside.contains_key(name))
        });
        for name in names {
            let (theirs, ours, last) = (inside.get(&name), outside.get(&name), self.synced.refs.get(&name));
            let is_fixed = in_use.contains(&name) || (name.starts_with("refs/tags/") && ours.is_some());
            let agreed = if theirs == ours {
                ours
            } else if theirs.is_none() && ours == last && !self.synced.made.contains(&name) {
                continue;
            } else if ours == last && !is_fixed {
                self.write_outside(&name, theirs, ours)?;
                theirs
            } else {
                if let Some(commit) = theirs.filter(|_| theirs != last && name.starts_with("refs/heads/")) {
                    self.keep_beside(&name, commit)?;
                }
                self.write_inside(&name, ours, theirs)?;
                ours
            };
            match agreed {
                Some(value) => self.synced.refs.insert(name, value.clone()),
                None => self.synced.refs.remove(&name),
            };
        }
        Ok(())
    }

    /// Returns the branches that the clone's other worktrees have checked out.
    fn branches_in_use(&self) -> Result<Vec<String>> {
        let listed = self.checkout.ask().args(["worktree", "list", "--porcelain", "-z"]).run()?;
        let mut is_own = false;
        let mut branches = Vec::new();
        for line in command::entries(&listed).map(String::from_utf8_lossy) {
            if let Some(root) = line.strip_prefix("worktree ") {
                is_own = Path::new(root).canonicalize().is_ok_and(|root| root == self.checkout.root);
            }
            branches.extend(line.strip_prefix("branch ").filter(|_| !is_own).map(str::to_owned));
        }
        Ok(branches)
    }

    fn write_outside(&mut self, name: &str, new: Option<&String>, old: Option<&String>) -> Result<()> {
        let git = self.checkout.ask();
        let update = ["update-ref", "--no-deref", "-m", REFLOG_MESSAGE];
        let git = match new {
            Some(new) if new.starts_with(SYMBOLIC) => {
                git.args(["symbolic-ref", "-m", REFLOG_MESSAGE, HEAD, &new[SYMBOLIC.len()..]])
            }
            Some(new) if name == HEAD => git.args(update).args([HEAD, new]),
            Some(new) => {
                git.args(update).args(["--create-reflog", name, new, old.map_or("", String::as_str)])
            }
            None => git.args(update).args(["-d", name]).args(old),
        };
        git.run()?;
        self.synced.made.extend(old.is_none().then(|| name.to_owned()));
        Ok(())
    }

    fn keep_beside(&mut self, name: &str, commit: &str) -> Result<()> {
        let beside = format!("{name}-sandbox-{commit:.7}");
        self.checkout.ask().args(["update-ref", "-m", REFLOG_MESSAGE, &beside, commit]).run()?;
        let [name, beside] =
            [name, &beside].map(|name| text::one_line(name.trim_start_matches("refs/heads/")));
        self.notices.push(format!(
            "{name} was in use or changed outside the sandbox, so the agent's commit is on {beside}."
        ));
        Ok(())
    }

    /// Sets a ref inside, unless it has moved from `old` meanwhile.
    fn write_inside(&self, name: &str, new: Option<&String>, old: Option<&String>) -> Result<()> {
        let file = if name == HEAD { self.own.join(HEAD) } else { PathBuf::from(name) };
        self.inside.update(&file, |loose| {
            if loose.is_some_and(|loose| Some(loose.trim_ascii()) != old.map(String::as_bytes)) {
                return Err(Code::Busy.because("A ref has moved meanwhile."));
            }
            if new.is_none() {
                self.inside.update(Path::new("packed-refs"), |packed| {
                    let packed = String::from_utf8_lossy(&packed.unwrap_or_default()).into_owned();
                    let is_kept =
                        |line: &&str| line.split_once(' ').is_some_and(|it| it.0 != "#" && it.1 != name);
                    Ok(Some(
                        packed
                            .lines()
                            .filter(is_kept)
                            .flat_map(|line| [line, "\n"])
                            .collect::<String>()
                            .into(),
                    ))
                })?;
            }
            Ok(new.map(|value| format!("{value}\n").into()))
        })
    }
}
