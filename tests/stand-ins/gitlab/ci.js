// GitLab's pipelines, commit statuses and job logs.

import { text } from "../http.js";
import { page, PIPELINE_STATES } from "./shapes.js";

/** Without `pipeline_id`, the jobs of all the commit's pipelines are listed. */
export function statuses({ request, repository: { results, runs }, params }) {
  const reported = results.map(({ name, passed, commit }, id) => ({
    id,
    name,
    sha: commit,
    status: passed ? "success" : "failed",
    pipeline_id: 1,
  }));
  const jobs = runs.map(({ id, commit, state }) => ({
    id,
    name: "test",
    sha: commit,
    status: PIPELINE_STATES[state],
    pipeline_id: id,
  }));
  const pipeline = request.url.searchParams.get("pipeline_id");
  const all = [...reported, ...jobs].filter(
    ({ sha, pipeline_id }) => sha === params.sha && [null, String(pipeline_id)].includes(pipeline),
  );
  return page(
    request,
    all.map((status) => ({ ...status, allow_failure: false, target_url: null })),
  );
}

export function trace({ repository, params }) {
  const run = repository.runs.find(({ id }) => id === Number(params.job));
  if (!run) return text(404, "404 Not found");
  const section = (edge) => `section_${edge}:1767323045:step_script\r\u001b[0K`;
  return text(
    200,
    `${section("start")}${run.log}\n${section("end")}\u001b[31;1mERROR: Job failed: exit code 1\u001b[0;m`,
  );
}
