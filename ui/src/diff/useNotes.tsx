import { useCallback, useMemo, useState } from "react";
import type { Card, Lines, ProposalId } from "../backend";
import { Composer } from "../feedback/Composer";
import { Thread } from "../feedback/Thread";
import { useComments } from "../feedback/useComments";
import type { Note } from "./blocks";

const NO_NOTES: ReadonlyMap<string, Note[]> = new Map();

/** The comments that are being written on each card, so that a look at another card does not close them. */
const composing = new Map<ProposalId, Lines[]>();

const keyOf = ({ path, side, start, end }: Lines) => `${side} ${start} ${end} ${path}`;

/** The comments and the open forms for new ones, by path. `onClosed` hears when a form goes. */
export function useNotes(card: Card, since: number | null, onClosed: () => void) {
  const id = card.proposal_id;
  const comments = useComments(card);
  const [forms, setForms] = useState(composing.get(id) ?? []);
  const setOpen = useCallback(
    (lines: Lines, open: boolean) => {
      const others = (composing.get(id) ?? []).filter((other) => keyOf(other) !== keyOf(lines));
      const now = open ? [...others, lines] : others;
      composing.set(id, now);
      setForms(now);
    },
    [id],
  );

  const notes = useMemo(() => {
    // The old side of a comparison with an earlier version has other lines than those commented on.
    const placed = (lines: Lines) => (since !== null && lines.side === "old" ? null : lines);
    const all = new Map<string, Note[]>();
    const add = (key: string, lines: Lines, content: Note["content"]) =>
      all.set(lines.path, [...(all.get(lines.path) ?? []), { key, at: placed(lines), content }]);
    for (const comment of comments)
      add(comment.id, comment, <Thread card={card} comment={comment} apart={!placed(comment)} />);
    for (const lines of forms) {
      const close = () => {
        setOpen(lines, false);
        onClosed();
      };
      add(keyOf(lines), lines, <Composer card={card} {...lines} onClose={close} />);
    }
    return all.size ? all : NO_NOTES;
  }, [card, comments, forms, onClosed, setOpen, since]);

  return { notes, compose: (lines: Lines) => setOpen(lines, true) };
}
