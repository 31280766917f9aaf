import { useState } from "react";
import type { Card } from "../backend";

/**
 * Returns the card as it was just before a newer version arrived, or else the live card. This keeps the
 * card from changing while the owner reads.
 */
export function useFrozenCard(card: Card): Card {
  const [frozen, setFrozen] = useState(card);
  const outdated =
    card.state === "superseded" ||
    (card.newer_proposal_id !== null && card.state === frozen.state && card.state !== "published");
  if (!outdated && frozen !== card) setFrozen(card);
  return outdated ? frozen : card;
}
