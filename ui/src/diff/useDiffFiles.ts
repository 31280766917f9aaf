import { useMemo, useState } from "react";
import type { Card, FileChange, FileFolds, Since } from "../backend";
import type { DiffFile, InlineComment } from "./blocks";
import { byGroup, groupByName, type Group } from "./order";
import { useLargeOutlines, useOutlines, type ChangeFolds, type LoadOrder } from "./queries";
import type { RowRange } from "./rows";
import { inTreeOrder } from "./tree";

/**
 * What the owner has opened or closed in one file. Expanded ranges are keyed by `DiffFile.numbering`,
 * because row numbers differ between numberings.
 */
type FileState = { collapsed?: boolean; unfolded?: boolean; expandedRanges?: Record<string, RowRange[]> };

type Inputs = {
  card: Card;
  since: number | null;
  comparison: Since | undefined;
  order: LoadOrder;
  folds: ChangeFolds | null;
  byFolder: boolean;
  ignoreWhitespace: boolean;
  viewed: ReadonlySet<string>;
  comments: ReadonlyMap<string, InlineComment[]>;
  annotations: ReadonlyMap<string, InlineComment[]>;
  editors: ReadonlyMap<string, InlineComment[]>;
};

const NOTHING: LoadOrder = { files: [], flagged: [] };
const ALL_ROWS: RowRange = [0, Infinity];

function groupOf(change: FileChange, flagged: ReadonlySet<string>, folds: FileFolds | null): Group {
  if (flagged.has(change.path) || folds?.lock?.packages[0]?.warning) return "Look here first";
  return folds?.to_read === 0 && folds.folds.length > 0 ? "All folded" : groupByName(change);
}

/** Returns the files of the current comparison in reading order, each with its outline, comments and open state. */
export function useDiffFiles(inputs: Inputs) {
  const { card, since, comparison, order, folds, byFolder, ignoreWhitespace } = inputs;
  const { viewed, comments, annotations, editors } = inputs;
  const changes = order.files;
  const [fileStates, setFileStates] = useState<ReadonlyMap<string, FileState>>(new Map());

  const exactOutlines = useOutlines(card, since, order, false);
  const whitespaceOutlines = useOutlines(card, since, ignoreWhitespace ? order : NOTHING, true);
  const largeFiles = useMemo(
    () =>
      changes.filter(
        ({ path }, index) => exactOutlines[index]?.view.kind === "large" && fileStates.get(path)?.unfolded,
      ),
    [changes, exactOutlines, fileStates],
  );
  const largeOutlines = useLargeOutlines(card, largeFiles, ignoreWhitespace);

  // An import is approved for its content, so its card shows every row.
  const showAll = card.effect === "import";
  const files = useMemo(() => {
    const conflicts = new Set(comparison?.conflicts);
    const flagged = new Set(order.flagged);
    const files = changes.map((change, index): DiffFile => {
      const { collapsed, unfolded = showAll, expandedRanges } = fileStates.get(change.path) ?? {};
      const largeOutline = largeOutlines[largeFiles.indexOf(change)];
      const ignoresWhitespace = largeOutline ? ignoreWhitespace : whitespaceOutlines[index] !== undefined;
      const numbering = `${since ?? "all"} ${ignoresWhitespace ? "loose" : "exact"}`;
      const outline = largeOutline ?? whitespaceOutlines[index] ?? exactOutlines[index];
      return {
        change,
        outline,
        numbering,
        collapsed: collapsed ?? viewed.has(change.path),
        unfolded: outline?.view.kind === "large" ? largeFiles.includes(change) : unfolded,
        expandedRanges: showAll ? [ALL_ROWS] : (expandedRanges?.[numbering] ?? []),
        folds: folds?.files[index] ?? null,
        group: groupOf(change, flagged, folds?.files[index] ?? null),
        annotations: [...(annotations.get(change.path) ?? []), ...(editors.get(change.path) ?? [])],
        comments: comments.get(change.path) ?? [],
        warning: conflicts.has(change.path)
          ? `The target has changed what version ${since ?? 0} changed here. In those places, the old side is the target's.`
          : null,
      };
    });
    if (!byFolder) return byGroup(files, ({ group }) => group);
    return inTreeOrder(files.map((file) => ({ path: file.change.path, file }))).map(({ file }) => file);
  }, [
    annotations,
    byFolder,
    editors,
    folds,
    order,
    changes,
    comparison,
    exactOutlines,
    ignoreWhitespace,
    largeFiles,
    largeOutlines,
    whitespaceOutlines,
    comments,
    fileStates,
    since,
    viewed,
    showAll,
  ]);

  function update(file: DiffFile, makePatch: (before: FileState) => FileState) {
    const { path } = file.change;
    setFileStates((states) => {
      const before = states.get(path) ?? {};
      return new Map(states).set(path, { ...before, ...makePatch(before) });
    });
  }
  return {
    files,
    /** Collapses or expands a file. With undefined, the file is collapsed if it is marked as viewed. */
    collapse: (file: DiffFile, collapsed: boolean | undefined) => update(file, () => ({ collapsed })),
    /** Expands and unfolds a file, and also shows the given rows. */
    open: (file: DiffFile, ...rows: RowRange[]) =>
      update(file, ({ expandedRanges }) => ({
        collapsed: false,
        unfolded: true,
        expandedRanges: {
          ...expandedRanges,
          [file.numbering]: [...(expandedRanges?.[file.numbering] ?? []), ...rows],
        },
      })),
  };
}
