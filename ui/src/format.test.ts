import { expect, test } from "vitest";
import { formatAge, formatSize } from "./format";

test("an age is rounded down, and a clock that runs behind gives none", () => {
  const then = "2026-03-01T12:00:00.123456789Z";
  const after = (minutes: number) => formatAge(then, Date.parse(then) + minutes * 60_000);
  expect([-5, 0.9, 1, 59.9, 60, 1439, 1440, 3000].map(after)).toEqual([
    null,
    null,
    "1 min",
    "59 min",
    "1 h",
    "23 h",
    "1 day",
    "2 days",
  ]);
});

test("a size takes the unit that suits it", () => {
  expect([1, 1023, 1536, 9 * 1024 * 1024].map(formatSize)).toEqual([
    "1 byte",
    "1,023 bytes",
    "1.5 KiB",
    "9.0 MiB",
  ]);
});
