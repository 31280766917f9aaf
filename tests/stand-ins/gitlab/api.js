// GitLab's REST API.

import { answering, json, route, text } from "../http.js";
import {
  authenticate,
  badCredentials,
  failure,
  forbidden,
  LEVELS,
  limited,
  refuseGit,
  requireScope,
} from "./access.js";
import * as ci from "./ci.js";
import * as discussion from "./discussion.js";
import * as mergeRequests from "./merge-requests.js";
import { pushRules, UNSET } from "./rules.js";
import * as shapes from "./shapes.js";

const API = "/api/v4";

const ROUTES = {
  "GET /version": () => json(200, { version: "18.5.0-ee", revision: "0000000" }),
  "GET /user": ({ request, token }) => json(200, shapes.profile(request.root, token.user)),
  "GET /users": ({ site, request }) =>
    json(
      200,
      site.users
        .filter(({ login }) => login === request.url.searchParams.get("username"))
        .map((found) => shapes.user(request.root, found)),
    ),
  "GET /user/emails": ({ request, token }) =>
    json(200, [
      { id: 1, email: shapes.profile(request.root, token.user).email, confirmed_at: "2025-01-01T12:00:00Z" },
    ]),
  "GET /personal_access_tokens/self": ({ token: { user, scopes } }) =>
    json(200, { id: 1, name: "Countersign", user_id: user.id, scopes, active: true, revoked: false }),
  "GET /projects/{id}": ({ request, repository, token }) =>
    json(200, shapes.project(request.root, repository, token.user)),
  "GET /projects/{id}/members/all/{user}": ({ request, repository: { site, roles }, params }) => {
    const member = site.users.find(({ id, login }) => id === Number(params.user) && roles[login]);
    if (!member) return failure(404, "404 Not found");
    return json(200, { ...shapes.user(request.root, member), access_level: LEVELS[roles[member.login]] });
  },
  // A project that has never had a rule answers `null`.
  "GET /projects/{id}/push_rule": ({ repository, token }) => {
    const { id, settings } = repository;
    if (repository.role(token.user) !== "admin") return forbidden();
    return json(200, settings.rules && { id: 1, project_id: id, ...UNSET, ...settings.rules });
  },
  "GET /projects/{id}/merge_requests": mergeRequests.list,
  "POST /projects/{id}/merge_requests": mergeRequests.create,
  "GET /projects/{id}/merge_requests/{iid}": mergeRequests.read,
  "PUT /projects/{id}/merge_requests/{iid}": mergeRequests.update,
  "GET /projects/{id}/issues/{iid}": discussion.issue,
  "GET /projects/{id}/issues/{iid}/notes": discussion.notes,
  "GET /projects/{id}/merge_requests/{iid}/notes": discussion.notes,
  "POST /projects/{id}/merge_requests/{iid}/notes": discussion.addNote,
  "GET /projects/{id}/merge_requests/{iid}/discussions": discussion.threads,
  "POST /projects/{id}/merge_requests/{iid}/discussions/{thread}/notes": discussion.addNote,
  "GET /projects/{id}/repository/commits/{sha}/statuses": ci.statuses,
  "GET /projects/{id}/jobs/{job}/trace": ci.trace,
  "GET /projects/{id}/protected_branches": ({ request, repository: { settings } }) =>
    shapes.page(
      request,
      [settings.defaultBranch, settings.protected].filter(Boolean).map((name, id) => ({ id, name })),
    ),
};

function scopesFor(name) {
  if (!name.startsWith("GET ")) return ["api"];
  return ["api", "read_api", ...(/^GET \/(user|version)/.test(name) ? ["read_user"] : [])];
}

function handle(site, request) {
  const path = request.url.pathname.slice(API.length);
  const found = route(ROUTES, request.method, path);
  if (!found) throw new Error(`${request.method} ${path} is not an operation that the stand-in knows`);
  const { name, handler, params } = found;

  const token = authenticate(site, request);
  const limit = site.limiting(request);
  if (limit) return limited(limit);
  // A token of any scope may ask about itself.
  if (!name.endsWith("/self")) requireScope(token, scopesFor(name));
  if (!params.id) return handler({ site, request, token });

  const { repository, moved } = /^\d+$/.test(params.id)
    ? { repository: site.withId(params.id) }
    : site.at(params.id);
  if (!repository?.role(token.user)) return failure(404, "404 Project Not Found");
  if (!moved) return handler({ request, token, repository, params });
  if (request.method !== "GET") return failure(405, "Non GET methods are not allowed for moved projects");
  const location =
    request.root +
    API +
    path.replace(/^\/projects\/[^/]+/, `/projects/${repository.id}`) +
    request.url.search;
  return text(301, `This resource has been moved permanently to ${location}`, { location });
}

export const gitlab = {
  apis: [`${API}/`],
  answer(site, request) {
    site.counted += 1;
    const quota = site.remaining !== null && {
      "ratelimit-limit": 2000,
      "ratelimit-remaining": site.remaining,
      "ratelimit-reset": Math.floor(Date.now() / 1000) + 60,
    };
    const reply = answering(() => handle(site, request));
    return {
      ...reply,
      headers: { ...quota, ...reply.headers, "x-gitlab-meta": '{"correlation_id":"1","version":"1"}' },
    };
  },
  refuseGit,
  pushRules,
  pullUrl: shapes.pullUrl,
  pullRefs: "merge-requests",
  scopes: ["api"],
  tokenPrefix: () => "glpat-",
  badCredentials,
};
