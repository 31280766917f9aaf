import { useCallback, useState } from "react";
import type { Lines, ProposalId } from "../backend";

export const linesKey = ({ path, side, start, end }: Lines) => `${side} ${start} ${end} ${path}`;

/**
 * Returns a card's open forms of one kind, and a function that opens or closes one. `store` has those of every
 * card, and lives outside React, so that visiting another card does not close them.
 */
export function useOpenForms<Form extends Lines>(store: Map<ProposalId, Form[]>, id: ProposalId) {
  const [forms, setForms] = useState(store.get(id) ?? []);
  const setOpen = useCallback(
    (form: Form, open: boolean) => {
      const others = (store.get(id) ?? []).filter((other) => linesKey(other) !== linesKey(form));
      const next = open ? [...others, form] : others;
      store.set(id, next);
      setForms(next);
    },
    [store, id],
  );
  return [forms, setOpen] as const;
}
