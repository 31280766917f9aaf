// What a GitLab token may do. Its traits are `scopes` and `expired`.

import { json, Refusal, text } from "../http.js";

export const LEVELS = { read: 20, write: 30, admin: 40 };

export const failure = (status, message) => json(status, { message });

export const forbidden = () => failure(403, "403 Forbidden");

/** A fine-grained token has the one scope `granular`. Here it has every permission. */
const hasAny = (token, scopes) => [...scopes, "granular"].some((scope) => token.scopes.includes(scope));

export function authenticate(site, { headers }) {
  const token = site.tokens.get(
    headers["private-token"] ?? /^bearer (.+)$/i.exec(headers.authorization)?.[1],
  );
  if (!token) throw new Refusal(failure(401, "401 Unauthorized"));
  if (token.expired) {
    const error_description = "Token is expired. You can either do re-authorization or token refresh.";
    throw new Refusal(json(401, { error: "invalid_token", error_description }));
  }
  return token;
}

/** This refusal has no `message`, unlike the others. */
export function requireScope(token, scopes) {
  if (hasAny(token, scopes)) return;
  const error_description = "The request requires higher privileges than provided by the access token.";
  throw new Refusal(json(403, { error: "insufficient_scope", error_description, scope: scopes.join(" ") }));
}

export const badCredentials =
  "HTTP Basic: Access denied. The token was either incorrect, expired, or improperly scoped.";

export function refuseGit({ request, token, repository, moved, writing }) {
  if (!hasAny(token, ["api", "write_repository", "read_repository"])) {
    return text(401, badCredentials, { "www-authenticate": 'Basic realm="GitLab"' });
  }
  if (!repository?.role(token.user)) {
    return text(
      404,
      "The project you were looking for could not be found or you don't have permission to view it.",
    );
  }
  if (moved && request.url.pathname.endsWith("/info/refs")) {
    return text(301, "Moved", {
      location: `${request.root}/${repository.path}.git/info/refs${request.url.search}`,
    });
  }
  if (!writing) return undefined;
  if (!hasAny(token, ["api", "write_repository"])) return text(403, "You are not allowed to upload code.");
  if (repository.settings.archived) return text(403, "You can't push code to an archived project.");
  return repository.writableBy(token.user)
    ? undefined
    : text(403, "You are not allowed to push code to this project.");
}

/** Always a 429. Only the general limit has headers, and its body is not JSON. */
export function limited({ kind, wait, reset }) {
  if (kind === "bare")
    return failure(429, { error: "This endpoint has been requested too many times. Try again later." });
  const headers = {
    "ratelimit-limit": 2000,
    "ratelimit-remaining": 0,
    "ratelimit-reset": reset,
    "retry-after": wait,
  };
  return text(429, "Retry later", headers);
}
