import type { Discussion, Post, PostKind } from "../backend";
import { Age } from "../components/Age";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";

const POST_VERBS: Record<PostKind, string> = {
  comment: "commented",
  line_comment: "commented on",
  review: "reviewed",
  approval: "approved",
  changes_requested: "requested changes",
};

/** Lists the comments and reviews on a pull request, newest first. */
export function Posts({ discussion: { posts, unread: fetchError } }: { discussion: Discussion }) {
  return (
    <>
      <ErrorNotice error={fetchError} tone="warn" lead="There may be newer comments." />
      {!posts.length && !fetchError && (
        <p className="muted">Comments and reviews appear here as people write them.</p>
      )}
      {posts.length > 0 && (
        <ol className="posts" aria-label="Comments on the pull request" tabIndex={0}>
          {posts.toReversed().map((post) => (
            <PostItem key={post.id} {...post} />
          ))}
        </ol>
      )}
    </>
  );
}

function PostItem({ author, kind, path, line, at, text, ours, run_id, passed_over }: Post) {
  return (
    <li>
      <p className="post-head">
        <strong>
          <Text>{author}</Text>
        </strong>
        <span className="muted">{ours ? "replied, as you" : POST_VERBS[kind]}</span>
        {path && (
          <code>
            <Text>{line ? `${path}:${line}` : path}</Text>
          </code>
        )}
        <span className="muted">
          <Age time={at} suffix=" ago" />
        </span>
        {run_id && <span className="pill info">sent to the agent</span>}
      </p>
      {text && (
        <p className="post-words">
          <Text>{text}</Text>
        </p>
      )}
      {passed_over && (
        <p className="obstacle">
          <Text>{`It started nothing. ${passed_over}`}</Text>
        </p>
      )}
    </li>
  );
}
