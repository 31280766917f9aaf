import type { InboxEntry, ProposalState, Readiness, SetbackKind } from "../backend";
import { EFFECT_WORDING } from "../card/wording";
import type { Tone } from "../components/Notice";
import { gatherStacks, type Stackable } from "./stacks";

export const WAITING = "Waiting for you";

const GROUPS = [WAITING, "With the agent", "Published", "Ended"] as const;

const GROUP_OF: Record<ProposalState, (typeof GROUPS)[number]> = {
  pending: WAITING,
  publishing: WAITING,
  uncertain: WAITING,
  pushed: WAITING,
  changes_requested: "With the agent",
  applied: "With the agent",
  rejected: "With the agent",
  withdrawn: "With the agent",
  superseded: "With the agent",
  published: "Published",
};

const SETBACK_STATUS: Record<SetbackKind, CardStatus> = {
  ci_failed: { label: "CI failed", tone: "bad" },
  changes_requested: { label: "changes requested", tone: "warn" },
  conflict: { label: "conflict", tone: "warn" },
};

type Groupable = Pick<InboxEntry, "state"> &
  Partial<Pick<InboxEntry, "change_set_state" | "setbacks" | "with_agent" | "run_failed">>;

/** Whether a card waits for its click, or for the end of its push. */
export const isUnfinished = ({ state }: Pick<InboxEntry, "state">) => GROUP_OF[state] === WAITING;

export const needsOwner = (card: Groupable) => groupOf(card) === WAITING;

export const isListed = ({ archived }: InboxEntry) => !archived;

/** Whether the list offers to dismiss a card. A setback is dismissed on its card, where it can be read. */
export const canDismiss = (card: InboxEntry) =>
  isListed(card) && !isUnfinished(card) && !card.setbacks.length;

/**
 * Returns a card's inbox group. A card of an ended change set is never "With the agent", because the agent
 * will send nothing more.
 */
function groupOf({ state, change_set_state = "open", setbacks, with_agent, run_failed }: Groupable) {
  if (setbacks?.length || run_failed) return WAITING;
  if (with_agent) return "With the agent";
  const group = GROUP_OF[state];
  return group === "With the agent" && change_set_state !== "open" ? "Ended" : group;
}

/**
 * Sorts cards into the inbox's groups, and drops the empty groups. A stack stays together, in the first group
 * that any of its cards belongs to. `count` leaves out the cards that are only there with their stack.
 */
export function groupCards<T extends Groupable & Stackable>(cards: T[]) {
  const allStacks = gatherStacks(cards);
  const groupOfStack = (stack: T[]) => GROUPS.find((name) => stack.some((card) => groupOf(card) === name));
  return GROUPS.map((name) => {
    const stacks = allStacks.filter((stack) => groupOfStack(stack) === name);
    return { name, stacks, count: stacks.flat().filter((card) => groupOf(card) === name).length };
  }).filter((group) => group.count);
}

/** Returns the entries in the order that the sidebar lists them. */
export const inListOrder = (entries: InboxEntry[]) =>
  groupCards(entries).flatMap((group) => group.stacks.flat());

export type CardStatus = { label: string; tone?: Tone };

/** Returns a short label for a card's state. It has a tone if the card needs the owner's attention. */
export function cardStatus(card: InboxEntry): CardStatus {
  if (groupOf(card) === "Ended") return { label: card.change_set_state };
  if (card.run_failed && !isUnfinished(card)) return { label: "run failed", tone: "bad" };
  const { progressive, past } = EFFECT_WORDING[card.effect];
  switch (card.state) {
    case "pending":
      return card.readiness ? readinessStatus(card.readiness) : { label: card.state };
    case "publishing":
      return { label: progressive.toLowerCase(), tone: "info" };
    case "uncertain":
      return { label: "no answer", tone: "warn" };
    case "pushed":
      return { label: card.effect === "delivery" ? "partly delivered" : "no pull request", tone: "warn" };
    case "published": {
      if (card.setbacks[0]) return SETBACK_STATUS[card.setbacks[0]];
      if (card.with_agent) return { label: "sent back" };
      const ended = card.change_set_state === "open" ? null : card.change_set_state;
      if (card.effect === "delivery") return { label: "delivered" };
      if (!card.pull_request) return { label: ended ?? past };
      const { number, draft } = card.pull_request;
      if (ended) return { label: `#${number} ${ended}` };
      return { label: draft ? `draft #${number}` : `#${number}` };
    }
    case "applied":
      return { label: past };
    case "changes_requested":
      return { label: "sent back" };
    case "rejected":
    case "withdrawn":
    case "superseded":
      return { label: card.state };
  }
}

function readinessStatus(readiness: Readiness): CardStatus {
  switch (readiness.kind) {
    case "ended":
      return { label: "ended", tone: "warn" };
    case "unstyled":
      return { label: "preparing", tone: "info" };
    case "refused":
    case "blocked":
      return { label: readiness.kind, tone: "bad" };
    case "check_failed":
      return { label: "check failed", tone: "bad" };
    case "granted":
      return { label: "under a grant", tone: "info" };
    case "checking":
      return { label: "checks running", tone: "info" };
    case "to_confirm":
      return { label: `${readiness.findings} to confirm`, tone: "warn" };
    case "attention":
      return { label: "needs a look", tone: "warn" };
    case "ready":
      return { label: "ready", tone: "good" };
  }
}
