//! Fetches on behalf of an agent that has no token. Nothing of it stays in the store.

use std::{fs, fs::File, io::Seek, path::Path};

use countersign_git::command::Git;
use countersign_model::{Code, ObjectId, Result, branch::is_branch_name, text};

use super::Remote;

/// What an agent may fetch: branches, tags, and the heads of pull requests.
const NAMESPACES: [&str; 4] = ["refs/heads/", "refs/tags/", "refs/pull/", "refs/merge-requests/"];

fn is_fetchable(name: &str) -> bool {
    name == "HEAD" || NAMESPACES.iter().any(|prefix| name.strip_prefix(prefix).is_some_and(is_branch_name))
}

impl Remote {
    /// Lists the refs as a remote helper does: an object and a name on each line, or `@` and a branch for HEAD.
    pub fn list_for_agent(&self) -> Result<String> {
        let listed = self.list(&["--symref"], [])?;
        let has_symbolic_head = listed.starts_with("ref: ");
        let line = |line: &str| match line.split_once('\t')? {
            (value, "HEAD") if has_symbolic_head => Some(format!("@{} HEAD\n", value.strip_prefix("ref: ")?)),
            (value, name) => (is_fetchable(name.trim_end_matches("^{}")) && !value.starts_with("ref: "))
                .then(|| format!("{value} {name}\n")),
        };
        Ok(listed.lines().filter_map(line).collect())
    }

    /// Fetches the refs into the empty folder `scratch`, and packs what the agent's commits `haves` do not reach.
    /// `known` is a commit that the store and the remote both hold.
    pub fn pack_for_agent(
        &self,
        scratch: &Path,
        names: &[String],
        haves: &[ObjectId],
        known: ObjectId,
    ) -> Result<File> {
        if let Some(name) = names.iter().find(|name| !is_fetchable(name)) {
            return Err(Code::InvalidArgument
                .because(format!("{} cannot be fetched through Countersign.", text::quoted(name)))
                .hint("Fetch a branch, a tag or a pull request's head, by its name."));
        }
        ["objects/info", "refs"].iter().try_for_each(|name| fs::create_dir_all(scratch.join(name)))?;
        fs::write(scratch.join("HEAD"), "ref: refs/heads/none\n")?;
        fs::write(
            scratch.join("objects/info/alternates"),
            self.store.join("objects").as_os_str().as_encoded_bytes(),
        )?;

        let refspecs: String =
            names.iter().enumerate().map(|(index, name)| format!("+{name}:refs/wanted/{index}\n")).collect();
        let fetch =
            ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules", "--stdin"];
        // Otherwise git would name the store's private commits to the server.
        let git = self.git_in(scratch).config("core.alternateRefsCommand", "true").args(fetch);
        let output =
            git.args([&format!("--negotiation-tip={known}"), "--", &self.url]).input(refspecs).output()?;
        if !output.status.success() {
            return Err(self.failure(&output.stderr));
        }

        let local = || Git::isolated(scratch);
        let haves: String = haves.iter().map(|commit| format!("{commit}\n")).collect();
        let found = local()
            .args(["cat-file", "--batch-check=^%(objectname)"])
            .input(haves)
            .answer()?
            .unwrap_or_default();
        let mut revisions = local().args(["for-each-ref", "--format=%(objectname)"]).run()?;
        revisions.extend(
            found
                .lines()
                .filter(|line| line.starts_with('^'))
                .flat_map(|line| format!("{line}\n").into_bytes()),
        );
        let mut pack = File::options().read(true).write(true).create_new(true).open(scratch.join("pack"))?;
        local()
            .args(["pack-objects", "--revs", "--stdout", "--quiet"])
            .input(revisions)
            .stdout(pack.try_clone()?)
            .run()?;
        pack.rewind()?;
        Ok(pack)
    }
}
