import type { Card, Comment } from "../backend";
import { CommentView } from "./CommentView";

/** Lists comments outside the diff, including those whose lines or files the diff does not show. */
export function CommentList({ card, comments }: { card: Card; comments: Comment[] }) {
  return (
    <section className="comment-list" aria-label="Comments">
      {comments.map((comment) => (
        <CommentView key={comment.id} card={card} comment={comment} standalone />
      ))}
    </section>
  );
}
