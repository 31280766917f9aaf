import { keyLabels, type Chord } from "./chord";

/** A chord, drawn as its keys. */
export function KeyCaps({ chord }: { chord: Chord }) {
  return (
    <span className="keys">
      {keyLabels(chord).map((label) => (
        <kbd key={label}>{label}</kbd>
      ))}
    </span>
  );
}
