import { expect, test } from "vitest";
import type { ChangeSetState, ProposalState } from "../backend";
import { groupCards } from "./groups";

const entry = (
  change_set_id: string,
  state: ProposalState,
  stacked_on: string | null = null,
  change_set_state: ChangeSetState = "open",
) => ({ change_set_id, state, stacked_on, change_set_state, effect: "provider_publication" as const });

const listed = (entries: ReturnType<typeof entry>[]) =>
  groupCards(entries).map(({ name, count, stacks }) => [
    name,
    count,
    stacks.map((stack) => stack.map((card) => card.change_set_id).join(" ")),
  ]);

test("unfinished cards come first, in the order given, and an empty group is left out", () => {
  const states: ProposalState[] = ["published", "pushed", "pending", "uncertain"];
  expect(listed(states.map((state) => entry(state, state)))).toEqual([
    ["Waiting for you", 3, ["pushed", "pending", "uncertain"]],
    ["Published", 1, ["published"]],
  ]);
});

test("a stack is listed as one, bottom first, in the group of its most urgent card", () => {
  const entries = [
    entry("top", "pending", "middle"),
    entry("alone", "pending"),
    entry("middle", "pending", "bottom"),
    entry("bottom", "published"),
  ];
  expect(listed(entries)).toEqual([["Waiting for you", 3, ["bottom middle top", "alone"]]]);
});

test("a parent that is merged or not listed is no part of the stack", () => {
  const entries = [
    entry("orphan", "pending", "unlisted"),
    entry("child", "pending", "parent"),
    entry("parent", "published", null, "merged"),
  ];
  expect(listed(entries)).toEqual([
    ["Waiting for you", 2, ["orphan", "child"]],
    ["Published", 1, ["parent"]],
  ]);
});

test("a published card waits for the owner while it has a setback, and is with the agent once it is sent", () => {
  const entries = [
    { ...entry("sent", "published"), with_agent: true },
    { ...entry("failed", "published"), with_agent: true, setbacks: ["ci_failed" as const] },
  ];
  expect(listed(entries)).toEqual([
    ["Waiting for you", 1, ["failed"]],
    ["With the agent", 1, ["sent"]],
  ]);
});
