import { useMutation } from "@tanstack/react-query";
import { createContext } from "react";
import { backend, type Amendment, type Card } from "../backend";
import { publishes } from "../card/wording";
import type { Go } from "../place";

export const takesAmendments = ({ state, change_set_state, effect }: Card) =>
  state === "pending" && change_set_state === "open" && publishes({ effect });

/** The owner's own changes to a version. Each makes a new card, which takes this one's place. */
export function useAmend(card: Card, go: Go) {
  const amend = useMutation({ mutationFn: (how: Amendment) => backend.amend(card.proposal_id, how) });
  /** The review goes on at the file that now stands where the one that left did. */
  const resume = (how: Amendment, next: Card) => {
    if (how.kind === "reword") return undefined;
    if (how.kind === "put_back") return how.paths[0];
    const index = card.files.findIndex(({ path }) => how.paths.includes(path));
    return (next.files[index] ?? next.files.at(-1))?.path;
  };
  return {
    ready: takesAmendments(card) && !amend.isPending,
    running: amend.isPending,
    error: amend.error,
    tried: amend.variables?.kind,
    forget: amend.reset,
    start: (how: Amendment) =>
      // Given here, this is dropped if the owner has gone to another card meanwhile.
      amend.mutate(how, {
        onSuccess: (next) =>
          go({ page: "card", id: next.proposal_id, replacing: true, file: resume(how, next) }),
      }),
  };
}

/** The card page holds it, since a file's header can scroll out of the page while it runs. */
export const Amend = createContext<ReturnType<typeof useAmend> | null>(null);
