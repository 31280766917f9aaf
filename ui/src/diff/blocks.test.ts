import { expect, test } from "vitest";
import { layoutBlocks, rowPairs, type DiffFile } from "./blocks";
import { makeChange, makeFile, makeRuns } from "./fixtures";
import { linesIn, MAX_VISIBLE_ROWS, rowCount, rowOfLine } from "./rows";
import { flattenTree } from "./tree";

const layout = (file: DiffFile) =>
  layoutBlocks([file], false).map((block) =>
    "rows" in block ? `${block.kind} ${block.rows.join("-")}` : block.kind,
  );

test("a change has three lines of context, and a gap is never smaller than its own row", () => {
  expect(layout(makeFile("=40 -1 +1 =8 +1 =5"))).toEqual([
    "heading",
    "gap 0-37",
    "lines 37-40",
    "lines 40-42",
    "lines 42-50",
    "lines 50-51",
    "lines 51-56",
  ]);
});

test("in either layout, every row is drawn or in a gap exactly once, and no gap hides a change", () => {
  let seed = 1;
  const random = (below: number) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const randomRun = (sign: string) => {
    if (random(4) === 0) return [];
    const rows = 1 + random(45);
    const long = random(8) === 0;
    return [`${sign}${rows}${long ? "L" : ""}`];
  };
  for (let round = 0; round < 100; round++) {
    const randomRuns = Array.from({ length: 4 }, () => ["=", "-", "+"].flatMap(randomRun)).flat();
    const shape = [...randomRuns, "=1", "+1"].join(" ");
    const from = random(200);
    for (const split of [false, true]) {
      const file = makeFile(shape, { unfolded: true, expandedRanges: [[from, from + 20]] });
      const seen = layoutBlocks([file], split).flatMap((block) => {
        if (block.kind === "lines") return [...new Set(rowPairs(block).flat())].filter((row) => row !== null);
        if (block.kind !== "gap") return [];
        expect(block.hidesChanges, shape).toBe(false);
        return Array.from({ length: block.rows[1] - block.rows[0] }, (_, index) => block.rows[0] + index);
      });
      expect(
        seen.sort((one, other) => one - other),
        shape,
      ).toEqual([...Array(rowCount(makeRuns(shape))).keys()]);
    }
  }
});

test("changes that are past the limit are said to be there", () => {
  expect(
    layoutBlocks([makeFile(`+${MAX_VISIBLE_ROWS + 503}`, { unfolded: true })], false).at(-1),
  ).toMatchObject({
    kind: "gap",
    lines: 500,
    hidesChanges: true,
  });
});

test("a comment opens the lines around it, and stands above a file that has none to show", () => {
  const comments = [{ key: "", anchor: { side: "new", start: 10, end: 10 }, content: null } as const];
  expect(layout(makeFile("=40 +1", { comments }))).toContain("lines 6-13");
  expect(layout(makeFile("+3", { comments }))).toEqual(["heading", "comments", "lines 0-3"]);
  const lock = makeChange("file", "file", { path: "ui/package-lock.json" });
  expect(layout(makeFile("=40 +1", { comments, change: lock }))).toEqual(["heading", "comments", "fold"]);
});

test("a file that has not been compared is never shown as unchanged", () => {
  expect(layout(makeFile("+1", { outline: undefined }))).toEqual(["heading", "loading"]);
});

test("lines are found behind removals and the pieces of a long line", () => {
  const all = makeRuns("=2 -3 +5L +1 =2");
  expect([3, 4, 6, 7].map((line) => rowOfLine(all, "new", line))).toEqual([5, 10, 12, null]);
  expect(rowOfLine(all, "old", 6)).toBe(11);
  expect(linesIn(all, "new", [3, 11])).toEqual({ start: 3, end: 4 });
  expect(linesIn(all, "old", [5, 11])).toBeNull();
});

test("the tree lists folders first, and joins those that hold one another alone", () => {
  const files = ["README.md", "a/b/c/x", "a/b/y", "a/b", "docs/guide/z"].map((path) => ({ path }));
  const listed = (closed: string[]) =>
    flattenTree(files, new Set(closed)).map(({ depth, name }) => `${depth} ${name}`);
  expect(listed([])).toEqual([
    "0 a",
    "1 b",
    "2 c",
    "3 x",
    "2 y",
    "1 b",
    "0 docs/guide",
    "1 z",
    "0 README.md",
  ]);
  expect(listed(["a/"])).toEqual(["0 a", "0 docs/guide", "1 z", "0 README.md"]);
});
