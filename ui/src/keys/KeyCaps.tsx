import { keyLabels, type Chord } from "./chord";

/** Draws a chord as a row of key caps. */
export function KeyCaps({ chord }: { chord: Chord }) {
  return (
    <span className="keys">
      {keyLabels(chord).map((label) => (
        <kbd key={label}>{label}</kbd>
      ))}
    </span>
  );
}
