// The order of a card's findings, and the owner's ticks on them.

import type { Card, FileChange, Finding, Level } from "../backend";

/** The findings that the owner has ticked. `set` is null while they cannot be changed. */
export type Ticks = { confirmed: string[]; set: ((id: string, ticked: boolean) => void) | null };

const LEVEL_ORDER: Level[] = ["block", "confirm", "info"];

/** Rules about files that a version leaves out, which the diff cannot show. */
const OMISSION_RULES: Finding["rule"][] = ["incomplete", "nested_repository", "not_looked_at"];

export const LEVEL_TONES = { block: "bad", confirm: "warn", info: "info" } as const;

/** Returns the findings that block the push, then those to confirm, then the notes. */
export const inOrder = (findings: Finding[]) =>
  LEVEL_ORDER.flatMap((wanted) => findings.filter(({ level }) => level === wanted));

export function isInDiff({ rule, path }: Finding, files: FileChange[]): boolean {
  // Dropping all of a file's edits takes the file out of the diff.
  if (rule === "dropped") return files.some((file) => file.path === path);
  return path !== "" && !OMISSION_RULES.includes(rule);
}

/** Whether the owner's answer to a card's findings still matters. */
export const takesTicks = ({ state }: Card) => state === "pending" || state === "uncertain";

export const withTick = (ids: string[], id: string, ticked: boolean) =>
  ticked ? [...ids, id] : ids.filter((other) => other !== id);
