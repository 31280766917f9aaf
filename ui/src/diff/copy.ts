// Copying gives code as the file has it: one side, with no numbers, signs or marks.

import { useEffect, useEffectEvent, type RefObject } from "react";
import type { Row, Side } from "../backend";
import { withEscapes } from "../components/hidden";
import type { Block, File } from "./blocks";
import { useDiff } from "./context";
import { indexOf, selected, selectedLines } from "./cursor";
import { blockAt, pointAt } from "./point";
import { readRows, type Source } from "./reading";
import { isOn, type Range } from "./runs";

const ENDINGS = { lf: "\n", crlf: "\r\n", none: "", continued: "" };

/** The rows of one file, less some characters of the first and the last. */
type Excerpt = { file: File; rows: Range; skip: number; take: number };

export function code(rows: Row[], side: Side, skip: number, take: number): string {
  const texts = rows.map((row, index) => {
    if (!isOn(side, row)) return "";
    const text = row.spans.map((span) => span.text).join("") + ENDINGS[row.ending];
    return text.slice(index === 0 ? skip : 0, index === rows.length - 1 ? take : Infinity);
  });
  return withEscapes(texts.join(""));
}

/** How many of a line's own characters come before a place in it. */
function column(line: Element, node: Node, offset: number): number {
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
function excerpts(blocks: Block[], range: globalThis.Range, side: Side): Excerpt[] {
  const [start, end] = [pointAt(blocks, range.startContainer), pointAt(blocks, range.endContainer)];
  if (!start && !end) return [];
  const touched = [...document.querySelectorAll(".diff [data-index]")].filter((block) =>
    range.intersectsNode(block),
  );
  return blocks.slice(blockAt(touched[0]), blockAt(touched.at(-1)) + 1).flatMap((block) => {
    if (block.kind !== "lines") return [];
    let [from, to] = (side === "new" && block.beside) || block.rows;
    let [skip, take] = [0, Infinity];
    if (block === start?.block && start.row >= from && start.row < to)
      [from, skip] = [start.row, column(start.line, range.startContainer, range.startOffset)];
    if (block === end?.block && end.row >= from && end.row < to)
      [to, take] = [end.row + 1, column(end.line, range.endContainer, range.endOffset)];
    return [{ file: block.file, rows: [from, to], skip, take }];
  });
}

async function read(source: Source, parts: Excerpt[], side: Side): Promise<Blob> {
  const texts = parts.map(async ({ file, rows, skip, take }) =>
    code(await readRows(source, file, rows), side, skip, take),
  );
  return new Blob(await Promise.all(texts), { type: "text/plain" });
}

/** Copies the selected text, or else the cursor's lines. */
export function useCopy(list: RefObject<HTMLElement | null>, textSide: Side) {
  const { source, blocks, cursor, split } = useDiff();
  const onCopy = useEffectEvent((event: ClipboardEvent) => {
    const selection = getSelection();
    if (document.activeElement?.matches("input, textarea")) return;
    let [parts, side]: [Excerpt[], Side] = [[], textSide];
    if (selection && !selection.isCollapsed) parts = excerpts(blocks, selection.getRangeAt(0), side);
    else if (cursor && list.current?.contains(document.activeElement)) {
      const file = blocks[indexOf(blocks, cursor)]?.file;
      const lines = file && selectedLines(file, cursor, split);
      if (lines) [parts, side] = [[{ file, rows: selected(cursor), skip: 0, take: Infinity }], lines.side];
    }
    if (!parts.length) return;
    event.preventDefault();
    void navigator.clipboard.write([new ClipboardItem({ "text/plain": read(source, parts, side) })]);
  });
  useEffect(() => {
    const listener = (event: ClipboardEvent) => onCopy(event);
    document.addEventListener("copy", listener);
    return () => document.removeEventListener("copy", listener);
  }, []);
}
