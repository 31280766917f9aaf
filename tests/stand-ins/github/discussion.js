// GitHub's comments and reviews.

import { json, paged } from "../http.js";
import { failure, mayWrite } from "./access.js";
import * as shapes from "./shapes.js";

const postsOf = ({ repository, params }) =>
  repository.thread(params.issue_number ?? params.pull_number).posts;

function posted({ request: { root } }, { id, author, body, at }) {
  const url = `${root}/api/v3/posts/${id}`;
  return {
    id,
    body,
    url,
    node_id: `C_${id}`,
    user: shapes.user(root, author),
    // It names a relationship, and says nothing of access.
    author_association: "MEMBER",
    ...shapes.fill("created_at updated_at", at),
    ...shapes.fill("html_url issue_url pull_request_url", url),
    _links: shapes.fill("self html pull_request", { href: url }),
  };
}

export function listed({ request }, all, shape, wrap = (items) => items) {
  const { items, headers } = paged(request, all, 30);
  return json(200, wrap(items.map(shape)), headers);
}

export function issue({ request: { root }, repository, params }) {
  const found = repository.thread(params.issue_number);
  if (!found) return failure(404, "Not Found");
  const { number, title, body, author, posts } = found;
  return json(200, {
    id: number,
    node_id: `I_${number}`,
    number,
    title,
    body,
    state: "open",
    user: shapes.user(root, author),
    labels: [],
    locked: false,
    comments: posts.length,
    author_association: "MEMBER",
    ...shapes.fill("assignee milestone closed_at", null),
    ...shapes.fill("created_at updated_at", "2026-01-02T03:04:05Z"),
    ...shapes.fill(
      "url repository_url labels_url comments_url events_url html_url",
      `${root}/issues/${number}`,
    ),
  });
}

export const comments = (call) =>
  listed(
    call,
    postsOf(call).filter((post) => !post.verdict && !post.path),
    (post) => posted(call, post),
  );

export const reviews = (call) =>
  listed(
    call,
    postsOf(call).filter((post) => post.verdict),
    (post) => ({
      ...posted(call, post),
      state: post.dismissed ? "DISMISSED" : post.verdict,
      commit_id: null,
      submitted_at: post.at,
    }),
  );

const lineComment = (call, post) => ({
  ...posted(call, post),
  pull_request_review_id: post.review ?? null,
  path: post.path,
  side: "RIGHT",
  diff_hunk: "",
  ...shapes.fill("line original_line", post.line),
  ...shapes.fill("commit_id original_commit_id", post.commit),
  ...(post.answers && { in_reply_to_id: post.answers }),
});

export const lineComments = (call) =>
  listed(
    call,
    postsOf(call).filter((post) => post.path),
    (post) => lineComment(call, post),
  );

/** Only the first comment of a thread takes replies. */
export function reply(call) {
  const { request, repository, params, token } = call;
  const first = postsOf(call).find(
    ({ id, path, answers }) => id === Number(params.comment_id) && path && !answers,
  );
  if (!first) return failure(404, "Not Found");
  const words = {
    author: token.user,
    body: JSON.parse(request.body).body,
    path: first.path,
    line: first.line,
    answers: first.id,
  };
  return json(201, lineComment(call, repository.post(repository.pulls[params.pull_number - 1], words)));
}

export function comment(call) {
  const { request, repository, params, token } = call;
  if (!mayWrite(token, repository, "pull_requests"))
    return failure(403, "Resource not accessible by personal access token");
  const words = { author: token.user, body: JSON.parse(request.body).body };
  return json(201, posted(call, repository.post(repository.pulls[params.issue_number - 1], words)));
}

export function permission({ repository, params, token }) {
  if (!repository.writableBy(token.user))
    return failure(403, "Must have push access to view collaborator permission.");
  const user = repository.site.user(params.username);
  if (!user) return failure(404, "Not Found");
  const role = repository.role(user) ?? "none";
  return json(200, { permission: role, role_name: role, user: null });
}

/** GraphQL answers 200 to a failure too. */
export function graphql(site, request, token) {
  const { query, variables } = JSON.parse(request.body);
  if (/reviews\(author: \$login, last: 1\) \{ nodes \{ authorCanPushToRepository \}/.test(query)) {
    const { repository } = site.at(`${variables.owner}/${variables.name}`);
    const nodes = repository.pulls[variables.number - 1].posts
      .filter(({ verdict, author }) => verdict && author.login === variables.login)
      .map(({ author }) => ({ authorCanPushToRepository: repository.writableBy(author) }));
    return json(200, { data: { repository: { pullRequest: { reviews: { nodes: nodes.slice(-1) } } } } });
  }
  if (!/markPullRequestReadyForReview\(input: \{ pullRequestId: \$id \}\)/.test(query)) {
    throw new Error(`${query} is not an operation that the stand-in knows`);
  }
  const writable = site.repositories.filter((repository) => repository.writableBy(token.user));
  const pull = writable.flatMap(({ pulls }) => pulls).find(({ number }) => `PR_${number}` === variables.id);
  if (!pull)
    return json(200, { data: null, errors: [{ type: "FORBIDDEN", message: "You may not do this." }] });
  Object.assign(pull, { draft: false, updated: new Date().toISOString() });
  return json(200, { data: { markPullRequestReadyForReview: { clientMutationId: null } } });
}
