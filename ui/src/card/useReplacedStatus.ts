import type { Card } from "../backend";
import { useLifecycle } from "../queries";
import type { Status } from "./status";
import { useHasSameBase } from "./useHasSameBase";
import { versionAuthors } from "./versionAuthors";

export const useChangeSetEvents = (card: Card) =>
  useLifecycle(card.change_set_id).data?.map(({ event }) => event) ?? [];

/** Explains that Countersign made this version, for the owner's commit settings or to follow its parent. */
export function useReplacedStatus(card: Card): Status[] {
  const { author, previousId } = versionAuthors(useChangeSetEvents(card), card.proposal_id);
  const automatic = author === "countersign" && card.state === "pending";
  const sameBase = useHasSameBase(card, automatic ? previousId : null);
  if (sameBase === null) return [];
  const purpose = sameBase ? "carry your commit settings" : "follow the change that it was built on";
  return [
    {
      tone: "info",
      text: `Version ${card.version} has replaced version ${card.version - 1}, to ${purpose}.`,
    },
  ];
}
