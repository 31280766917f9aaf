// Lays out all of a card's files as one flat list of blocks. A block holds several rows, so that the list
// stays short.

import type { ReactNode } from "react";
import type { FileChange, FileFolds, Lines, MovedEdit, Outline, PackageChange, RowRun } from "../backend";
import { describeChange, foldSummary, hasOnlyMode } from "./describe";
import { foldedRows, type FoldedRows } from "./folds";
import type { Group } from "./order";
import {
  changedRowCount,
  contextAround,
  linesIn,
  MAX_UNHIDDEN_GAP,
  rowCount,
  rowOfLine,
  rowsOf,
  runEnd,
  runsIn,
  visibleRows,
  withoutRows,
  type RowRange,
} from "./rows";
import { besideEdit, closedFolds, cutAt, stretchesOf, takeFolds } from "./stretches";

const BLOCK_ROWS = 20;
/** The rows per block for very long lines. It is small because each of those rows wraps many times. */
const LONG_BLOCK_ROWS = 2;
/**
 * The number of rows after which further files start folded. A web view cannot scroll through two million
 * rows.
 */
const MAX_UNFOLDED_TOTAL_ROWS = 500_000;

/**
 * A comment, or the form for a new one. It appears under the last line of `anchor`, or above the file if
 * that line is not shown.
 */
export type InlineComment = { key: string; anchor: Omit<Lines, "path"> | null; content: ReactNode };

/** A changed file, with all the state that decides how its diff is shown. */
export type DiffFile = {
  change: FileChange;
  /** The structure of the diff without its text, or undefined while it loads. */
  outline: Outline | undefined;
  /** A key for how the rows are numbered, which depends on the comparison and on ignoring whitespace. */
  numbering: string;
  /** Whether only the heading is shown. */
  collapsed: boolean;
  /** Whether the owner has opened a diff that starts folded, such as a lock file's. */
  unfolded: boolean;
  /** Extra rows to show besides the changes and their context. */
  expandedRanges: RowRange[];
  /** Its mechanical changes, or null if none are folded. */
  folds: FileFolds | null;
  group: Group;
  comments: InlineComment[];
  /** What else stands under its lines: the agent's notes, the counts of replacements, and line editors. */
  annotations: InlineComment[];
  /** A warning to show first, above the file's description. */
  warning: string | null;
};

type BlockContent =
  | { kind: "heading" | "loading" | "images" }
  | { kind: "description"; sentences: string[] }
  | { kind: "fold"; summary: string }
  | { kind: "packages"; first: number; packages: PackageChange[] }
  | { kind: "folded"; rows: RowRange; parts: FoldedRows[] }
  | { kind: "moved edit"; edit: MovedEdit }
  | { kind: "comments"; comments: InlineComment[] }
  | {
      kind: "gap";
      rows: RowRange;
      lines: number;
      hidesChanges: boolean;
      heading: string | null;
      last: boolean;
    }
  | {
      kind: "lines";
      /** The rows to show. In a split view, those of the left column. */
      rows: RowRange;
      /** The rows of the right column in a split view, or else null. */
      rightRows: RowRange | null;
      long: boolean;
      /** Whether its first row is the start of a change. */
      startsChange: boolean;
      comments: Map<number, InlineComment[]>;
    };

/** One item of the virtual list. `span` has the indexes of the first and last block of the same file. */
export type Block = BlockContent & { key: string; file: DiffFile; span: { first: number; last: number } };
export type BlockOf<Kind> = Extract<Block, { kind: Kind }>;

/** Returns a file's runs, which are stretches of unchanged, removed or added rows. */
export const runsOf = ({ outline }: DiffFile): RowRun[] =>
  outline?.view.kind === "rows" ? outline.view.runs : [];

/**
 * Whether a file is shown side by side. An added or deleted file has one side, so it takes the whole width.
 */
export const isSplit = ({ change }: DiffFile, split: boolean) =>
  split && change.old !== null && change.new !== null;

export function layoutBlocks(files: DiffFile[], split: boolean): Block[] {
  const blocks: Block[] = [];
  let rows = 0;
  for (const file of files) {
    const span = { first: blocks.length, last: 0 };
    for (const content of fileBlocks(file, split, rows > MAX_UNFOLDED_TOTAL_ROWS)) {
      const key = `${content.kind} ${positionKey(content)} ${file.change.path}`;
      span.last = blocks.length;
      blocks.push({ ...content, key, file, span });
      if (content.kind === "lines") {
        rows += rangeLength(content.rows) || rangeLength(content.rightRows ?? content.rows);
      }
    }
    // Stop at the first file that is still loading. Outlines arrive in order, and the first screen should
    // not wait for the layout of thousands more files.
    if (!file.outline) break;
  }
  return blocks;
}

/** Returns the part of a block's key that tells it from other blocks of its kind in the same file. */
function positionKey(content: BlockContent): string {
  if (content.kind === "lines") return [content.rows, content.rightRows].join();
  if (content.kind === "gap" || content.kind === "folded") return content.rows.join();
  if (content.kind === "packages") return String(content.first);
  if (content.kind === "moved edit") return String(content.edit.line);
  return "";
}

export const rangeLength = ([from, to]: RowRange) => to - from;

function* fileBlocks(file: DiffFile, split: boolean, listIsLong: boolean): Generator<BlockContent> {
  const { change, outline } = file;
  yield { kind: "heading" };
  if (!outline) {
    yield { kind: "loading" };
    return;
  }
  if (file.collapsed) return;
  const sentences = describeChange(change, outline);
  if (file.warning) sentences.unshift(file.warning);
  const lock = file.folds?.lock;
  if (lock?.has_other_changes) sentences.push("It also changes outside its list of packages.");
  if (sentences.length) yield { kind: "description", sentences };
  for (let first = 0; lock && first < lock.packages.length; first += BLOCK_ROWS) {
    yield { kind: "packages", first, packages: lock.packages.slice(first, first + BLOCK_ROWS) };
  }

  const summary = file.unfolded ? null : foldSummary(change, outline, listIsLong, file.folds);
  const runs = summary !== null || hasOnlyMode("submodule", change) ? [] : runsOf(file);
  const commentsByRow = new Map<number, InlineComment[]>();
  const unplaced: InlineComment[] = [];
  for (const comment of [...file.annotations, ...file.comments]) {
    const row = comment.anchor && rowOfLine(runs, comment.anchor.side, comment.anchor.end);
    if (row === null) unplaced.push(comment);
    else commentsByRow.set(row, [...(commentsByRow.get(row) ?? []), comment]);
  }
  if (unplaced.length) yield { kind: "comments", comments: unplaced };
  if (summary !== null) yield { kind: "fold", summary };
  else if (outline.view.kind === "large") yield { kind: "loading" };
  else if (outline.view.kind === "image") yield { kind: "images" };

  // The example of a replacement is never folded, and what stands beside it may stay so.
  const commented = [...commentsByRow.keys()];
  const opened = [...file.expandedRanges, ...commented.map((row): RowRange => [row, row + 1])];
  const edits = (file.folds?.edits ?? []).flatMap((edit) => {
    const row = rowOfLine(runs, "new", edit.line);
    return row === null ? [] : [{ row, edit }];
  });
  const folded = foldedRows(runs, file.folds);
  const closed = closedFolds(folded, [...opened, ...edits.flatMap(({ row }) => besideEdit(folded, row))]);
  // A move keeps its context, which says where the code went.
  const quiet = rowsOf(closed.filter(({ kind }) => kind.kind !== "moved"));
  const wanted = visibleRows(runs, [...file.expandedRanges, ...commented.map(contextAround)], quiet);
  const stretches = stretchesOf(withoutRows(wanted, rowsOf(closed)), rowCount(runs));

  const pendingFolds = closed.toReversed();
  for (const { rows, shown } of cutAt(stretches, edits)) {
    for (const { row, edit } of edits)
      if (row === rows[0] && edit.was.length) yield { kind: "moved edit", edit };
    if (shown) yield* lineBlocks(runs, rows, isSplit(file, split), commentsByRow);
    else yield* hiddenBlocks(runs, rows, takeFolds(pendingFolds, rows));
  }
}

/**
 * Lays out rows that are not shown. Each part of a move has a row, and the other folds share one with the
 * unchanged lines between them.
 */
function* hiddenBlocks(runs: RowRun[], [from, to]: RowRange, folds: FoldedRows[]): Generator<BlockContent> {
  const groups: { rows: RowRange; parts: FoldedRows[] }[] = [];
  for (const fold of folds) {
    const last = groups.at(-1);
    const joins = last && ![last.parts[0], fold].some((part) => part?.kind.kind === "moved");
    if (joins && changedRowCount(runs, [last.rows[1], fold.rows[0]]) === 0) {
      last.rows[1] = fold.rows[1];
      last.parts.push(fold);
    } else {
      groups.push({ rows: [...fold.rows], parts: [fold] });
    }
  }
  // A file with nothing else to show is that one row.
  const [only] = groups;
  const isWhole = from === 0 && to === rowCount(runs) && groups.length === 1;
  if (isWhole && only && changedRowCount(runs, only.rows) === changedRowCount(runs, [from, to])) {
    yield { kind: "folded", rows: [from, to], parts: only.parts };
    return;
  }
  let next = from;
  const isTooSmall = (gap: RowRange) => rangeLength(gap) <= MAX_UNHIDDEN_GAP && !changedRowCount(runs, gap);
  for (const group of groups) {
    if (isTooSmall([next, group.rows[0]])) group.rows[0] = next;
    if (isTooSmall([group.rows[1], to])) group.rows[1] = to;
    if (group.rows[0] > next) yield gapBlock(runs, [next, group.rows[0]]);
    yield { kind: "folded", ...group };
    next = group.rows[1];
  }
  if (next < to) yield gapBlock(runs, [next, to]);
}

function gapBlock(runs: RowRun[], rows: RowRange): BlockContent {
  const hidden = runsIn(runs, rows);
  const hidesChanges = hidden.some((run) => run.kind !== "context");
  const { start, end } = linesIn(runs, "new", rows) ?? { start: 0, end: 0 };
  const last = rows[1] === rowCount(runs);
  const heading = last ? null : (hidden.at(-1)?.heading ?? null);
  return {
    kind: "gap",
    rows,
    lines: hidesChanges ? rangeLength(rows) : end - start + 1,
    hidesChanges,
    heading,
    last,
  };
}

/**
 * A stretch of unchanged rows, or one change. A change has its removed rows before `middle`, and its added
 * rows from there on.
 */
type Hunk = { changed: boolean; from: number; middle: number; to: number; long: boolean };

/** Groups the runs in a range into hunks, joining removed rows with the added rows that follow them. */
function hunksIn(runs: RowRun[], range: RowRange): Hunk[] {
  const hunks: Hunk[] = [];
  for (const run of runsIn(runs, range)) {
    const from = Math.max(run.row, range[0]);
    const to = Math.min(runEnd(run), range[1]);
    const changed = run.kind !== "context";
    let hunk = hunks.at(-1);
    if (hunk?.changed !== changed) {
      hunk = { changed, from, middle: from, to, long: false };
      hunks.push(hunk);
    }
    hunk.to = to;
    hunk.long ||= run.long;
    if (run.kind === "removed") hunk.middle = to;
  }
  return hunks;
}

function* lineBlocks(
  runs: RowRun[],
  range: RowRange,
  split: boolean,
  comments: Map<number, InlineComment[]>,
): Generator<BlockContent> {
  for (const { changed, from, middle, to, long } of hunksIn(runs, range)) {
    const step = long ? LONG_BLOCK_ROWS : BLOCK_ROWS;
    const left: RowRange = split && changed ? [from, middle] : [from, to];
    const right: RowRange = split && changed ? [middle, to] : left;
    for (let skip = 0; skip < Math.max(rangeLength(left), rangeLength(right)); skip += step) {
      const cut = ([from, to]: RowRange): RowRange => [
        Math.min(from + skip, to),
        Math.min(from + skip + step, to),
      ];
      const startsChange = changed && skip === 0;
      yield {
        kind: "lines",
        rows: cut(left),
        rightRows: split ? cut(right) : null,
        long,
        startsChange,
        comments,
      };
    }
  }
}

/**
 * Returns a block's rows for each line on screen: one row in a unified view, or a left and a right one in a
 * split view. Null is an empty cell.
 */
export function rowPairs({ rows, rightRows }: BlockOf<"lines">): (number | null)[][] {
  const sides = rightRows ? [rows, rightRows] : [rows];
  return Array.from({ length: Math.max(...sides.map(rangeLength)) }, (_, index) =>
    sides.map(([from, to]) => (from + index < to ? from + index : null)),
  );
}
