// The diff's line cursor: how it moves, and which lines it selects.

import type { Lines, Side } from "../backend";
import { isSplit, rowPairs, runsOf, type Block, type DiffFile } from "./blocks";
import { linesIn, runsIn, type RowRange } from "./rows";

/** The cursor's `row` while it is on a file's heading. */
export const HEADING_ROW = -1;
/** The cursor's `row` while it is on the summary of a folded file. */
const FOLD_ROW = -2;

export type Cursor = {
  path: string;
  row: number;
  side: Side;
  /** The row at which the selection began. */
  anchor: number;
  /**
   * Where to scroll the cursor to. Null means no scrolling, as after a click on a row that is already in
   * view.
   */
  align: "start" | "center" | "nearest" | null;
};

export const cursorAt = (path: string, row: number, align: Cursor["align"], side: Side = "new"): Cursor => ({
  path,
  row,
  side,
  anchor: row,
  align,
});

export const selectedRows = ({ row, anchor }: Cursor): RowRange => [
  Math.min(row, anchor),
  Math.max(row, anchor) + 1,
];

export function blockContains(block: Block, { path, row }: Pick<Cursor, "path" | "row">): boolean {
  if (block.file.change.path !== path) return false;
  const has = (range: RowRange | null) => range !== null && row >= range[0] && row < range[1];
  if (block.kind === "lines") return has(block.rows) || has(block.rightRows);
  if (block.kind === "gap" || block.kind === "folded") return has(block.rows);
  return (block.kind === "heading" && row === HEADING_ROW) || (block.kind === "fold" && row === FOLD_ROW);
}

/**
 * Returns the index of the block that contains a row, or else of its file's heading. Returns -1 if the file
 * is not in the list.
 */
export function findBlockIndex(blocks: Block[], target: Pick<Cursor, "path" | "row">): number {
  const index = blocks.findIndex((block) => blockContains(block, target));
  return index >= 0 ? index : blocks.findIndex((block) => block.file.change.path === target.path);
}

/**
 * Returns the positions that the cursor can take in a block, from the top. In a split view they stay on
 * `side` wherever it has a row.
 */
export function cursorStops(block: Block, side: Side): Cursor[] {
  const { path } = block.file.change;
  if (block.kind === "lines") {
    return rowPairs(block).map(([left = null, right = null]) => {
      const onOldSide = block.rightRows !== null && left !== null && (side === "old" || right === null);
      if (onOldSide) return cursorAt(path, left, "nearest", "old");
      return cursorAt(path, right ?? left ?? 0, "nearest", "new");
    });
  }
  if (block.kind === "gap" || block.kind === "folded")
    return [cursorAt(path, block.rows[0], "nearest", side)];
  if (block.kind === "heading") return [cursorAt(path, HEADING_ROW, "nearest", side)];
  return block.kind === "fold" ? [cursorAt(path, FOLD_ROW, "nearest", side)] : [];
}

/**
 * Moves the cursor one line up or down. With `extend` it grows the selection, which stays in its file and
 * on its side.
 */
export function stepCursor(blocks: Block[], cursor: Cursor, direction: 1 | -1, extend: boolean): Cursor {
  const start = findBlockIndex(blocks, cursor);
  for (let index = start; ; index += direction) {
    const block = blocks[index];
    if (!block) break;
    let ahead = cursorStops(block, cursor.side);
    if (direction < 0) ahead.reverse();
    if (index === start) {
      const current = ahead.findIndex(({ row }) => row === cursor.row);
      ahead = ahead.slice(Math.max(0, current) + 1);
    }
    if (extend && block.kind !== "lines") break;
    const split = block.kind === "lines" && block.rightRows !== null;
    const next = ahead.find(({ side }) => !extend || !split || side === cursor.side);
    if (next) return extend ? { ...next, anchor: cursor.anchor } : next;
  }
  return { ...cursor, align: "nearest" };
}

/** Moves the cursor to the given side of a split view, on the same line of the screen. */
export function switchSide(blocks: Block[], cursor: Cursor, side: Side): Cursor {
  const block = blocks[findBlockIndex(blocks, cursor)];
  const index = block?.kind === "lines" ? rowPairs(block).findIndex((pair) => pair.includes(cursor.row)) : -1;
  return (block && cursorStops(block, side)[index]) ?? cursor;
}

/**
 * Returns the selected line numbers, which are all on one side. In a unified view that is the new side,
 * unless the only changes selected are removals.
 */
export function selectedLines(file: DiffFile, cursor: Cursor, split: boolean): Omit<Lines, "path"> | null {
  const runs = runsIn(runsOf(file), selectedRows(cursor));
  const has = (kind: string) => runs.some((run) => run.kind === kind);
  const unifiedSide = has("removed") && !has("added") ? "old" : "new";
  const side = isSplit(file, split) ? cursor.side : unifiedSide;
  const lines = linesIn(runs, side, selectedRows(cursor));
  return lines && { side, ...lines };
}
