//! Plays long, seeded lives of one checkout, in which each edit is a unique token, and asks the oracle about each card.
//!
//! `COUNTERSIGN_LIVES=2000` plays that many, and `COUNTERSIGN_SEED=417` starts at that seed.

mod oracle;
mod others;
mod project;

use std::{env, panic, panic::AssertUnwindSafe, thread};

use countersign_engine::{
    agent::{Agent, Answer, request::PublishChanges},
    card::{Card, Remedy},
    compose::Amendment,
    inbox,
};
use countersign_model::{
    ChangeSetId, Code, Result, change_set::ChangeSetState, proposal::ProposalState, recheck::Approval,
};
use countersign_system::parallel;

use self::{oracle::Oracle, project::Project};
use super::Fixture;
use crate::Revision;

const STEPS: usize = 25;

#[test]
fn no_token_is_missing_or_undone_in_silence_and_no_state_is_a_dead_end() {
    let number = |name, default| env::var(name).map_or(default, |value| value.parse::<u64>().unwrap());
    let first = number("COUNTERSIGN_SEED", 0);
    let seeds: Vec<_> = (first..first + number("COUNTERSIGN_LIVES", 6)).collect();

    let play = |_: &(), seed: &u64| {
        let mut life = Life::new(*seed);
        let survived = panic::catch_unwind(AssertUnwindSafe(|| life.play())).is_ok();
        if !survived {
            eprintln!(
                "seed {seed} failed after:\n  {}\n  {}\n",
                life.project.steps.join("\n  "),
                life.last_card()
            );
        }
        Ok((survived, life.oracle.cards_judged()))
    };
    let lives =
        parallel::map(&seeds, thread::available_parallelism().unwrap().get(), &(), || Ok(()), play).unwrap();

    let failed: Vec<_> =
        seeds.iter().zip(&lives).filter(|(_, (survived, _))| !survived).map(|(seed, _)| seed).collect();
    let cards: usize = lives.iter().map(|(_, cards)| cards).sum();
    eprintln!("{} lives, {cards} cards judged", lives.len());
    assert!(failed.is_empty() && cards > 0, "these seeds failed: {failed:?}");
}

struct Life {
    project: Project,
    oracle: Oracle,
}

impl Life {
    fn new(seed: u64) -> Self {
        Self { project: Project::new(Fixture::new(), seed), oracle: Oracle::default() }
    }

    fn play(&mut self) {
        for _ in 0..STEPS {
            match self.project.random.usize(0..100) {
                0..34 => self.work(),
                34..52 => self.on_waiting_card(|life, card| _ = life.push(card)),
                52..55 => self.on_waiting_card(Self::reject),
                55..60 => self.on_waiting_card(Self::leave_out),
                60..62 => self.on_waiting_card(Self::unstack),
                62..64 => self.catch_up(),
                64..84 => self.project.use_git(),
                _ => {
                    self.let_others_act();
                    if self.project.random.usize(0..5) > 0 {
                        self.sync();
                    }
                }
            }
        }
        self.finish();
    }

    /// The agent edits and proposes: plainly, as new work, as an update, or by paths.
    fn work(&mut self) {
        for _ in 0..self.project.random.usize(1..=2) {
            self.oracle.removed_on_purpose.extend(self.project.edit());
        }
        let open = self.open_cards();
        let random = &mut self.project.random;
        let mut request = PublishChanges::default();
        match random.usize(0..10) {
            0..3 => request.new_change_set = Some(true),
            3..7 => {
                request.change_set_id =
                    random.choice(&open).map(|card| card.content.change_set_id.to_string())
            }
            _ => {}
        }
        if random.usize(0..7) == 0 {
            request.paths = Some(vec![self.project.last_edited.clone()]);
        }
        self.propose(request);
    }

    /// Proposes, and does what a refusal asks for. Any other refusal is a dead end.
    fn propose(&mut self, mut request: PublishChanges) -> Option<Card> {
        request.message = format!("Step {}", self.project.steps.len());
        let named = request.change_set_id.as_ref().map(|id| &id[..4]);
        self.project.note(format!(
            "propose {named:?} new={:?} paths={:?} resolved={}",
            request.new_change_set,
            request.paths,
            request.resolved.is_some()
        ));
        let fixture = &self.project.fixture;
        let agent = Agent::new(fixture.home.root(), "codex", &fixture.clone_path()).unwrap();
        match agent.publish_changes(&request) {
            Ok(Answer::Proposed(card)) => {
                self.project.note(format!("  = {}", describe(&card)));
                self.oracle.judge_proposal(
                    &self.project,
                    &card,
                    request.paths.as_deref(),
                    &self.open_cards(),
                );
                Some(*card)
            }
            Ok(Answer::Composed(_)) => panic!("no card was made"),
            Err(why) if why.code == Code::NothingToPublish => {
                self.project.note("  = nothing".to_owned());
                self.oracle.judge_nothing(
                    &self.project,
                    &why.message,
                    request.paths.as_deref(),
                    &self.open_cards(),
                );
                None
            }
            Err(why) if why.code == Code::ChangeSetAmbiguous => {
                self.propose(PublishChanges { new_change_set: Some(true), ..request })
            }
            Err(why) if why.code == Code::Conflict && request.resolved.is_none() => {
                self.propose(PublishChanges {
                    resolved: Some(project::FILES.map(str::to_owned).to_vec()),
                    ..request
                })
            }
            Err(why) => panic!("a dead end: {why:?}"),
        }
    }

    fn update(&mut self, id: ChangeSetId, resolves: bool) -> Option<Card> {
        let resolved = resolves.then(|| project::FILES.map(str::to_owned).to_vec());
        self.propose(PublishChanges {
            change_set_id: Some(id.to_string()),
            resolved,
            ..PublishChanges::default()
        })
    }

    /// Returns each change set's card, the oldest first.
    fn cards(&self) -> Vec<Card> {
        let mut cards = inbox::cards(&self.project.fixture.home, 100).unwrap();
        cards.reverse();
        cards
    }

    /// Describes the files of the newest card, for a failure's report.
    fn last_card(&self) -> String {
        let Some(card) = self.cards().into_iter().max_by_key(|card| card.created_at) else {
            return String::new();
        };
        self.project.files_around(card.content.base_oid, card.content.composition_oid)
    }

    fn open_cards(&self) -> Vec<Card> {
        self.cards()
            .into_iter()
            .filter(|card| card.content.change_set_state == ChangeSetState::Open)
            .collect()
    }

    fn on_waiting_card(&mut self, step: fn(&mut Self, Card)) {
        let waiting = self.open_cards().into_iter().filter(|card| card.state == ProposalState::Pending);
        if let Some(card) = self.project.random.choice(waiting.collect::<Vec<_>>()) {
            step(self, card);
        }
    }

    /// Pushes a card, after those below it, and does what each refusal asks for. Returns whether it, or a version that
    /// took its place, is published or has nothing left to publish.
    fn push(&mut self, mut card: Card) -> bool {
        let id = card.content.change_set_id;
        for _ in 0..8 {
            self.project.note(format!("approve {}", describe(&card)));
            let confirmed = card.content.findings.iter().map(|finding| finding.id.clone()).collect();
            let approval = Approval { digest: card.card_digest.clone(), confirmed, grant: None };
            let Err(why) = crate::approve(&self.project.fixture.home, card.proposal_id, &approval, &|_| {})
            else {
                self.oracle.confirm(&self.project, &card);
                return true;
            };
            self.project.note(format!("  = {}", why.message));
            let next = match why.code {
                Code::TargetMoved => Some(card),
                Code::PullRequestClosed => return false,
                Code::NotPending => self.update(id, false),
                Code::BranchMoved => self.revise(&card, Revision::TakeInTheirCommits),
                Code::ParentNotPushed | Code::BaseNotOnTarget => self.mend_stack(&card),
                _ => panic!("a dead end: {why:?}"),
            };
            let Some(next) = next else { return true };
            card = next;
        }
        panic!("a dead end: the card cannot be pushed");
    }

    fn mend_stack(&mut self, card: &Card) -> Option<Card> {
        let card = self.project.fixture.show(card);
        let parent =
            self.open_cards().into_iter().find(|other| Some(other.content.change_set_id) == card.stacked_on);
        match parent {
            _ if card.remedies.contains(&Remedy::FollowParent) => self.revise(&card, Revision::FollowParent),
            Some(parent) if parent.state == ProposalState::Pending => {
                self.push(parent);
                Some(card)
            }
            // The agent had nothing left for a card that was sent back, so the owner ends it.
            Some(parent) if parent.state == ProposalState::ChangesRequested => {
                self.project.note(format!("abandon {}", describe(&parent)));
                crate::abandon(&self.project.fixture.home, parent.proposal_id).unwrap();
                Some(card)
            }
            _ => self.update(card.content.change_set_id, false),
        }
    }

    /// Makes a version as the owner. A conflict goes back to the agent.
    fn revise(&mut self, card: &Card, revision: Revision) -> Option<Card> {
        self.project.note(format!("{revision:?}"));
        let home = &self.project.fixture.home;
        match crate::revise(home, card.proposal_id, revision) {
            Ok(next) if next.state == ProposalState::Withdrawn => None,
            Ok(next) => {
                self.oracle.judge_revision(&self.project, card, &next);
                Some(next)
            }
            Err(why) if why.code == Code::NothingToPublish => None,
            Err(why) if why.code == Code::Conflict => {
                crate::send_conflict_back(home, card.proposal_id).unwrap();
                self.update(card.content.change_set_id, true)
            }
            Err(why) if why.code == Code::ChangeSetEnded => None,
            Err(why) => panic!("a dead end: {why:?}"),
        }
    }

    fn reject(&mut self, card: Card) {
        self.project.note(format!("reject {}", describe(&card)));
        crate::reject(&self.project.fixture.home, card.proposal_id, "No.").unwrap();
    }

    fn leave_out(&mut self, card: Card) {
        let Some(file) = self.project.random.choice(&card.content.files) else { return };
        self.project.note(format!("leave {} out of {}", file.path, describe(&card)));
        let amendment = Amendment::LeaveOut { paths: vec![file.path.clone()] };
        self.amended(&card, crate::amend(&self.project.fixture.home, card.proposal_id, &amendment));
    }

    fn unstack(&mut self, card: Card) {
        if card.remedies.contains(&Remedy::Unstack) {
            self.project.note(format!("unstack {}", describe(&card)));
            self.amended(
                &card,
                crate::revise(&self.project.fixture.home, card.proposal_id, Revision::Unstack),
            );
        }
    }

    fn amended(&mut self, card: &Card, outcome: Result<Card>) {
        match outcome {
            Ok(next) => {
                self.project.note(format!("  = {}", describe(&next)));
                self.oracle.judge_amendment(&self.project, card, &next);
            }
            Err(why) => assert!(matches!(why.code, Code::NothingToPublish | Code::Conflict), "{why:?}"),
        }
    }

    fn catch_up(&mut self) {
        self.sync();
        let merged =
            self.cards().into_iter().rfind(|card| card.content.change_set_state == ChangeSetState::Merged);
        let Some(card) = merged else { return };
        self.project.note("catch up".to_owned());
        let before = self.project.checkout();
        match crate::catch_up(&self.project.fixture.home, card.proposal_id) {
            Ok(_) => self.oracle.judge_catch_up(&self.project, &before),
            Err(why) => {
                assert!(matches!(why.code, Code::NothingToPublish | Code::Conflict), "{why:?}");
                assert_eq!(self.project.checkout(), before);
            }
        }
    }

    fn sync(&mut self) {
        self.project.note("sync".to_owned());
        let before = self.open_cards();
        crate::sync::sync_repository(
            &self.project.fixture.home,
            self.project.fixture.repository,
            crate::trigger::Trigger::Request,
        )
        .unwrap();
        for next in self.open_cards() {
            let is_earlier = |card: &&Card| {
                card.content.change_set_id == next.content.change_set_id
                    && card.proposal_id != next.proposal_id
            };
            if let Some(card) = before.iter().find(is_earlier) {
                self.project.note(format!("  = {}", describe(&next)));
                self.oracle.judge_revision(&self.project, card, &next);
            }
        }
    }

    /// However the life has gone, one more edit reaches a branch.
    fn finish(&mut self) {
        self.sync();
        self.project.add_file();
        let card =
            self.propose(PublishChanges { new_change_set: Some(true), ..PublishChanges::default() }).unwrap();
        assert!(self.push(card.clone()));
        assert!(
            self.project
                .branch(&card.content.branch)
                .is_some_and(|tokens| tokens.contains_key(project::LAST_TOKEN))
        );
    }
}

fn describe(card: &Card) -> String {
    let short = |id: ChangeSetId| id.to_string()[..4].to_owned();
    let rules: Vec<_> =
        card.content.findings.iter().map(|finding| format!("{}:{}", finding.rule, finding.path)).collect();
    format!(
        "{} v{} on {:?} {rules:?} left out {:?}",
        short(card.content.change_set_id),
        card.content.version,
        card.stacked_on.map(short),
        card.content.left_out
    )
}
