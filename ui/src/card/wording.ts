import type { Card, Effect, Finding, SetbackKind } from "../backend";

/**
 * The words for what approving each kind of card does. Cards that push nothing must not say "push".
 * `counterpart` is what Countersign keeps asking while the result is uncertain.
 */
export const EFFECT_WORDING = {
  provider_publication: { verb: "Push", progressive: "Pushing", past: "pushed", counterpart: "the remote" },
  native_publication: { verb: "Write", progressive: "Writing", past: "written", counterpart: "your clone" },
  delivery: { verb: "Push", progressive: "Delivering", past: "pushed", counterpart: "the remotes" },
  import: { verb: "Add", progressive: "Adding", past: "added", counterpart: "the change set" },
  reply: { verb: "Post", progressive: "Posting", past: "posted", counterpart: "the provider" },
} satisfies Record<Effect, Record<string, string>>;

/** Whether the card publishes a version of its change set, as opposed to an import, a reply or a delivery. */
export const isPublication = ({ effect }: Pick<Card, "effect">) =>
  effect === "provider_publication" || effect === "native_publication";

/** What messages call the card's subject: "version", "import", "reply" or "delivery". */
export const cardNoun = (card: Card) => (isPublication(card) ? "version" : card.effect);

/** Names what the card's diff is against: the change set below it, or else its target. */
export const baseName = ({ parent, target }: Card) => parent?.label ?? target;

/** Formats a finding's location as `path:line`. A finding with no path is in the commit message. */
export function findingLocation({ path, line }: Finding): string {
  const file = path || "message";
  return line === null ? file : `${file}:${line}`;
}

export const describeAuthor = ({ author, signed }: Card) => `${author}, ${signed ? "signed" : "not signed"}`;

export const hasSetback = ({ setbacks }: Card, wanted: SetbackKind) =>
  setbacks.some(({ kind }) => kind === wanted);

/** Whether something has come up that the agent can be told of as it is. A conflict is first met by an update. */
export const hasSetbackForAgent = (card: Card) =>
  hasSetback(card, "ci_failed") || hasSetback(card, "changes_requested");

/** Whether the owner proposed the card themselves. No agent can have this name. */
export const isOwners = ({ agent }: Pick<Card, "agent">) => agent === "(owner)";
