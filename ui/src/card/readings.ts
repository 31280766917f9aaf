// Remembers which cards the owner has read in this window, so that one click can push a stack. It is
// never stored: a new window starts with nothing read.

import { useEffect } from "react";
import type { Card, ProposalId } from "../backend";

/** A card as the owner last saw it: its digest, and the findings that they had ticked. */
export type Reading = { digest: string; confirmed: string[] };

const readings = new Map<ProposalId, Reading>();

/** Returns the owner's reading of a card, unless the card has changed since. */
export function readingOf(card: Pick<Card, "proposal_id" | "card_digest">): Reading | undefined {
  const reading = readings.get(card.proposal_id);
  return reading?.digest === card.card_digest ? reading : undefined;
}

/** Records the card on screen as read, while its whole diff is loaded. */
export function useRecordReading(
  { proposal_id, card_digest }: Card,
  confirmed: string[],
  diffLoaded: boolean,
) {
  useEffect(() => {
    if (diffLoaded) readings.set(proposal_id, { digest: card_digest, confirmed });
    else readings.delete(proposal_id);
  }, [proposal_id, card_digest, confirmed, diffLoaded]);
}

/** The ticks that a card starts with, because the owner's own amendment made it of one that had them. */
const inheritedTicks = new Map<ProposalId, string[]>();

/** Passes a card's ticks on. A finding's id covers its content, so a tick fits only a finding that is unchanged. */
export function passTicksOn(from: ProposalId, to: ProposalId) {
  inheritedTicks.set(to, readings.get(from)?.confirmed ?? []);
}

export const initialTicks = (card: Card) =>
  readingOf(card)?.confirmed ?? inheritedTicks.get(card.proposal_id) ?? [];
