//! What one change set should look like, worked out without git or a journal.

use std::collections::BTreeMap;

use countersign_tests::{Card, Code};

/// Paths and their one line of content.
pub type Files = BTreeMap<String, String>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Pending,
    /// The intent is journaled, and the publisher is dead.
    Interrupted {
        landed: bool,
    },
    Published,
}

pub struct Task {
    pub card: Card,
    pub earlier: Vec<Card>,
    pub stage: Stage,
    /// The agent's files.
    pub ours: Files,
    /// The colleague's files: on the branch, as Countersign last saw them, and in the newest version.
    pub theirs: Files,
    seen: Files,
    taken_in: Files,
    /// Every commit that the branch has had, oldest first.
    pub history: Vec<String>,
    pub pushes: usize,
}

impl Task {
    pub fn new(card: Card, ours: Files) -> Self {
        let (theirs, seen, taken_in, earlier, history) = Default::default();
        Self { card, earlier, stage: Stage::Pending, ours, theirs, seen, taken_in, history, pushes: 0 }
    }

    pub fn is_interrupted(&self) -> bool {
        matches!(self.stage, Stage::Interrupted { .. })
    }

    pub fn state(&self) -> &'static str {
        match self.stage {
            Stage::Pending => "pending",
            Stage::Interrupted { .. } => "publishing",
            Stage::Published => "published",
        }
    }

    /// Those of the newest version.
    pub fn files(&self) -> Files {
        self.ours.clone().into_iter().chain(self.taken_in.clone()).collect()
    }

    pub fn next_version(&mut self, card: Card) {
        self.earlier.push(std::mem::replace(&mut self.card, card));
        (self.stage, self.taken_in) = (Stage::Pending, self.seen.clone());
    }

    pub fn look(&mut self) {
        self.seen = self.theirs.clone();
    }

    pub fn is_behind(&self) -> bool {
        self.taken_in != self.theirs
    }

    /// Whether the lease holds.
    pub fn push(&mut self) -> bool {
        if !self.is_behind() {
            self.history.push(self.card.oid().to_owned());
            self.pushes += 1;
        }
        !self.is_behind()
    }

    /// A click, or the recovery of one. Returns the refusal.
    pub fn publish(&mut self) -> Option<Code> {
        if self.stage == Stage::Published {
            return None;
        }
        self.look();
        let landed = self.stage == Stage::Interrupted { landed: true } || self.push();
        self.stage = if landed { Stage::Published } else { Stage::Pending };
        (!landed).then_some(Code::BranchMoved)
    }
}
