import { expect, test } from "vitest";
import type { Fold, FoldKind } from "../backend";
import { layoutBlocks, runsOf } from "./blocks";
import { makeFile } from "./fixtures";
import { linesIn, runsIn, type RowRange } from "./rows";

const KINDS: FoldKind[] = [
  { kind: "layout" },
  { kind: "replaced", replacements: [0] },
  { kind: "moved", index: 0 },
  { kind: "moved", index: 1 },
];

test("every row is laid out once, and only folded lines and unchanged ones are hidden", () => {
  let state = 1;
  const random = (below: number) => (state = (state * 48271) % 2147483647) % below;
  for (let round = 0; round < 300; round++) {
    const hunk = () => `=${1 + random(9)} -${1 + random(5)} +${1 + random(5)}`;
    const file = makeFile(Array.from({ length: 1 + random(5) }, hunk).join(" "));
    const runs = runsOf(file);
    const folds: Fold[] = [];
    const mustShow = [];
    for (const run of runs.filter(({ kind }) => kind !== "context")) {
      const side = run.kind === "removed" ? "old" : "new";
      for (let offset = 0; offset < run.rows; offset++) {
        const kind = KINDS[random(6)];
        if (kind) folds.push({ side, start: run[side] + offset, end: run[side] + offset, kind });
        else mustShow.push(run.row + offset);
      }
    }
    const editedLine = linesIn(runs, "new", [0, Infinity])?.end ?? 0;
    const edits = [{ line: 1 + random(editedLine), was: [{ line: 1, spans: [] }], now: [] }];
    const opened = random(30);
    const expandedRanges: RowRange[] = [[opened, opened + random(3)]];

    const blocks = layoutBlocks(
      [{ ...file, expandedRanges, folds: { folds, edits, lock: null, to_read: 0 } }],
      false,
    );

    const rowsOf = ([from, to]: RowRange) => Array.from({ length: to - from }, (_, index) => from + index);
    const laidOut = blocks.flatMap((block) => ("rows" in block ? rowsOf(block.rows) : []));
    const shown = blocks.flatMap((block) => (block.kind === "lines" ? rowsOf(block.rows) : []));
    expect(laidOut).toEqual(rowsOf([0, runs.reduce((sum, run) => sum + run.rows, 0)]));
    expect(shown).toEqual(expect.arrayContaining(mustShow));
    expect(blocks.filter(({ kind }) => kind === "moved edit")).toHaveLength(1);
    const inGaps = blocks.flatMap((block) => (block.kind === "gap" ? runsIn(runs, block.rows) : []));
    expect(inGaps.filter(({ kind }) => kind !== "context")).toEqual([]);
  }
});
