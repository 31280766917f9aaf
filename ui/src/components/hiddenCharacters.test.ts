import { expect, test } from "vitest";
import { revealHidden } from "./hiddenCharacters";

const shown = (text: string, oneLine = false) =>
  revealHidden(text, oneLine)
    .map((piece) => (piece.character ? `[${piece.text}]` : piece.text))
    .join("");

test("direction controls, invisible characters and false spaces are spelled out", () => {
  expect(shown("a\u202eb\u200b\u200bc")).toBe("a[U+202E]b[U+200B][U+200B]c");
  expect(shown("\ufeff\u001b\r\u00a0\u2028")).toBe("[U+FEFF][U+001B][U+000D][U+00A0][U+2028]");
  expect(shown("\u3164\u{e0041}a\ufe0f")).toBe("[U+3164][U+E0041]a[U+FE0F]");
});

test("a byte that is not UTF-8 is marked, and an escape that the file spells out is not", () => {
  expect(shown("f\u{10fffc}r \u{10ff80} \\xFC")).toBe("f[\\xFC]r [\\x80] \\xFC");
});

test("ordinary text in any script is left alone", () => {
  const text = "\tnaïve 日本\u3000語 שלום ❤\ufe0f\n<b>";
  expect(revealHidden(text)).toEqual([{ text }]);
});

test("a name cannot pass for two lines", () => {
  expect(shown("a\nb\tc\u202e d", true)).toBe("a[U+000A]b[U+0009]c[U+202E] d");
});
