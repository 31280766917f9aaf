import { useQuery } from "@tanstack/react-query";
import { backend, type Card, type ProposalId } from "../backend";
import { readingOf } from "./readings";
import { planStack } from "./stackPlan";

const unpushedParentId = ({ parent }: Card) => (parent && !parent.pushed ? parent.proposal_id : null);

/** Fetches a card and the unpushed cards below it, bottom first. */
async function fetchDownFrom(id: ProposalId | null): Promise<Card[]> {
  if (id === null) return [];
  const card = await backend.card(id);
  return [...(await fetchDownFrom(unpushedParentId(card))), card];
}

/** Plans the push of the cards that must go out before this one. `blocker` is set until they have loaded. */
export function useStackPlan(card: Card) {
  const mustFollow = card.remedies.includes("follow_parent");
  const id = card.state === "pending" && !mustFollow ? unpushedParentId(card) : null;
  const below = useQuery({ queryKey: ["stack", id], queryFn: () => fetchDownFrom(id), enabled: id !== null });
  const loading = below.error ? "The cards below did not load" : "Loading the cards below";
  return {
    ...planStack(below.data ?? [], readingOf),
    blocker: id !== null && !below.isSuccess ? loading : null,
  };
}
