// Copying gives code as the file has it: one side, with no numbers, signs or marks.

import { useEffect, useEffectEvent, type RefObject } from "react";
import type { Row, Side } from "../backend";
import { escapeInvalidBytes } from "../components/hiddenCharacters";
import type { Block, DiffFile } from "./blocks";
import { useDiff } from "./context";
import { findBlockIndex, selectedRows, selectedLines } from "./cursor";
import { blockIndexAt, lineAt } from "./hitTest";
import { readRows, type DiffSource } from "./queries";
import { isOnSide, type RowRange } from "./rows";

const LINE_TERMINATORS = { lf: "\n", crlf: "\r\n", none: "", continued: "" };

/** The rows of one file, less some characters of the first and the last. */
type Excerpt = { file: DiffFile; rows: RowRange; skip: number; take: number };

export function rowsToText(rows: Row[], side: Side, skip: number, take: number): string {
  const texts = rows.map((row, index) => {
    if (!isOnSide(side, row)) return "";
    const text = row.spans.map((span) => span.text).join("") + LINE_TERMINATORS[row.ending];
    return text.slice(index === 0 ? skip : 0, index === rows.length - 1 ? take : Infinity);
  });
  return escapeInvalidBytes(texts.join(""));
}

/** How many of a line's own characters come before a place in it. */
function columnAt(line: Element, node: Node, offset: number): number {
  const [text, before] = [line.querySelector(".text"), new Range()];
  if (!text) return 0;
  before.selectNodeContents(text);
  const order = before.comparePoint(node, offset);
  if (order < 0) return 0;
  if (order === 0) before.setEnd(node, offset);
  const copy = before.cloneContents();
  for (const mark of copy.querySelectorAll<HTMLElement>(".hidden-character"))
    mark.textContent = mark.dataset.character ?? "";
  return copy.textContent.length;
}

/** The selection may reach far beyond what is drawn, so it is read from the blocks and not from the page. */
function selectedExcerpts(blocks: Block[], range: globalThis.Range, side: Side): Excerpt[] {
  const [start, end] = [lineAt(blocks, range.startContainer), lineAt(blocks, range.endContainer)];
  if (!start && !end) return [];
  const touched = [...document.querySelectorAll(".diff [data-index]")].filter((block) =>
    range.intersectsNode(block),
  );
  return blocks.slice(blockIndexAt(touched[0]), blockIndexAt(touched.at(-1)) + 1).flatMap((block) => {
    if (block.kind !== "lines") return [];
    let [from, to] = (side === "new" && block.rightRows) || block.rows;
    let [skip, take] = [0, Infinity];
    if (block === start?.block && start.row >= from && start.row < to)
      [from, skip] = [start.row, columnAt(start.line, range.startContainer, range.startOffset)];
    if (block === end?.block && end.row >= from && end.row < to)
      [to, take] = [end.row + 1, columnAt(end.line, range.endContainer, range.endOffset)];
    return [{ file: block.file, rows: [from, to], skip, take }];
  });
}

async function readExcerpts(source: DiffSource, excerpts: Excerpt[], side: Side): Promise<Blob> {
  const texts = excerpts.map(async ({ file, rows, skip, take }) =>
    rowsToText(await readRows(source, file, rows), side, skip, take),
  );
  return new Blob(await Promise.all(texts), { type: "text/plain" });
}

/** Copies the selected text, or else the cursor's lines. */
export function useCopy(list: RefObject<HTMLElement | null>, textSide: Side) {
  const { source, blocks, cursor, split } = useDiff();
  const onCopy = useEffectEvent((event: ClipboardEvent) => {
    const selection = getSelection();
    if (document.activeElement?.matches("input, textarea")) return;
    let [excerpts, side]: [Excerpt[], Side] = [[], textSide];
    if (selection && !selection.isCollapsed)
      excerpts = selectedExcerpts(blocks, selection.getRangeAt(0), side);
    else if (cursor && list.current?.contains(document.activeElement)) {
      const file = blocks[findBlockIndex(blocks, cursor)]?.file;
      const lines = file && selectedLines(file, cursor, split);
      if (lines)
        [excerpts, side] = [[{ file, rows: selectedRows(cursor), skip: 0, take: Infinity }], lines.side];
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
