import type { RowActions } from "../editing/useEditing";
import type { Chord } from "../keys/chord";
import { useShortcut, type Shortcut } from "../keys/useShortcut";
import type { Block, DiffFile } from "./blocks";
import type { DiffState } from "./context";
import {
  cursorAt,
  cursorStops,
  HEADING_ROW,
  selectedRows,
  stepCursor,
  switchSide,
  type Cursor,
} from "./cursor";
import { capRange } from "./GapBlock";
import { rowsOf } from "./rows";
import type { VirtualList } from "./useVirtualList";

const diffShortcut = (keys: Chord | Chord[], label: string, overrides?: Partial<Shortcut>): Shortcut => ({
  keys,
  label,
  group: "Diff",
  ...overrides,
});
const REPEATS = { repeat: true };

/** Registers the shortcuts that move through the diff and act on the current line or file. */
export function useDiffShortcuts(diff: DiffState, { activeBlock, cursorVisible, scroller }: VirtualList) {
  const { blocks, split } = diff;
  // If the cursor has scrolled out of view, the keys start again from the top of the view.
  const cursor = cursorVisible ? diff.cursor : null;
  const side = diff.cursor?.side ?? "new";
  const activeIndex = () => (activeBlock ? blocks.indexOf(activeBlock) : 0);
  const blocksAhead = () => blocks.slice(activeIndex());
  const blocksBehind = () => blocks.slice(0, activeIndex());

  function moveTo(to: Cursor) {
    diff.setCursor(to);
    getSelection()?.removeAllRanges();
    scroller.current?.focus({ preventScroll: true });
  }
  function goToBlock(block: Block | undefined, align: Cursor["align"]) {
    const firstStop = block && cursorStops(block, side)[0];
    if (firstStop) moveTo({ ...firstStop, align });
  }
  function goToFile(block: Block | undefined) {
    if (block) moveTo(cursorAt(block.file.change.path, HEADING_ROW, "start", side));
  }
  function moveByLine(event: KeyboardEvent, extend: boolean) {
    if (cursor) {
      const direction = event.key === "ArrowUp" ? -1 : 1;
      moveTo(stepCursor(blocks, cursor, direction, extend));
    } else {
      const firstBlock = blocksAhead().find((block) => cursorStops(block, side).length);
      goToBlock(firstBlock, "nearest");
    }
  }
  const startsChange = (block: Block) =>
    (block.kind === "lines" && block.startsChange) || block.kind === "fold";

  useShortcut(diffShortcut(["ArrowDown", "ArrowUp"], "Move the line cursor", REPEATS), (event) =>
    moveByLine(event, false),
  );
  useShortcut(diffShortcut(["Shift+ArrowDown", "Shift+ArrowUp"], "Select lines", REPEATS), (event) =>
    moveByLine(event, true),
  );
  useShortcut(
    diffShortcut(["ArrowLeft", "ArrowRight"], "Old or new side, when split", {
      enabled: split && cursor !== null,
    }),
    (event) => {
      if (cursor) moveTo(switchSide(blocks, cursor, event.key === "ArrowLeft" ? "old" : "new"));
    },
  );
  useShortcut(diffShortcut("]", "Next change", REPEATS), () => {
    const candidates = blocksAhead().slice(cursor ? 1 : 0);
    goToBlock(candidates.find(startsChange), "center");
  });
  useShortcut(diffShortcut("[", "Previous change", REPEATS), () =>
    goToBlock(blocksBehind().findLast(startsChange), "center"),
  );
  useShortcut(diffShortcut("n", "Next file", REPEATS), () =>
    goToFile(activeBlock && blocks[activeBlock.span.last + 1]),
  );
  useShortcut(diffShortcut("p", "Previous file", REPEATS), () =>
    goToFile(blocksBehind().at(-1) ?? activeBlock),
  );
  useShortcut(
    diffShortcut("Enter", "Open or close what is at the cursor", { enabled: cursor !== null }),
    () => {
      if (activeBlock?.kind === "heading") diff.collapse(activeBlock.file, !activeBlock.file.collapsed);
      else if (activeBlock?.kind === "fold") diff.open(activeBlock.file);
      else if (activeBlock?.kind === "folded") diff.open(activeBlock.file, ...rowsOf(activeBlock.parts));
      else if (activeBlock?.kind === "gap") diff.open(activeBlock.file, capRange(activeBlock.rows));
    },
  );
  useShortcut(diffShortcut("v", "Mark the file as viewed, and go on"), () => {
    const viewed = activeBlock && diff.isViewed(activeBlock.file);
    if (!activeBlock || typeof viewed !== "boolean") return;
    diff.setViewed(activeBlock.file, !viewed);
    const next = blocksAhead().find(
      (block) => block.file !== activeBlock.file && diff.isViewed(block.file) !== true,
    );
    goToFile(viewed ? activeBlock : (next ?? activeBlock));
  });
  /** Acts on the selected lines. With none selected, the first press moves the cursor to the next change. */
  function onSelection(act: (file: DiffFile, cursor: Cursor) => void) {
    if (cursor && activeBlock?.kind === "lines") {
      act(activeBlock.file, cursor);
    } else {
      const nextChange = blocksAhead().find((block) => block.kind === "lines" && block.startsChange);
      goToBlock(nextChange, "center");
    }
  }
  const rowAction = (name: keyof RowActions) => () =>
    onSelection((file, cursor) => diff.actionsFor(file, selectedRows(cursor))[name]?.());
  useShortcut(diffShortcut("c", "Comment on the selected lines"), () => onSelection(diff.startComment));
  useShortcut(diffShortcut("e", "Edit the selected lines"), rowAction("edit"));
  useShortcut(diffShortcut("x", "Drop the hunk at the cursor"), rowAction("drop"));
  useShortcut(diffShortcut("o", "Open the line in your editor"), rowAction("open"));
}
