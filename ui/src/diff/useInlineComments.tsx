import { useQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import { backend, type Card, type Lines, type ProposalId } from "../backend";
import { CommentView } from "../feedback/CommentView";
import { NewCommentForm } from "../feedback/NewCommentForm";
import { useComments } from "../feedback/useComments";
import { PostView } from "../pull-requests/Posts";
import type { InlineComment } from "./blocks";
import { linesKey, useOpenForms } from "./useOpenForms";

const NO_INLINE_COMMENTS: ReadonlyMap<string, InlineComment[]> = new Map();

const openForms = new Map<ProposalId, Lines[]>();

/**
 * Returns the comments, colleagues' among them, and the open forms for new ones, by file path. `onClosed` is called when a form
 * closes.
 */
export function useInlineComments(card: Card, since: number | null, onClosed: () => void) {
  const id = card.proposal_id;
  const cardComments = useComments(card);
  const posts = useQuery({
    queryKey: ["line posts", id],
    queryFn: () => backend.linePosts(id),
    enabled: card.pull_request !== null,
  }).data;
  const [forms, setOpen] = useOpenForms(openForms, id);

  const comments = useMemo(() => {
    // When comparing with an earlier version, the old side is another file, so old-side comments have no
    // anchor.
    const anchorOf = (lines: Lines) => (since !== null && lines.side === "old" ? null : lines);
    const byPath = new Map<string, InlineComment[]>();
    const add = (key: string, lines: Lines, content: InlineComment["content"]) =>
      byPath.set(lines.path, [...(byPath.get(lines.path) ?? []), { key, anchor: anchorOf(lines), content }]);
    for (const { post, lines, outdated } of posts ?? []) {
      const place = `on #${card.pull_request?.number}${outdated ? " · this line has changed since" : ""}`;
      add(
        post.id,
        lines,
        <div className="comment" role="group" aria-label="Comment on the pull request">
          <PostView card={card} post={post} place={place} />
        </div>,
      );
    }
    for (const comment of cardComments) {
      add(comment.id, comment, <CommentView card={card} comment={comment} standalone={!anchorOf(comment)} />);
    }
    for (const lines of forms) {
      const close = () => {
        setOpen(lines, false);
        onClosed();
      };
      add(linesKey(lines), lines, <NewCommentForm card={card} {...lines} onClose={close} />);
    }
    return byPath.size ? byPath : NO_INLINE_COMMENTS;
  }, [card, cardComments, forms, onClosed, posts, setOpen, since]);

  return { comments, openCommentForm: (lines: Lines) => setOpen(lines, true) };
}
