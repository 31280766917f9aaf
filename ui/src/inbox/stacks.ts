import type { InboxEntry } from "../backend";
import { isPublication } from "../card/wording";

export type Stackable = Pick<InboxEntry, "change_set_id" | "change_set_state" | "effect" | "stacked_on">;

/**
 * Gathers entries, given newest first, into stacks. Each stack is bottom first, and takes the place of its
 * newest card. A card that stands alone, or whose change set has ended, is a stack of one.
 */
export function gatherStacks<T extends Stackable>(entries: T[]): T[][] {
  const open = entries.filter((entry) => isPublication(entry) && entry.change_set_state === "open");
  const byChangeSet = new Map(open.map((entry) => [entry.change_set_id, entry]));
  const parents = new Map(open.map((entry) => [entry, byChangeSet.get(entry.stacked_on ?? "")]));
  const children = new Map<T, T[]>();
  for (const [entry, parent] of parents) {
    if (parent) children.set(parent, [entry, ...(children.get(parent) ?? [])]);
  }
  const bottomOf = (entry: T): T => {
    const parent = parents.get(entry);
    return parent ? bottomOf(parent) : entry;
  };
  const upFrom = (entry: T): T[] => [entry, ...(children.get(entry) ?? []).flatMap(upFrom)];
  return [...new Set(entries.map(bottomOf))].map(upFrom);
}
