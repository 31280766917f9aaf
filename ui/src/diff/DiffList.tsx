import type { VirtualItem } from "@tanstack/react-virtual";
import { useCallback, useEffect, useState, type FocusEvent, type RefObject } from "react";
import { runsOf, type Block } from "./blocks";
import { BlockView } from "./BlockView";
import { useDiff } from "./context";
import { useCopy } from "./useCopy";
import { useDiffShortcuts } from "./useDiffShortcuts";
import { useLineSelection } from "./useLineSelection";
import { useVirtualList } from "./useVirtualList";

type Props = {
  scroller: RefObject<HTMLDivElement | null>;
  wrap: boolean;
  /** Hears which file is being read. */
  onCurrent: (path: string | undefined) => void;
};

/** Every file's diff in one list, of which only the part in sight is drawn. */
export function DiffList({ scroller, wrap, onCurrent }: Props) {
  const diff = useDiff();
  const { blocks, cursor, split } = diff;
  const list = useVirtualList(scroller, blocks, cursor);
  const { virtualizer, scrollToCursor } = list;
  const currentPath = list.activeBlock?.file.change.path;
  useEffect(() => onCurrent(currentPath), [currentPath, onCurrent]);
  useDiffShortcuts(diff, list);
  const { side, handlers } = useLineSelection(scroller);
  useCopy(scroller, side);

  // Without wrapping, the list is as much wider than the window as its widest line so far needs.
  const [overflow, setOverflow] = useState(0);
  const onRendered = useCallback(() => {
    scrollToCursor();
    if (wrap) return;
    const cells = [...(scroller.current?.querySelectorAll(".code") ?? [])];
    const excess = cells.map(
      (cell) =>
        [...cell.children].reduce((sum, part) => sum + part.getBoundingClientRect().width, 0) -
        cell.clientWidth,
    );
    setOverflow((before) => Math.max(before, ...excess.map((pixels) => pixels + 24)));
  }, [scrollToCursor, scroller, wrap]);

  function onFocus({ target }: FocusEvent) {
    if (target.matches("textarea")) target.closest(".notes > *")?.scrollIntoView({ block: "nearest" });
  }

  const files = new Map<Block["span"], [VirtualItem, Block][]>();
  for (const item of virtualizer.getVirtualItems()) {
    const block = blocks[item.index];
    if (block) files.set(block.span, [...(files.get(block.span) ?? []), [item, block]]);
  }
  const extraWidth = wrap ? 0 : overflow;
  return (
    <div
      ref={scroller}
      className={`diff selecting-${side} ${split ? "split" : "unified"} ${wrap ? "wrapped" : "unwrapped"}`}
      role="region"
      aria-label="Diff"
      tabIndex={0}
      onScroll={({ currentTarget }) => {
        list.onScroll();
        currentTarget.style.setProperty("--shift", `${currentTarget.scrollLeft}px`);
      }}
      onFocus={onFocus}
      {...handlers}
    >
      <div style={{ width: `calc(100% + ${extraWidth}px)` }}>
        <div
          className="sheet"
          style={{ width: `calc(100% - ${extraWidth}px)`, height: virtualizer.getTotalSize() }}
        >
          {[...files].map(([span, rendered]) => {
            const top = virtualizer.measurementsCache[span.first]?.start ?? 0;
            const height = (virtualizer.measurementsCache[span.last]?.end ?? 0) - top;
            const file = rendered[0]?.[1].file;
            const last = file && runsOf(file).at(-1);
            const digits = String(last ? Math.max(last.old, last.new) + last.rows : 0).length;
            return (
              <section key={file?.change.path} data-digits={digits} style={{ top, height }}>
                {rendered.map(([{ index, start }, block]) => (
                  <div
                    key={block.key}
                    ref={virtualizer.measureElement}
                    data-index={index}
                    className={index === list.cursorIndex && block.kind !== "lines" ? "cursor" : undefined}
                    style={{ top: start - top }}
                  >
                    <BlockView block={block} onRendered={onRendered} />
                  </div>
                ))}
              </section>
            );
          })}
        </div>
      </div>
    </div>
  );
}
