// Decides when a card shows another tab than its diff.

import type { Card } from "../backend";
import type { TabId } from "./useCardView";

/**
 * Returns a value that stands for the result of the owner's decision, if the Overview has something to read or
 * do about it. A push that went through has nothing.
 */
export function decisionToRead({ state, last_refusal, feedback, version }: Card): string | null {
  if (state === "rejected" || state === "changes_requested" || state === "uncertain") return state;
  if (state === "pushed") return last_refusal && state;
  if (state !== "published") return null;
  return feedback.findLast((it) => it.kind === "changes_requested" && it.version === version)?.id ?? null;
}

/** Returns the tab that a card opens on: its diff, unless the owner has read that and is needed elsewhere. */
export function firstTab(card: Card): TabId {
  if (card.setbacks.length) return "pull_request";
  const needsOverview = card.effect === "reply" || card.catch_up !== null || decisionToRead(card) !== null;
  return needsOverview && card.newer_proposal_id === null ? "overview" : "files";
}
