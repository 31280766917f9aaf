//! The stand-ins' own error cases, which a correct client never triggers.

use countersign_tests::{StandIn, World, forge};
use reqwest::Method;
use serde_json::{Value, json};

use super::*;

fn call(stand_in: &StandIn, method: Method, path: &str, body: &Value) -> (u16, Value) {
    let request = forge::client().request(method, format!("{}{path}", stand_in.url()));
    let response = request
        .header("user-agent", "test")
        .header("x-github-api-version", "2022-11-28")
        .bearer_auth(stand_in.token())
        .json(body)
        .send()
        .unwrap();
    (response.status().as_u16(), response.json().unwrap())
}

fn with_pull_request_from_topic(forge: &StandIn) -> World {
    let world = world_on(forge);
    world.commit("Take notes", &[NOTES]);
    world.git(&["push", "origin", "main:topic"]);
    forge.open_by_hand("topic");
    world
}

#[test]
fn github_refuses_a_duplicate_and_ignores_a_head_without_its_owner() {
    let forge = StandIn::github();
    let pulls = "/api/v3/repos/acme/payments/pulls";
    let _world = with_pull_request_from_topic(&forge);
    let list = |head: &str| call(&forge, Method::GET, &format!("{pulls}?head={head}"), &Value::Null).1;

    let (status, refusal) =
        call(&forge, Method::POST, pulls, &json!({ "title": "Again", "head": "topic", "base": "main" }));

    assert_eq!(
        (status, &refusal["errors"][0]["message"]),
        (422, &json!("A pull request already exists for acme:topic."))
    );
    assert_eq!(list("acme:other"), json!([]));
    assert_eq!((&list("other")[0]["number"], list("other")[0].get("merged")), (&json!(1), None));
}

#[test]
fn gitlab_refuses_a_duplicate() {
    let forge = StandIn::gitlab();
    let _world = with_pull_request_from_topic(&forge);
    let again = json!({ "title": "Again", "source_branch": "topic", "target_branch": "main" });

    let (status, refusal) =
        call(&forge, Method::POST, "/api/v4/projects/acme%2Fback-office%2Fpayments/merge_requests", &again);

    assert_eq!(status, 409);
    assert_eq!(
        refusal["message"],
        json!(["Another open merge request already exists for this source branch: !1"])
    );
}

#[test]
#[should_panic = "broke the provider's description"]
fn a_misspelt_field_fails_the_test_though_github_would_pass_over_it() {
    let request = json!({ "title": "Notes", "head": "topic", "base": "main", "is_draft": true });

    call(&StandIn::github(), Method::POST, "/api/v3/repos/acme/payments/pulls", &request);
}
