import { useState } from "react";
import { Select } from "../components/Form";
import { useShortcut } from "../keys/useShortcut";

type Props = { version: number; since: number | null; onSince: (since: number | null) => void };

/** Switches the diff between the whole change and what changed since an earlier version. */
export function SincePicker({ version, since, onSince }: Props) {
  const [lastSince, setLastSince] = useState(since ?? version - 1);
  if (since !== null && since !== lastSince) setLastSince(since);
  useShortcut({ keys: "d", label: "All changes, or since an earlier version", group: "Diff" }, () =>
    onSince(since === null ? lastSince : null),
  );
  const earlier = Array.from({ length: version - 1 }, (_, index) => version - 1 - index);
  return (
    <div className="segments" role="group" aria-label="Comparison">
      <button aria-pressed={since === null} onClick={() => onSince(null)}>
        All changes
      </button>
      {since !== null && earlier.length > 1 ? (
        <Select
          label="Earlier version"
          value={String(since)}
          options={earlier.map((number) => [String(number), `Since version ${number}`])}
          onChange={(number) => onSince(Number(number))}
        />
      ) : (
        <button aria-pressed={since !== null} onClick={() => onSince(lastSince)}>
          Since version {lastSince}
        </button>
      )}
    </div>
  );
}
