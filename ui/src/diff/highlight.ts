// Combines the three kinds of highlighting in a row: changed words, syntax colours and search matches.

import type { Span } from "../backend";
import type { Token } from "./colour/useSyntaxTokens";

export type Segment = Span & { colour: string | null; matched: boolean };

/** Splits a row's text into segments, within each of which the highlighting is the same. */
export function highlightRow(spans: Span[], tokens: Token[], query: string): Segment[] {
  const text = spans.map((span) => span.text).join("");
  const boundaries = matchBoundaries(text, query);

  const segments: Segment[] = [];
  let offset = 0;
  let tokenIndex = 0;
  let boundaryIndex = 0;
  for (const span of spans) {
    const spanEnd = offset + span.text.length;
    while (offset < spanEnd) {
      while ((tokens[tokenIndex]?.end ?? Infinity) <= offset) tokenIndex++;
      while ((boundaries[boundaryIndex] ?? Infinity) <= offset) boundaryIndex++;
      const end = Math.min(spanEnd, tokens[tokenIndex]?.end ?? spanEnd, boundaries[boundaryIndex] ?? spanEnd);
      // The text always comes from the row, so tokens made from other text cannot change what is shown.
      segments.push({
        text: text.slice(offset, end),
        changed: span.changed,
        colour: tokens[tokenIndex]?.colour ?? null,
        // If the next boundary is a match's end, this segment is inside that match.
        matched: boundaryIndex % 2 === 1,
      });
      offset = end;
    }
  }
  return segments;
}

/** Returns the start and end offset of each case-insensitive match, as one flat list. */
function matchBoundaries(text: string, query: string): number[] {
  if (!query) return [];
  const escaped = query.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&");
  const matches = [...text.matchAll(new RegExp(escaped, "giu"))];
  return matches.flatMap((match) => [match.index, match.index + match[0].length]);
}
