use countersign_model::{ChangeSetId, ProposalId, RunId, Time, change_set::ChangeSetState, event::Actor};
use serde_json::json;

use super::*;

fn subject(state: ProposalState, readiness: Option<Readiness>) -> NewsCard {
    let entry = InboxEntry {
        proposal_id: ProposalId::random(),
        change_set_id: ChangeSetId::random(),
        state,
        change_set_state: ChangeSetState::Open,
        effect: Effect::ProviderPublication,
        title: "Retry".into(),
        repository: "shop".into(),
        agent: "Codex".into(),
        created_at: Time::now(),
        pull_request: None,
        stacked_on: None,
        readiness,
        setbacks: Vec::new(),
        with_agent: false,
        run_failed: false,
        archived: false,
    };
    NewsCard { entry, history: Vec::new(), grant: None }
}

fn pending(readiness: Readiness) -> NewsCard {
    subject(ProposalState::Pending, Some(readiness))
}

fn event(seq: u32, kind: EventKind, actor: &str) -> Event {
    Event::new(kind, "Why").finalized(seq, &Actor::from(actor.to_owned()))
}

fn announced(event: &Event, subject: &NewsCard) -> Option<News> {
    match classify(event, Some(subject), false) {
        Timing::Now(news) => Some(news),
        Timing::Later | Timing::Never => None,
    }
}

#[test]
fn a_proposal_is_news_while_it_waits_for_the_owner() {
    let proposed = event(1, EventKind::Proposed, "agent:Codex");
    let verdict = |subject| classify(&proposed, Some(&subject), false);

    assert_eq!(
        announced(&proposed, &pending(Readiness::Checking)).unwrap().title,
        "Codex proposes a change to shop"
    );
    assert_eq!(verdict(pending(Readiness::Granted)), Timing::Later);
    assert_eq!(verdict(subject(ProposalState::Withdrawn, None)), Timing::Never);
    assert_eq!(announced(&event(1, EventKind::Proposed, "owner"), &pending(Readiness::Ready)), None);
}

#[test]
fn only_a_required_check_that_still_fails_is_news() {
    let is_news = |required, state, readiness| {
        let data = json!({
            "check": "lint", "run": "true", "commit_oid": "0".repeat(40), "unconfined": false,
            "required": required, "state": state,
        });
        announced(&event(1, EventKind::CheckEnded, "countersign").with(data), &pending(readiness)).is_some()
    };
    assert!(
        is_news(true, "failed", Readiness::CheckFailed) && is_news(true, "timed_out", Readiness::CheckFailed)
    );
    assert!(
        !is_news(false, "failed", Readiness::CheckFailed) && !is_news(true, "passed", Readiness::CheckFailed)
    );
    assert!(!is_news(true, "failed", Readiness::Checking));
}

#[test]
fn a_card_on_which_several_checks_fail_is_news_once() {
    let ended = |seq, name: &str, state| {
        let data = json!({
            "check": name, "run": name, "commit_oid": "0".repeat(40), "unconfined": false,
            "required": true, "state": state,
        });
        let mut ended = event(seq, EventKind::CheckEnded, "countersign").with(data);
        ended.summary = name.into();
        ended
    };
    let mut subject = pending(Readiness::CheckFailed);
    subject.history =
        vec![ended(1, "format", "passed"), ended(2, "lint", "failed"), ended(3, "test", "timed_out")];

    let news = subject.history.iter().filter(|event| announced(event, &subject).is_some());

    assert_eq!(news.map(|event| event.seq).collect::<Vec<_>>(), [2]);
}

#[test]
fn a_push_that_keeps_getting_no_answer_is_news_once_for_each_click() {
    let mut subject = subject(ProposalState::Uncertain, None);
    let tries = ["owner", "countersign", "countersign", "owner", "countersign"];
    let steps = tries.iter().flat_map(|actor| [(EventKind::Approved, actor), (EventKind::Uncertain, actor)]);
    subject.history = steps.zip(1..).map(|((kind, actor), seq)| event(seq, kind, actor)).collect();

    let news = subject.history.iter().filter(|event| announced(event, &subject).is_some());

    assert_eq!(news.map(|event| event.seq).collect::<Vec<_>>(), [2, 8]);
}

#[test]
fn the_window_tells_a_watching_owner_of_their_own_click() {
    let verdict =
        |actor| classify(&event(1, EventKind::Refused, actor), Some(&pending(Readiness::Refused)), true);
    assert_eq!(verdict("owner"), Timing::Never);
    assert!(matches!(verdict("countersign"), Timing::Now(_)));

    let published = subject(ProposalState::Published, None);
    assert_eq!(announced(&event(1, EventKind::Published, "owner"), &published), None);
    let recovered = announced(&event(1, EventKind::Published, "countersign"), &published);
    assert_eq!(recovered.unwrap().title, "Published to shop");
}

#[test]
fn what_comes_together_makes_one_notification_for_each_topic() {
    let cards: Vec<_> = (0..6).map(|_| pending(Readiness::Ready)).collect();
    let proposed =
        cards.iter().filter_map(|card| announced(&event(1, EventKind::Proposed, "agent:Codex"), card));
    let refused = announced(&event(2, EventKind::Refused, "countersign"), &cards[0]).unwrap();

    let bundled = bundle(&proposed.chain([refused.clone()]).collect::<Vec<_>>());

    let [waiting, problem] = &bundled[..] else { panic!("{bundled:?}") };
    assert_eq!(waiting.title, "5 new cards wait for you");
    assert_eq!(waiting.lines, ["Retry", "Retry", "Retry", "and 2 more"]);
    assert_eq!((waiting.place, problem), (Some(Place::Card { id: cards[1].entry.proposal_id }), &refused));
}

#[test]
fn comments_settled_ci_and_a_run_that_went_wrong_are_news() {
    let published = subject(ProposalState::Published, None);
    let topic = |kind, state: &str| {
        let data = json!({ "state": state, "commit_oid": "0".repeat(40), "run_id": RunId::random(), "role": "reader" });
        announced(&event(1, kind, "countersign").with(data), &published).map(|news| news.topic)
    };

    assert_eq!(topic(EventKind::Posted, ""), Some(Topic::PullRequest));
    assert_eq!(
        ["failed", "passed", "running"].map(|state| topic(EventKind::CiChanged, state)),
        [Some(Topic::Problem), Some(Topic::PullRequest), None]
    );
    assert_eq!(
        ["interrupted", "succeeded", "stopped"].map(|state| topic(EventKind::RunEnded, state)),
        [Some(Topic::Problem), None, None]
    );
}
