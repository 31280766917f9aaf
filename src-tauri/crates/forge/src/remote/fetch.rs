//! Reads the tips of the remote's branches, and fetches their commits into the store.

use std::{collections::HashMap, time::Duration};

use countersign_git::store::Store;
use countersign_model::{ObjectId, ProposalId, Result};

use super::Remote;

/// The timeout for listing refs. A list of branches is small. Only a transfer may take long.
pub(super) const LIST_TIMEOUT: Duration = Duration::from_secs(60);

const HEADS: &str = "refs/heads/";

impl Remote {
    /// Fetches and returns the tips of those of `branches` that exist. `known` is a commit that both sides
    /// are likely to hold.
    pub fn tips(&self, branches: &[&str], known: Option<ObjectId>) -> Result<HashMap<String, ObjectId>> {
        let names: Vec<_> = branches.iter().map(|name| format!("{HEADS}{name}")).collect();
        let tips = self.commits(&names, known)?;
        Ok(tips.into_iter().map(|(name, tip)| (name[HEADS.len()..].to_owned(), tip)).collect())
    }

    /// Like [`Self::tips`], for refs given by their full names.
    pub fn commits(&self, names: &[String], known: Option<ObjectId>) -> Result<HashMap<String, ObjectId>> {
        // A server sends every ref that it has, unless it is asked for branches alone.
        let kind = if names.iter().all(|name| name.starts_with(HEADS)) { "--heads" } else { "--refs" };
        let mut tips = HashMap::new();
        for line in self.list(&[kind], names.iter().cloned())?.lines() {
            // A pattern also matches the end of a longer name.
            if let Some((hex, name)) =
                line.split_once('\t').filter(|(_, name)| names.iter().any(|wanted| wanted == name))
            {
                tips.insert(name.to_owned(), hex.parse()?);
            }
        }
        let store = Store::open(&self.store)?;
        let mut missing: Vec<_> = tips.iter_mut().filter(|(_, tip)| !store.is_kept(**tip)).collect();
        if missing.is_empty() {
            return Ok(tips);
        }
        // Names that nobody else uses, so neither another fetch nor a crashed one is in the way.
        let temp_prefix = format!("refs/fetching/{}", ProposalId::random());
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        let refspecs = missing.iter().map(|(name, _)| format!("+{name}:{temp_prefix}/{name}"));
        // Otherwise git would name the store's private commits to the server.
        let negotiation_tip = known.map(|commit| format!("--negotiation-tip={commit}"));
        let output =
            self.git().args(fetch).args(negotiation_tip).args(["--", &self.url]).args(refspecs).output()?;
        if !output.status.success() {
            return Err(self.failure(&output.stderr));
        }
        for (name, tip) in &mut missing {
            **tip = store.adopt(&format!("{temp_prefix}/{name}"))?;
        }
        Ok(tips)
    }

    pub fn default_branch(&self) -> Result<Option<String>> {
        let listed = self.list(&["--symref"], ["HEAD".to_owned()])?;
        let name =
            |line: &str| Some(line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD")?.to_owned());
        Ok(listed.lines().find_map(name))
    }

    pub(super) fn list(
        &self,
        options: &[&str],
        patterns: impl IntoIterator<Item = String>,
    ) -> Result<String> {
        let git = self.git().time_limit(LIST_TIMEOUT).args(["ls-remote"]).args(options);
        let output = git.args(["--", &self.url]).args(patterns).output()?;
        if !output.status.success() {
            return Err(self.failure(&output.stderr));
        }
        Ok(String::from_utf8_lossy(&output.stdout).into_owned())
    }
}
