// Converts between a diff's rows and a file's line numbers. Rows count from 0 through both sides, with
// removed rows before added ones. Lines count from 1 on each side. A very long line takes several rows.

import type { RowRun, Side } from "../backend";

/** A half-open range of rows: `from` is included and `to` is not. */
export type RowRange = [from: number, to: number];

/** The number of unchanged rows to show on each side of a change. */
export const CONTEXT_ROWS = 3;
/** The largest gap that is shown in full. Hiding so few rows would save almost no room. */
export const MAX_UNHIDDEN_GAP = 3;
/** The most rows of one file to show at a time. A web view cannot scroll through two million rows. */
export const MAX_VISIBLE_ROWS = 100_000;

/** Returns the row just after a run. */
export const runEnd = (run: RowRun) => run.row + run.rows;

export function rowCount(runs: RowRun[]): number {
  const last = runs.at(-1);
  return last ? runEnd(last) : 0;
}

export const isOnSide = (side: Side, { kind }: Pick<RowRun, "kind">) =>
  kind !== (side === "old" ? "added" : "removed");

/** Returns the runs that overlap a range, by binary search. */
export function runsIn(runs: RowRun[], [from, to]: RowRange): RowRun[] {
  const lowerBound = (test: (run: RowRun) => boolean) => {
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

/** Returns the first row of a line, or null if that side has no such line. */
export function rowOfLine(runs: RowRun[], side: Side, line: number): number | null {
  const run = runs.findLast((run) => isOnSide(side, run) && run[side] <= line);
  if (!run) return null;
  const offset = line - run[side];
  const lineCount = run.long ? 1 : run.rows;
  return offset < lineCount ? run.row + offset : null;
}

/** Returns the first and last line number that a range of rows has on one side, or null if it has none. */
export function linesIn(
  runs: RowRun[],
  side: Side,
  [from, to]: RowRange,
): { start: number; end: number } | null {
  const sideRuns = runsIn(runs, [from, to]).filter((run) => isOnSide(side, run));
  const first = sideRuns[0];
  const last = sideRuns.at(-1);
  const line = (run: RowRun, row: number) => run[side] + (run.long ? 0 : row - run.row);
  if (!first || !last) return null;
  return { start: line(first, Math.max(from, first.row)), end: line(last, Math.min(to, runEnd(last)) - 1) };
}

export const changedRowCount = (runs: RowRun[], [from, to]: RowRange) =>
  runsIn(runs, [from, to])
    .filter((run) => run.kind !== "context")
    .reduce((sum, run) => sum + Math.min(runEnd(run), to) - Math.max(run.row, from), 0);

/** Returns the parts of sorted `ranges` that are outside sorted `holes`. */
export function withoutRows(ranges: RowRange[], holes: RowRange[]): RowRange[] {
  const rest: RowRange[] = [];
  let next = 0;
  for (const [start, to] of ranges) {
    let from = start;
    for (let hole = holes[next]; hole && hole[0] < to; hole = holes[++next]) {
      if (hole[0] > from) rest.push([from, hole[0]]);
      from = Math.max(from, hole[1]);
      if (hole[1] > to) break;
    }
    if (from < to) rest.push([from, to]);
  }
  return rest;
}

export const rowsOf = (folds: { rows: RowRange }[]) => folds.map(({ rows }) => rows);

export const contextAround = (row: number): RowRange => [row - CONTEXT_ROWS, row + CONTEXT_ROWS + 1];

/**
 * Returns the rows to show: the changes with their context, plus `expandedRanges`. The changes in `quiet`
 * get no context. The result is sorted and has no overlaps.
 */
export function visibleRows(runs: RowRun[], expandedRanges: RowRange[], quiet: RowRange[] = []): RowRange[] {
  const total = rowCount(runs);
  let budget = MAX_VISIBLE_ROWS;
  const changed = runs.flatMap((run): RowRange[] => (run.kind === "context" ? [] : [[run.row, runEnd(run)]]));
  const changes = withoutRows(changed, quiet).flatMap(([from, to]): RowRange[] => {
    if (budget <= 0) return [];
    const rows = Math.min(to - from, budget);
    budget -= rows + 2 * CONTEXT_ROWS;
    return [[from - CONTEXT_ROWS, from + rows + CONTEXT_ROWS]];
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
