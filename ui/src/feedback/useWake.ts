import { useMutation, useMutationState } from "@tanstack/react-query";
import { backend, type Card } from "../backend";

/** What the owner was told of the session when they clicked. */
type Shown = "wakes" | "ended";

/**
 * Starts the card's agent after a request for changes. The dialog that sends the request is gone by the time
 * that this can fail, so every user of this hook sees the card's latest attempt.
 */
export function useWake({ proposal_id: id }: Card) {
  const mutationKey = ["wake", id];
  const mutation = useMutation({
    mutationKey,
    mutationFn: (shown: Shown) => (shown === "wakes" ? backend.wakeAgent(id) : backend.resumeAgent(id)),
  });
  const latest = useMutationState({ filters: { mutationKey } }).at(-1);
  return { start: mutation.mutate, starting: latest?.status === "pending", error: latest?.error ?? null };
}
