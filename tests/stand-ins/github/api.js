// GitHub Enterprise Server's REST API.

import { createHash } from "node:crypto";

import { answering, json, route } from "../http.js";
import { failure, limited, refuseGit, requireSight, tokenHeaders } from "./access.js";
import * as branches from "./branches.js";
import * as ci from "./ci.js";
import { violations } from "./description.js";
import * as discussion from "./discussion.js";
import * as pulls from "./pulls.js";
import { pushRules } from "./rules.js";
import * as shapes from "./shapes.js";

const API = "/api/v3";
const GRAPH = "/api/graphql";
const REPO = "/repos/{owner}/{repo}";
/** The description leaves this form out, though GitHub's own redirects lead to it. */
const BY_ID = /^\/repositories\/(\d+)/;

const ROUTES = {
  "GET /meta": () => json(200, { verifiable_password_authentication: false, installed_version: "3.19.0" }),
  "GET /user": ({ request, token }) => json(200, shapes.profile(request.root, token.user)),
  [`GET ${REPO}`]: ({ request, repository, token }) =>
    json(200, shapes.repository(request.root, repository, token.user)),
  [`GET ${REPO}/pulls`]: pulls.list,
  [`POST ${REPO}/pulls`]: pulls.create,
  [`GET ${REPO}/pulls/{pull_number}`]: pulls.read,
  [`PATCH ${REPO}/pulls/{pull_number}`]: pulls.update,
  [`GET ${REPO}/issues/{issue_number}`]: discussion.issue,
  [`GET ${REPO}/issues/{issue_number}/comments`]: discussion.comments,
  [`POST ${REPO}/issues/{issue_number}/comments`]: discussion.comment,
  [`GET ${REPO}/pulls/{pull_number}/reviews`]: discussion.reviews,
  [`GET ${REPO}/pulls/{pull_number}/comments`]: discussion.lineComments,
  [`GET ${REPO}/collaborators/{username}/permission`]: discussion.permission,
  [`POST ${REPO}/pulls/{pull_number}/comments/{comment_id}/replies`]: discussion.reply,
  [`POST ${REPO}/pulls/{pull_number}/requested_reviewers`]: pulls.requestReviews,
  [`POST ${REPO}/issues/{issue_number}/labels`]: pulls.addLabels,
  [`GET ${REPO}/commits/{ref}/status`]: ci.status,
  [`GET ${REPO}/commits/{ref}/check-runs`]: ci.checkRuns,
  [`GET ${REPO}/actions/runs`]: ci.workflowRuns,
  [`GET ${REPO}/actions/runs/{run_id}/jobs`]: ci.jobs,
  [`GET ${REPO}/actions/jobs/{job_id}/logs`]: ci.log,
  [`GET ${REPO}/rules/branches/{branch}`]: branches.rules,
  [`GET ${REPO}/branches/{branch}/protection/required_signatures`]: branches.requiredSignatures,
  [`GET ${REPO}/branches/{branch}`]: branches.read,
};

function handle(site, request, token, { handler, params }, id) {
  const limit = site.limiting(request);
  if (limit) return limited(limit);
  if (!params.owner) return handler({ request, token });

  const { repository, moved } = id
    ? { repository: site.withId(id) }
    : site.at(`${params.owner}/${params.repo}`);
  requireSight(request, token, repository);
  if (!moved) return handler({ request, token, repository, params });
  const path = request.url.pathname.replace(/repos\/[^/]+\/[^/]+/, `repositories/${repository.id}`);
  const url = request.root + path + request.url.search;
  return failure(request.method === "GET" ? 301 : 307, "Moved Permanently", { url }, { location: url });
}

/** A reply that the client has already is only confirmed, and does not count against the limit. */
function conditional(site, request, reply) {
  if (request.method !== "GET" || reply.status !== 200) return reply;
  const headers = { ...reply.headers, etag: `W/"${createHash("sha1").update(reply.body).digest("hex")}"` };
  if (request.headers["if-none-match"] !== headers.etag) return { ...reply, headers };
  site.confirmed += 1;
  site.counted -= 1;
  return { status: 304, headers };
}

function answer(site, request) {
  if (request.url.pathname.startsWith(ci.LOG_STORAGE)) return ci.storedLog(site, request);
  site.counted += 1;
  const { authorization } = request.headers;
  const token = site.tokens.get(/^(?:bearer|token) (.+)$/i.exec(authorization)?.[1]);
  if (request.url.pathname === GRAPH) return discussion.graphql(site, request, token);

  const path = request.url.pathname.slice(API.length);

  const found = route(ROUTES, request.method, path.replace(BY_ID, "/repos/-/-"));
  if (!found) throw new Error(`${request.method} ${path} is not an operation that the stand-in knows`);
  let reply = failure(401, authorization ? "Bad credentials" : "Must authenticate to access this API.");
  if (token && !token.expired) {
    reply = answering(() => handle(site, request, token, found, BY_ID.exec(path)?.[1]));
    reply.headers = { ...tokenHeaders(site, token), ...reply.headers };
  }
  reply.headers["x-github-enterprise-version"] = "3.19.0";
  site.violations.push(...violations(found.name, request, reply));
  return conditional(site, request, reply);
}

export const github = {
  apis: [`${API}/`, GRAPH, ci.LOG_STORAGE],
  answer,
  refuseGit,
  pushRules,
  pullUrl: shapes.pullUrl,
  pullRefs: "pull",
  scopes: ["repo", "workflow"],
  tokenPrefix: ({ permissions }) => (permissions ? "github_pat_" : "ghp_"),
  badCredentials: "Invalid username or token. Password authentication is not supported for Git operations.",
};
