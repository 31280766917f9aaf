import type { Event, ProposalId } from "../backend";

type VersionEvent = Pick<Event, "kind" | "actor" | "proposal_id">;

/** Finds who made this proposal, and who has made versions in its change set since. */
export function versionAuthors(events: VersionEvent[], id: ProposalId) {
  const versionEvents = events.filter(({ kind }) => kind === "composed" || kind === "proposed");
  const index = versionEvents.findIndex((event) => event.kind === "proposed" && event.proposal_id === id);
  const laterAuthors = index < 0 ? [] : versionEvents.slice(index + 1).map(({ actor }) => actor);
  return {
    author: versionEvents[index]?.actor,
    /** Whether the later versions only add the owner's signature or commit settings. */
    onlyRestyled: laterAuthors.length > 0 && laterAuthors.every((actor) => actor === "countersign"),
    byAgent: laterAuthors.length === 0 || laterAuthors.some((actor) => actor.startsWith("agent:")),
  };
}
