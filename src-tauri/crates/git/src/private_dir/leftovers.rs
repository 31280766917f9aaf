//! What a sandbox leaves that is not kept in step while it runs: upstreams, stashes, dropped commits, a rebase and worktrees.

use std::{collections::HashMap, path::Path};

use countersign_model::{ObjectId, Result, text};

use super::{PrivateGitDir, REBASE_FOLDERS, quarantine::Quarantine, refs::Refs};

/// The ref whose reflog keeps the commits that an agent made and then left behind.
const DROPPED: &str = "refs/countersign/dropped";
const MAX_ENTRIES: usize = 200;

impl PrivateGitDir {
    /// Takes over the upstreams, the stashes, the dropped commits and the LFS content that were made inside.
    pub(super) fn take_over_leftovers(&mut self) -> Result<()> {
        let quarantine = Quarantine::new(&self.home, &self.checkout, &self.inside)?;
        quarantine.import_lfs()?;
        if let Err(error) = self.take_over_upstreams() {
            error.log();
        }
        for (commit, message) in self.reflog(Path::new("logs/refs/stash"), 0)? {
            quarantine.import(&[commit])?;
            self.add_to_reflog("refs/stash", commit, &message)?;
            self.notices.push(format!("The agent left a stash, which `git stash list` now shows: {message}"));
        }
        ["logs/refs/stash", "refs/stash"].iter().try_for_each(|name| self.inside.remove(Path::new(name)))?;

        let mut made = self.reflog(&self.own.join("logs/HEAD"), self.synced.copied_reflog)?;
        made.retain(|(_, message)| message.starts_with("commit"));
        let commits: Vec<_> = made.iter().map(|(commit, _)| *commit).collect();
        if commits.is_empty() || quarantine.import(&commits).inspect_err(|error| error.log()).is_err() {
            return Ok(());
        }
        let listing = self.checkout.ask().args(["rev-list"]).args(commits.iter().map(ObjectId::to_string));
        let dropped =
            listing.args(["--not", "--branches", "--remotes", "HEAD", "--"]).answer()?.unwrap_or_default();
        made.retain(|(commit, _)| dropped.contains(&commit.to_string()));
        // The ref itself ends on HEAD, so that `git log --all` shows none of them.
        let head = self.checkout.commit("HEAD")?.filter(|_| !made.is_empty());
        made.extend(head.map(|head| (head, "the sandbox ended".to_owned())));
        made.iter().try_for_each(|(commit, message)| self.add_to_reflog(DROPPED, *commit, message))
    }

    /// Gives each branch that was made inside its upstream, which decides its target. Git accepts only a fetched branch
    /// of one of the clone's own remotes, so no address of the agent's gets into the configuration.
    fn take_over_upstreams(&self) -> Result<()> {
        let mut made = self.synced.made.iter().filter_map(|name| name.strip_prefix("refs/heads/")).peekable();
        let Some(config) = made.peek().and(self.inside.read(Path::new("config"))?) else { return Ok(()) };
        let list = self.checkout.ask().args(["config", "--no-includes", "--file", "-", "--list", "-z"]);
        let listed = list.input(config).run()?;
        let listed = String::from_utf8_lossy(&listed);
        let settings: HashMap<_, _> = listed.split('\0').filter_map(|entry| entry.split_once('\n')).collect();
        for branch in made {
            let [remote, merge] =
                ["remote", "merge"].map(|key| settings.get(&*format!("branch.{branch}.{key}")));
            let upstream = remote.zip(merge.and_then(|merge| merge.strip_prefix("refs/heads/")));
            let upstream = upstream.map(|(remote, name)| format!("refs/remotes/{remote}/{name}"));
            if let Some(upstream) = upstream.filter(|name| self.synced.refs.contains_key(name)) {
                // It fails for a branch that is gone again, or a remote that the clone lacks.
                self.checkout
                    .ask()
                    .args(["branch", &format!("--set-upstream-to={upstream}"), "--", branch])
                    .output()?;
            }
        }
        Ok(())
    }

    /// Returns the newest entries of a reflog inside, after the first `skipped`.
    fn reflog(&self, file: &Path, skipped: usize) -> Result<Vec<(ObjectId, String)>> {
        let entry = |line: &str| {
            let message = text::one_line(&text::shortened(line.split_once('\t')?.1, 200));
            Some((line.split(' ').nth(1)?.parse().ok()?, message)).filter(|(_, message)| !message.is_empty())
        };
        let log = self.inside.read_text(file)?.unwrap_or_default();
        let mut entries: Vec<_> = log.lines().skip(skipped).filter_map(entry).collect();
        Ok(entries.split_off(entries.len().saturating_sub(MAX_ENTRIES)))
    }

    fn add_to_reflog(&self, name: &str, commit: ObjectId, message: &str) -> Result<()> {
        let args = ["update-ref", "--create-reflog", "-m", message, name, &commit.to_string()];
        self.checkout.ask().args(args).run().map(drop)
    }

    /// Whether a rebase or a worktree exists only in this directory.
    pub fn has_unfinished_work(&self) -> bool {
        self.rebase_folder().is_some() || !self.own_worktrees().is_empty()
    }

    pub(super) fn describe_unfinished_work(&self) -> Result<Vec<String>> {
        let mut notices = Vec::new();
        if self.rebase_folder().is_some() {
            let branch = self.rebase_file("head-name")?.unwrap_or_default();
            notices.push(format!(
                "The agent left a rebase unfinished. To go on with it, start the sandbox again. To drop it, run: git checkout -f {}",
                text::one_line(branch.strip_prefix("refs/heads/").unwrap_or("BRANCH"))
            ));
        }
        if let worktrees @ [_, ..] = &self.own_worktrees()[..] {
            notices.push(format!(
                "The agent's worktrees are kept for the next sandbox here: {}. Git works in them only inside one, as in: \
                 countersign sandbox -- git worktree remove NAME",
                text::listed(worktrees)
            ));
        }
        Ok(notices)
    }

    /// Drops a rebase that the owner has moved on from. Aborting it later would put their branch and files back.
    pub(super) fn drop_outdated_rebase(&mut self, outside: &Refs) -> Result<()> {
        let Some(folder) = self.rebase_folder() else { return Ok(()) };
        let head = self.inside.read_text(&self.own.join("HEAD"))?.unwrap_or_default();
        let branch = self.rebase_file("head-name")?.filter(|name| name.starts_with("refs/"));
        let began_at = self.rebase_file("orig-head")?;
        let has_moved = branch.is_some_and(|name| outside.get(&name) != began_at.as_ref());
        if has_moved || outside.get("HEAD").map(String::as_str) != Some(head.trim()) {
            self.inside.remove(&self.own.join(folder))?;
            self.notices.push(
                "The rebase that the last sandbox left is dropped, since the checkout has moved on."
                    .to_owned(),
            );
        }
        Ok(())
    }

    fn rebase_folder(&self) -> Option<&'static str> {
        REBASE_FOLDERS.into_iter().find(|name| self.inside.has(&self.own.join(name)))
    }

    fn rebase_file(&self, name: &str) -> Result<Option<String>> {
        let file = self.own.join(self.rebase_folder().unwrap_or_default()).join(name);
        Ok(self.inside.read_text(&file)?.map(|text| text.trim().to_owned()))
    }

    /// Returns the names of the worktrees that were made inside.
    fn own_worktrees(&self) -> Vec<String> {
        let mut names = self.inside.names_in(Path::new("worktrees"));
        names.retain(|name| {
            !self.synced.other_worktrees.contains(name) && Path::new("worktrees").join(name) != self.own
        });
        names
    }
}
