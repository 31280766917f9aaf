import { useMemo } from "react";
import type { Card, ProposalId } from "../backend";
import type { InlineComment } from "../diff/blocks";
import { linesKey, useOpenForms } from "../diff/useOpenForms";
import { LineEditor, type OpenEdit } from "./LineEditor";

const openEdits = new Map<ProposalId, OpenEdit[]>();

/** Returns the card's open line editors by path. `onClosed` is called when one closes. */
export function useLineEditors(card: Card, onClosed: () => void) {
  const [edits, setOpen] = useOpenForms(openEdits, card.proposal_id);
  const editors = useMemo(() => {
    const byPath = new Map<string, InlineComment[]>();
    for (const edit of edits) {
      const close = () => {
        setOpen(edit, false);
        onClosed();
      };
      const content = <LineEditor card={card} edit={edit} onClose={close} />;
      byPath.set(edit.path, [
        ...(byPath.get(edit.path) ?? []),
        { key: `edit ${linesKey(edit)}`, anchor: edit, content },
      ]);
    }
    return byPath;
  }, [card, edits, onClosed, setOpen]);
  return { editors, openLineEditor: (edit: OpenEdit) => setOpen(edit, true) };
}
