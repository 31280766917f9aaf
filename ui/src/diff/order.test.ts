import { expect, test } from "vitest";
import { byRisk } from "./order";

test("findings come first, then source beside its tests, then docs and generated files", () => {
  const expected = [
    "tests/test_auth.py",
    "web/largest.ts",
    "src/app/cart.py",
    "tests/test_cart.py",
    "web/Pay.tsx",
    "web/Pay.test.tsx",
    "setup.cfg",
    "tests/conftest.py",
    "docs/cart.rst",
    "README.md",
    "uv.lock",
  ];
  const files = expected
    .toSorted()
    .map((path) => ({ path, additions: path.includes("largest") ? 9 : 1, deletions: 0 }));
  expect(byRisk(files, ["tests/test_auth.py"]).map(({ path }) => path)).toEqual(expected);
});
