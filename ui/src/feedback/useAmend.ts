import { useMutation } from "@tanstack/react-query";
import { createContext } from "react";
import { backend, type Amendment, type Card } from "../backend";
import { isPublication } from "../card/wording";
import type { Navigate } from "../route";

export const canAmend = ({ state, change_set_state, effect }: Card) =>
  state === "pending" && change_set_state === "open" && isPublication({ effect });

/** The owner's own changes to a version. Each makes a new card, which takes this one's place. */
export function useAmend(card: Card, navigate: Navigate) {
  const mutation = useMutation({
    mutationFn: (amendment: Amendment) => backend.amend(card.proposal_id, amendment),
  });
  /** The review goes on at the file that now stands where the one that left did. */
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
      // Given here, this is dropped if the owner has gone to another card meanwhile.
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

/** The card page holds it, since a file's header can scroll out of the page while it runs. */
export const AmendContext = createContext<ReturnType<typeof useAmend> | null>(null);
