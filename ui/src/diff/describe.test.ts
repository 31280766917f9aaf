import { expect, test } from "vitest";
import { describeChange, foldSummary } from "./describe";
import { makeChange, makeOutline, makeRowsView } from "./fixtures";

const EDITED = makeChange("file", "file");

test("a change with no lines to show is put in words", () => {
  expect(
    describeChange(makeChange("file", "executable", { old_path: "b" }), makeOutline({ kind: "no_lines" })),
  ).toEqual([
    "Renamed from b.",
    "Changed from a regular file to an executable file.",
    "The content is unchanged.",
  ]);
  expect(describeChange(makeChange(null, "executable"), makeOutline({ kind: "no_lines" }))).toEqual([
    "This file is executable.",
    "An empty file.",
  ]);
  expect(describeChange(EDITED, makeOutline({ kind: "binary" }))[0]).toContain("2.0 KiB (was 1.0 KiB)");
  expect(describeChange(makeChange("submodule", "submodule"), makeOutline(makeRowsView("-1 +1")))).toEqual([
    "A submodule at commit bbbbbbbbbbbb (was aaaaaaaaaaaa). Its files are not shown.",
  ]);
});

test("line endings, ignored whitespace and LFS pointers say what they are", () => {
  const crlf = { ...makeRowsView("-2 +2"), new: { endings: "crlf", lfs_bytes: null } } as const;
  expect(describeChange(EDITED, makeOutline(crlf))).toEqual(["Line endings change, from LF to CRLF."]);
  expect(describeChange(EDITED, makeOutline({ ...crlf, only_endings: true }))).toEqual([
    "Only the line endings change, from LF to CRLF.",
  ]);
  expect(describeChange(EDITED, makeOutline(makeRowsView("=2")))[0]).toContain("Only whitespace");
  const pointer = { ...makeRowsView("+3"), new: { endings: "lf", lfs_bytes: 3 << 20 } } as const;
  expect(describeChange(makeChange(null, "file"), makeOutline(pointer))[0]).toContain("3.0 MiB in Git LFS");
});

test("lock files and very large diffs are folded with their size, and code is not", () => {
  const folded = (path: string, shape: string) =>
    foldSummary({ ...EDITED, path }, makeOutline(makeRowsView(shape)), false);
  expect(folded("a/Cargo.lock", "=9 -1 +1")).toBe("A lock file: 2 changed lines in 2.0 KiB.");
  expect(folded("a.js", "+5000L")).toBe("A very large diff: 1 changed line in 2.0 KiB.");
  expect(folded("a.js", "=90000 +3000")).toBeNull();
  expect(folded("Cargo.lock.rs", "+1") ?? folded("my-Cargo.lock", "+1")).toBeNull();
});
