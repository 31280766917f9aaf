import { Notice } from "../components/Notice";
import { Text } from "../components/Text";

/** Says that the owner rejected a delivery or sent it back, with the note that went to the agent. */
export function TurnedDownNotice({ title, note }: { title: string; note: string | null }) {
  return (
    <Notice tone="warn" title={title}>
      {note && (
        <p className="note">
          <Text>{note}</Text>
        </p>
      )}
    </Notice>
  );
}
