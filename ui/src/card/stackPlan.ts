// Decides whether one click can push the cards below a stacked one.

import type { Card } from "../backend";
import { hasPendingRequiredCheck } from "../checks/status";
import { confirmedFindingIds, pushBlocker, type PushableCard } from "./approval";
import type { Reading } from "./readings";

export type StackPlan<T = Card> = {
  /** The cards to approve first, bottom first, each as the owner read it. Empty if there is an obstacle. */
  steps: { card: T; reading: Reading }[];
  /** The lowest card that needs the owner first, and why. */
  obstacle: { card: T; reason: string; unread: boolean } | null;
};

/** Plans the push of the unpushed cards `below`, which are given bottom first. */
export function planStack<T extends PushableCard>(
  below: T[],
  readingOf: (card: T) => Reading | undefined,
): StackPlan<T> {
  const steps = [];
  for (const card of below) {
    const stop = (reason: string, unread = false) => ({ steps: [], obstacle: { card, reason, unread } });
    if (card.state !== "pending") return stop("Not pushed, and not waiting for your click");
    const reading = readingOf(card);
    if (!reading) return stop("Not read yet", true);
    const confirmed = confirmedFindingIds(card, reading.confirmed);
    const blocker = pushBlocker(card, confirmed, "success");
    if (blocker) return stop(blocker);
    if (hasPendingRequiredCheck(card.checks)) return stop("Waiting for the checks");
    steps.push({ card, reading: { ...reading, confirmed } });
  }
  return { steps, obstacle: null };
}
