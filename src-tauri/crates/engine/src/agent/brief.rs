//! A card cut down for a model, without the lists that are paged.

use countersign_model::{
    check::{Check, CheckState},
    run::{Role, Run, RunState},
    text,
};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Answer, page};
use crate::card::{Card, VersionCard};

const BODY_CHARACTERS: usize = 300;

const CHECK_OUTPUT_BYTES: usize = 1500;

/// The number of items kept from a list that is not paged.
const MAX_LIST_ITEMS: usize = 3;

#[derive(Serialize)]
struct BriefCheck<'a> {
    name: &'a str,
    state: CheckState,
    required: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    waived: bool,
    #[serde(flatten)]
    failure: Option<CheckFailure<'a>>,
}

#[derive(Serialize)]
struct CheckFailure<'a> {
    output: String,
    run: &'a str,
    detail: Option<&'a str>,
}

#[derive(Serialize)]
pub(super) struct BriefRun<'a> {
    agent: &'a str,
    role: Role,
    state: RunState,
}

impl<'a> From<&'a Run> for BriefRun<'a> {
    fn from(run: &'a Run) -> Self {
        Self { agent: &run.agent, role: run.role, state: run.state() }
    }
}

/// Returns the card as JSON, with long texts shortened and the paged lists emptied.
pub(super) fn card(answer: &Answer) -> Value {
    let mut json = match answer {
        Answer::Proposed(card) => json!(shortened_card(Card::clone(card))),
        Answer::Composed(content) => json!(shortened_content(VersionCard::clone(content))),
    };
    let content = answer.content();
    json["runs"] = json!(Vec::from_iter(content.runs.first().map(BriefRun::from)));
    json["checks"] = json!(checks(&content.checks));
    if let Some(fields) = json.as_object_mut() {
        fields.shift_remove("discussion");
    }
    if let Some(discussion) = &content.discussion {
        let mut ci = discussion.ci.clone();
        ci.iter_mut().for_each(|ci| ci.results.truncate(MAX_LIST_ITEMS));
        // The logs are paged.
        ci.iter_mut().flat_map(|ci| &mut ci.results).for_each(|result| result.log = None);
        json["ci"] = json!(ci);
        if let Some(error) = &discussion.fetch_error {
            json["comments_unread"] = json!(error);
        }
    }
    json
}

fn shortened_card(mut card: Card) -> Card {
    card.content = shortened_content(card.content);
    card.note = None;
    card.reply.iter_mut().for_each(shorten);
    card.reply_as_posted = None;
    card.setbacks.truncate(MAX_LIST_ITEMS);
    card.pull_request_text.iter_mut().for_each(|text| shorten(&mut text.body));
    card.their_commits.truncate(MAX_LIST_ITEMS);
    card.broken_rules.truncate(MAX_LIST_ITEMS);
    card.confirmed.truncate(MAX_LIST_ITEMS);
    card.catch_up.iter_mut().for_each(|catch_up| catch_up.differing.truncate(MAX_LIST_ITEMS));
    card
}

fn shortened_content(mut content: VersionCard) -> VersionCard {
    content.files.clear();
    content.findings.clear();
    content.feedback.clear();
    shorten(&mut content.title);
    shorten(&mut content.body);
    content.version_note.iter_mut().for_each(shorten);
    content.left_out.truncate(MAX_LIST_ITEMS);
    content.owner_edits.truncate(MAX_LIST_ITEMS);
    content.notes.clear();
    if let Some(checkout) = &mut content.checkout {
        checkout.local_commits.truncate(MAX_LIST_ITEMS);
        checkout.earlier_edits.truncate(MAX_LIST_ITEMS);
    }
    content
}

fn shorten(words: &mut String) {
    *words = text::shortened(words, BODY_CHARACTERS);
}

/// Summarizes the checks. Only the first failure has its output, since the agent fixes one at a time.
fn checks(checks: &[Check]) -> Vec<BriefCheck<'_>> {
    let first_failure = checks.iter().position(|check| check.output.is_some());
    let mut brief = Vec::new();
    for (index, check) in checks.iter().enumerate() {
        let failure =
            check.output.as_deref().filter(|_| Some(index) == first_failure).map(|output| CheckFailure {
                output: page::suffix_within(output, CHECK_OUTPUT_BYTES),
                run: &check.run,
                detail: check.detail.as_deref(),
            });
        brief.push(BriefCheck {
            name: &check.name,
            state: check.state,
            required: check.required,
            waived: check.waiver.is_some(),
            failure,
        });
    }
    brief
}
