// GitLab's JSON for a user, a project and a merge request.

import { json, paged } from "../http.js";
import { LEVELS } from "./access.js";

export function page(request, all) {
  const { items, headers, page, next } = paged(request, all, 20);
  return json(200, items, { ...headers, "x-page": page, "x-next-page": next ?? "" });
}

export const user = (root, { id, login }) => ({
  id,
  username: login,
  name: login,
  state: "active",
  web_url: `${root}/${login}`,
});

export function profile(root, who) {
  const email = `${who.login}@example.invalid`;
  return { ...user(root, who), email, commit_email: email, public_email: null, bot: false };
}

const summary = (root, { id, name, path, namespace, settings }) => ({
  id,
  name,
  path: name,
  path_with_namespace: path,
  default_branch: settings.defaultBranch,
  web_url: `${root}/${path}`,
  http_url_to_repo: `${root}/${path}.git`,
  ssh_url_to_repo: `git@${new URL(root).hostname}:${path}.git`,
  namespace: { path: namespace.split("/").at(-1), full_path: namespace },
});

/** `permissions` shows nothing of a role that comes through an invited group. */
export function project(root, repository, viewer) {
  const { settings, parent, roles } = repository;
  const through = (way) =>
    settings.membership === way && roles[viewer.login]
      ? { access_level: LEVELS[roles[viewer.login]], notification_level: 3 }
      : null;
  return {
    ...summary(root, repository),
    visibility: settings.private ? "private" : "public",
    archived: settings.archived,
    lfs_enabled: true,
    remove_source_branch_after_merge: settings.removeSourceBranch,
    merge_requests_enabled: settings.pullRequests,
    merge_requests_access_level: settings.pullRequests ? "enabled" : "disabled",
    permissions: { project_access: through("project"), group_access: through("group") },
    ...(parent && { forked_from_project: summary(root, parent) }),
  };
}

export const pullUrl = (root, { path }, { number }) => `${root}/${path}/-/merge_requests/${number}`;

export const PIPELINE_STATES = {
  passed: "success",
  failed: "failed",
  cancelled: "canceled",
  running: "running",
  unapproved: "manual",
};

/** Until a pipeline has run on the newest commit, this is still the one of an earlier commit. */
function headPipeline(root, into, { branch, commits }) {
  const run = into.runs.findLast(({ commit }) => commits.includes(commit));
  if (!run) return null;
  return {
    id: run.id,
    project_id: into.id,
    sha: run.commit,
    ref: branch,
    status: PIPELINE_STATES[run.state],
    web_url: root,
  };
}

/** A squash is fast-forwarded here, so it leaves no `merge_commit_sha`. */
export const mergeRequest = (root, into, pull) => ({
  id: 90_000 + pull.number,
  iid: pull.number,
  project_id: into.id,
  web_url: pullUrl(root, into, pull),
  title: pull.title,
  description: pull.body || null,
  author: user(root, pull.author),
  state: pull.state === "open" ? "opened" : pull.state,
  draft: pull.draft,
  work_in_progress: pull.draft,
  source_project_id: pull.source.id,
  source_branch: pull.branch,
  target_project_id: into.id,
  target_branch: pull.target,
  sha: pull.head,
  merge_commit_sha: (!pull.squash && pull.mergedAs) || null,
  squash_commit_sha: (pull.squash && pull.mergedAs) || null,
  detailed_merge_status: "checking",
  created_at: pull.created,
  updated_at: pull.updated,
  labels: pull.labels,
  reviewers: pull.reviewers.map((login) => user(root, into.site.user(login))),
  head_pipeline: headPipeline(root, into, pull),
});
