import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { approve, backend, type Card, type Stage } from "../backend";
import { hasPendingRequiredCheck } from "../checks/status";

export type PushAction = ReturnType<typeof usePush>;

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
    /** The click is put off until the required checks have passed. */
    deferred,
    /** How far this window's click has come, while it runs. */
    stage: mutation.isPending ? stage : null,
    error: mutation.error,
    clearError: mutation.reset,
    start: () => {
      setStage("rechecking");
      mutation.mutate(card);
    },
  };
}
