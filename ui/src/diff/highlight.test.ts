import { expect, test } from "vitest";
import { highlightRow } from "./highlight";

const SPANS = [
  { text: "let 𝒳 = ", changed: false },
  { text: "Key.new()", changed: true },
];

test("changed words, colours and matches are laid over one another", () => {
  const segments = highlightRow(SPANS, [{ end: 3, colour: "keyword" }], "= key.");
  expect(segments.map(({ text, changed, colour, matched }) => [text, changed, colour, matched])).toEqual([
    ["let", false, "keyword", false],
    [" 𝒳 ", false, null, false],
    ["= ", false, null, true],
    ["Key.", true, null, true],
    ["new()", true, null, false],
  ]);
});

test("colours that were made from another text change no character", () => {
  const tokens = [0, 2, 2, 500].map((end) => ({ end, colour: "string" }));
  expect(
    highlightRow(SPANS, tokens, "(")
      .map(({ text }) => text)
      .join(""),
  ).toBe("let 𝒳 = Key.new()");
});
