import type { VirtualItem } from "@tanstack/react-virtual";
import { useCallback, useEffect, useState, type FocusEvent, type RefObject } from "react";
import { runsOf, type Block, type DiffFile } from "./blocks";
import { BlockView } from "./BlockView";
import { useDiff } from "./context";
import { useCopy } from "./useCopy";
import { useDiffShortcuts } from "./useDiffShortcuts";
import { useLineSelection } from "./useLineSelection";
import { useVirtualList } from "./useVirtualList";

type Props = {
  scroller: RefObject<HTMLDivElement | null>;
  wrap: boolean;
  /** Called with the path of the file that is being read. */
  onCurrent: (path: string | undefined) => void;
};

/** Every file's diff in one virtual list, which renders only the part in view. */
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

  // With wrapping off, the list is widened by this many pixels, to fit the widest line rendered so far.
  const [overflow, setOverflow] = useState(0);
  const onRendered = useCallback(() => {
    scrollToCursor();
    if (wrap) return;
    const cells = [...(scroller.current?.querySelectorAll(".code") ?? [])];
    const needed = cells.map((cell) => overflowOf(cell) + 24);
    setOverflow((before) => Math.max(before, ...needed));
  }, [scrollToCursor, scroller, wrap]);

  function onFocus({ target }: FocusEvent) {
    if (target.matches("textarea")) target.closest(".notes > *")?.scrollIntoView({ block: "nearest" });
  }

  // Group the rendered blocks by file. All blocks of a file share one `span` object.
  const files = new Map<Block["span"], { item: VirtualItem; block: Block }[]>();
  for (const item of virtualizer.getVirtualItems()) {
    const block = blocks[item.index];
    if (!block) continue;
    const rendered = files.get(block.span) ?? [];
    rendered.push({ item, block });
    files.set(block.span, rendered);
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
            const file = rendered[0]?.block.file;
            return (
              <section key={file?.change.path} data-digits={lineNumberDigits(file)} style={{ top, height }}>
                {rendered.map(({ item: { index, start }, block }) => (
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

/** Returns how many pixels wider a cell's content is than the cell. */
function overflowOf(cell: Element): number {
  const contentWidth = [...cell.children].reduce((sum, part) => sum + part.getBoundingClientRect().width, 0);
  return contentWidth - cell.clientWidth;
}

/** Returns how many digits a file's line numbers need, which sets the width of its gutter. */
function lineNumberDigits(file: DiffFile | undefined): number {
  const lastRun = file && runsOf(file).at(-1);
  const highest = lastRun ? Math.max(lastRun.old, lastRun.new) + lastRun.rows : 0;
  return String(highest).length;
}
