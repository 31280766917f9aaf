// Divides the rows of a file into stretches that are shown, and stretches that a gap or a fold stands for.

import type { FoldedRows } from "./folds";
import { withoutRows, type RowRange } from "./rows";

/** Returns the parts of the folds that the owner has not opened. */
export function closedFolds(folds: FoldedRows[], opened: RowRange[]): FoldedRows[] {
  const holes = opened.toSorted(([one], [other]) => one - other);
  return folds.flatMap((fold) => withoutRows([fold.rows], holes).map((rows) => ({ ...fold, rows })));
}

type Stretch = { rows: RowRange; shown: boolean };

/** Divides all of a file's rows into those that are shown and those that are not. */
export function stretchesOf(visible: RowRange[], total: number): Stretch[] {
  const stretches: Stretch[] = [];
  let next = 0;
  for (const rows of visible) {
    if (rows[0] > next) stretches.push({ rows: [next, rows[0]], shown: false });
    stretches.push({ rows, shown: true });
    next = rows[1];
  }
  return next < total ? [...stretches, { rows: [next, total], shown: false }] : stretches;
}

/** Makes a stretch start at each of these rows, which are in order. */
export function cutAt(stretches: Stretch[], cuts: { row: number }[]): Stretch[] {
  return stretches.flatMap(({ rows: [from, to], shown }) => {
    const starts = [from, ...cuts.map(({ row }) => row).filter((row) => row > from && row < to)];
    return starts.map((start, index): Stretch => ({ rows: [start, starts[index + 1] ?? to], shown }));
  });
}

/** Takes what lies within `rows` from folds that are in reverse order. */
export function takeFolds(pending: FoldedRows[], [from, to]: RowRange): FoldedRows[] {
  const taken: FoldedRows[] = [];
  for (let fold = pending.at(-1); fold && fold.rows[0] < to; fold = pending.at(-1)) {
    taken.push({ ...fold, rows: [Math.max(fold.rows[0], from), Math.min(fold.rows[1], to)] });
    if (fold.rows[1] > to) break;
    pending.pop();
  }
  return taken;
}

/** Returns the moved rows on either side of an edit that starts at `row`. Without them it could not be judged. */
export function besideEdit(folds: FoldedRows[], row: number): RowRange[] {
  const after = folds.find(({ rows, side }) => side === "new" && rows[1] > row)?.rows[0] ?? row;
  return [
    [row - 1, row],
    [after, after + 1],
  ];
}
