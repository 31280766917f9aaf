import { createContext, use, type ReactNode } from "react";
import type { Side } from "../backend";
import type { RowActions } from "../editing/useEditing";
import type { Block, DiffFile } from "./blocks";
import type { Cursor } from "./cursor";
import type { ChangeFolds, DiffSource } from "./queries";
import type { RowRange } from "./rows";

/** A file, or one of its lines. */
export type DiffPlace = { path: string; side: Side; line: number | null };

/** The state and actions that all components of the diff share. */
export type DiffState = {
  source: DiffSource;
  blocks: Block[];
  split: boolean;
  query: string;
  cursor: Cursor | null;
  setCursor: (cursor: Cursor | null) => void;
  /**
   * Whether a file is marked as viewed. Null if it cannot be marked, because only an earlier version
   * changed it.
   */
  isViewed: (file: DiffFile) => boolean | null;
  setViewed: (file: DiffFile, viewed: boolean) => void;
  collapse: (file: DiffFile, collapsed: boolean) => void;
  open: (file: DiffFile, ...rows: RowRange[]) => void;
  folds: ChangeFolds | null;
  /** Scrolls to a line, or to the fold that holds it. */
  showLine: (place: DiffPlace) => void;
  actionsFor: (file: DiffFile, rows: RowRange) => RowActions;
  acceptsComment: (file: DiffFile, side: Side) => boolean;
  startComment: (file: DiffFile, cursor: Cursor) => void;
  /** Renders extra buttons for a file's heading. */
  renderControls: (file: DiffFile) => ReactNode;
};

export const DiffContext = createContext<DiffState | null>(null);

export function useDiff(): DiffState {
  const diff = use(DiffContext);
  if (!diff) throw new Error("A part of the diff is drawn outside of it.");
  return diff;
}
