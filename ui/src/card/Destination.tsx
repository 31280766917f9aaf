import type { Card } from "../backend";
import { Text } from "../components/Text";
import { shortOid } from "../format";
import { RemedyButton } from "./RemedyButton";
import { RenameBranchButton } from "./RenameBranchButton";
import { Section } from "./Section";
import type { RemedyAction } from "./useRemedy";
import { describeAuthor, isPublication } from "./wording";

/** Says in full which commit goes where, with the buttons that change that. */
export function Destination({ card, remedyAction }: { card: Card; remedyAction: RemedyAction }) {
  // Once it is published, the receipts say the same.
  if (!isPublication(card) || (card.state === "published" && !card.parent)) return null;
  const { parent, checkout } = card;
  const link = { card, remedyAction, variant: "link" } as const;
  const visibility = card.private === null ? "" : card.private ? " (private)" : " (public)";
  return (
    <Section title="Where it goes" place="destination">
      <dl className="terms" aria-label="Where it goes">
        <dt>Repository</dt>
        <dd>
          <Text>{card.destination + visibility}</Text>
        </dd>
        <dt>Branch</dt>
        <dd>
          <code>{card.branch}</code> <RenameBranchButton card={card} />
        </dd>
        <dt>Target</dt>
        <dd>
          <Text>{card.upstream ? `${card.target} of ${card.upstream}` : card.target}</Text>
        </dd>
        {parent && (
          <>
            <dt>Builds on</dt>
            <dd>
              <Text>{parent.label}</Text> <RemedyButton {...link} remedy="follow_parent" />{" "}
              <RemedyButton {...link} remedy="unstack" />
            </dd>
          </>
        )}
        <dt>Commit</dt>
        <dd>
          <code title={card.composition_oid}>{shortOid(card.composition_oid)}</code>{" "}
          <Text>{`by ${describeAuthor(card)}`}</Text>
        </dd>
        {checkout && (
          <>
            <dt>From checkout</dt>
            <dd>
              <Text>{checkout.name}</Text>
            </dd>
          </>
        )}
      </dl>
    </Section>
  );
}
