/**
 * A key as `KeyboardEvent.key` names it, after any of `Mod+`, `Alt+` and `Shift+`: "j", "Shift+J", "?",
 * "Space", "Mod+Enter". Mod is ⌘ on macOS and Ctrl elsewhere.
 */
export type Chord = string;

export type KeyPress = Pick<KeyboardEvent, "key" | "code" | "ctrlKey" | "metaKey" | "altKey" | "shiftKey">;

const IS_MAC = typeof navigator !== "undefined" && navigator.userAgent.includes("Mac");

const KEY_LABELS: Record<string, string> = {
  Mod: IS_MAC ? "⌘" : "Ctrl",
  Alt: IS_MAC ? "⌥" : "Alt",
  Escape: "Esc",
  ArrowUp: "↑",
  ArrowDown: "↓",
  ArrowLeft: "←",
  ArrowRight: "→",
};

const partsOf = (chord: Chord) => chord.split(/\b\+/);

export function isPressed(chord: Chord, press: KeyPress): boolean {
  const parts = partsOf(chord);
  const key = parts.at(-1) ?? "";
  // Which of Shift and Alt it takes to type a symbol or a digit depends on the layout.
  const isSymbol = /^[^a-z]$/i.test(key);
  const keyMatches = key.toLowerCase() === keyName(press).toLowerCase();
  const modMatches = parts.includes("Mod") === (press.ctrlKey || press.metaKey);
  const shiftMatches = parts.includes("Shift") === press.shiftKey;
  const altMatches = parts.includes("Alt") === press.altKey;
  return keyMatches && modMatches && (isSymbol || (shiftMatches && altMatches));
}

/** A layout with no Latin letters has them where the US layout does. */
function keyName({ key, code }: KeyPress): string {
  if (key === " ") return "Space";
  return /^(?!\p{Script=Latin})\p{L}$/u.test(key) ? code.replace(/^Key/, "") : key;
}

/** What is printed on each of a chord's keys. */
export const keyLabels = (chord: Chord) =>
  partsOf(chord).map((part) => KEY_LABELS[part] ?? (part.length === 1 ? part.toUpperCase() : part));

/** For `aria-keyshortcuts`. */
export const ariaShortcut = (chord: Chord) => chord.replace("Mod", IS_MAC ? "Meta" : "Control");
