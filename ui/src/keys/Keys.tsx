import { caps, type Chord } from "./chord";

/** A chord, drawn as its keys. */
export function Keys({ chord }: { chord: Chord }) {
  return (
    <span className="keys">
      {caps(chord).map((cap) => (
        <kbd key={cap}>{cap}</kbd>
      ))}
    </span>
  );
}
