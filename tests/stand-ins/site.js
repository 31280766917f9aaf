// One provider's installation: its users, tokens and repositories, and what a test may do to them.

import { randomBytes } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";

import { serveRepository } from "./git/transport.js";
import { serve, text } from "./http.js";
import { Repository } from "./repository.js";

export class Site {
  users = [];
  tokens = new Map();
  repositories = [];
  /** Former paths in lower case, and the repositories that they lead to. */
  redirects = new Map();
  /** What is wrong with a request, or with the stand-in. Any entry fails the test. */
  violations = [];
  limit = null;
  /** How many requests were answered with 304. */
  confirmed = 0;
  /** How many requests have counted against the rate limit. */
  counted = 0;
  /** What is left of the hour's limit, if a test has set it. */
  remaining = null;
  #lastId = 4000;
  #server;

  constructor(provider, folder) {
    this.provider = provider;
    this.folder = folder;
  }

  async start() {
    const handle = (request) =>
      this.provider.apis.some((start) => request.url.pathname.startsWith(start))
        ? this.provider.answer(this, request)
        : (serveRepository(this, request) ?? text(404, "Not Found"));
    this.#server = await serve(handle, (error) => this.violations.push(error.stack));
    return { url: this.#server.url };
  }

  stop() {
    this.#server.close();
    rmSync(this.folder, { recursive: true, force: true });
    return this.violations;
  }

  user(login) {
    return this.users.find((user) => user.login === login);
  }

  /** Both providers ignore letter case in a path. A name that is in use again no longer redirects. */
  at(path) {
    const repository = this.repositories.find((found) => found.path.toLowerCase() === path.toLowerCase());
    return repository ? { repository } : { repository: this.redirects.get(path.toLowerCase()), moved: true };
  }

  withId(id) {
    return this.repositories.find((repository) => repository.id === Number(id));
  }

  /** The limit that turns this API request away, if there is one. Its time runs from the first such request. */
  limiting({ method }) {
    const { limit } = this;
    if (!limit || (limit.method && limit.method !== method)) return null;
    limit.until ??= Date.now() + limit.seconds * 1000;
    if (Date.now() >= limit.until) return null;
    limit.refused += 1;
    return {
      kind: limit.kind,
      wait: Math.ceil((limit.until - Date.now()) / 1000),
      reset: Math.ceil(limit.until / 1000),
    };
  }

  addUser({ login }) {
    this.users.push({ id: ++this.#lastId, login });
    return this.#lastId;
  }

  /** See each provider's `access.js` for the traits that a token can have. */
  addToken({ login, ...traits }) {
    const secret = this.provider.tokenPrefix(traits) + randomBytes(18).toString("hex");
    this.tokens.set(secret, { user: this.user(login), scopes: this.provider.scopes, ...traits });
    return secret;
  }

  changeToken({ secret, ...traits }) {
    Object.assign(this.tokens.get(secret), traits);
  }

  addRepository({ path, parent, roles }) {
    const id = ++this.#lastId;
    const folder = join(this.folder, `${id}.git`);
    this.repositories.push(
      new Repository({ id, path, folder, roles, parent: this.withId(parent), site: this }),
    );
    return id;
  }

  deleteRepository({ id }) {
    this.repositories = this.repositories.filter((repository) => repository.id !== id);
  }

  rename({ id, path }) {
    const repository = this.withId(id);
    this.redirects.set(repository.path.toLowerCase(), repository);
    repository.path = path;
  }

  renameDefaultBranch({ id, name }) {
    const repository = this.withId(id);
    repository.git("branch", "--move", repository.settings.defaultBranch, name);
    repository.pointAll(repository.settings.defaultBranch, name);
    repository.settings.defaultBranch = name;
  }

  configure({ id, ...settings }) {
    Object.assign(this.withId(id).settings, settings);
  }

  setRole({ id, login, role }) {
    this.withId(id).roles[login] = role;
  }

  setLimit(limit) {
    this.limit = limit && { ...limit, refused: 0 };
  }

  refusedRequests() {
    return this.limit.refused;
  }

  openPull({ id, login, branch }) {
    const repository = this.withId(id);
    const pull = { source: repository, branch, target: repository.settings.defaultBranch, title: "By hand" };
    return repository.open({ ...pull, body: "", draft: false, author: this.user(login) }).number;
  }

  /** Newer, closed pull requests with the same route, which no filter tells from this one. */
  crowdOut({ id, number, count }) {
    const { pulls } = this.withId(id);
    for (let made = 0; made < count; made++) {
      pulls.push({ ...pulls[number - 1], number: pulls.length + 1, state: "closed" });
    }
  }

  merge({ id, number, ...how }) {
    this.withId(id).merge(number, how);
  }

  close({ id, number }) {
    Object.assign(this.withId(id).pulls[number - 1], { state: "closed", updated: new Date().toISOString() });
  }

  post({ id, number, login, ...words }) {
    const repository = this.withId(id);
    return repository.post(repository.thread(number), { ...words, author: this.user(login) }).id;
  }

  openIssue({ id, login, title, body }) {
    const { issues } = this.withId(id);
    issues.push({
      number: 1001 + issues.length,
      title,
      body,
      author: this.user(login),
      posts: [],
      mentions: [],
    });
    return issues.at(-1).number;
  }

  report({ id, ...result }) {
    this.withId(id).results.push(result);
  }

  /** Adds a run of the repository's one workflow or pipeline. See `runs` in `repository.js`. */
  addRun({ id, ...run }) {
    this.withId(id).runs.push({ ...run, id: ++this.#lastId });
  }

  setRemaining({ remaining }) {
    this.remaining = remaining;
  }

  countedRequests() {
    return this.counted;
  }

  /** The provider now says that the branch is in the repository at this path. */
  moveHead({ id, number, path }) {
    this.withId(id).pulls[number - 1].source = this.at(path).repository;
  }

  confirmedRequests() {
    return this.confirmed;
  }

  pulls({ id }) {
    return this.withId(id).pulls.map(({ source, author, ...pull }) => ({
      ...pull,
      source: source.path,
      author: author.login,
      url: this.provider.pullUrl(this.#server.url, this.withId(id), pull),
    }));
  }
}
