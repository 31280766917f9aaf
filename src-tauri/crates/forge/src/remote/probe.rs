//! Questions to the remote that change nothing, there or in the store.

use countersign_model::{ChangeSetId, Code, ObjectId, Result};

use super::{Remote, fetch::LIST_TIMEOUT};

impl Remote {
    pub fn has_branch(&self, name: &str) -> Result<bool> {
        Ok(self.first_branch_among(&[name])?.is_some())
    }

    /// Returns the names of all the remote's branches.
    pub fn branches(&self) -> Result<Vec<String>> {
        let listed = self.list(&["--heads"], [])?;
        Ok(listed.lines().filter_map(|line| Some(line.split_once("\trefs/heads/")?.1.to_owned())).collect())
    }

    /// Fails if a branch is named like a folder of `name`. Git keeps `a/b` as a file in a folder, so it
    /// cannot be made where a branch `a` exists.
    pub fn ensure_prefix_is_free(&self, name: &str) -> Result<()> {
        let folders: Vec<_> = name.match_indices('/').map(|(end, _)| &name[..end]).collect();
        let Some(taken) = self.first_branch_among(&folders)? else { return Ok(()) };
        Err(Code::PushRejected
            .because(format!(
                "{} has a branch named {taken}, so no branch's name can start with {taken}/ there.",
                self.label
            ))
            .hint(format!(
                "Change the branch prefix, for example to {taken}-: under Repositories, or with `countersign owner commits REPOSITORY --branch-prefix PREFIX`."
            )))
    }

    fn first_branch_among<'a>(&self, names: &[&'a str]) -> Result<Option<&'a str>> {
        if names.is_empty() {
            return Ok(None);
        }
        let full = |name: &str| format!("refs/heads/{name}");
        let listed = self.list(&["--heads"], names.iter().map(|name| full(name)))?;
        let found: Vec<_> = listed.lines().filter_map(|line| Some(line.split_once('\t')?.1)).collect();
        Ok(names.iter().copied().find(|name| found.contains(&full(name).as_str())))
    }

    /// Tests write access with a dry run, which sends nothing. It logs in as a push does, so a read-only
    /// token fails.
    pub fn dry_run_push(&self, commit: ObjectId, branch_prefix: &str) -> Result<()> {
        self.ensure_prefix_is_free(branch_prefix)?;
        let refspec = format!("{commit}:refs/heads/{branch_prefix}{}", ChangeSetId::random());
        let output = self
            .git()
            .time_limit(LIST_TIMEOUT)
            .args(["push", "--dry-run", "--", &self.url, &refspec])
            .output()?;
        if output.status.success() { Ok(()) } else { Err(self.failure(&output.stderr)) }
    }
}
