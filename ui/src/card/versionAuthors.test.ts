import { expect, test } from "vitest";
import { versionAuthors } from "./versionAuthors";

const proposedBy = (...actors: string[]) =>
  actors.map((actor, index) => ({ kind: "proposed" as const, actor, proposal_id: `p${index}` }));

test("a signed version replaces a card only if nothing else came between", () => {
  expect(versionAuthors(proposedBy("agent:Codex", "countersign"), "p0").onlyAutomatic).toBe(true);
  expect(versionAuthors(proposedBy("agent:Codex", "agent:Codex", "countersign"), "p0").onlyAutomatic).toBe(
    false,
  );
  expect(versionAuthors(proposedBy("agent:Codex", "owner", "countersign"), "p0").onlyAutomatic).toBe(false);
  expect(versionAuthors(proposedBy("countersign"), "unknown").onlyAutomatic).toBe(false);
});
