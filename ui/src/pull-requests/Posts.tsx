import type { Card, Discussion, Post, PostKind } from "../backend";
import { Age } from "../components/Age";
import { Markdown } from "../components/Markdown";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { ReplyButton } from "./ReplyButton";

const POST_VERBS: Record<PostKind, string> = {
  comment: "commented",
  line_comment: "commented on",
  review: "reviewed",
  approval: "approved",
  changes_requested: "requested changes",
};

/** Lists the comments and reviews on a pull request, newest first. */
export function Posts({
  card,
  discussion: { posts, unread: fetchError },
}: {
  card: Card;
  discussion: Discussion;
}) {
  return (
    <>
      <ErrorNotice error={fetchError} tone="warn" lead="There may be newer comments." />
      {!posts.length && !fetchError && (
        <p className="muted">Comments and reviews appear here as people write them.</p>
      )}
      {posts.length > 0 && (
        <ol className="posts" aria-label="Comments on the pull request">
          {posts.toReversed().map((post) => (
            <li key={post.id}>
              <PostView card={card} post={post} />
            </li>
          ))}
        </ol>
      )}
    </>
  );
}

type PostViewProps = {
  card: Card;
  post: Post;
  /** Says where it is, in place of its file and line. */
  place?: string;
};

export function PostView({ card, post, place }: PostViewProps) {
  const { author, kind, path, line, at, text, ours, run_id, passed_over } = post;
  return (
    <>
      <div className="post-head">
        <strong>
          <Text>{author}</Text>
        </strong>
        <span className="muted">{place ?? (ours ? "replied, as you" : POST_VERBS[kind])}</span>
        {path && !place && (
          <code>
            <Text>{line ? `${path}:${line}` : path}</Text>
          </code>
        )}
        <span className="muted">
          <Age time={at} suffix=" ago" />
        </span>
        {run_id && <span className="pill info">sent to the agent</span>}
        <span className="comment-actions">{text && !ours && <ReplyButton card={card} to={post} />}</span>
      </div>
      {text && <Markdown>{text}</Markdown>}
      {passed_over && (
        <p className="obstacle">
          <Text>{`No agent was started. ${passed_over}`}</Text>
        </p>
      )}
    </>
  );
}
