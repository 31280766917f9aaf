import type { Card } from "../backend";
import { focusableWhenScrollable } from "../components/focusableWhenScrollable";
import { Text } from "../components/Text";
import { RemedyButton } from "./RemedyButton";
import type { RemedyAction } from "./useRemedy";

/** Shows what was said of this version alone, under the title that stays. */
export function VersionNote({ card, remedyAction }: { card: Card; remedyAction: RemedyAction }) {
  if (card.version_note === null) return null;
  // A note that cannot be adopted may be a commit message that the owner has reworded.
  const label = card.remedies.includes("adopt_note")
    ? "The agent's note on this version"
    : "Note on this version";
  return (
    <div className="version-note">
      <p className="note" ref={focusableWhenScrollable}>
        <span className="muted">{label}: </span>
        <Text>{card.version_note}</Text>
      </p>
      <RemedyButton card={card} remedy="adopt_note" remedyAction={remedyAction} variant="link" />
    </div>
  );
}
