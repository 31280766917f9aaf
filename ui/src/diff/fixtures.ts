// Builders of diff data for the unit tests.

import type { FileChange, Mode, Outline, RowKind, RowRun } from "../backend";
import type { DiffFile } from "./blocks";

const KINDS: Record<string, RowKind> = { "=": "context", "-": "removed", "+": "added" };

/**
 * Builds runs from a short notation. "=40 -1 +2" is forty unchanged lines, then one replaced by two. "+5L"
 * is one long line in five rows.
 */
export function makeRuns(shape: string): RowRun[] {
  let row = 0;
  let oldLine = 1;
  let newLine = 1;
  return shape.split(" ").map((part) => {
    const kind = KINDS[part.charAt(0)] ?? "context";
    const rows = parseInt(part.slice(1));
    const long = part.endsWith("L");
    const run = { kind, row, rows, old: oldLine, new: newLine, long, heading: null };
    const lines = long ? 1 : rows;
    row += rows;
    if (kind !== "added") oldLine += lines;
    if (kind !== "removed") newLine += lines;
    return run;
  });
}

export function makeChange(
  before: Mode | null,
  after: Mode | null,
  overrides: Partial<FileChange> = {},
): FileChange {
  return {
    path: "a",
    status: "modified",
    old_path: null,
    old: before && { id: "a".repeat(40), mode: before },
    new: after && { id: "b".repeat(40), mode: after },
    additions: 0,
    deletions: 0,
    ...overrides,
  };
}

export const makeOutline = (view: Outline["view"]): Outline => ({ old_bytes: 1024, new_bytes: 2048, view });

export function makeRowsView(shape: string) {
  const side = { endings: "lf", lfs_bytes: null } as const;
  return { kind: "rows", runs: makeRuns(shape), old: side, new: side, only_endings: false } as const;
}

export const makeFile = (shape: string, overrides: Partial<DiffFile> = {}): DiffFile => ({
  change: makeChange("file", "file"),
  outline: makeOutline(makeRowsView(shape)),
  numbering: "",
  collapsed: false,
  unfolded: false,
  expandedRanges: [],
  folds: null,
  group: "Source and tests",
  comments: [],
  annotations: [],
  warning: null,
  ...overrides,
});
