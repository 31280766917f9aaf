// GitLab's notes and threads.

import { json } from "../http.js";
import { quickActions } from "../markdown.js";
import { page, user } from "./shapes.js";

const note = (root, { id, author, body, at, path, line, commit }) => ({
  id,
  body,
  author: user(root, author),
  created_at: at,
  system: false,
  internal: false,
  type: path ? "DiffNote" : null,
  ...(path && {
    position: { position_type: "text", old_path: path, new_path: path, new_line: line, head_sha: commit },
  }),
});

export function issue({ request, repository, params }) {
  const found = repository.issues.find(({ number }) => number === Number(params.iid));
  if (!found) return json(404, { message: "404 Not found" });
  const { number: iid, title, body: description, author } = found;
  return json(200, {
    iid,
    title,
    description,
    state: "opened",
    confidential: false,
    author: user(request.root, author),
  });
}

/** A review is its summary, and a system note with the verdict. Other system notes stand between them. */
export function notes({ request, repository, params }) {
  const all = repository.thread(params.iid).posts.flatMap((post) => {
    const own = note(request.root, post);
    const system = (body, offset) => ({ ...own, id: own.id + offset, body, system: true });
    if (!post.verdict) return [own];
    const verdict = system(
      post.verdict === "APPROVED" ? "approved this merge request" : "requested changes",
      2e6,
    );
    return [
      own,
      system("added 1 commit", 1e6),
      verdict,
      ...(post.dismissed ? [system("unapproved this merge request", 3e6)] : []),
    ];
  });
  return page(request, request.url.searchParams.get("sort") === "asc" ? all : all.reverse());
}

export function addNote({ request, repository, params, token }) {
  const pull = repository.pulls[params.iid - 1];
  const { commands, rest: body } = quickActions(JSON.parse(request.body).body);
  pull.commands.push(...commands);
  const first = pull.posts.find(({ id }) => `thread-${id}` === params.thread);
  const place = first && { answers: first.id, path: first.path, line: first.line };
  return json(201, note(request.root, repository.post(pull, { author: token.user, body, ...place })));
}

/** A note that nobody has answered is a thread of its own. */
export function threads({ request, repository, params }) {
  const { posts } = repository.pulls[params.iid - 1];
  const thread = (first) => ({
    id: `thread-${first.id}`,
    notes: [first, ...posts.filter(({ answers }) => answers === first.id)].map((post) =>
      note(request.root, post),
    ),
  });
  return page(request, posts.filter(({ answers }) => !answers).map(thread));
}
