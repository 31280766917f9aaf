import type { InboxEntry, ProposalState, Readiness } from "../backend";
import { WORDING } from "../card/wording";
import type { Tone } from "../components/Notice";

const GROUPS = ["Waiting for you", "With the agent", "Published", "Ended"] as const;

const GROUP_OF: Record<ProposalState, (typeof GROUPS)[number]> = {
  pending: "Waiting for you",
  publishing: "Waiting for you",
  uncertain: "Waiting for you",
  pushed: "Waiting for you",
  changes_requested: "With the agent",
  applied: "With the agent",
  rejected: "With the agent",
  withdrawn: "With the agent",
  superseded: "With the agent",
  published: "Published",
};

export const waits = (card: Pick<InboxEntry, "state">) => GROUP_OF[card.state] === "Waiting for you";

type Grouped = Pick<InboxEntry, "state"> & Partial<Pick<InboxEntry, "change_set_state">>;

/** Nothing more comes from the agent for a change set that has ended. */
function groupOf({ state, change_set_state = "open" }: Grouped) {
  return GROUP_OF[state] === "With the agent" && change_set_state !== "open" ? "Ended" : GROUP_OF[state];
}

export function grouped<T extends Grouped>(cards: T[]) {
  return GROUPS.map((name) => ({
    name,
    cards: cards.filter((card) => groupOf(card) === name),
  })).filter((group) => group.cards.length);
}

/** In the order of the list. */
export const inOrder = (entries: InboxEntry[]) => grouped(entries).flatMap((group) => group.cards);

type Standing = { words: string; tone?: Tone };

/** A card's state in a word or two. Those that want a look have a tone. */
export function standing(card: InboxEntry): Standing {
  if (groupOf(card) === "Ended") return { words: card.change_set_state };
  const { doing, done } = WORDING[card.effect];
  switch (card.state) {
    case "pending":
      return card.readiness ? readiness(card.readiness) : { words: card.state };
    case "publishing":
      return { words: doing.toLowerCase(), tone: "info" };
    case "uncertain":
      return { words: "no answer", tone: "warn" };
    case "pushed":
      return { words: card.effect === "delivery" ? "partly delivered" : "no pull request", tone: "warn" };
    case "published": {
      const ended = card.change_set_state === "open" ? null : card.change_set_state;
      if (card.effect === "delivery") return { words: "delivered" };
      if (!card.pull_request) return { words: ended ?? done };
      const { number, draft } = card.pull_request;
      return { words: ended ? `#${number} ${ended}` : `${draft ? "draft " : ""}#${number}` };
    }
    case "applied":
      return { words: done };
    case "changes_requested":
      return { words: "sent back" };
    case "rejected":
    case "withdrawn":
    case "superseded":
      return { words: card.state };
  }
}

function readiness(readiness: Readiness): Standing {
  switch (readiness.kind) {
    case "ended":
      return { words: "ended", tone: "warn" };
    case "unstyled":
      return { words: "not ready", tone: "info" };
    case "refused":
    case "blocked":
      return { words: readiness.kind, tone: "bad" };
    case "check_failed":
      return { words: "check failed", tone: "bad" };
    case "granted":
      return { words: "under a grant", tone: "info" };
    case "checking":
      return { words: "checks running", tone: "info" };
    case "to_confirm":
      return { words: `${readiness.findings} to confirm`, tone: "warn" };
    case "attention":
      return { words: "look first", tone: "warn" };
    case "ready":
      return { words: "ready", tone: "good" };
  }
}
