// Copies code from the diff as the file has it: one side, without line numbers, signs or markers.

import { useEffect, useEffectEvent, type RefObject } from "react";
import type { Row, Side } from "../backend";
import { escapeInvalidBytes } from "../components/hiddenCharacters";
import type { Block, DiffFile } from "./blocks";
import { useDiff } from "./context";
import { findBlockIndex, selectedLines, selectedRows } from "./cursor";
import { blockIndexAt, lineAt } from "./hitTest";
import { readRows, type DiffSource } from "./queries";
import { isOnSide, type RowRange } from "./rows";

const LINE_TERMINATORS = { lf: "\n", crlf: "\r\n", none: "", continued: "" };

/**
 * A range of rows to copy. It starts at column `startColumn` of the first row, and ends at `endColumn` of
 * the last.
 */
type Excerpt = { file: DiffFile; rows: RowRange; startColumn: number; endColumn: number };

export function rowsToText(rows: Row[], side: Side, startColumn: number, endColumn: number): string {
  const texts = rows.map((row, index) => {
    if (!isOnSide(side, row)) return "";
    const text = row.spans.map((span) => span.text).join("") + LINE_TERMINATORS[row.ending];
    const start = index === 0 ? startColumn : 0;
    const end = index === rows.length - 1 ? endColumn : Infinity;
    return text.slice(start, end);
  });
  return escapeInvalidBytes(texts.join(""));
}

/** Converts a DOM position in a line to a column in the line's source text. */
function columnAt(line: Element, node: Node, offset: number): number {
  const text = line.querySelector(".text");
  if (!text) return 0;
  const before = new Range();
  before.selectNodeContents(text);
  const order = before.comparePoint(node, offset);
  if (order < 0) return 0;
  if (order === 0) before.setEnd(node, offset);
  const copy = before.cloneContents();
  for (const mark of copy.querySelectorAll<HTMLElement>(".hidden-character")) {
    mark.textContent = mark.dataset.character ?? "";
  }
  return copy.textContent.length;
}

/**
 * Converts a text selection to excerpts. It reads the blocks and not the DOM, because a selection can span
 * rows that are not rendered.
 */
function selectedExcerpts(blocks: Block[], range: Range, side: Side): Excerpt[] {
  const start = lineAt(blocks, range.startContainer);
  const end = lineAt(blocks, range.endContainer);
  if (!start && !end) return [];
  const touched = [...document.querySelectorAll(".diff [data-index]")].filter((block) =>
    range.intersectsNode(block),
  );
  return blocks.slice(blockIndexAt(touched[0]), blockIndexAt(touched.at(-1)) + 1).flatMap((block) => {
    if (block.kind !== "lines") return [];
    let [from, to] = (side === "new" && block.rightRows) || block.rows;
    let startColumn = 0;
    let endColumn = Infinity;
    if (block === start?.block && start.row >= from && start.row < to) {
      from = start.row;
      startColumn = columnAt(start.line, range.startContainer, range.startOffset);
    }
    if (block === end?.block && end.row >= from && end.row < to) {
      to = end.row + 1;
      endColumn = columnAt(end.line, range.endContainer, range.endOffset);
    }
    return [{ file: block.file, rows: [from, to], startColumn, endColumn }];
  });
}

async function readExcerpts(source: DiffSource, excerpts: Excerpt[], side: Side): Promise<Blob> {
  const texts = excerpts.map(async ({ file, rows, startColumn, endColumn }) =>
    rowsToText(await readRows(source, file, rows), side, startColumn, endColumn),
  );
  return new Blob(await Promise.all(texts), { type: "text/plain" });
}

/**
 * Handles the copy command in the diff. It copies the selected text, or else the lines that the cursor has
 * selected.
 */
export function useCopy(list: RefObject<HTMLElement | null>, textSide: Side) {
  const { source, blocks, cursor, split } = useDiff();
  const onCopy = useEffectEvent((event: ClipboardEvent) => {
    const selection = getSelection();
    if (document.activeElement?.matches("input, textarea")) return;
    let excerpts: Excerpt[] = [];
    let side = textSide;
    if (selection && !selection.isCollapsed) {
      excerpts = selectedExcerpts(blocks, selection.getRangeAt(0), side);
    } else if (cursor && list.current?.contains(document.activeElement)) {
      const file = blocks[findBlockIndex(blocks, cursor)]?.file;
      const lines = file && selectedLines(file, cursor, split);
      if (lines) {
        excerpts = [{ file, rows: selectedRows(cursor), startColumn: 0, endColumn: Infinity }];
        side = lines.side;
      }
    }
    if (!excerpts.length) return;
    event.preventDefault();
    void navigator.clipboard.write([
      new ClipboardItem({ "text/plain": readExcerpts(source, excerpts, side) }),
    ]);
  });
  useEffect(() => {
    const listener = (event: ClipboardEvent) => onCopy(event);
    document.addEventListener("copy", listener);
    return () => document.removeEventListener("copy", listener);
  }, []);
}
