import { useState } from "react";
import type { Card } from "../backend";

/** The card as it last stood before a newer version arrived. Drawn from this, the header keeps its height. */
export function useFrozenCard(card: Card): Card {
  const [frozen, setFrozen] = useState(card);
  const outdated =
    card.state === "superseded" ||
    (card.newer_proposal_id !== null && card.state === frozen.state && card.state !== "published");
  if (!outdated && frozen !== card) setFrozen(card);
  return outdated ? frozen : card;
}
