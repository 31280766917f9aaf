// Orders a card's files by risk, since a reviewer finds the most in what comes first. It goes by findings,
// names and folds alone, and by nothing that the agent says.

import type { FileChange, Finding } from "../backend";
import { isLockFile } from "./describe";
import { inTreeOrder } from "./tree";

type HasPath = { path: string };
type Counted = Pick<FileChange, "path" | "additions" | "deletions">;

export const GROUPS = ["Look here first", "Source and tests", "Docs", "Generated", "All folded"] as const;
export type Group = (typeof GROUPS)[number];

const GENERATED =
  /(^|\/)(dist|generated|__generated__|__snapshots__)\/|(\.min\.(js|css)|\.map|\.snap|\.pb\.go|_pb2\.pyi?|\.g\.dart)$/i;
const DOCS =
  /\.(md|markdown|rst|adoc)$|(^|\/)(readme|license|licence|changelog|changes|authors|notice)(\.txt)?$|(^|\/)docs?\/.*\.(txt|png|jpe?g|gif|svg)$/i;
const TEST_FOLDER = /(^|\/)(tests?|__tests__|specs?|e2e|testdata)\//i;
/** The part of a test file's name that its source file lacks. */
const TEST_AFFIX = /^test_|[._-](tests?|spec)$|(?<=[a-z])Tests?$/;

/** Returns the sorted paths that have a finding to confirm, or one that blocks. */
export const flaggedPaths = (findings: Finding[]) =>
  [...new Set(findings.filter(({ level }) => level !== "info").map(({ path }) => path))].sort();

/** The group of each file that has been asked about. It is asked again whenever the list is laid out. */
const groups = new WeakMap<HasPath, Group>();

export function groupByName(file: HasPath): Group {
  let group = groups.get(file);
  if (!group) {
    if (isLockFile(file.path) || GENERATED.test(file.path)) group = "Generated";
    else group = DOCS.test(file.path) ? "Docs" : "Source and tests";
    groups.set(file, group);
  }
  return group;
}

/** Returns a file's name without its folder and its last extension. */
const stemOf = (path: string) => path.slice(path.lastIndexOf("/") + 1).replace(/(?<=.)\.[^.]*$/, "");
const isTest = (path: string) => TEST_FOLDER.test(path) || TEST_AFFIX.test(stemOf(path));

/** Puts each test right after the source file that it is named for, and the other tests last. */
function withTestsBeside<F extends HasPath>(files: F[]): F[] {
  const tests = new Map<string, F[]>();
  const sources: F[] = [];
  for (const file of files) {
    if (isTest(file.path)) {
      const subject = stemOf(file.path).replace(TEST_AFFIX, "");
      const known = tests.get(subject) ?? [];
      known.push(file);
      tests.set(subject, known);
    } else {
      sources.push(file);
    }
  }
  if (!tests.size) return sources;
  const paired = sources.flatMap((source) => {
    if (groupByName(source) !== "Source and tests") return [source];
    const own = tests.get(stemOf(source.path)) ?? [];
    tests.delete(stemOf(source.path));
    return [source, ...own];
  });
  return [...paired, ...[...tests.values()].flat()];
}

/** Sorts items by their group, and keeps their order within it. */
export function byGroup<T>(items: T[], groupOf: (item: T) => Group): T[] {
  const members = new Map(GROUPS.map((group): [Group, T[]] => [group, []]));
  for (const item of items) members.get(groupOf(item))?.push(item);
  return [...members.values()].flat();
}

/** Returns the files in the order in which they are loaded, which is by risk as far as names and findings tell. */
export function byRisk<F extends Counted>(files: F[], flagged: string[]): F[] {
  const first = new Set(flagged);
  // The largest change is most often the point of the whole, and the others follow from it.
  const size = ({ additions, deletions }: F) => additions + deletions;
  const largestFirst = inTreeOrder(files).sort((one, other) => size(other) - size(one));
  return byGroup(withTestsBeside(largestFirst), (file) =>
    first.has(file.path) ? "Look here first" : groupByName(file),
  );
}
