// Between a file's rows and its lines. Rows count from 0 through both sides, the removed before the added.

import type { Run, Side } from "../backend";

/** The first row, and the one after the last. */
export type RowRange = [from: number, to: number];

/** The unchanged rows that are shown beside a change. */
export const CONTEXT_ROWS = 3;
/** A gap of this many rows would take nearly as much room as they do. */
const MAX_UNHIDDEN_GAP = 3;
/** How many rows of a file are shown at a time. A web view cannot scroll through two million. */
export const MAX_VISIBLE_ROWS = 100_000;

/** Returns the row just after a run. */
export const runEnd = (run: Run) => run.row + run.rows;

export function rowCount(runs: Run[]): number {
  const last = runs.at(-1);
  return last ? runEnd(last) : 0;
}

export const isOnSide = (side: Side, { kind }: Pick<Run, "kind">) =>
  kind !== (side === "old" ? "added" : "removed");

/** The runs that have a row in the range. */
export function runsIn(runs: Run[], [from, to]: RowRange): Run[] {
  const lowerBound = (test: (run: Run) => boolean) => {
    let low = 0;
    let high = runs.length;
    while (low < high) {
      const middle = (low + high) >> 1;
      const run = runs[middle];
      if (run && test(run)) high = middle;
      else low = middle + 1;
    }
    return low;
  };
  return runs.slice(
    lowerBound((run) => runEnd(run) > from),
    lowerBound((run) => run.row >= to),
  );
}

/** The first row of a line. */
export function rowOfLine(runs: Run[], side: Side, line: number): number | null {
  const run = runs.findLast((run) => isOnSide(side, run) && run[side] <= line);
  if (!run) return null;
  const offset = line - run[side];
  const lineCount = run.long ? 1 : run.rows;
  return offset < lineCount ? run.row + offset : null;
}

/** The first and last line that a range has on one side. */
export function linesIn(
  runs: Run[],
  side: Side,
  [from, to]: RowRange,
): { start: number; end: number } | null {
  const sideRuns = runsIn(runs, [from, to]).filter((run) => isOnSide(side, run));
  const first = sideRuns[0];
  const last = sideRuns.at(-1);
  const line = (run: Run, row: number) => run[side] + (run.long ? 0 : row - run.row);
  if (!first || !last) return null;
  return { start: line(first, Math.max(from, first.row)), end: line(last, Math.min(to, runEnd(last)) - 1) };
}

export const contextAround = (row: number): RowRange => [row - CONTEXT_ROWS, row + CONTEXT_ROWS + 1];

/** The changes with their context, and the ranges that were asked for, in order and apart. */
export function visibleRows(runs: Run[], expandedRanges: RowRange[]): RowRange[] {
  const total = rowCount(runs);
  let budget = MAX_VISIBLE_ROWS;
  const changes = runs.flatMap((run): RowRange[] => {
    if (run.kind === "context" || budget <= 0) return [];
    const rows = Math.min(run.rows, budget);
    budget -= rows + 2 * CONTEXT_ROWS;
    return [[run.row - CONTEXT_ROWS, run.row + rows + CONTEXT_ROWS]];
  });
  const visible: RowRange[] = [];
  const sorted = [...changes, ...expandedRanges].sort(([one], [other]) => one - other);
  for (const [from, to] of sorted) {
    const last = visible.at(-1);
    const until = to >= total - MAX_UNHIDDEN_GAP ? total : to;
    if (last && from <= last[1] + MAX_UNHIDDEN_GAP) last[1] = Math.max(last[1], until);
    else if (from < total) visible.push([from <= MAX_UNHIDDEN_GAP ? 0 : from, until]);
  }
  return visible;
}
