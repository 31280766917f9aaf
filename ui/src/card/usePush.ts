import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { approve, backend, type Card, type Stage } from "../backend";
import { hasPendingRequiredCheck } from "../checks/status";
import { addMissedRefusal, forgetMissedRefusal } from "./missedRefusals";
import type { StackPlan } from "./stackPlan";

export type PushAction = ReturnType<typeof usePush>;

/** What one click pushes: the card on screen, after the cards below it. */
type Click = { displayedCard: Card; steps: StackPlan["steps"] };

/**
 * Approves the card and tracks the push that follows. The cards in `below` are pushed first, and the first
 * refusal stops the rest.
 */
export function usePush(card: Card, confirmed: string[], below: StackPlan["steps"] = []) {
  const [stage, setStage] = useState<Stage>("rechecking");
  const [pushedBelow, setPushedBelow] = useState(0);
  const deferred = card.state === "pending" && !card.delivery && hasPendingRequiredCheck(card.checks);
  const isOnScreen = useRef(false);
  useEffect(() => {
    forgetMissedRefusal(card.proposal_id);
    isOnScreen.current = true;
    return () => void (isOnScreen.current = false);
  }, [card.proposal_id]);
  const mutation = useMutation({
    onSettled: (result: Card | undefined, _error, { displayedCard }: Click) => {
      if (!isOnScreen.current && (!result || result.last_refusal)) addMissedRefusal(displayedCard);
    },
    mutationFn: async ({ displayedCard, steps }: Click) => {
      for (const [index, { card: lower, reading }] of steps.entries()) {
        const seen = { proposal_id: lower.proposal_id, card_digest: reading.digest };
        const { state, last_refusal } = await approve(seen, reading.confirmed, setStage);
        // eslint-disable-next-line @typescript-eslint/only-throw-error -- The backend's failures are plain objects.
        if (state !== "published") throw last_refusal ?? new Error("Its push has not finished.");
        setPushedBelow(index + 1);
        setStage("rechecking");
      }
      return deferred
        ? backend.approveWhenChecksPass(displayedCard.proposal_id, displayedCard.card_digest, confirmed)
        : approve(displayedCard, confirmed, setStage);
    },
  });
  const clickedSteps = mutation.variables?.steps ?? [];
  return {
    /** Whether approving schedules the push for when the required checks have passed. */
    deferred,
    /** The stage of the push that this window started, or null if none is running. */
    stage: mutation.isPending ? stage : null,
    /** The cards that go out first, bottom first. The list stays the same while the push runs. */
    below: (mutation.isPending ? clickedSteps : below).map((step) => step.card),
    /** How many of the cards below the last click has pushed. */
    pushedBelow: mutation.isIdle ? 0 : pushedBelow,
    /** The card below that the last click is pushing, or at which it stopped. */
    currentBelow: clickedSteps[pushedBelow]?.card ?? null,
    error: mutation.error,
    clearError: mutation.reset,
    start: () => {
      setStage("rechecking");
      setPushedBelow(0);
      mutation.mutate({ displayedCard: card, steps: below });
    },
  };
}
