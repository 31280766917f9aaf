//! Reads a repository's pull requests and issues for an agent. All of it is other people's words.

use countersign_forge::{
    connection::{BaseRepo, Connection},
    provider::{CiSubject, Issue, Priority, Pull, PullState, RemoteComment},
};
use countersign_git::{diff, diff::DiffContext, diff_text, store::Store};
use countersign_journal::Home;
use countersign_model::{
    Code, Error, ObjectId, Result,
    account::ProviderKind,
    pull_request::{Ci, CiState, Post},
    repository::Repository,
};

/// How many failed jobs have their log read.
const MAX_LOGS: usize = 5;

/// An issue or a pull request, with its comments.
pub struct Thread {
    pub number: u32,
    pub title: String,
    pub body: String,
    pub author: String,
    pub state: String,
    pub pull: Option<PullFacts>,
    pub posts: Vec<Post>,
}

pub struct PullFacts {
    pub url: String,
    pub draft: bool,
    pub branch: String,
    pub target: String,
}

pub struct Reader<'a> {
    home: &'a Home,
    repository: &'a Repository,
    connection: Connection,
}

impl<'a> Reader<'a> {
    pub fn open(home: &'a Home, repository: &'a Repository) -> Result<Self> {
        if repository.destination.provider() == ProviderKind::Git {
            return Err(Code::UnsupportedRepository
                .because("This repository has a plain git remote, with no pull requests or issues.")
                .hint("`countersign list` shows its cards."));
        }
        let connection =
            Connection::open_with(home, repository.id, &repository.destination, Priority::Background)?;
        Ok(Self { home, repository, connection })
    }

    pub fn issue(&self, number: u32) -> Result<Thread> {
        let BaseRepo { provider, on } = self.connection.base_repo()?;
        let issue = provider.issue(on, number)?.ok_or_else(|| missing("issue", number))?;
        Ok(thread(number, issue, provider.issue_comments(on, number)?))
    }

    pub fn pull(&self, number: u32) -> Result<Thread> {
        let (BaseRepo { provider, on }, pull) = self.find_pull(number)?;
        let text = provider.pull_text(on, number)?.ok_or_else(|| missing("pull request", number))?;
        let state = pull.state.ending().map_or("open".to_owned(), |ending| ending.to_string());
        let Pull { request, branch, target, .. } = pull;
        let facts = PullFacts { url: request.url, draft: request.draft, branch, target };
        Ok(Thread { state, pull: Some(facts), ..thread(number, text, provider.posts(on, number)?) })
    }

    pub fn checks(&self, number: u32, with_logs: bool) -> Result<Ci> {
        let (BaseRepo { provider, on }, pull) = self.find_pull(number)?;
        let subject = CiSubject { on, number, commit: head_of(&pull)?, base: &pull.target };
        let mut ci = provider.ci(&subject);
        let failed =
            ci.results.iter_mut().filter(|it| with_logs && it.state == CiState::Failed && it.job.is_some());
        for result in failed.take(MAX_LOGS) {
            result.log = provider.log(&subject, result)?;
        }
        Ok(ci)
    }

    /// Returns the changed paths, and the diff.
    pub fn diff(&self, number: u32) -> Result<(Vec<String>, String)> {
        let (BaseRepo { provider, .. }, pull) = self.find_pull(number)?;
        let names = [provider.head_ref(number), format!("refs/heads/{}", pull.target)];
        let known = self.home.journal.target_tip(self.repository.id)?;
        let tips = self.connection.target_remote().commits(&names, Some(known))?;
        let store = Store::of(self.home, self.repository.id)?;
        let head = tips.get(&names[0]).copied().map_or_else(|| head_of(&pull), Ok)?;
        let target = match pull.state {
            // After a merge commit, the target holds the head.
            PullState::Merged(Some(merge)) if store.has_commit(merge) => {
                store.parents(merge)?.first().copied()
            }
            _ => tips.get(&names[1]).copied(),
        };
        let base =
            store.merge_base(head, target.unwrap_or(known))?.ok_or_else(|| missing("diff of", number))?;
        let files = diff::changed(&store, base, head)?;
        let patch = diff_text::patch(&store, &files, &[], DiffContext::Near)?;
        Ok((files.into_iter().map(|file| file.path).collect(), patch))
    }

    fn find_pull(&self, number: u32) -> Result<(BaseRepo<'_>, Pull)> {
        let base_repo = self.connection.base_repo()?;
        let pull =
            base_repo.provider.pull(base_repo.on, number)?.ok_or_else(|| missing("pull request", number))?;
        Ok((base_repo, pull))
    }
}

fn thread(number: u32, issue: Issue, comments: Vec<RemoteComment>) -> Thread {
    let author = issue.author().to_owned();
    let posts = comments.into_iter().map(|comment| comment.post).collect();
    Thread {
        number,
        title: issue.title,
        body: issue.body.unwrap_or_default(),
        author,
        state: issue.state,
        pull: None,
        posts,
    }
}

fn head_of(pull: &Pull) -> Result<ObjectId> {
    pull.head.ok_or_else(|| missing("commit in", pull.request.number))
}

fn missing(noun: &str, number: u32) -> Error {
    Code::NotFound
        .because(format!("This repository has no {noun} #{number} that can be read."))
        .hint("Check the number.")
}
