import type { Lines } from "../backend";

export function formatLineRange({ side, start, end }: Lines): string {
  const lines = start === end ? `line ${start}` : `lines ${start}–${end}`;
  return side === "old" ? `old ${lines}` : lines;
}
