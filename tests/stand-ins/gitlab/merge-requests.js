// GitLab's merge requests.

import { json, Refusal } from "../http.js";
import { quickActions } from "../markdown.js";
import { failure, forbidden } from "./access.js";
import { mergeRequest, page } from "./shapes.js";

const DRAFT = /^\s*(?:draft:|\[draft\]|\(draft\))/i;

function pullsOf({ settings, pulls }) {
  if (!settings.pullRequests) throw new Refusal(forbidden());
  return pulls;
}

/** A filter by branch finds the branches of that name in every fork too. */
export function list({ request, repository }) {
  const query = { state: "all", ...Object.fromEntries(request.url.searchParams) };
  if (!["all", "opened", "closed", "locked", "merged"].includes(query.state)) {
    return json(400, { error: "state does not have a valid value" });
  }
  const matching = pullsOf(repository)
    .map((pull) => mergeRequest(request.root, repository, pull))
    .filter((found) => ["all", found.state].includes(query.state))
    .filter((found) =>
      ["source_branch", "target_branch"].every((key) => [undefined, found[key]].includes(query[key])),
    );
  if (query.order_by === "updated_at")
    matching.sort((one, other) => one.updated_at.localeCompare(other.updated_at));
  return page(request, query.sort === "asc" ? matching : matching.reverse());
}

export function read({ request, repository, params }) {
  const pull = pullsOf(repository)[params.iid - 1];
  return pull ? json(200, mergeRequest(request.root, repository, pull)) : failure(404, "404 Not found");
}

export function update({ request, repository, params, token }) {
  if (!repository.writableBy(token.user)) return forbidden();
  const { title, target_branch: target, reviewer_ids, add_labels } = JSON.parse(request.body);
  const pull = pullsOf(repository)[params.iid - 1];
  pull.updated = new Date().toISOString();
  // Somebody who cannot read the project is passed over.
  const isReviewer = (user) => reviewer_ids.includes(user.id) && repository.role(user);
  if (reviewer_ids) pull.reviewers = repository.site.users.filter(isReviewer).map(({ login }) => login);
  if (add_labels) pull.labels = [...new Set([...pull.labels, ...add_labels.split(",")])];
  if (title) Object.assign(pull, { title, draft: DRAFT.test(title) });
  if (target) repository.point(pull, target);
  return json(200, mergeRequest(request.root, repository, pull));
}

/** It is asked of the project that has the branch, and belongs to the one that has the target. */
export function create({ request, repository: source, token }) {
  const asked = JSON.parse(request.body);
  const missing = ["title", "source_branch", "target_branch"].find((key) => !asked[key]);
  if (missing) return json(400, { error: `${missing} is missing` });
  const { title, description = "", source_branch: branch, target_branch: target } = asked;
  const into = source.site.withId(asked.target_project_id ?? source.id);
  const closed = ({ settings }) => settings.archived || !settings.pullRequests;
  if (!source.writableBy(token.user) || closed(source) || !into?.role(token.user) || closed(into))
    return forbidden();
  if (![source, source.parent].includes(into))
    return failure(422, ["Source project is not a fork of the target project"]);
  if (!source.tip(branch) || source.settings.unprocessedAttempts-- > 0)
    return failure(400, { source_branch: ["does not exist"] });
  if (!into.tip(target)) return failure(400, { target_branch: ["does not exist"] });
  if ([...title].length > 255) return failure(400, { title: ["is too long (maximum is 255 characters)"] });
  const earlier = into.openFrom({ source, branch, target });
  if (earlier)
    return failure(409, [
      `Another open merge request already exists for this source branch: !${earlier.number}`,
    ]);

  const { commands, rest: body } = quickActions(description);
  const draft = DRAFT.test(title) && !commands.includes("ready");
  const pull = into.open({ source, branch, target, title, body, draft, commands, author: token.user });
  pull.removesBranch = asked.remove_source_branch === true;
  return json(201, mergeRequest(request.root, into, pull));
}
