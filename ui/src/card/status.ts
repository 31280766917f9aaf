// What a card's status line says, most urgent first, and where each part of it leads.

import type { Card, ProposalId } from "../backend";
import type { Tone } from "../components/Notice";
import { formatCount } from "../format";
import { runStateLabel } from "../runs/RunPanel";
import { countUnconfirmed } from "./approval";
import { EFFECT_WORDING, hasSetback } from "./wording";

/** A section of the Overview, or the Pull request tab. */
export type Place =
  | "top"
  | "findings"
  | "checks"
  | "runs"
  | "reply"
  | "message"
  | "edits"
  | "left_out"
  | "conditions"
  | "destination"
  | "receipts"
  | "pull_request";

export type Status = {
  tone: Tone;
  text: string;
  place?: Place;
  /** The repository of a delivery that it is about. */
  part?: ProposalId;
};

const TONE_ORDER: Tone[] = ["bad", "warn", "good", "info"];

export const byUrgency = (statuses: Status[]) =>
  TONE_ORDER.flatMap((wanted) => statuses.filter(({ tone }) => tone === wanted));

const present = (...statuses: (Status | false | null | undefined)[]) => statuses.filter((status) => !!status);

/** Returns what holds a waiting card's push, or should be read before it. */
export function concerns(card: Card, confirmed: string[]): Status[] {
  const { remedies, gates } = card;
  if (card.change_set_state !== "open") {
    return [{ tone: "warn", text: `This change set was ${card.change_set_state}`, place: "top" }];
  }
  const blocking = card.findings.filter(({ level }) => level === "block").length;
  const unconfirmed = countUnconfirmed(card, confirmed);
  const branchMoved = remedies.includes("take_in_their_commits");
  const mustFollow = remedies.includes("follow_parent");
  const gate = (name: string, place: Place, states = ["failed", "attention"]): Status | undefined => {
    const found = gates.find((each) => each.name === name && states.includes(each.state));
    return found && { tone: found.state === "failed" ? "bad" : "warn", text: found.text, place };
  };
  return present(
    blocking > 0 && {
      tone: "bad",
      text: `Blocked by ${formatCount(blocking, "finding")}`,
      place: "findings",
    },
    gate("checks", "checks", ["failed"]),
    unconfirmed > 0 && {
      tone: "warn",
      text: `${formatCount(unconfirmed, "finding")} to confirm`,
      place: "findings",
    },
    gate("permission", card.broken_rules.length ? "top" : "conditions"),
    branchMoved
      ? { tone: "warn", text: "Somebody else has changed this branch", place: "top" }
      : gate("target", mustFollow ? "destination" : "conditions"),
    remedies.includes("restyle") && { tone: "warn", text: "The commit is not ready yet", place: "top" },
  );
}

/** Says that a card with no concern can be pushed, or else what it still waits for. */
export function readiness(card: Card, blocker: string | null): Status {
  const { verb, past } = EFFECT_WORDING[card.effect];
  if (card.grant?.obstacle === null) {
    return { tone: "info", text: `Will be ${past} once its checks pass`, place: "top" };
  }
  if (blocker) return { tone: "info", text: blocker };
  const where = card.effect === "native_publication" ? " to your clone" : "";
  return card.gates.some(({ state }) => state === "waiting")
    ? { tone: "info", text: "Waiting for the checks", place: "checks" }
    : { tone: "good", text: `Ready to ${verb.toLowerCase()}${where}` };
}

/** Reports that the owner's last action failed, or that the last push was refused. */
export function failure(card: Card, error: { message: string } | null): Status | null {
  const why = error ?? card.last_refusal;
  return why && { tone: "bad", text: why.message, place: "top" };
}

type Review = { confirmed: string[]; blocker: string | null; error: { message: string } | null };

export function cardStatuses(card: Card, { confirmed, blocker, error }: Review): Status[] {
  const latestRun = card.runs[0];
  const run: Status | false = !!latestRun &&
    latestRun.state !== "succeeded" && {
      tone: latestRun.failure && latestRun.state !== "stopped" ? "warn" : "info",
      text: runStateLabel(latestRun),
      place: "runs",
    };
  if (card.state === "published") return [...publishedStatuses(card, error), ...present(run)];
  if (card.state !== "pending") return present(decisionStatus(card), run);

  if (card.part_of)
    return [{ tone: "info", text: "Part of a task, which is delivered as a whole", place: "top" }];

  const urgent = byUrgency([...present(failure(card, error)), ...concerns(card, confirmed)]);
  // A refusal often says the same as the condition that was not met.
  const distinct = urgent.filter(
    ({ text }, index) => urgent.findIndex((other) => other.text === text) === index,
  );
  return present(
    ...(distinct.length ? distinct : [readiness(card, blocker)]),
    run,
    card.reply !== null &&
      card.effect !== "reply" && { tone: "info", text: "A reply is posted with it", place: "reply" },
    card.owner_edits.length > 0 && {
      tone: "info",
      text: `${formatCount(card.owner_edits.length, "edit")} by you`,
      place: "edits",
    },
    card.left_out.length > 0 && {
      tone: "info",
      text: describeLeftOut(card),
      place: "left_out",
    },
    messageStatus(card),
  );
}

/** Quotes the start of what the agent wrote besides the title, which is otherwise only on the Overview. */
function messageStatus({ version_note, body }: Card): Status | null {
  const [label, words] = version_note === null ? ["Message", body] : ["Note", version_note];
  const firstLine = words.split("\n").find((line) => line.trim() && !line.startsWith("#"));
  return firstLine ? { tone: "info", text: `${label}: ${firstLine.slice(0, 200)}`, place: "message" } : null;
}

function publishedStatuses(card: Card, error: Review["error"]): Status[] {
  const open = card.change_set_state === "open";
  const why = open && !card.with_agent ? (error ?? card.last_refusal) : null;
  const verb = card.effect === "reply" ? "Posted" : "Published";
  const ending = open ? "" : `, and since ${card.change_set_state}`;
  return present(
    card.setbacks.length > 0 && {
      tone: hasSetback(card, "ci_failed") ? "bad" : "warn",
      text: card.setbacks.map(({ text }) => text).join(". "),
      place: "pull_request",
    },
    why && { tone: "warn", text: why.message, place: "top" },
    card.with_agent && { tone: "info", text: "With the agent", place: "top" },
    { tone: "good", text: `${verb} to ${card.destination}${ending}`, place: "receipts" },
    card.catch_up && { tone: "info", text: "Your checkout can catch up", place: "top" },
  );
}

/** Says what has become of a card that neither waits nor is published. */
export function decisionStatus(card: Card): Status | null {
  const { progressive, verb } = EFFECT_WORDING[card.effect];
  switch (card.state) {
    case "publishing":
      return { tone: "info", text: `${progressive}…` };
    case "uncertain":
      return { tone: "warn", text: `The ${verb.toLowerCase()} got no answer`, place: "top" };
    case "pushed":
      return { tone: "warn", text: "Branch pushed, with no pull request yet", place: "top" };
    case "applied":
      return { tone: "good", text: "Added to the change set", place: "top" };
    case "changes_requested":
      return { tone: "info", text: "With the agent", place: "top" };
    case "rejected":
      return {
        tone: "info",
        text: card.change_set_state === "abandoned" ? "Ended" : "Rejected",
        place: "top",
      };
    case "withdrawn":
      return { tone: "info", text: "Withdrawn", place: "top" };
    case "superseded":
      return { tone: "info", text: "Replaced by a newer version" };
    case "pending":
    case "published":
      return null;
  }
}

function describeLeftOut({ left_out, files }: Card): string {
  const count = formatCount(left_out.length, "file");
  return files.some(({ path }) => left_out.includes(path))
    ? `Lines of ${count} left out`
    : `${count} left out`;
}
