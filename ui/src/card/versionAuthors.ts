import type { Event, ProposalId } from "../backend";

type VersionEvent = Pick<Event, "kind" | "actor" | "proposal_id">;

/** Finds who made this proposal, and who has made versions in its change set since. */
export function versionAuthors(events: VersionEvent[], id: ProposalId) {
  const versionEvents = events.filter(({ kind }) => kind === "composed" || kind === "proposed");
  const index = versionEvents.findIndex((event) => event.kind === "proposed" && event.proposal_id === id);
  const laterAuthors = index < 0 ? [] : versionEvents.slice(index + 1).map(({ actor }) => actor);
  return {
    author: versionEvents[index]?.actor,
    /** The proposal before this one. */
    previousId:
      versionEvents
        .slice(0, Math.max(index, 0))
        .filter(({ kind }) => kind === "proposed")
        .at(-1)?.proposal_id ?? null,
    /** Whether Countersign made all later versions, for commit settings or to follow a parent. */
    onlyAutomatic: laterAuthors.length > 0 && laterAuthors.every((actor) => actor === "countersign"),
    byAgent: laterAuthors.length === 0 || laterAuthors.some((actor) => actor.startsWith("agent:")),
  };
}
