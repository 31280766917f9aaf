//! Judges cards by their tokens alone. It knows who wrote and removed each token, and nothing of composing.

use std::collections::BTreeSet;

use countersign_engine::card::Card;
use countersign_model::finding::Rule;

use super::project::{Project, Tokens};

#[derive(Default)]
pub struct Oracle {
    /// The tokens that the agent has deleted or replaced with its editor.
    pub removed_on_purpose: BTreeSet<String>,
    removed_by_others: BTreeSet<String>,
    added_by_others: BTreeSet<String>,
    /// The tokens that the owner took off a card, or that a card which the owner confirmed took off a branch.
    removed_by_owner: BTreeSet<String>,
    ever_merged: BTreeSet<String>,
    judged: BTreeSet<String>,
}

/// The rules under which the owner confirms that lines are removed.
const ASKS: &[Rule] = &[Rule::Dropped, Rule::ResolvedConflict, Rule::Mismerged];

/// Whether a card has a finding under one of these rules, about this file or about the version as a whole.
fn says(card: &Card, rules: &[Rule], file: &str) -> bool {
    card.content.findings.iter().any(|it| rules.contains(&it.rule) && (it.path == file || it.path.is_empty()))
}

fn says_it_lacks(card: &Card, file: &str) -> bool {
    card.content
        .findings
        .iter()
        .any(|it| it.message.contains("that this version lacks") && it.message.contains(file))
}

fn is_left_out(card: &Card, file: &str) -> bool {
    card.content.left_out.iter().any(|path| path == file)
}

/// Yields the tokens that `one` has and `other` lacks, each with its file.
fn only_in<'a>(one: &'a Tokens, other: &'a Tokens) -> impl Iterator<Item = (&'a String, &'a str)> {
    one.iter()
        .filter(|(token, _)| !other.contains_key(*token))
        .map(|(token, files)| (token, files[0].as_str()))
}

impl Oracle {
    pub fn cards_judged(&self) -> usize {
        self.judged.len()
    }

    /// Each edit of the checkout is on the card, is in its base, or is named on it.
    pub fn judge_proposal(
        &mut self,
        project: &Project,
        card: &Card,
        paths: Option<&[String]>,
        open: &[Card],
    ) {
        let [checkout, pulled, files] =
            [project.checkout(), project.pulled(), project.stored(card.content.composition_oid)];
        let is_new = self.judged.insert(card.proposal_id.to_string());
        let is_asked_for = |file: &str| paths.is_none_or(|paths| paths.iter().any(|path| path == file));
        let others: Vec<_> =
            open.iter().filter(|other| other.content.change_set_id != card.content.change_set_id).collect();
        let is_named = |file: &str| {
            is_left_out(card, file)
                || says(card, &[Rule::Incomplete, Rule::Moved, Rule::Mismerged], file)
                || says_it_lacks(card, file)
        };
        // A card that is only returned again was true of the checkout that it came from.
        let names_others = says(card, &[Rule::SharedWork], "") || !is_new;

        for (token, file) in only_in(&checkout, &files).filter(|(_, file)| is_asked_for(file)) {
            let is_elsewhere =
                names_others && others.iter().any(|other| self.was_ever_on(project, other, token));
            let is_gone_upstream = self.removed_by_others.contains(token)
                || (self.was_pushed_away(project, card, token) && self.is_removed(token));
            // A card that has only a part of the checkout can stand on an older commit of `main`.
            let is_newer_than_base = (paths.is_some() || names_others)
                && pulled.contains_key(token)
                && !project.stored(card.content.base_oid).contains_key(token);
            assert!(
                is_named(file) || is_elsewhere || is_gone_upstream || is_newer_than_base,
                "{token} in {file} is missing"
            );
        }
        for (token, file) in only_in(&pulled, &checkout)
            .filter(|(token, file)| is_asked_for(file) && files.contains_key(*token))
        {
            let is_explained = is_named(file)
                || names_others
                || says(card, &[Rule::NotPulled], file)
                || self.added_by_others.contains(token);
            assert!(is_explained, "the removal of {token} from {file} is missing");
        }
        if is_new {
            self.judge_files(project, card, &checkout);
        }
    }

    /// A refusal for having nothing to publish is true.
    pub fn judge_nothing(&self, project: &Project, refusal: &str, paths: Option<&[String]>, open: &[Card]) {
        let [checkout, pulled] = [project.checkout(), project.pulled()];
        for (token, file) in
            only_in(&checkout, &pulled).filter(|(_, file)| paths.is_none_or(|paths| paths[0] == *file))
        {
            let is_known = self.ever_merged.contains(token)
                || self.removed_by_owner.contains(token)
                || self.removed_by_others.contains(token);
            let is_elsewhere =
                open.iter().any(|card| self.was_ever_on(project, card, token) || is_left_out(card, file));
            assert!(
                is_known || is_elsewhere || refusal.contains(file),
                "{token} in {file} is said to be nothing new"
            );
        }
    }

    /// A version that the owner's side makes keeps what the last one added.
    pub fn judge_revision(&mut self, project: &Project, last: &Card, next: &Card) {
        let [before, base, after] =
            [last.content.composition_oid, last.content.base_oid, next.content.composition_oid]
                .map(|commit| project.stored(commit));
        for (token, file) in only_in(&before, &base).filter(|(token, _)| !after.contains_key(*token)) {
            assert!(self.is_removed(token), "{token} in {file} is lost by a new version");
        }
        self.judged.insert(next.proposal_id.to_string());
        self.judge_files(project, next, &before);
    }

    pub fn judge_amendment(&mut self, project: &Project, last: &Card, next: &Card) {
        let [before, after] = [last, next].map(|card| project.stored(card.content.composition_oid));
        self.removed_by_owner.extend(only_in(&before, &after).map(|(token, _)| token.clone()));
        self.judged.insert(next.proposal_id.to_string());
    }

    /// A card takes no token off its base or its branch in silence, and has none twice.
    fn judge_files(&self, project: &Project, card: &Card, source: &Tokens) {
        let [base, files] =
            [card.content.base_oid, card.content.composition_oid].map(|commit| project.stored(commit));
        let branch = project.branch(&card.content.branch).unwrap_or_default();
        let asks = |file: &str| says(card, ASKS, file);
        for (token, file) in only_in(&base, &files) {
            assert!(self.is_removed(token) || asks(file), "{token} in {file} is undone");
        }
        // What a colleague has pushed since the last look is not lost: the lease refuses the push.
        for (token, file) in only_in(&branch, &files)
            .filter(|(token, _)| !token.starts_with("colleague") || self.was_ever_on(project, card, token))
        {
            assert!(
                self.is_removed(token) || asks(file) || self.was_dropped_below(project, card, token),
                "the published {token} in {file} is undone"
            );
        }
        for (token, places) in &files {
            let most = [source, &base, &branch]
                .map(|tokens| tokens.get(token).map_or(1, Vec::len))
                .into_iter()
                .max();
            assert!(
                Some(places.len()) <= most || says(card, &[Rule::Mismerged], &places[0]),
                "{token} is there twice"
            );
        }
    }

    /// The owner has confirmed whatever a published card has removed.
    pub fn confirm(&mut self, project: &Project, card: &Card) {
        let files = project.stored(card.content.composition_oid);
        for earlier in self.versions(project, card) {
            self.removed_by_owner.extend(
                only_in(&earlier, &files)
                    .filter(|(_, file)| says(card, ASKS, file))
                    .map(|(token, _)| token.clone()),
            );
        }
    }

    /// A merge takes nothing off `main` that nobody meant to.
    pub fn observe_others(&mut self, before: &Tokens, after: &Tokens, is_main: bool, is_merge: bool) {
        for (token, file) in only_in(before, after) {
            assert!(!is_merge || self.is_removed(token), "the merge has undone {token} in {file}");
            self.removed_by_others.extend((!is_merge).then(|| token.clone()));
        }
        self.added_by_others
            .extend(only_in(after, before).filter(|_| !is_merge).map(|(token, _)| token.clone()));
        self.ever_merged.extend(before.keys().chain(after.keys()).filter(|_| is_main).cloned());
    }

    /// Catching up keeps each edit, and brings all of `main`.
    pub fn judge_catch_up(&self, project: &Project, before: &Tokens) {
        let [after, main] = [project.checkout(), project.branch("main").unwrap()];
        for (token, file) in only_in(before, &after).chain(only_in(&main, &after)) {
            assert!(self.is_removed(token), "catching up has lost {token} in {file}");
        }
    }

    fn is_removed(&self, token: &str) -> bool {
        [&self.removed_on_purpose, &self.removed_by_others, &self.removed_by_owner]
            .iter()
            .any(|tokens| tokens.contains(token))
    }

    /// Whether a token is off the card because its base has lost it.
    fn was_pushed_away(&self, project: &Project, card: &Card, token: &str) -> bool {
        let was_in_base = self.ever_merged.contains(token)
            || project.pulled().contains_key(token)
            || self.was_dropped_below(project, card, token);
        was_in_base && !project.stored(card.content.base_oid).contains_key(token)
    }

    /// Whether a token was in the base of an earlier version and is not in this one's, so that it is for the change set
    /// below to account for it.
    fn was_dropped_below(&self, project: &Project, card: &Card, token: &str) -> bool {
        let journal = &project.fixture.home.journal;
        let cards = journal.publications_of(card.content.change_set_id).unwrap();
        let mut bases = cards.iter().map(|card| project.stored(journal.version_of(card).unwrap().base));
        bases.any(|base| base.contains_key(token))
            && !project.stored(card.content.base_oid).contains_key(token)
    }

    fn was_ever_on(&self, project: &Project, card: &Card, token: &str) -> bool {
        self.versions(project, card).iter().any(|version| version.contains_key(token))
    }

    /// Returns the tokens of each version of a card's change set, and of each one's base.
    fn versions(&self, project: &Project, card: &Card) -> Vec<Tokens> {
        let journal = &project.fixture.home.journal;
        let cards = journal.publications_of(card.content.change_set_id).unwrap();
        let versions = cards.iter().map(|card| journal.version_of(card).unwrap());
        versions
            .flat_map(|version| [Some(version.composition), Some(version.base), version.lease])
            .flatten()
            .map(|commit| project.stored(commit))
            .collect()
    }
}
