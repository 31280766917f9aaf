//! A model of one change set's expected state, computed without git or a journal.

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
        Self {
            card,
            earlier: Vec::new(),
            stage: Stage::Pending,
            ours,
            theirs: Files::new(),
            seen: Files::new(),
            taken_in: Files::new(),
            history: Vec::new(),
            pushes: 0,
        }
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

    /// Returns the files of the newest version.
    pub fn files(&self) -> Files {
        self.ours.clone().into_iter().chain(self.taken_in.clone()).collect()
    }

    pub fn next_version(&mut self, card: Card) {
        self.earlier.push(std::mem::replace(&mut self.card, card));
        self.stage = Stage::Pending;
        self.taken_in = self.seen.clone();
    }

    pub fn fetch(&mut self) {
        self.seen = self.theirs.clone();
    }

    pub fn is_behind(&self) -> bool {
        self.taken_in != self.theirs
    }

    /// Pushes if the lease holds, and returns whether it did.
    pub fn push(&mut self) -> bool {
        if !self.is_behind() {
            self.history.push(self.card.oid().to_owned());
            self.pushes += 1;
        }
        !self.is_behind()
    }

    /// Models a click, or the recovery of one. Returns the expected refusal, if any.
    pub fn publish(&mut self) -> Option<Code> {
        if self.stage == Stage::Published {
            return None;
        }
        self.fetch();
        let landed = self.stage == Stage::Interrupted { landed: true } || self.push();
        self.stage = if landed { Stage::Published } else { Stage::Pending };
        (!landed).then_some(Code::BranchMoved)
    }
}
