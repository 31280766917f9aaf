import { use } from "react";
import type { Card } from "../backend";
import { runsOf, type DiffFile } from "../diff/blocks";
import { readRows, type DiffSource } from "../diff/queries";
import { isOnSide, linesIn, runsIn, type RowRange } from "../diff/rows";
import { AmendContext, canAmend } from "../feedback/useAmend";
import type { OpenEdit } from "./LineEditor";
import type { ExternalEditor } from "./useExternalEditor";

/** The most rows that are edited in place. More are better edited in an editor. */
const MAX_EDITED_ROWS = 400;

/** What the owner can do with some rows. Each is null where it cannot be done. */
export type RowActions = Record<"edit" | "drop" | "open", (() => void) | null>;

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

/** Returns a function that gives the actions for a range of a file's rows. */
export function useEditing({ card, source, isExact, editor, openLineEditor }: Inputs) {
  const amend = use(AmendContext);
  const amendable = amend !== null && canAmend(card);
  return (file: DiffFile, rows: RowRange): RowActions => {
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
    const side = change?.kind === "removed" ? "old" : "new";
    return {
      // A page that fails to load is reported with the diff's other errors.
      edit:
        canEdit && lines && isRegular(after)
          ? () => void edit(lines.start, lines.end).catch(() => null)
          : null,
      drop:
        amendable && isExact && change && isRegular(before) && isRegular(after)
          ? () => amend.ready && amend.start({ kind: "drop_hunk", path, side, line: change[side] })
          : null,
      open:
        editor.available && isRegular(after)
          ? () => editor.openFile(path, lines?.start ?? runs[0]?.new ?? 1)
          : null,
    };
  };
}
