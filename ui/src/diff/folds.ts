// Turns the folded lines of a file into ranges of rows, and says what they hold.

import type { FileChange, FileFolds, Fold, FoldKind, RowRun, Side } from "../backend";
import { runEnd, type RowRange } from "./rows";

/** Beyond these, finding the folds would hold up the first screen. */
const MAX_FILES = 3000;
const MAX_LINES = 200_000;

/** Rows that are folded for one reason. Those of a move can have unchanged rows among them. */
export type FoldedRows = { rows: RowRange; side: Side; kind: FoldKind };

export const changedLines = (files: FileChange[]) =>
  files.reduce((sum, { additions, deletions }) => sum + additions + deletions, 0);

export const canFold = (files: FileChange[]) => files.length <= MAX_FILES && changedLines(files) <= MAX_LINES;

/** Returns the folded rows in order. A line that these runs count as unchanged is not among them. */
export function foldedRows(runs: RowRun[], folds: FileFolds | null): FoldedRows[] {
  if (!folds) return [];
  const pending: Record<Side, Fold[]> = {
    old: folds.folds.filter(({ side }) => side === "old").reverse(),
    new: folds.folds.filter(({ side }) => side === "new").reverse(),
  };
  const found: FoldedRows[] = [];
  /** The row after the last changed one so far. */
  let lastChange = 0;
  for (const run of runs) {
    if (run.kind === "context") continue;
    const side = run.kind === "removed" ? "old" : "new";
    const first = run[side];
    const last = run.long ? first : first + run.rows - 1;
    for (let fold = pending[side].at(-1); fold && fold.start <= last; fold = pending[side].at(-1)) {
      if (fold.end >= first) {
        const from = run.row + Math.max(fold.start - first, 0);
        const to = fold.end >= last ? runEnd(run) : run.row + fold.end - first + 1;
        const previous = found.at(-1);
        const goesOn = from === run.row && previous?.rows[1] === lastChange && previous.side === side;
        const isEdited = () => side === "new" && folds.edits.some(({ line }) => line === fold.start);
        if (goesOn && isSameMove(previous.kind, fold.kind) && !isEdited()) previous.rows[1] = to;
        else found.push({ rows: [from, to], side, kind: fold.kind });
      }
      if (fold.end > last) break;
      pending[side].pop();
    }
    lastChange = runEnd(run);
  }
  return found;
}

const isSameMove = (one: FoldKind, other: FoldKind) =>
  one.kind === "moved" && other.kind === "moved" && one.index === other.index;
