import { defaultRangeExtractor, useVirtualizer, type Range } from "@tanstack/react-virtual";
import { useCallback, useEffect, useLayoutEffect, useMemo, useRef, useState, type RefObject } from "react";
import type { Side } from "../backend";
import { runsOf, type Block } from "./blocks";
import { estimateHeight } from "./BlockView";
import { findBlockIndex, HEADING_ROW, type Cursor } from "./cursor";
import { blockIndexAt } from "./hitTest";
import { linesIn, rowOfLine, type RowRange } from "./rows";

/** The pixels to keep clear above the cursor: the sticky file heading, and a line or two. */
const SCROLL_MARGIN = 80;

export type VirtualList = ReturnType<typeof useVirtualList>;

/** Decides which blocks of the diff are rendered, and keeps the scroll position and the cursor in view. */
export function useVirtualList(
  scroller: RefObject<HTMLDivElement | null>,
  blocks: Block[],
  cursor: Cursor | null,
) {
  const cursorIndex = useMemo(() => (cursor ? findBlockIndex(blocks, cursor) : -1), [blocks, cursor]);
  const pinned = usePinnedBlocks(blocks);

  const virtualizer = useVirtualizer({
    count: blocks.length,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => blocks[index]?.key ?? index, [blocks]),
    estimateSize: (index) => (blocks[index] ? estimateHeight(blocks[index]) : 0),
    rangeExtractor: useCallback(
      (range: Range) => {
        const indexes = [...defaultRangeExtractor(range), cursorIndex, ...pinned];
        const withHeadings = indexes.flatMap((index) =>
          blocks[index] ? [blocks[index].span.first, index] : [],
        );
        return [...new Set(withHeadings)].sort((one, other) => one - other);
      },
      [blocks, cursorIndex, pinned],
    ),
    overscan: 6,
    paddingEnd: 40,
  });

  // Scroll anchoring: remember the block at the top of the view, and keep it there when the blocks change.
  const top = useRef<{ block: Block; start: number; offset: number } | null>(null);
  function onScroll() {
    const { scrollTop = 0 } = scroller.current ?? {};
    const item = virtualizer.getVirtualItemForOffset(scrollTop);
    const block = item && blocks[item.index];
    top.current =
      block && scrollTop > 0 ? { block, start: item.start, offset: scrollTop - item.start } : null;
  }
  useLayoutEffect(() => {
    if (!top.current) return;
    const { block, offset } = top.current;
    const sameIndex = blocks.findIndex(({ key }) => key === block.key);
    const survived = sameIndex >= 0;
    const index = survived ? sameIndex : replacementIndex(blocks, block);
    const start = virtualizer.measurementsCache[index]?.start;
    if (survived && start === top.current.start) return;
    const offsetInBlock = survived ? offset : 0;
    const targetOffset = start === undefined ? 0 : start + offsetInBlock;
    if (Math.abs(targetOffset - (scroller.current?.scrollTop ?? 0)) > 1) {
      virtualizer.scrollToOffset(targetOffset);
    }
  }, [blocks, scroller, virtualizer]);

  // Keep scrolling to a new cursor until its row has rendered with its text. After that, let the owner
  // scroll away.
  const reachedCursor = useRef<Cursor | null>(null);
  const scrollToCursor = useCallback(() => {
    const view = scroller.current;
    if (!cursor?.align || reachedCursor.current === cursor || !view) return;
    const cursorElement = [...view.querySelectorAll(".cursor")].at(-1);
    if (!cursorElement) return;
    if (!cursorElement.matches(".loading")) reachedCursor.current = cursor;
    const { top, height } = cursorElement.getBoundingClientRect();
    const heading = cursor.row === HEADING_ROW ? virtualizer.measurementsCache[cursorIndex] : undefined;
    const start = heading?.start ?? view.scrollTop + top - view.getBoundingClientRect().top;
    const margin = Math.min(SCROLL_MARGIN, view.clientHeight / 3);
    // The cursor is in view at any scroll offset between these two.
    const lowest = start + height + margin / 2 - view.clientHeight;
    const highest = start - (heading ? 0 : margin);
    const nearest = Math.min(Math.max(view.scrollTop, lowest), highest);
    const center = nearest === view.scrollTop ? nearest : start - view.clientHeight / 3;
    if (heading && cursor.align === "start") virtualizer.scrollToIndex(cursorIndex, { align: "start" });
    else virtualizer.scrollToOffset(cursor.align === "nearest" ? nearest : center);
  }, [cursor, cursorIndex, scroller, virtualizer]);
  useEffect(scrollToCursor, [scrollToCursor]);

  const { startIndex = 0, endIndex = 0 } = virtualizer.range ?? {};
  const cursorVisible = cursorIndex >= startIndex && cursorIndex <= endIndex;
  return {
    scroller,
    virtualizer,
    cursorIndex,
    onScroll,
    scrollToCursor,
    /** The block that shortcuts act on: the cursor's if that is in view, or else the top one. */
    activeBlock: blocks[cursorVisible ? cursorIndex : startIndex],
    cursorVisible,
  };
}

/**
 * Returns the indexes of the blocks that hold the focus or an end of the text selection. They must stay
 * rendered, or the focus or the selection would be lost.
 */
function usePinnedBlocks(blocks: Block[]): number[] {
  const [keys, setKeys] = useState<(string | undefined)[]>([]);
  useEffect(() => {
    const update = () => {
      const nodes = [document.activeElement, getSelection()?.anchorNode, getSelection()?.focusNode];
      const next = nodes.map((node) => blocks[blockIndexAt(node)]?.key);
      setKeys((before) => (next.every((key, index) => key === before[index]) ? before : next));
    };
    const events = ["focusin", "selectionchange"];
    for (const event of events) document.addEventListener(event, update);
    return () => events.forEach((event) => document.removeEventListener(event, update));
  }, [blocks]);
  return useMemo(
    () => keys.map((pinned) => (pinned ? blocks.findIndex(({ key }) => key === pinned) : -1)),
    [blocks, keys],
  );
}

/**
 * Returns the index of the block that now contains the first line of a removed block, or else of its file's
 * heading.
 */
function replacementIndex(blocks: Block[], removed: Block): number {
  const { path } = removed.file.change;
  const file = blocks.find((block) => block.file.change.path === path)?.file;
  for (const side of ["new", "old"] as const) {
    const rows = rowsOnSide(removed, side);
    const lines = rows && linesIn(runsOf(removed.file), side, rows);
    const row = file && lines && rowOfLine(runsOf(file), side, lines.start);
    if (typeof row === "number") return findBlockIndex(blocks, { path, row });
  }
  return findBlockIndex(blocks, { path, row: HEADING_ROW });
}

function rowsOnSide(block: Block, side: Side): RowRange | null {
  if (block.kind === "gap" || block.kind === "folded") return block.rows;
  if (block.kind !== "lines") return null;
  return side === "old" ? block.rows : (block.rightRows ?? block.rows);
}
