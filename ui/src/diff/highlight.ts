// Lays changed words, syntax colours and search matches over a row's text.

import type { Span } from "../backend";
import type { Token } from "./colour/useSyntaxTokens";

export type Segment = Span & { colour: string | null; matched: boolean };

export function highlightRow(spans: Span[], tokens: Token[], query: string): Segment[] {
  const text = spans.map((span) => span.text).join("");
  const pattern = query && new RegExp(query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"), "giu");
  const matches = pattern
    ? [...text.matchAll(pattern)].flatMap(({ index, 0: { length } }) => [index, index + length])
    : [];

  const segments: Segment[] = [];
  let [at, token, match] = [0, 0, 0];
  for (const { text: part, changed } of spans) {
    for (const until = at + part.length; at < until;) {
      while ((tokens[token]?.end ?? Infinity) <= at) token++;
      while ((matches[match] ?? Infinity) <= at) match++;
      const to = Math.min(until, tokens[token]?.end ?? until, matches[match] ?? until);
      // Only the row's own text is ever drawn, whatever the colours were made from.
      segments.push({
        text: text.slice(at, to),
        changed,
        colour: tokens[token]?.colour ?? null,
        matched: match % 2 === 1,
      });
      at = to;
    }
  }
  return segments;
}
