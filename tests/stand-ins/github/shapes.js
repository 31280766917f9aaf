// GitHub's JSON for a user, a repository and a pull request.

import { createHash } from "node:crypto";

const TIME = "2025-01-01T12:00:00Z";

export const fill = (names, value) => Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));

/** No client here follows these, so each is simply its name under `url`. */
const links = (url, names) =>
  Object.fromEntries(names.split(/\s+/).map((name) => [`${name}_url`, `${url}/${name}`]));

export function user(root, { id, login }) {
  const url = `${root}/api/v3/users/${login}`;
  return {
    id,
    login,
    url,
    node_id: `U_${id}`,
    html_url: `${root}/${login}`,
    gravatar_id: "",
    site_admin: false,
    type: "User",
    ...links(
      url,
      "avatar events followers following gists organizations received_events repos starred subscriptions",
    ),
  };
}

export const profile = (root, who) => ({
  ...user(root, who),
  ...fill("name email bio blog company hireable location", null),
  ...fill("followers following public_gists public_repos private_gists", 0),
  ...fill("collaborators disk_usage owned_private_repos total_private_repos", 0),
  ...fill("created_at updated_at", TIME),
  user_view_type: "private",
  two_factor_authentication: true,
});

function owner(root, { namespace, site }) {
  const person = site.user(namespace);
  return person ? user(root, person) : { ...user(root, { id: 1, login: namespace }), type: "Organization" };
}

export function summary(root, repository) {
  const { id, path, name, settings, parent } = repository;
  const url = `${root}/api/v3/repos/${path}`;
  return {
    id,
    name,
    url,
    node_id: `R_${id}`,
    full_name: path,
    owner: owner(root, repository),
    private: settings.private,
    visibility: settings.private ? "private" : "public",
    fork: Boolean(parent),
    archived: settings.archived,
    default_branch: settings.defaultBranch,
    has_pull_requests: settings.pullRequests,
    ...fill("html_url svn_url", `${root}/${path}`),
    clone_url: `${root}/${path}.git`,
    git_url: `git://${new URL(root).hostname}/${path}.git`,
    ssh_url: `git@${new URL(root).hostname}:${path}.git`,
    ...links(
      url,
      `archive assignees blobs branches collaborators comments commits compare contents contributors
      deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events issues
      keys labels languages merges milestones notifications pulls releases stargazers statuses subscribers
      subscription tags teams trees`,
    ),
    ...fill("description homepage language license mirror_url", null),
    ...fill(
      "forks forks_count open_issues open_issues_count size stargazers_count watchers watchers_count",
      0,
    ),
    ...fill("disabled has_discussions has_downloads has_issues has_pages has_projects has_wiki", false),
    ...fill("created_at updated_at pushed_at", TIME),
  };
}

/** `permissions` are the user's, whatever the token may do and whether or not it is archived. */
export function repository(root, found, viewer) {
  const [admin, push] = [found.role(viewer) === "admin", found.writableBy(viewer)];
  return {
    ...summary(root, found),
    ...fill("network_count subscribers_count", 0),
    ...(found.parent && fill("parent source", summary(root, found.parent))),
    permissions: { admin, maintain: admin, push, triage: push, pull: true },
  };
}

export const pullUrl = (root, { path }, { number }) => `${root}/${path}/pull/${number}`;

/** As a list has it: without `merged`. */
export function listedPull(root, into, pull) {
  const url = `${root}/api/v3/repos/${into.path}/pulls/${pull.number}`;
  const side = (repo, ref, sha) => ({
    ref,
    sha,
    label: `${repo.namespace}:${ref}`,
    repo: summary(root, repo),
    user: owner(root, repo),
  });
  // Until the merge, and for ever if there is none, this names a trial merge that no branch holds.
  const trial = createHash("sha1").update(pull.head).digest("hex");
  return {
    url,
    id: 90_000 + pull.number,
    node_id: `PR_${pull.number}`,
    number: pull.number,
    html_url: pullUrl(root, into, pull),
    state: pull.state === "open" ? "open" : "closed",
    title: pull.title,
    body: pull.body || null,
    draft: pull.draft,
    user: user(root, pull.author),
    author_association: "MEMBER",
    head: side(pull.source, pull.branch, pull.head),
    base: side(into, pull.target, pull.base),
    merge_commit_sha: pull.mergedAs ?? trial,
    merged_at: pull.state === "merged" ? TIME : null,
    closed_at: pull.state === "open" ? null : TIME,
    locked: false,
    labels: [],
    created_at: pull.created,
    updated_at: pull.updated,
    ...fill("assignee auto_merge milestone", null),
    ...links(url, "comments commits diff issue patch review_comment review_comments statuses"),
    _links: fill("comments commits html issue review_comment review_comments self statuses", { href: url }),
  };
}

export const pull = (root, into, found) => ({
  ...listedPull(root, into, found),
  ...fill("additions changed_files comments commits deletions review_comments", 0),
  merged: found.state === "merged",
  merged_by: null,
  mergeable: null,
  mergeable_state: "unknown",
  maintainer_can_modify: false,
});
