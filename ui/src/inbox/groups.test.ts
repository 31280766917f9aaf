import { expect, test } from "vitest";
import type { ProposalState } from "../backend";
import { groupCards } from "./groups";

test("unfinished cards come first, in the order given, and an empty group is left out", () => {
  const states: ProposalState[] = ["published", "pushed", "pending", "uncertain"];
  const groups = groupCards(states.map((state) => ({ state })));
  expect(groups.map((group) => [group.name, group.cards.map((card) => card.state)])).toEqual([
    ["Waiting for you", ["pushed", "pending", "uncertain"]],
    ["Published", ["published"]],
  ]);
});
