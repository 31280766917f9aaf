import { useMutation } from "@tanstack/react-query";
import { createContext } from "react";
import { backend, type Amendment, type Card } from "../backend";
import { isPublication } from "../card/wording";
import type { Navigate } from "../route";

export const canAmend = ({ state, change_set_state, effect }: Card) =>
  state === "pending" && change_set_state === "open" && isPublication({ effect });

/**
 * Applies the owner's own edits to a version: leaving files out, putting them back and rewording. Each
 * makes a new card, which replaces this one.
 */
export function useAmend(card: Card, navigate: Navigate) {
  const mutation = useMutation({
    mutationFn: (amendment: Amendment) => backend.amend(card.proposal_id, amendment),
  });
  /**
   * Returns the file to open on the new card: the one put back, or the one now in the position of the one
   * left out.
   */
  const fileToShow = (amendment: Amendment, next: Card) => {
    if (amendment.kind === "reword") return undefined;
    if (amendment.kind === "put_back") return amendment.paths[0];
    const index = card.files.findIndex(({ path }) => amendment.paths.includes(path));
    return (next.files[index] ?? next.files.at(-1))?.path;
  };
  return {
    ready: canAmend(card) && !mutation.isPending,
    running: mutation.isPending,
    error: mutation.error,
    lastKind: mutation.variables?.kind,
    clearError: mutation.reset,
    start: (amendment: Amendment) =>
      // A callback passed to `mutate` is skipped if the owner has left this card in the meantime.
      mutation.mutate(amendment, {
        onSuccess: (next) =>
          navigate({
            page: "card",
            id: next.proposal_id,
            replacing: true,
            file: fileToShow(amendment, next),
          }),
      }),
  };
}

/**
 * Shares `useAmend` with the card's buttons. The card page owns it, because a file's heading can scroll out
 * of view and unmount while an amendment runs.
 */
export const AmendContext = createContext<ReturnType<typeof useAmend> | null>(null);
