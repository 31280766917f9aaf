//! A small shop with a remote of its own, and three agents' proposals for it.

mod shop;

use std::{fs, path::Path};

use countersign_engine::agent::{Agent, request::PublishChanges};
use countersign_git::command::Git;
use countersign_journal::{Home, Lock};
use countersign_model::{Result, account::ProviderKind, repository::Repository};
use countersign_system::os;

use self::shop::{FILES, POLICY, SampleEdit, TASKS};
use crate::{link, link::LinkChoice, policy::set_policy};

/// Creates the sample repository, with no account and no network. Calling it again returns the same one.
pub fn create_sample(home: &Home) -> Result<Repository> {
    let _lock = Lock::Sample.acquire(home)?;
    let folder = home.root().canonicalize()?.join("sample");
    let clone = folder.join("shop");
    if let Some(existing) = home.journal.repository_at(&clone.join(".git"))?.filter(|_| clone.exists()) {
        return Ok(existing);
    }
    if folder.exists() {
        fs::remove_dir_all(&folder)?;
    }
    fs::create_dir_all(&clone)?;
    git(&folder, &["init", "--bare", "--initial-branch=main", "shop.git"])?;
    git(&clone, &["init", "--initial-branch=main"])?;
    git(&clone, &["config", "user.name", "Sample owner"])?;
    git(&clone, &["config", "user.email", "owner@shop.example"])?;
    git(&clone, &["remote", "add", "origin", "../shop.git"])?;
    FILES.iter().try_for_each(|edit| apply(&clone, edit))?;
    git(&clone, &["add", "--all"])?;
    git(&clone, &["commit", "--message=Open the shop"])?;
    git(&clone, &["push", "--set-upstream", "origin", "main"])?;

    let choice =
        LinkChoice { path: clone.clone(), provider: Some(ProviderKind::Git), ..LinkChoice::default() };
    let repository = link(home, &choice)?.repository;
    set_policy(home, repository.id, POLICY)?;
    for task in TASKS {
        let worktree = folder.join(task.worktree);
        git(&clone, &["worktree", "add", "--detach", &format!("../{}", task.worktree)])?;
        task.edits.iter().try_for_each(|edit| apply(&worktree, edit))?;
        let request = PublishChanges { message: task.message.to_owned(), ..PublishChanges::default() };
        Agent::new(home.root(), task.agent, &worktree)?.publish_changes(&request)?;
    }
    home.journal.get(&repository.id)
}

fn apply(root: &Path, edit: &SampleEdit) -> Result<()> {
    let (path, content) = match *edit {
        SampleEdit::Write(path, content) => (root.join(path), content.to_owned()),
        SampleEdit::Replace(path, old, new) => {
            (root.join(path), fs::read_to_string(root.join(path))?.replacen(old, new, 1))
        }
        SampleEdit::Delete(path) => return Ok(fs::remove_file(root.join(path))?),
    };
    fs::create_dir_all(path.parent().unwrap_or(root))?;
    Ok(fs::write(path, content)?)
}

/// Runs git without the owner's configuration, which could ask for a signature or a template.
fn git(folder: &Path, args: &[&str]) -> Result<()> {
    let git = Git::query(folder).env("GIT_CONFIG_GLOBAL", os::NULL_DEVICE);
    git.env("GIT_CONFIG_NOSYSTEM", "1").config("protocol.file.allow", "always").args(args).run().map(drop)
}
