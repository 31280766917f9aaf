/**
 * Matches a character that is invisible, reorders its neighbours, or looks like a plain space. Line feeds,
 * tabs, the ideographic space and the variation selector after an emoji are allowed.
 */
const HIDDEN =
  /((?![\n\t \u3000]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u{10ff80}-\u{10ffff}])/u;

/** The backend sends a byte that is not valid UTF-8 as this code point plus the byte's value. */
const INVALID_BYTE_BASE = 0x10ff00;
const INVALID_BYTE = /[\u{10ff80}-\u{10ffff}]/gu;

/** Like `HIDDEN`, but also matches line feeds and tabs. */
const HIDDEN_IN_A_LINE = new RegExp(`([\\n\\t]|${HIDDEN.source.slice(1)}`, "u");

/**
 * A piece of text to render. If `character` is set, `text` is the visible stand-in for that hidden
 * character.
 */
export type TextPiece = { text: string; character?: string };

/**
 * Splits text into pieces, replacing each hidden character with its code point and each invalid byte with
 * its escape.
 */
export function revealHidden(text: string, oneLine = false): TextPiece[] {
  const parts = text.split(oneLine ? HIDDEN_IN_A_LINE : HIDDEN);
  const pieces = parts.map((part, index): TextPiece => {
    // The pattern has one capture group, so the matches are at the odd indexes.
    if (index % 2 === 0) return { text: part };
    const standIn = isInvalidByte(part) ? escapeInvalidBytes(part) : formatCodePoint(part);
    return { text: standIn, character: part };
  });
  return pieces.filter((piece) => piece.text);
}

export function isInvalidByte(character: string): boolean {
  return (character.codePointAt(0) ?? 0) >= INVALID_BYTE_BASE + 0x80;
}

/** Writes each byte that is not UTF-8 as an escape such as `\xFC`. */
export function escapeInvalidBytes(text: string): string {
  return text.replace(INVALID_BYTE, (character) => {
    const byte = (character.codePointAt(0) ?? 0) - INVALID_BYTE_BASE;
    return `\\x${byte.toString(16).toUpperCase()}`;
  });
}

function formatCodePoint(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}
