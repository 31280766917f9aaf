import { expect, test } from "vitest";
import type { CheckState, Gate, Level, ProposalState } from "../backend";
import { confirmedFindingIds, gatesWithConfirmations, pushBlocker } from "./approval";

function card(levels: Level[], state: ProposalState = "pending", confirmed: string[] = []) {
  const findings = levels.map((level, index) => ({
    id: `f${index}`,
    rule: "ci" as const,
    line: null,
    fingerprint: null,
    level,
    path: "",
    message: "",
  }));
  const gates: Gate[] = [
    {
      name: "policy",
      state: levels.includes("block") ? "failed" : "passed",
      text: "As read",
      observed_at: null,
    },
  ];
  return {
    state,
    findings,
    gates,
    confirmed,
    change_set_state: "open" as const,
    remedies: [],
    checks: [],
    grant: null,
    parent: null,
  };
}

test("nothing is pushed that was not shown", () => {
  expect(pushBlocker(card([]), [], "error")).toBe("The diff did not load");
  expect(pushBlocker(card([]), [], "pending")).toBe("Loading the diff");
  expect(pushBlocker(card([], "superseded"), [], "success")).toBe("This version has been replaced");
  expect(pushBlocker(card(["info"]), [], "success")).toBeNull();
});

test("each confirm finding needs its own tick, and no tick lifts a block", () => {
  const twice = card(["confirm", "confirm"]);
  expect(pushBlocker(twice, ["f0"], "success")).toBe("Confirm 1 finding first");
  expect(gatesWithConfirmations(twice, ["f0"])[0]).toMatchObject({
    state: "attention",
    text: "1 finding to confirm",
  });
  expect(pushBlocker(twice, ["f0", "f1"], "success")).toBeNull();
  expect(gatesWithConfirmations(twice, ["f0", "f1"])[0]).toMatchObject({
    state: "passed",
    text: "2 findings, confirmed by you",
  });

  const blocked = card(["block", "confirm"]);
  expect(pushBlocker(blocked, ["f0", "f1"], "success")).toBe("A finding blocks this change");
  expect(gatesWithConfirmations(blocked, ["f1"])[0]?.state).toBe("failed");
});

test("a pending card starts unticked, and a push in doubt keeps its ticks", () => {
  expect(confirmedFindingIds(card(["confirm"], "pending", ["f0"]), ["gone"])).toEqual([]);
  expect(confirmedFindingIds(card(["confirm"], "uncertain", ["f0"]), [])).toEqual(["f0"]);
});

test("a push that is sure to be refused is not on offer", () => {
  const plain = card([]);
  expect(pushBlocker({ ...plain, remedies: ["restyle"] }, [], "success")).toBe("The commit is not ready");
  expect(pushBlocker({ ...plain, change_set_state: "merged" }, [], "success")).toBe(
    "This change set has ended",
  );
  expect(pushBlocker({ ...plain, remedies: ["update_to_target"] }, [], "success")).toBeNull();
});

test("only a required check that has ended without passing takes the push off offer", () => {
  const blockerFor = (state: CheckState, required = true) =>
    pushBlocker({ ...card([]), checks: [{ name: "lint", state, required }] }, [], "success");
  expect([blockerFor("failed"), blockerFor("cancelled")]).toEqual([
    "lint has not passed",
    "lint has not passed",
  ]);
  expect([blockerFor("passed"), blockerFor("running"), blockerFor("failed", false)]).toEqual([
    null,
    null,
    null,
  ]);
});
