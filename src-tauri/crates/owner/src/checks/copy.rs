//! The copy of a commit that a check runs in.

use std::path::Path;

use countersign_git::{export, store::Store};
use countersign_journal::Home;
use countersign_model::{
    ObjectId, Result, check::CheckRun, proposal::Proposal, repository::Repository, text,
};
use countersign_system::os;

/// Replaces the pointers of Git LFS with their content. The filter keeps git from seeing that as an edit.
const FILL_LARGE_FILES: &str = "set -e
git config filter.lfs.process 'git-lfs filter-process'
git config filter.lfs.clean 'git-lfs clean -- %f'
git config filter.lfs.smudge 'git-lfs smudge -- %f'
git config lfs.skipdownloaderrors true
git lfs checkout >/dev/null";

pub struct CheckCopy {
    /// A script that finishes the copy, inside the sandbox.
    pub preparation: Option<&'static str>,
    /// Sentences about what the copy lacks, and how to get it.
    pub gaps: Vec<String>,
}

/// Returns the commit that a run's change is measured against. For a trial, that is the target's parent.
pub fn base_of(home: &Home, store: &Store, run: &CheckRun) -> Result<ObjectId> {
    Ok(match run.proposal_id {
        Some(id) => home.journal.version_of(&home.journal.get::<Proposal>(&id)?)?.base,
        None => {
            let parents = store.parents(run.commit)?;
            parents.first().copied().filter(|parent| store.has_commit(*parent)).unwrap_or(run.commit)
        }
    })
}

impl CheckCopy {
    pub fn check_out(
        store: &Store,
        repository: &Repository,
        commit_and_base: [ObjectId; 2],
        folder: &Path,
    ) -> Result<Self> {
        let empty = export::check_out_whole(store, &repository.git_dir, commit_and_base, folder)?;
        let large = export::add_large_files(folder, &[store.path(), &repository.git_dir])?;
        let has_lfs = large.present > 0 && os::find_program("git-lfs").is_some();
        let mut gaps = Vec::new();
        if !empty.is_empty() {
            gaps.push(format!(
                "Your clone lacks the commit of the submodule in {}: run `git submodule update --init --recursive` there.",
                text::listed(&empty)
            ));
        }
        if !large.missing.is_empty() {
            gaps.push(format!(
                "Your clone lacks the Git LFS content of {}: run `git lfs fetch` there.",
                text::listed(&large.missing)
            ));
        }
        if large.present > 0 && !has_lfs {
            gaps.push("Files in Git LFS are pointers: install git-lfs.".to_owned());
        }
        Ok(Self { preparation: has_lfs.then_some(FILL_LARGE_FILES), gaps })
    }
}
