import type { Card, Effect, Finding } from "../backend";

/** A native publication and an import reach no remote, so their cards speak of no push. */
export const EFFECT_WORDING = {
  provider_publication: { verb: "Push", progressive: "Pushing", past: "pushed", counterpart: "the remote" },
  native_publication: { verb: "Write", progressive: "Writing", past: "written", counterpart: "your clone" },
  delivery: { verb: "Push", progressive: "Delivering", past: "pushed", counterpart: "the remotes" },
  import: { verb: "Add", progressive: "Adding", past: "added", counterpart: "the change set" },
  reply: { verb: "Post", progressive: "Posting", past: "posted", counterpart: "the provider" },
} satisfies Record<Effect, Record<string, string>>;

/** Only such a card is its change set's own. An import, a reply or a delivery stands beside that. */
export const isPublication = ({ effect }: Pick<Card, "effect">) =>
  effect === "provider_publication" || effect === "native_publication";

export const cardNoun = (card: Card) => (isPublication(card) ? "version" : card.effect);

/** Where a finding is. With no path, its line is one of the message. */
export function findingLocation({ path, line }: Finding): string {
  const file = path || "message";
  return line === null ? file : `${file}:${line}`;
}
