import { useCallback, useMemo, useState } from "react";
import type { Card, ProposalId } from "../backend";
import type { InlineComment } from "../diff/blocks";
import { LineEditor, type OpenEdit } from "./LineEditor";

/** The open editors of each card. They live outside React, so that visiting another card does not close them. */
const openEdits = new Map<ProposalId, OpenEdit[]>();

const keyOf = ({ path, start, end }: OpenEdit) => `edit ${start} ${end} ${path}`;

/** Returns the card's open line editors by path. `onClosed` is called when one closes. */
export function useLineEditors(card: Card, onClosed: () => void) {
  const id = card.proposal_id;
  const [edits, setEdits] = useState(openEdits.get(id) ?? []);
  const setOpen = useCallback(
    (edit: OpenEdit, open: boolean) => {
      const others = (openEdits.get(id) ?? []).filter((other) => keyOf(other) !== keyOf(edit));
      const next = open ? [...others, edit] : others;
      openEdits.set(id, next);
      setEdits(next);
    },
    [id],
  );
  const editors = useMemo(() => {
    const byPath = new Map<string, InlineComment[]>();
    for (const edit of edits) {
      const close = () => {
        setOpen(edit, false);
        onClosed();
      };
      const content = <LineEditor card={card} edit={edit} onClose={close} />;
      byPath.set(edit.path, [...(byPath.get(edit.path) ?? []), { key: keyOf(edit), anchor: edit, content }]);
    }
    return byPath;
  }, [card, edits, onClosed, setOpen]);
  return { editors, openLineEditor: (edit: OpenEdit) => setOpen(edit, true) };
}
