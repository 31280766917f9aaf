// Decides whether a card can be approved, given the findings that the owner has checked. This only drives
// the window: the backend checks everything again on approval.

import type { Card, Gate } from "../backend";
import { failedRequiredCheck, hasPendingRequiredCheck, type CheckStatus } from "../checks/status";
import { formatCount } from "../format";

type CardReview = Pick<Card, "state" | "findings" | "gates" | "confirmed">;

/** The parts of a card that decide whether it can be pushed. */
export type PushableCard = CardReview &
  Pick<Card, "change_set_state" | "remedies" | "grant" | "parent"> & { checks: CheckStatus[] };

/**
 * Returns the ids of the findings that count as confirmed. Once a push has begun, those confirmed for it
 * still count.
 */
export function confirmedFindingIds(card: CardReview, checkedIds: string[]): string[] {
  const candidates = card.state === "pending" ? checkedIds : [...checkedIds, ...card.confirmed];
  return card.findings
    .filter(({ id, level }) => level === "confirm" && candidates.includes(id))
    .map(({ id }) => id);
}

export function countUnconfirmed(card: CardReview, confirmed: string[]): number {
  return card.findings.filter(({ id, level }) => level === "confirm" && !confirmed.includes(id)).length;
}

/** Counts the findings and checks that the owner has to deal with before the push. */
export function countToDo(card: PushableCard, confirmed: string[]): number {
  if (card.state !== "pending") return 0;
  const blocking = card.findings.filter(({ level }) => level === "block").length;
  const failed = card.checks.filter((check) => failedRequiredCheck([check])).length;
  return blocking + failed + countUnconfirmed(card, confirmed);
}

/** Returns the card's gates, with the policy gate updated to match the checkboxes on screen. */
export function gatesWithConfirmations(card: CardReview, confirmed: string[]): Gate[] {
  const unconfirmedCount = countUnconfirmed(card, confirmed);
  return card.gates.map((gate) => {
    if (gate.name !== "policy" || gate.state === "failed" || unconfirmedCount + confirmed.length === 0) {
      return gate;
    }
    return unconfirmedCount
      ? { ...gate, state: "attention", text: `${formatCount(unconfirmedCount, "finding")} to confirm` }
      : { ...gate, state: "passed", text: `${formatCount(confirmed.length, "finding")}, confirmed by you` };
  });
}

/**
 * Returns why the push button is disabled, or null. A gate whose last poll of the remote failed does not
 * disable it, because approving asks the remote again.
 */
export function pushBlocker(
  card: PushableCard,
  confirmed: string[],
  diffStatus: "pending" | "error" | "success",
): string | null {
  if (card.state === "pushed") return null;
  if (card.state === "superseded") return "This version has been replaced";
  if (card.state === "pending" && card.change_set_state !== "open") return "This change set has ended";
  if (card.remedies.includes("take_in_their_commits")) return "Take in their commits first";
  if (card.remedies.includes("follow_parent") && !card.parent?.pushed)
    return "Update to the card below first";
  if (card.remedies.includes("restyle")) return "The commit is not ready";
  if (diffStatus === "error") return "The diff did not load";
  if (diffStatus === "pending") return "Loading the diff";
  if (card.findings.some(({ level }) => level === "block")) return "A finding blocks this change";
  const failed = card.state === "pending" && failedRequiredCheck(card.checks);
  if (failed) return `${failed.name} has not passed`;
  if (card.grant?.obstacle === null && hasPendingRequiredCheck(card.checks)) return "Waiting for the checks";
  const unconfirmedCount = countUnconfirmed(card, confirmed);
  return unconfirmedCount ? `Confirm ${formatCount(unconfirmedCount, "finding")} first` : null;
}
