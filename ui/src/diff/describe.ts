// Describes what a file's lines do not show, such as a rename or a new mode, and decides which files start
// folded.

import type { Endings, FileChange, FileFolds, Mode, Outline } from "../backend";
import { formatCount, formatSize, shortOid } from "../format";

const MODE_LABELS: Record<Mode, string> = {
  file: "a regular file",
  executable: "an executable file",
  symlink: "a symbolic link",
  submodule: "a submodule",
  folder: "a folder",
};
const ENDING_LABELS: Record<Endings, string> = { lf: "LF", crlf: "CRLF", mixed: "a mix of LF and CRLF" };

/**
 * Matches lock files by name. Git attributes are not used, because a change could set them to fold its own
 * code away.
 */
const LOCK_FILE =
  /(^|\/)((Cargo|Gemfile|Pipfile|Podfile|bun|composer|deno|flake|mix|pdm|pixi|poetry|pubspec|uv|yarn)\.lock|package-lock\.json|packages\.lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|gradle\.lockfile|Package\.resolved|\.terraform\.lock\.hcl)$/;
/**
 * The most changed rows that a file shows unfolded. A larger diff is probably generated or data, and would
 * bury the files after it.
 */
const MAX_UNFOLDED_ROWS = 3000;
const MAX_UNFOLDED_LONG_ROWS = 100;

export const isLockFile = (path: string) => LOCK_FILE.test(path);

/** Whether every side that the file has is of this mode. */
export const hasOnlyMode = (mode: Mode, change: FileChange) =>
  [change.old, change.new].every((side) => !side || side.mode === mode);

/** Returns the sentences to show above a file's diff. */
export function describeChange(change: FileChange, outline: Outline): string[] {
  const before = change.old?.mode;
  const after = change.new?.mode;
  const sentences = [];
  if (change.old_path !== null) sentences.push(`Renamed from ${change.old_path}.`);
  if (before && after && before !== after) {
    sentences.push(`Changed from ${MODE_LABELS[before]} to ${MODE_LABELS[after]}.`);
  }
  if (!before && after === "executable") sentences.push("This file is executable.");
  if ((after ?? before) === "symlink") {
    sentences.push("A symbolic link. Its content is the path that it points to.");
  }
  if (hasOnlyMode("submodule", change)) {
    const commits = beforeAndAfter(
      change.old && shortOid(change.old.id),
      change.new && shortOid(change.new.id),
    );
    return [...sentences, `A submodule at commit ${commits}. Its files are not shown.`];
  }
  return [...sentences, ...describeContent(change, outline)];
}

function beforeAndAfter(before: string | null, after: string | null): string {
  if (before && after && before !== after) return `${after} (was ${before})`;
  return after ?? before ?? "";
}

const formatSizes = (change: FileChange, outline: Outline) =>
  beforeAndAfter(change.old && formatSize(outline.old_bytes), change.new && formatSize(outline.new_bytes));

function describeContent(change: FileChange, outline: Outline): string[] {
  const { view } = outline;
  switch (view.kind) {
    case "rows": {
      const sentences = [];
      const before = view.old.endings;
      const after = view.new.endings;
      if (before && after && (before !== after || view.only_endings)) {
        const detail = before === after ? "" : `, from ${ENDING_LABELS[before]} to ${ENDING_LABELS[after]}`;
        sentences.push(`${view.only_endings ? "Only the line" : "Line"} endings change${detail}.`);
      }
      if (!view.only_endings && view.runs.every((run) => run.kind === "context")) {
        sentences.push("Only whitespace changes, and you are ignoring whitespace.");
      }
      const lfsSize = (bytes: number | null) => (bytes === null ? null : formatSize(bytes));
      const lfsSizes = beforeAndAfter(lfsSize(view.old.lfs_bytes), lfsSize(view.new.lfs_bytes));
      if (change.new && view.new.lfs_bytes === null && lfsSizes) {
        sentences.push("No longer a Git LFS pointer.");
      } else if (lfsSizes) {
        sentences.push(`A file of ${lfsSizes} in Git LFS. These lines are its pointer.`);
      }
      return sentences;
    }
    case "no_lines":
      return [change.old && change.new ? "The content is unchanged." : "An empty file."];
    case "binary":
      return [`A binary file of ${formatSizes(change, outline)}. Its content is not shown.`];
    case "image":
    case "large":
      return [];
  }
}

/**
 * Returns the summary to show in place of a diff that starts folded, or null if it starts open.
 * `listIsLong` says that the files before it already have very many rows.
 */
export function foldSummary(
  change: FileChange,
  outline: Outline,
  listIsLong: boolean,
  folds: FileFolds | null = null,
): string | null {
  const { view } = outline;
  const bytes = formatSize(change.new ? outline.new_bytes : outline.old_bytes);
  if (view.kind === "large") return `A very large file of ${formatSizes(change, outline)}, not compared yet.`;
  if (view.kind !== "rows") return null;
  let rows = 0;
  let longRows = 0;
  let lines = 0;
  for (const run of view.runs) {
    if (run.kind === "context") continue;
    rows += run.rows;
    longRows += run.long ? run.rows : 0;
    lines += run.long ? 1 : run.rows;
  }
  const summary = `${formatCount(lines, "changed line")} in ${bytes}.`;
  if (!rows) return null;
  if (view.only_endings) return summary;
  if (isLockFile(change.path)) return `A lock file: ${summary}`;
  if ((folds?.to_read ?? rows) > MAX_UNFOLDED_ROWS || longRows > MAX_UNFOLDED_LONG_ROWS)
    return `A very large diff: ${summary}`;
  return listIsLong ? `Folded to keep a very large change usable: ${summary}` : null;
}
