import { useMutation } from "@tanstack/react-query";
import { backend, type Card, type Remedy } from "../backend";
import { useSession } from "../feedback/useSession";
import { useWake } from "../feedback/useWake";
import type { Navigate } from "../route";

export type RemedyAction = ReturnType<typeof useRemedy>;

/** The remedies that are a single backend call. Replacing a token needs a dialog. */
type DirectRemedy = Exclude<Remedy, "replace_token">;

/** Applies a remedy to the card, and opens the new version if the remedy makes one. */
export function useRemedy(card: Card, navigate: Navigate, clearRefusal: () => void) {
  const { proposal_id: id, repository_id, checkout, version_note } = card;
  const session = useSession(card);
  const wake = useWake(card);
  const mutation = useMutation({
    mutationFn: async (remedy: DirectRemedy): Promise<Card | null> => {
      switch (remedy) {
        case "follow_rename":
          return backend.followRename(repository_id).then(() => null);
        case "open_as_ready":
          return backend.settle(id, "ready");
        case "keep_branch_only":
          return backend.settle(id, "branch_only");
        case "take_in_their_commits":
        case "update_to_target":
        case "restyle":
        case "follow_parent":
        case "unstack":
          return backend.revise(id, remedy);
        case "leave_out_earlier_edits":
          return backend.amend(id, { kind: "leave_out", paths: checkout?.earlier_edits ?? [] });
        case "adopt_note":
          return backend.amend(id, { kind: "reword", message: version_note ?? "" });
        case "send_conflict_back": {
          const sent = await backend.sendConflictBack(id);
          if (session.reach === "wakes" || session.reach === "ended") wake.start(session.reach);
          return sent;
        }
      }
    },
  });
  return {
    running: mutation.isPending ? mutation.variables : null,
    error: mutation.error,
    session,
    clearRefusal,
    start: (remedy: DirectRemedy) => {
      clearRefusal();
      // A callback passed to `mutate` is skipped if the owner has left this card in the meantime.
      mutation.mutate(remedy, {
        onSuccess: (next) => {
          if (next && next.proposal_id !== id) {
            navigate({ page: "card", id: next.proposal_id, replacing: true });
          }
        },
      });
    },
  };
}
