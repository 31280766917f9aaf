//! Plays a runner of Gitea Actions, through the protocol that real ones speak.

use reqwest::Method;
use serde_json::{Value, json};

use super::gitea_server::SERVER;
use crate::eventually;

pub const WORKFLOW: &str =
    "name: CI\non: pull_request\njobs:\n  test:\n    runs-on: host\n    steps:\n      - run: make test\n";

/// Takes the repository's job for this commit, and reports its log and result.
pub fn finish_job(repository: &str, commit: &str, passed: bool, log: &str) {
    let path = format!("/repos/{repository}/actions/runners/registration-token");
    let token = SERVER.api(Method::POST, &path, Value::Null)["token"].take();
    let runner = call(
        &Value::Null,
        "Register",
        &json!({ "name": "kit", "token": token, "labels": ["host"] }),
    )["runner"]
        .take();
    let task = eventually("the job", || {
        let task = call(&runner, "FetchTask", &json!({}))["task"].take();
        (task["context"]["sha"] == commit).then_some(task)
    });

    let now = countersign_model::Time::now();
    let rows: Vec<_> = log.lines().map(|line| json!({ "time": now, "content": line })).collect();
    call(&runner, "UpdateLog", &json!({ "taskId": task["id"], "rows": rows, "noMore": true }));
    let result = if passed { "RESULT_SUCCESS" } else { "RESULT_FAILURE" };
    let step = json!({ "result": result, "startedAt": now, "stoppedAt": now, "logLength": rows.len() });
    let state =
        json!({ "id": task["id"], "result": result, "startedAt": now, "stoppedAt": now, "steps": [step] });
    call(&runner, "UpdateTask", &json!({ "state": state }));
}

fn call(runner: &Value, method: &str, request: &Value) -> Value {
    let post = super::client().post(format!("{}/api/actions/runner.v1.RunnerService/{method}", SERVER.url));
    let [uuid, token] = ["uuid", "token"].map(|field| runner[field].as_str().unwrap_or_default());
    let response =
        post.header("x-runner-uuid", uuid).header("x-runner-token", token).json(request).send().unwrap();
    assert!(response.status().is_success(), "{method} failed: {}", response.text().unwrap());
    response.json().unwrap()
}
