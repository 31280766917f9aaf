import { useMutation } from "@tanstack/react-query";
import { createContext } from "react";
import { backend, type Amendment, type Card } from "../backend";
import { passTicksOn } from "../card/readings";
import { isPublication } from "../card/wording";
import type { Navigate } from "../route";

export const canAmend = ({ state, change_set_state, effect }: Card) =>
  state === "pending" && change_set_state === "open" && isPublication({ effect });

/** Returns the place to open on the new card: where the amendment was made, or what now stands there. */
function placeAfter(amendment: Amendment, card: Card, next: Card): { file?: string; line?: number } {
  const stillListed = (paths: string[]) => {
    const index = card.files.findIndex(({ path }) => paths.includes(path));
    return (next.files.find(({ path }) => paths.includes(path)) ?? next.files[index] ?? next.files.at(-1))
      ?.path;
  };
  const at = (path: string, line: number) => {
    const file = stillListed([path]);
    return file === path ? { file, line } : { file };
  };
  switch (amendment.kind) {
    case "reword":
      return {};
    case "leave_out":
    case "put_back":
      return { file: stillListed(amendment.paths) };
    case "drop_hunk":
      return at(amendment.path, amendment.line);
    case "edit_lines":
      return at(amendment.path, amendment.start);
    case "edit_file":
      return { file: stillListed([amendment.path]) };
    case "undo_edit":
      return { file: card.owner_edits.find(({ version }) => version === amendment.version)?.path };
  }
}

/** Applies the owner's amendments to a version. Each makes a new card, which replaces this one. */
export function useAmend(card: Card, navigate: Navigate) {
  const mutation = useMutation({
    mutationFn: async ({ amendment, onMade }: { amendment: Amendment; onMade?: () => void }) => {
      const next = await backend.amend(card.proposal_id, amendment);
      passTicksOn(card.proposal_id, next.proposal_id);
      onMade?.();
      return next;
    },
  });
  return {
    ready: canAmend(card) && !mutation.isPending,
    running: mutation.isPending,
    error: mutation.error,
    /** The amendment that is running, or that `error` is about. */
    last: mutation.variables?.amendment,
    clearError: mutation.reset,
    /** `onMade` is called once the version is made, even if the owner has left this card by then. */
    start: (amendment: Amendment, onMade?: () => void) =>
      // A callback passed to `mutate` is skipped if the owner has left this card in the meantime.
      mutation.mutate(
        { amendment, onMade },
        {
          onSuccess: (next) =>
            navigate({
              page: "card",
              id: next.proposal_id,
              replacing: true,
              ...placeAfter(amendment, card, next),
            }),
        },
      ),
  };
}

/**
 * Shares `useAmend` with the card's buttons. The card page owns it, because a file's heading can scroll out
 * of view and unmount while an amendment runs.
 */
export const AmendContext = createContext<ReturnType<typeof useAmend> | null>(null);
