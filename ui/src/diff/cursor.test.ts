import { expect, test } from "vitest";
import { layoutBlocks } from "./blocks";
import { cursorAt, HEADING_ROW, selectedLines, stepCursor, switchSide, type Cursor } from "./cursor";
import { makeChange, makeFile } from "./fixtures";

const FILES = [makeFile("=10 -2 +1 =1"), makeFile("+1", { change: makeChange(null, "file", { path: "b" }) })];

function walk(split: boolean, cursor: Cursor, steps: number, extend = false) {
  const list = layoutBlocks(FILES, split);
  const visited: Cursor[] = [];
  for (let step = 0; step < Math.abs(steps); step++) {
    const from = visited.at(-1) ?? cursor;
    visited.push(stepCursor(list, from, steps < 0 ? -1 : 1, extend));
  }
  return visited;
}

test("the cursor stops at headings, gaps and lines, and at the list's ends", () => {
  const rows = (cursors: Cursor[]) => cursors.map(({ row }) => row);
  expect(rows(walk(false, cursorAt("a", HEADING_ROW, null), 11))).toEqual([
    0,
    7,
    8,
    9,
    10,
    11,
    12,
    13,
    HEADING_ROW,
    0,
    0,
  ]);
  expect(rows(walk(false, cursorAt("a", 7, null), -3))).toEqual([0, HEADING_ROW, HEADING_ROW]);
  expect(rows(walk(true, cursorAt("a", 9, null), 3))).toEqual([12, 11, 13]);
  expect(switchSide(layoutBlocks(FILES, true), cursorAt("a", 12, null), "old")).toMatchObject({
    row: 10,
    side: "old",
  });
});

test("a selection stays in its file, and is of the new side unless it has only removals", () => {
  const lines = (split: boolean, cursor: Cursor, steps: number) =>
    selectedLines(makeFile("=10 -2 +1 =1"), walk(split, cursor, steps, true).at(-1) ?? cursor, split);
  expect(lines(false, cursorAt("a", 9, null), 2)).toEqual({ side: "old", start: 10, end: 12 });
  expect(lines(false, cursorAt("a", 9, null), 9)).toEqual({ side: "new", start: 10, end: 12 });
  expect(lines(true, cursorAt("a", 9, null, "old"), 9)).toEqual({ side: "old", start: 10, end: 13 });
});
