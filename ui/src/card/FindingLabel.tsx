import { Ban, Info } from "lucide-react";
import type { Finding } from "../backend";
import { Text } from "../components/Text";
import type { Ticks } from "./findingList";
import { findingLocation } from "./wording";

/** A finding's place and sentence, after its checkbox or the icon of its level. */
export function FindingLabel({ finding, ticks }: { finding: Finding; ticks: Ticks }) {
  const { id, level, path, message } = finding;
  const words = (
    <span>
      {path && (
        <code>
          <Text>{findingLocation(finding)}</Text>
        </code>
      )}{" "}
      <Text>{message}</Text>
    </span>
  );
  if (level !== "confirm") {
    return (
      <div className="finding" title={message}>
        {level === "block" ? <Ban role="img" aria-hidden={false} aria-label="Blocks the push" /> : <Info />}
        {words}
      </div>
    );
  }
  return (
    <label className="finding" title={message}>
      <input
        type="checkbox"
        checked={ticks.confirmed.includes(id)}
        disabled={!ticks.set}
        onChange={({ target }) => ticks.set?.(id, target.checked)}
      />
      {words}
    </label>
  );
}
