//! Colleagues' comments on lines, and where they stand in a card's version.

use countersign_git::store::Store;
use countersign_journal::Home;
use countersign_model::{
    ProposalId, Result,
    change_set::ChangeSet,
    feedback::{Lines, Passage},
    file::Side,
    proposal::Proposal,
    pull_request::Post,
    version::Version,
};
use serde::Serialize;
use specta::Type;

use super::comment::{blob_of, track_passage};

/// A line comment of the pull request, as one card shows it.
#[derive(Clone, Debug, Serialize, Type)]
pub struct PlacedPost {
    pub post: Post,
    pub lines: Lines,
    /// Its line has changed since, or is gone.
    pub outdated: bool,
}

impl PlacedPost {
    /// Returns the line comments on the card's files, oldest first.
    pub fn on_card(home: &Home, id: ProposalId) -> Result<Vec<Self>> {
        let journal = &home.journal;
        let card: Proposal = journal.get(&id)?;
        let change_set: ChangeSet = journal.get(&card.change_set_id)?;
        let Some(thread) = change_set.thread(&journal.get(&card.repository_id)?) else {
            return Ok(Vec::new());
        };
        let mut posts = journal.posts_in(&thread)?;
        posts.retain(|post| post.line.is_some());
        let version = journal.version_of(&card)?;
        if posts.is_empty() || version.removed.is_some() {
            return Ok(Vec::new());
        }
        let store = Store::of(home, card.repository_id)?;
        let mut placed = Vec::new();
        for post in posts {
            let (Some(path), Some(line)) = (&post.path, post.line) else { continue };
            let Ok(file) = version.file(path) else { continue };
            let side = post.side.unwrap_or(Side::New);
            let read_on = post
                .version
                .map(|number| journal.get::<Version>(&change_set.version_key(number)))
                .transpose()?;
            let commit = match side {
                Side::New => {
                    post.commit.filter(|it| store.has_commit(*it)).or(read_on.map(|it| it.composition))
                }
                Side::Old => read_on.map(|it| it.base),
            };
            let written_on =
                commit.filter(|it| store.has_commit(*it)).map(|it| store.entry(it, path)).transpose()?;
            let Some(blob) = written_on.flatten().map(|entry| entry.id).or(blob_of(file, side)) else {
                continue;
            };
            let lines = Lines { path: path.clone(), side, start: line, end: line };
            let (now, outdated) =
                track_passage(&store, &Passage { lines, blob, quote: String::new() }, file)?;
            placed.push(Self { post, lines: now.lines, outdated });
        }
        Ok(placed)
    }
}
