// GitHub's branches, and the rules that apply to each.

import { glob } from "../git/patterns.js";
import { json } from "../http.js";
import { failure } from "./access.js";
import { listed } from "./discussion.js";
import * as shapes from "./shapes.js";

/** It answers for a branch that does not exist yet, too. */
export function rules(call) {
  const {
    repository: { path, settings },
    params,
  } = call;
  const own = Object.entries(settings.branchRules).filter(([names]) =>
    new RegExp(glob(names)).test(params.branch),
  );
  const source = { ruleset_id: 7, ruleset_source_type: "Repository", ruleset_source: path };
  return listed(call, [...(settings.rules ?? []), ...own.flatMap(([, its]) => its)], (rule) => ({
    ...rule,
    ...source,
  }));
}

export function read({ request: { root }, repository, params: { branch } }) {
  const sha = repository.tip(branch);
  if (!sha) return failure(404, "Branch not found");
  const { defaultBranch, requiredContexts } = repository.settings;
  const contexts = branch === defaultBranch ? requiredContexts : [];
  const people = shapes.fill("author committer", null);
  const commit = { ...people, comment_count: 0, message: "", tree: { sha, url: root }, url: root };
  return json(200, {
    name: branch,
    commit: {
      sha,
      commit,
      parents: [],
      ...people,
      ...shapes.fill("url node_id html_url comments_url", root),
    },
    protected: contexts.length > 0,
    protection: { required_status_checks: { contexts, checks: [] } },
    protection_url: root,
    _links: shapes.fill("html self", root),
  });
}

/** No branch here has the older kind of this rule, and only an administrator could read it. */
export const requiredSignatures = () => failure(404, "Not Found");
