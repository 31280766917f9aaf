/**
 * What draws nothing, reorders its neighbours, or passes for a plain space. Line feeds, tabs, the
 * ideographic space and the selector that makes the character before it an emoji are ordinary.
 */
const HIDDEN =
  /((?![\n\t \u3000]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u{10ff80}-\u{10ffff}])/u;

/** A byte that is not UTF-8 arrives as this code point plus its value. */
const INVALID_BYTE_BASE = 0x10ff00;
const INVALID_BYTE = /[\u{10ff80}-\u{10ffff}]/gu;

const HIDDEN_IN_A_LINE = new RegExp(`([\\n\\t]|${HIDDEN.source.slice(1)}`, "u");

/** `character` is the hidden one that the text stands for. */
export type TextPiece = { text: string; character?: string };

/** Cuts text into pieces, each hidden character replaced by its code point, and each stray byte by its escape. */
export function revealHidden(text: string, oneLine = false): TextPiece[] {
  return text
    .split(oneLine ? HIDDEN_IN_A_LINE : HIDDEN)
    .map((part, index) =>
      index % 2
        ? { text: isInvalidByte(part) ? escapeInvalidBytes(part) : formatCodePoint(part), character: part }
        : { text: part },
    )
    .filter((piece) => piece.text);
}

export function isInvalidByte(character: string): boolean {
  return (character.codePointAt(0) ?? 0) >= INVALID_BYTE_BASE + 0x80;
}

/** Writes each byte that is not UTF-8 as an escape such as `\xFC`. */
export function escapeInvalidBytes(text: string): string {
  return text.replace(
    INVALID_BYTE,
    (byte) => `\\x${((byte.codePointAt(0) ?? 0) - INVALID_BYTE_BASE).toString(16).toUpperCase()}`,
  );
}

function formatCodePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
