import { useRef, useState, type MouseEvent, type RefObject } from "react";
import type { Side } from "../backend";
import { isSplit, type DiffFile } from "./blocks";
import { useDiff } from "./context";
import { cursorAt, selectedRows, type Cursor } from "./cursor";
import { lineAt } from "./hitTest";

/**
 * A drag in the gutter. `row` is the last row under the pointer, and `onCommentButton` says that the drag
 * began on a comment button.
 */
type Drag = { file: DiffFile; row: number; cursor: Cursor; onCommentButton: boolean };

/** Selects lines by a click, a drag or a shift-click in the gutter. */
export function useLineSelection(scroller: RefObject<HTMLElement | null>) {
  const { blocks, cursor, setCursor, split, startComment } = useDiff();
  /** The side on which text can be selected, which is the side where the pointer last went down. */
  const [side, setSide] = useState<Side>("new");
  // A ref and not state, because the button can be released before the last move has rendered.
  const drag = useRef<Drag | null>(null);

  type LineHit = NonNullable<ReturnType<typeof lineAt>>;
  const canExtend = (from: Cursor, { block: { file }, side }: LineHit) =>
    from.path === file.change.path && from.row >= 0 && (!isSplit(file, split) || from.side === side);

  function onMouseDown(event: MouseEvent) {
    const hit = lineAt(blocks, event.target);
    if (!hit || event.button !== 0 || !(event.target instanceof Element)) return;
    if (!event.shiftKey) setSide(hit.side);
    if (event.target.closest(".code")) return;
    event.preventDefault();
    getSelection()?.removeAllRanges();
    scroller.current?.focus({ preventScroll: true });

    const { file } = hit.block;
    const onCommentButton = event.target.closest("button") !== null;
    let next = cursorAt(file.change.path, hit.row, null, hit.side);
    if (cursor && canExtend(cursor, hit)) {
      const [from, to] = selectedRows(cursor);
      if (event.shiftKey) next = { ...next, anchor: cursor.anchor };
      else if (onCommentButton && hit.row >= from && hit.row < to) next = { ...cursor, align: null };
    }
    drag.current = { file, row: hit.row, cursor: next, onCommentButton };
    setCursor(next);
  }
  function onMouseMove(event: MouseEvent) {
    if (!(event.buttons & 1)) drag.current = null;
    else extend(event);
  }
  function extend({ target }: MouseEvent) {
    const hit = drag.current && lineAt(blocks, target);
    if (!drag.current || !hit || hit.row === drag.current.row || !canExtend(drag.current.cursor, hit)) return;
    drag.current = { ...drag.current, row: hit.row, cursor: { ...drag.current.cursor, row: hit.row } };
    setCursor(drag.current.cursor);
  }
  function onMouseUp(event: MouseEvent) {
    extend(event);
    if (drag.current?.onCommentButton) startComment(drag.current.file, drag.current.cursor);
    drag.current = null;
  }
  return { side, handlers: { onMouseDown, onMouseMove, onMouseUp } };
}
