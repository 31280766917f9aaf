import { use, useState } from "react";
import type { Card, FileFolds, RowRun } from "../backend";
import { runsOf, type DiffFile } from "../diff/blocks";
import { readRows, type DiffSource } from "../diff/queries";
import { foldedRows } from "../diff/folds";
import { isOnSide, linesIn, runEnd, runsIn, type RowRange } from "../diff/rows";
import { AmendContext, canAmend } from "../feedback/useAmend";
import type { OpenEdit } from "./LineEditor";
import type { ExternalEditor } from "./useExternalEditor";

/** The most rows that are edited in place. More are better edited in an editor. */
const MAX_EDITED_ROWS = 400;

/** What the owner can do with some rows. Each is null where it cannot be done. */
export type RowActions = Record<"edit" | "drop" | "open", (() => void) | null>;

/** A drop that takes more than the lines on screen with it, and so waits for the owner's word. */
export type RiskyDrop = { lines: number; movedTo: boolean; movedFrom: boolean; start: () => void };

/** Returns the rows of the hunk that a run belongs to. */
function hunkAround(runs: RowRun[], run: RowRun): RowRange {
  const before = runs.findLast(({ kind, row }) => kind === "context" && row < run.row);
  const after = runs.find(({ kind, row }) => kind === "context" && row > run.row);
  return [before ? runEnd(before) : 0, after?.row ?? runEnd(runs.at(-1) ?? run)];
}

function riskOf(runs: RowRun[], folds: FileFolds | null, run: RowRun): Omit<RiskyDrop, "start"> | null {
  const [from, to] = hunkAround(runs, run);
  const inside = foldedRows(runs, folds).filter(({ rows }) => rows[0] < to && rows[1] > from);
  const isMoved = (side: string) => inside.some((fold) => fold.kind.kind === "moved" && fold.side === side);
  return inside.length ? { lines: to - from, movedTo: isMoved("new"), movedFrom: isMoved("old") } : null;
}

type Inputs = {
  card: Card;
  source: DiffSource;
  /** Whether the diff shows the whole change with its white space, so that its hunks are the version's own. */
  isExact: boolean;
  editor: ExternalEditor;
  openLineEditor: (edit: OpenEdit) => void;
};

const isRegular = (entry: DiffFile["change"]["new"]) =>
  entry?.mode === "file" || entry?.mode === "executable";

/** Returns a function that gives the actions for a range of a file's rows, and any drop that waits. */
export function useEditing({ card, source, isExact, editor, openLineEditor }: Inputs) {
  const amend = use(AmendContext);
  const amendable = amend !== null && canAmend(card);
  const [riskyDrop, setRiskyDrop] = useState<RiskyDrop | null>(null);
  const actionsFor = (file: DiffFile, rows: RowRange): RowActions => {
    const { path, old: before, new: after } = file.change;
    const runs = runsIn(runsOf(file), rows);
    const lines = linesIn(runs, "new", rows);
    const change = runs.find((run) => run.kind !== "context");

    async function edit(start: number, end: number) {
      const texts = (await readRows(source, file, rows)).filter((row) => isOnSide("new", row));
      const initial = texts.map((row) => row.spans.map((span) => span.text).join("")).join("\n");
      openLineEditor({ path, side: "new", start, end, initial });
    }
    const canEdit = amendable && rows[1] - rows[0] <= MAX_EDITED_ROWS && !runs.some((run) => run.long);
    function drop(run: RowRun) {
      const side = run.kind === "removed" ? "old" : "new";
      const start = () => amend?.start({ kind: "drop_hunk", path, side, line: run[side] });
      const risk = riskOf(runsOf(file), file.folds, run);
      if (risk) setRiskyDrop({ ...risk, start });
      else start();
    }
    return {
      // A page that fails to load is reported with the diff's other errors.
      edit:
        canEdit && lines && isRegular(after)
          ? () => void edit(lines.start, lines.end).catch(() => null)
          : null,
      drop:
        amendable && isExact && change && isRegular(before) && isRegular(after)
          ? () => amend.ready && drop(change)
          : null,
      open:
        editor.available && isRegular(after)
          ? () => editor.openFile(path, lines?.start ?? runs[0]?.new ?? 1)
          : null,
    };
  };
  return { actionsFor, riskyDrop, forgetDrop: () => setRiskyDrop(null) };
}
