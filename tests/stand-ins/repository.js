// A bare git repository, with the pull requests that lead into it.

import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";

import { GIT_ENVIRONMENT } from "./git/transport.js";
import { mentions } from "./markdown.js";

export class Repository {
  settings = {
    defaultBranch: "main",
    private: true,
    archived: false,
    pullRequests: true,
    drafts: true,
    lfsQuota: true,
    /** A glob of branches to which nobody may push. */
    protected: null,
    /** In the provider's own form: GitHub's list of rules, or GitLab's push rule. */
    rules: null,
    /** GitHub's rules for some branches only, by a glob of their names. */
    branchRules: {},
    /** The contexts that GitHub's older protection requires on the default branch. */
    requiredContexts: [],
    /** How many attempts to open a merge request GitLab answers before it has processed a push. */
    unprocessedAttempts: 0,
    removeSourceBranch: false,
    /** How GitLab's members came by their roles: `project`, `group` or `invited`. */
    membership: "group",
  };
  pulls = [];
  /** `{ number, title, body, author, posts }`. Their numbers are far above those of pull requests. */
  issues = [];
  /** What CI has reported: `{ commit, name, passed }`. */
  results = [];
  /**
   * The runs of its CI, oldest first: `{ id, commit, state, log }`. `state` is `passed`, `failed`, `cancelled`,
   * `running` or `unapproved`.
   */
  runs = [];
  lfs = new Map();

  /** `roles` gives each login `read`, `write` or `admin`. */
  constructor({ id, path, folder, roles, parent, site }) {
    Object.assign(this, { id, path, folder, roles, parent, site });
    mkdirSync(folder, { recursive: true });
    if (parent) this.git("clone", "--bare", "--quiet", parent.folder, ".");
    else this.git("init", "--bare", "--quiet", "--template=", "--initial-branch=main");
  }

  /** Returns the issue or the pull request with this number. */
  thread(number) {
    return this.issues.find((issue) => issue.number === Number(number)) ?? this.pulls[number - 1];
  }

  get namespace() {
    return this.path.slice(0, this.path.lastIndexOf("/"));
  }

  get name() {
    return this.path.slice(this.namespace.length + 1);
  }

  git(...args) {
    const env = { ...GIT_ENVIRONMENT };
    for (const role of ["AUTHOR", "COMMITTER"]) {
      Object.assign(env, { [`GIT_${role}_NAME`]: "Forge", [`GIT_${role}_EMAIL`]: "forge@example.invalid" });
    }
    return execFileSync("git", args, { cwd: this.folder, env, encoding: "utf8", stdio: "pipe" }).trim();
  }

  role({ login }) {
    return this.roles[login] ?? (this.settings.private ? null : "read");
  }

  writableBy(user) {
    return ["write", "admin"].includes(this.role(user));
  }

  tip(branch) {
    const name = `refs/heads/${branch}`;
    const lines = this.git("for-each-ref", "--format=%(objectname) %(refname)", name).split("\n");
    return lines.find((line) => line.endsWith(` ${name}`))?.split(" ")[0];
  }

  openFrom({ source, branch, target }) {
    const same = (pull) => pull.source === source && pull.branch === branch && pull.target === target;
    return this.pulls.find((pull) => pull.state === "open" && same(pull));
  }

  /** `state` is `open`, `closed` or `merged`. */
  open(request) {
    const pull = {
      commands: [],
      /** Each commit that its branch has been at. */
      commits: [],
      reviewers: [],
      labels: [],
      ...request,
      number: this.pulls.length + 1,
      state: "open",
      posts: [],
      created: new Date().toISOString(),
      updated: new Date().toISOString(),
    };
    pull.mentions = mentions(`${pull.title}\n\n${pull.body}`);
    pull.base = this.tip(pull.target);
    this.pulls.push(pull);
    this.follow(pull);
    return pull;
  }

  /** Gives a pull request another base. `baseChanges` counts every call, even one that changes nothing. */
  point(pull, target) {
    Object.assign(pull, { target, base: this.tip(target), baseChanges: (pull.baseChanges ?? 0) + 1 });
    pull.updated = new Date().toISOString();
  }

  /** Open pull requests move with a branch that is renamed, or that is deleted as its own is merged. */
  pointAll(from, to) {
    const affected = this.pulls.filter((pull) => pull.state === "open" && pull.target === from);
    affected.forEach((pull) => this.point(pull, to));
  }

  /** A post is a comment, or with a `verdict` a review, or with a `path` a line comment of the `review` with that id. */
  post(pull, words) {
    pull.updated = new Date().toISOString();
    const post = {
      ...words,
      id: pull.number * 1000 + pull.posts.length,
      at: pull.updated,
      commit: pull.head,
    };
    pull.mentions.push(...mentions(post.body));
    pull.posts.push(post);
    return post;
  }

  /** An open pull request moves with its branch, and closes when the branch is deleted. */
  follow(pull) {
    const tip = pull.source.tip(pull.branch);
    if (tip !== pull.head) pull.updated = new Date().toISOString();
    if (!tip) {
      pull.state = "closed";
    } else if (tip !== pull.head) {
      pull.head = tip;
      pull.commits.push(tip);
      const kept = `refs/${this.site.provider.pullRefs}/${pull.number}/head`;
      this.git("fetch", "--quiet", pull.source.folder, `+refs/heads/${pull.branch}:${kept}`);
    }
  }

  pushed() {
    for (const repository of this.site.repositories) {
      const affected = repository.pulls.filter((pull) => pull.state === "open" && pull.source === this);
      affected.forEach((pull) => repository.follow(pull));
    }
  }

  merge(number, { squash, deleteBranch }) {
    const pull = this.pulls[number - 1];
    const target = this.tip(pull.target);
    const tree = this.git("merge-tree", "--write-tree", target, pull.head);
    const parents = (squash ? [target] : [target, pull.head]).flatMap((parent) => ["-p", parent]);
    const mergedAs = this.git("commit-tree", tree, ...parents, "-m", `Merge #${number}`);
    this.git("update-ref", `refs/heads/${pull.target}`, mergedAs, target);
    if (deleteBranch) {
      pull.source.git("update-ref", "-d", `refs/heads/${pull.branch}`);
      pull.source.pointAll(pull.branch, pull.target);
    }
    Object.assign(pull, {
      state: "merged",
      draft: false,
      mergedAs,
      squash,
      updated: new Date().toISOString(),
    });
  }
}
