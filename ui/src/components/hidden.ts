/**
 * What draws nothing, reorders its neighbours, or passes for a plain space. Line feeds, tabs, the
 * ideographic space and the selector that makes the character before it an emoji are ordinary.
 */
const HIDDEN =
  /((?![\n\t \u3000]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u{10ff80}-\u{10ffff}])/u;

/** A byte that is not UTF-8 arrives as this code point plus its value. */
const STAND_INS = 0x10ff00;
const BYTE = /[\u{10ff80}-\u{10ffff}]/gu;

const HIDDEN_IN_A_LINE = new RegExp(`([\\n\\t]|${HIDDEN.source.slice(1)}`, "u");

/** `character` is the hidden one that the text stands for. */
export type Piece = { text: string; character?: string };

/** Cuts text into pieces, each hidden character replaced by its code point, and each stray byte by its escape. */
export function reveal(text: string, oneLine = false): Piece[] {
  return text
    .split(oneLine ? HIDDEN_IN_A_LINE : HIDDEN)
    .map((part, index) =>
      index % 2
        ? { text: isByte(part) ? withEscapes(part) : codePoint(part), character: part }
        : { text: part },
    )
    .filter((piece) => piece.text);
}

export function isByte(character: string): boolean {
  return (character.codePointAt(0) ?? 0) >= STAND_INS + 0x80;
}

/** Writes each byte that is not UTF-8 as an escape such as `\xFC`. */
export function withEscapes(text: string): string {
  return text.replace(
    BYTE,
    (byte) => `\\x${((byte.codePointAt(0) ?? 0) - STAND_INS).toString(16).toUpperCase()}`,
  );
}

function codePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
