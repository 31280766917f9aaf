/**
 * A key combination: any of `Mod+`, `Alt+` and `Shift+`, then a key as `KeyboardEvent.key` names it.
 * Examples are "j", "Shift+J", "?", "Space" and "Mod+Enter". Mod is ⌘ on macOS and Ctrl elsewhere.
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

/** Whether a key press matches a chord. */
export function isPressed(chord: Chord, press: KeyPress, isMac = IS_MAC): boolean {
  const parts = partsOf(chord);
  const key = parts.at(-1) ?? "";
  // Ignore Shift and Alt for symbols and digits, because the keyboard layout decides whether they are
  // needed.
  const isSymbol = /^[^a-z]$/i.test(key);
  const keyMatches = key.toLowerCase() === keyName(press).toLowerCase();
  // On a Mac, Ctrl with a letter edits text.
  const [mod, other] = isMac ? [press.metaKey, press.ctrlKey] : [press.ctrlKey, press.metaKey];
  const modMatches = parts.includes("Mod") === mod && !other;
  const shiftMatches = parts.includes("Shift") === press.shiftKey;
  const altMatches = parts.includes("Alt") === press.altKey;
  return keyMatches && modMatches && (isSymbol || (shiftMatches && altMatches));
}

/**
 * Returns the pressed key's name as a chord spells it. A non-Latin letter maps to the US layout's letter in
 * the same position.
 */
function keyName({ key, code }: KeyPress): string {
  if (key === " ") return "Space";
  return /^(?!\p{Script=Latin})\p{L}$/u.test(key) ? code.replace(/^Key/, "") : key;
}

/** Returns the label of each key in a chord, as printed on this platform's keyboard. */
export const keyLabels = (chord: Chord) =>
  partsOf(chord).map((part) => KEY_LABELS[part] ?? (part.length === 1 ? part.toUpperCase() : part));

/** Formats a chord for the `aria-keyshortcuts` attribute. */
export const ariaShortcut = (chord: Chord) => chord.replace("Mod", IS_MAC ? "Meta" : "Control");
