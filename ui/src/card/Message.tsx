import type { Card } from "../backend";
import { Markdown } from "../components/Markdown";
import { Text } from "../components/Text";
import { RewordButton } from "../feedback/RewordButton";
import { RemedyButton } from "./RemedyButton";
import { Section } from "./Section";
import type { RemedyAction } from "./useRemedy";

/** The whole message, and what was said of this version alone. */
export function Message({ card, remedyAction }: { card: Card; remedyAction: RemedyAction }) {
  // A note that cannot be adopted may be a commit message that the owner has reworded.
  const noteLabel = card.remedies.includes("adopt_note")
    ? "The agent's note on this version"
    : "Note on this version";
  return (
    <Section title="Message" place="message" actions={<RewordButton card={card} />}>
      <div className="message">
        <strong>
          <Text>{card.title}</Text>
        </strong>
        {card.body && <Markdown>{card.body}</Markdown>}
      </div>
      {card.version_note !== null && (
        <div className="version-note">
          <p className="note">
            <span className="muted">{noteLabel}: </span>
            <Text>{card.version_note}</Text>
          </p>
          <RemedyButton card={card} remedy="adopt_note" remedyAction={remedyAction} variant="link" />
        </div>
      )}
    </Section>
  );
}
