import type { Card } from "../backend";
import { Counts } from "../components/Counts";
import { scrolling } from "../components/scrolling";
import { Text } from "../components/Text";
import { Listening } from "../feedback/Listening";
import { Reword } from "../feedback/Reword";
import { count, shortOid } from "../words";
import { Disclosures } from "./Disclosures";
import { publishes } from "./wording";

export function Heading({ card }: { card: Card }) {
  const { checkout, summary } = card;
  return (
    <>
      <div className="message">
        <h1 ref={scrolling}>
          <Text>{card.title}</Text>
        </h1>
        {card.body && (
          <p ref={scrolling}>
            <Text>{card.body}</Text>
          </p>
        )}
        <Reword card={card} />
      </div>
      <Disclosures card={card}>
        {!publishes(card) ? (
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
          <Text>
            {[
              card.agent,
              card.effect === "reply"
                ? `on ${shortOid(card.composition_oid)}`
                : checkout
                  ? `checkout ${checkout.name}`
                  : "imported",
              count(summary.files, "file"),
            ].join(" · ")}
          </Text>
        </span>
        <Counts {...summary} />
        {card.state === "pending" && card.effect !== "reply" && <Listening card={card} />}
      </Disclosures>
    </>
  );
}
