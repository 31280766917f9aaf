// GitHub's pull requests.

import { json, paged, Refusal } from "../http.js";
import { failure, mayWrite } from "./access.js";
import * as shapes from "./shapes.js";

const invalid = (error) =>
  failure(422, "Validation Failed", { errors: [{ resource: "PullRequest", ...error }] });
const refused = (message) => invalid({ code: "custom", message });

function pullsOf({ settings, pulls }) {
  if (!settings.pullRequests) throw new Refusal(failure(404, "Not Found"));
  return pulls;
}

export function list({ request, repository }) {
  const {
    state = "open",
    head = "",
    base,
    sort = "created",
    direction = "desc",
  } = Object.fromEntries(request.url.searchParams);
  // Without `OWNER:` the filter is ignored.
  const [owner, branch] = head.includes(":") ? head.split(":") : [];
  const matching = pullsOf(repository)
    .filter((pull) => state === "all" || (state === "open") === (pull.state === "open"))
    .filter(
      (pull) =>
        !owner || (pull.source.namespace.toLowerCase() === owner.toLowerCase() && pull.branch === branch),
    )
    .filter((pull) => !base || pull.target === base);
  if (sort === "updated") matching.sort((one, other) => one.updated.localeCompare(other.updated));
  const { items, headers } = paged(request, direction === "desc" ? matching.reverse() : matching, 30);
  return json(
    200,
    items.map((pull) => shapes.listedPull(request.root, repository, pull)),
    headers,
  );
}

export function read({ request, repository, params }) {
  const pull = pullsOf(repository)[params.pull_number - 1];
  return pull ? json(200, shapes.pull(request.root, repository, pull)) : failure(404, "Not Found");
}

export function update({ request, repository, params, token }) {
  const pull = pullsOf(repository)[params.pull_number - 1];
  if (!pull || !mayWrite(token, repository, "pull_requests")) return failure(404, "Not Found");
  const { base } = JSON.parse(request.body);
  if (pull.state !== "open") return refused("Cannot change the base branch of a closed pull request.");
  if (!repository.tip(base)) return invalid({ code: "invalid", field: "base" });
  repository.point(pull, base);
  return json(200, shapes.pull(request.root, repository, pull));
}

export function requestReviews({ request, repository, params }) {
  const pull = pullsOf(repository)[params.pull_number - 1];
  const { reviewers } = JSON.parse(request.body);
  if (reviewers.includes(pull.author.login))
    return failure(422, "Review cannot be requested from pull request author.");
  if (!reviewers.every((login) => repository.roles[login]))
    return failure(422, "Reviews may only be requested from collaborators.");
  pull.reviewers = [...new Set([...pull.reviewers, ...reviewers])];
  return json(201, shapes.listedPull(request.root, repository, pull));
}

/** A label that does not exist is made. */
export function addLabels({ request, repository, params }) {
  const pull = pullsOf(repository)[params.issue_number - 1];
  pull.labels = [...new Set([...pull.labels, ...JSON.parse(request.body).labels])];
  const label = (name, id) => ({
    id,
    name,
    color: "ededed",
    default: false,
    ...shapes.fill("node_id url", request.root),
    ...shapes.fill("description archived_at archived_by", null),
  });
  return json(200, pull.labels.map(label));
}

/** `OWNER:branch` means that owner's repository in this one's network. `head_repo` picks among several. */
function sourceOf(into, { head, head_repo }) {
  if (!head.includes(":")) return { source: into, branch: head };
  const [owner, branch] = head.split(":");
  const source = into.site.repositories
    .filter(
      (other) =>
        [other, other.parent].includes(into) && other.namespace.toLowerCase() === owner.toLowerCase(),
    )
    .find((other) => !head_repo || [other.name, other.path].includes(head_repo));
  return { source, branch };
}

export function create({ request, repository, token }) {
  pullsOf(repository);
  if (!mayWrite(token, repository, "pull_requests")) {
    const needed = { "x-accepted-github-permissions": "pull_requests=write" };
    return token.permissions
      ? failure(403, "Resource not accessible by personal access token", {}, needed)
      : failure(404, "Not Found");
  }
  if (repository.settings.archived) return failure(403, "Repository was archived so is read-only.");

  const asked = JSON.parse(request.body);
  const { title, body = "", base: target, draft = false } = asked;
  const { source, branch } = sourceOf(repository, asked);
  if (!title) return invalid({ code: "missing_field", field: "title" });
  if (!repository.tip(target)) return invalid({ code: "invalid", field: "base" });
  if (!source?.tip(branch)) return invalid({ code: "invalid", field: "head" });
  if ([...title].length > 256) return refused("title is too long (maximum is 256 characters)");
  if ([...body].length > 65_536) return refused("body is too long (maximum is 65536 characters)");
  if (source.tip(branch) === repository.tip(target))
    return refused(`No commits between ${target} and ${branch}`);
  if (repository.openFrom({ source, branch, target }))
    return refused(`A pull request already exists for ${source.namespace}:${branch}.`);
  if (draft && !repository.settings.drafts)
    return refused("Draft pull requests are not supported in this repository.");

  const pull = repository.open({ source, branch, target, title, body, draft, author: token.user });
  return json(201, shapes.pull(request.root, repository, pull));
}
