import type { Card } from "../backend";
import { DiffStat } from "../components/DiffStat";
import { focusableWhenScrollable } from "../components/focusableWhenScrollable";
import { Text } from "../components/Text";
import { ListeningIndicator } from "../feedback/ListeningIndicator";
import { RewordButton } from "../feedback/RewordButton";
import { formatCount, shortOid } from "../format";
import { Disclosures } from "./Disclosures";
import { isPublication } from "./wording";

/** The top of a card: its commit message, its version and origin, and the expandable panels. */
export function CardHeading({ card }: { card: Card }) {
  const { summary } = card;
  return (
    <>
      <div className="message">
        <h1 ref={focusableWhenScrollable}>
          <Text>{card.title}</Text>
        </h1>
        {card.body && (
          <p ref={focusableWhenScrollable}>
            <Text>{card.body}</Text>
          </p>
        )}
        <RewordButton card={card} />
      </div>
      <Disclosures card={card}>
        {!isPublication(card) ? (
          <span className="chip">{card.effect === "reply" ? "Reply" : "Import"}</span>
        ) : (
          <>
            <span className="chip">
              Version <strong>{card.version}</strong>
            </span>
            <code className="chip" title={card.composition_oid}>
              {shortOid(card.composition_oid)}
            </code>
          </>
        )}
        <span className="muted">
          <Text>{[card.agent, describeOrigin(card), formatCount(summary.files, "file")].join(" · ")}</Text>
        </span>
        <DiffStat {...summary} />
        {card.state === "pending" && card.effect !== "reply" && <ListeningIndicator card={card} />}
      </Disclosures>
    </>
  );
}

function describeOrigin(card: Card): string {
  if (card.effect === "reply") return `on ${shortOid(card.composition_oid)}`;
  return card.checkout ? `checkout ${card.checkout.name}` : "imported";
}
