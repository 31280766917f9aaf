import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { approve, backend, type Card, type Stage } from "../backend";
import { hasPendingRequiredCheck } from "../checks/status";

export type PushAction = ReturnType<typeof usePush>;

/** Approves the card and tracks the push that follows. */
export function usePush(card: Card, confirmed: string[]) {
  const [stage, setStage] = useState<Stage>("rechecking");
  const deferred = card.state === "pending" && !card.delivery && hasPendingRequiredCheck(card.checks);
  const mutation = useMutation({
    mutationFn: (displayedCard: Card) =>
      deferred
        ? backend.approveWhenChecksPass(displayedCard.proposal_id, displayedCard.card_digest, confirmed)
        : approve(displayedCard, confirmed, setStage),
  });
  return {
    /** Whether approving schedules the push for when the required checks have passed. */
    deferred,
    /** The stage of the push that this window started, or null if none is running. */
    stage: mutation.isPending ? stage : null,
    error: mutation.error,
    clearError: mutation.reset,
    start: () => {
      setStage("rechecking");
      mutation.mutate(card);
    },
  };
}
