import { useQuery } from "@tanstack/react-query";
import type { Card, ProposalId } from "../backend";
import { cardQuery } from "../queries";

/**
 * Returns whether another card of the change set stands on the same commit as this one, or null until that
 * is known. It tells a version that only carries commit settings from one that follows its parent.
 */
export function useHasSameBase(card: Card, otherId: ProposalId | null): boolean | null {
  const other = useQuery({ ...cardQuery(otherId ?? ""), enabled: otherId !== null }).data;
  return other ? other.base_oid === card.base_oid && other.stacked_on === card.stacked_on : null;
}
