import type { Lines } from "../backend";

export function lineWords({ side, start, end }: Lines): string {
  const lines = start === end ? `line ${start}` : `lines ${start}–${end}`;
  return side === "old" ? `old ${lines}` : lines;
}
