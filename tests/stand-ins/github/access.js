// What a GitHub token may do. Its traits:
//
//   scopes       of a classic token
//   permissions  make it fine-grained: those that it may write, of `contents` and `pull_requests`
//   only         the owner whose repositories a fine-grained token covers, if not all
//   unapproved   a fine-grained token that the organisation has yet to approve, which reads only what is public
//   needsSso     a classic token that has not been authorised for the organisation's single sign-on
//   app          an app's token, which lists no scope
//   expired

import { json, Refusal, text } from "../http.js";

export const failure = (status, message, more = {}, headers = {}) =>
  json(status, { message, documentation_url: "https://docs.github.com/rest", ...more }, headers);

const ssoUrl = ({ root }, { namespace }) => `${root}/orgs/${namespace}/sso?authorization_request=A1B2C3`;

const scoped = ({ scopes }, { settings }) =>
  scopes.includes("repo") || (!settings.private && scopes.includes("public_repo"));

const covers = ({ only }, { namespace }) => [undefined, namespace].includes(only);

function sees(token, repository) {
  if (!repository?.role(token.user)) return false;
  if (!covers(token, repository)) return !repository.settings.private;
  return !repository.settings.private || (token.permissions ? !token.unapproved : scoped(token, repository));
}

export const mayWrite = (token, repository, permission) =>
  token.permissions
    ? !token.unapproved && covers(token, repository) && token.permissions.includes(permission)
    : scoped(token, repository);

/** A private repository that the token may not see is answered like one that does not exist. */
export function requireSight(request, token, repository) {
  if (!sees(token, repository)) throw new Refusal(failure(404, "Not Found"));
  if (token.needsSso) {
    const message =
      "Resource protected by organization SAML enforcement. You must grant your Personal Access token access to this organization.";
    throw new Refusal(
      failure(403, message, {}, { "x-github-sso": `required; url=${ssoUrl(request, repository)}` }),
    );
  }
}

/** Git is served under a former name too, with no redirect. */
export function refuseGit({ request, token, repository, writing }) {
  if (
    repository &&
    token.permissions &&
    (token.unapproved || writing) &&
    !mayWrite(token, repository, "contents")
  ) {
    return text(403, "Write access to repository not granted.");
  }
  if (!sees(token, repository)) return text(404, "Repository not found.");
  if (token.needsSso) {
    return text(
      403,
      `The '${repository.namespace}' organization has enabled or enforced SAML SSO.\nTo access this repository, visit ${ssoUrl(request, repository)} and try your request again.`,
    );
  }
  if (!writing) return undefined;
  if (!repository.writableBy(token.user) || !mayWrite(token, repository, "contents")) {
    return text(403, `Permission to ${repository.path}.git denied to ${token.user.login}.`);
  }
  return repository.settings.archived
    ? text(403, "This repository was archived so it is read-only.")
    : undefined;
}

/** The primary limit tells when it resets; a secondary one, how long to wait. Either may be a 403 or a 429. */
export function limited({ kind, wait, reset }) {
  const primary = { "x-ratelimit-remaining": 0, "x-ratelimit-used": 5000, "x-ratelimit-reset": reset };
  const secondary =
    "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.";
  return {
    quota: failure(403, "API rate limit exceeded for user.", {}, primary),
    burst: failure(403, secondary, {}, { "retry-after": wait }),
    burst_429: failure(429, secondary, {}, { "retry-after": wait }),
    bare: failure(403, secondary),
  }[kind];
}

export const tokenHeaders = ({ remaining }, token) => ({
  "x-ratelimit-limit": 5000,
  "x-ratelimit-remaining": remaining ?? 4999,
  "x-ratelimit-used": 5000 - (remaining ?? 4999),
  "x-ratelimit-reset": Math.floor(Date.now() / 1000) + 3600,
  "x-ratelimit-resource": "core",
  ...(!token.permissions && { "x-oauth-scopes": token.scopes.join(", ") }),
  ...(token.app && { "x-oauth-scopes": "" }),
});
