import { expect, test } from "vitest";
import type { PushableCard } from "./approval";
import { planStack } from "./stackPlan";

const plain: PushableCard = {
  state: "pending",
  change_set_state: "open",
  findings: [],
  gates: [],
  confirmed: [],
  remedies: [],
  checks: [],
  grant: null,
  parent: null,
};
const toConfirm: PushableCard = {
  ...plain,
  findings: [{ id: "f", rule: "ci", level: "confirm", path: "", line: null, message: "", fingerprint: null }],
};
const read = (confirmed: string[]) => () => ({ digest: "seen", confirmed });

test("the lowest card that is unread stops the whole stack", () => {
  const plan = planStack([plain, toConfirm], (card) => (card === plain ? read([])() : undefined));
  expect(plan).toEqual({ steps: [], obstacle: { card: toConfirm, reason: "Not read yet", unread: true } });
});

test("each card is approved with the digest and the ticks that the owner saw", () => {
  expect(planStack([toConfirm], read([])).obstacle?.reason).toBe("Confirm 1 finding first");
  expect(planStack([plain, toConfirm], read(["f"])).steps.map(({ reading }) => reading)).toEqual([
    { digest: "seen", confirmed: [] },
    { digest: "seen", confirmed: ["f"] },
  ]);
});

test("a card that was turned down, or whose checks still run, is not pushed from above", () => {
  const checking: PushableCard = { ...plain, checks: [{ name: "lint", state: "running", required: true }] };
  expect(planStack([checking], read([])).obstacle?.reason).toBe("Waiting for the checks");
  expect(planStack([{ ...plain, state: "rejected" }], read([])).steps).toEqual([]);
});
