import { Fragment } from "react";
import type { Card, ReceiptKind } from "../backend";
import { Text } from "../components/Text";
import { WebLink } from "../components/WebLink";
import { formatDuration } from "../format";
import { Section } from "./Section";
import { EFFECT_WORDING } from "./wording";

/** The record of what a card's approval did. */
export function Receipts({ card }: { card: Card }) {
  const { receipts, compare_url, duration_ms } = card;
  if (!receipts.length) return null;
  const labels: Record<ReceiptKind, string> = {
    grant: "Grant",
    waiver: "Waived",
    commit: "Commit",
    branch: "Branch",
    push: EFFECT_WORDING[card.effect].verb,
    pull_request: "Pull request",
    reply: "Reply",
  };
  return (
    <Section
      title="Receipts"
      place="receipts"
      actions={compare_url && <WebLink url={compare_url}>Compare with the target</WebLink>}
    >
      <dl className="terms receipts" aria-label="Receipts">
        {receipts.map(({ kind, seq, detail }) => (
          <Fragment key={`${kind} ${seq} ${detail}`}>
            <dt>{labels[kind]}</dt>
            <dd className={kind === "grant" || kind === "waiver" ? undefined : "mono"}>
              <Text>{detail}</Text>
            </dd>
          </Fragment>
        ))}
        {duration_ms !== null && (
          <>
            <dt>Took</dt>
            <dd>{formatDuration(duration_ms)}</dd>
          </>
        )}
      </dl>
    </Section>
  );
}
