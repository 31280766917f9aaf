import { useCallback, useMemo, useState } from "react";
import type { Card, Lines, ProposalId } from "../backend";
import { CommentView } from "../feedback/CommentView";
import { NewCommentForm } from "../feedback/NewCommentForm";
import { useComments } from "../feedback/useComments";
import type { InlineComment } from "./blocks";

const NO_INLINE_COMMENTS: ReadonlyMap<string, InlineComment[]> = new Map();

/**
 * The open forms for new comments on each card. They live outside React, so that visiting another card does
 * not close them.
 */
const openForms = new Map<ProposalId, Lines[]>();

const keyOf = ({ path, side, start, end }: Lines) => `${side} ${start} ${end} ${path}`;

/**
 * Returns the comments and the open forms for new ones, by file path. `onClosed` is called when a form
 * closes.
 */
export function useInlineComments(card: Card, since: number | null, onClosed: () => void) {
  const id = card.proposal_id;
  const cardComments = useComments(card);
  const [forms, setForms] = useState(openForms.get(id) ?? []);
  const setOpen = useCallback(
    (lines: Lines, open: boolean) => {
      const others = (openForms.get(id) ?? []).filter((other) => keyOf(other) !== keyOf(lines));
      const next = open ? [...others, lines] : others;
      openForms.set(id, next);
      setForms(next);
    },
    [id],
  );

  const comments = useMemo(() => {
    // When comparing with an earlier version, the old side is another file, so old-side comments have no
    // anchor.
    const anchorOf = (lines: Lines) => (since !== null && lines.side === "old" ? null : lines);
    const byPath = new Map<string, InlineComment[]>();
    const add = (key: string, lines: Lines, content: InlineComment["content"]) =>
      byPath.set(lines.path, [...(byPath.get(lines.path) ?? []), { key, anchor: anchorOf(lines), content }]);
    for (const comment of cardComments) {
      add(comment.id, comment, <CommentView card={card} comment={comment} standalone={!anchorOf(comment)} />);
    }
    for (const lines of forms) {
      const close = () => {
        setOpen(lines, false);
        onClosed();
      };
      add(keyOf(lines), lines, <NewCommentForm card={card} {...lines} onClose={close} />);
    }
    return byPath.size ? byPath : NO_INLINE_COMMENTS;
  }, [card, cardComments, forms, onClosed, setOpen, since]);

  return { comments, openCommentForm: (lines: Lines) => setOpen(lines, true) };
}
