import { expect, test } from "vitest";
import { byRisk } from "./order";

test("findings come first, then source beside its tests, then docs and generated files", () => {
  const expected = [
    "tests/test_auth.py",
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
  const files = expected.toSorted().map((path) => ({ path }));
  expect(byRisk(files, ["tests/test_auth.py"]).map(({ path }) => path)).toEqual(expected);
});
