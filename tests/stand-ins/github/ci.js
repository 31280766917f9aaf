// GitHub's CI results: statuses, check runs, and Actions.

import { json, text } from "../http.js";
import { failure } from "./access.js";
import { listed } from "./discussion.js";
import * as shapes from "./shapes.js";

const CONCLUSIONS = {
  passed: "success",
  failed: "failure",
  cancelled: "cancelled",
  running: null,
  unapproved: "action_required",
};
const TIME = new Date(0).toISOString();
export const LOG_STORAGE = "/log-storage/";

const outcome = (state) => ({
  status: state === "running" ? "in_progress" : "completed",
  conclusion: CONCLUSIONS[state],
});

/** Results take turns at being a status and a check run, so a client must read both. */
const resultsOn = ({ repository, params }, turn) =>
  repository.results.filter(({ commit }, index) => commit === params.ref && index % 2 === turn);

export function status(call) {
  const { request, repository, params } = call;
  const all = resultsOn(call, 0);
  const times = shapes.fill("created_at updated_at", TIME);
  const one = ({ name, passed }, id) => ({
    id,
    context: name,
    state: passed ? "success" : "failure",
    ...shapes.fill("node_id url", request.root),
    ...shapes.fill("description target_url avatar_url", null),
    ...times,
  });
  return listed(call, all, one, (statuses) => ({
    statuses,
    state: all.some(({ passed }) => !passed) ? "failure" : all.length ? "success" : "pending",
    sha: params.ref,
    total_count: all.length,
    repository: shapes.summary(request.root, repository),
    ...shapes.fill("commit_url url", request.root),
  }));
}

const actionsApp = (root) => ({
  id: 15368,
  slug: "github-actions",
  name: "GitHub Actions",
  owner: shapes.user(root, { id: 9919, login: "github" }),
  description: null,
  permissions: {},
  events: [],
  ...shapes.fill("node_id external_url html_url", root),
  ...shapes.fill("created_at updated_at", TIME),
});

/** The jobs of superseded runs are listed too. A run that awaits approval has none. */
export function checkRuns(call) {
  const {
    request: { root },
    repository,
    params,
    token,
  } = call;
  if (token.permissions) return failure(403, "Resource not accessible by personal access token");
  const reported = resultsOn(call, 1).map(({ name, passed }, id) => ({
    id,
    name,
    ...outcome(passed ? "passed" : "failed"),
  }));
  const jobs = repository.runs
    .filter(({ commit, state }) => commit === params.ref && state !== "unapproved")
    .map(({ id, state }) => ({
      id,
      name: "test",
      ...outcome(state),
      check_suite: { id },
      app: actionsApp(root),
      html_url: `${root}/actions/runs/${id}/job/${id}`,
    }));
  const all = [...reported, ...jobs];
  const one = (check) => ({
    head_sha: params.ref,
    output: { annotations_count: 0, annotations_url: root, ...shapes.fill("title summary text", null) },
    pull_requests: [],
    ...shapes.fill("node_id url", root),
    ...shapes.fill("html_url details_url started_at completed_at external_id check_suite app", null),
    ...check,
  });
  return listed(call, all, one, (check_runs) => ({ total_count: all.length, check_runs }));
}

export function workflowRuns(call) {
  const {
    request: { root, url },
    repository,
  } = call;
  const all = repository.runs.filter(({ commit }) => commit === url.searchParams.get("head_sha")).reverse();
  const one = ({ id, commit, state }) => ({
    ...shapes.fill("id run_number check_suite_id", id),
    ...outcome(state),
    name: "CI",
    workflow_id: 1,
    event: "pull_request",
    head_sha: commit,
    pull_requests: [],
    ...shapes.fill("head_branch head_commit", null),
    ...shapes.fill("created_at updated_at", TIME),
    ...shapes.fill("repository head_repository", shapes.summary(root, repository)),
    ...shapes.fill("node_id display_title path url html_url jobs_url logs_url check_suite_url", root),
    ...shapes.fill("cancel_url rerun_url artifacts_url workflow_url", root),
  });
  return listed(call, all, one, (workflow_runs) => ({ total_count: all.length, workflow_runs }));
}

const runWithId = ({ runs }, id) => runs.find((run) => run.id === Number(id));

export function jobs({ request: { root }, repository, params }) {
  const { id, commit, state } = runWithId(repository, params.run_id);
  const job = {
    ...shapes.fill("id run_id", id),
    ...outcome(state),
    name: "test",
    head_sha: commit,
    labels: [],
    ...shapes.fill("node_id run_url url check_run_url", root),
    ...shapes.fill("started_at created_at", TIME),
    ...shapes.fill("workflow_name head_branch html_url completed_at", null),
    ...shapes.fill("runner_id runner_name runner_group_id runner_group_name", null),
  };
  return json(200, { total_count: 1, jobs: [job] });
}

export const log = ({ request, repository, params }) =>
  text(302, "", { location: `${request.root}${LOG_STORAGE}${repository.id}/${params.job_id}` });

/** Logs are kept by another service, which must not see the token. */
export function storedLog(site, { url, headers }) {
  if (headers.authorization) site.violations.push("the token was sent to the storage of logs");
  const [repository, job] = url.pathname.slice(LOG_STORAGE.length).split("/");
  const lines = runWithId(site.withId(repository), job).log.split("\n");
  const all = [...lines, "##[error]Process completed with exit code 1.", "Post job cleanup."];
  return text(200, all.map((line) => `2026-01-02T03:04:05.1234567Z ${line}`).join("\n"));
}
