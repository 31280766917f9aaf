import { createContext, use, type ReactNode } from "react";
import type { Side } from "../backend";
import type { Block, DiffFile } from "./blocks";
import type { Cursor } from "./cursor";
import type { DiffSource } from "./queries";
import type { RowRange } from "./rows";

/** What the parts of the list show and do, besides their own block. */
export type DiffState = {
  source: DiffSource;
  blocks: Block[];
  split: boolean;
  query: string;
  cursor: Cursor | null;
  setCursor: (cursor: Cursor | null) => void;
  /** Null for a file that only an earlier version changed. */
  isViewed: (file: DiffFile) => boolean | null;
  setViewed: (file: DiffFile, viewed: boolean) => void;
  collapse: (file: DiffFile, collapsed: boolean) => void;
  open: (file: DiffFile, ...rows: RowRange[]) => void;
  acceptsComment: (file: DiffFile, side: Side) => boolean;
  startComment: (file: DiffFile, cursor: Cursor) => void;
  /** More controls for a file's heading. */
  renderControls: (file: DiffFile) => ReactNode;
};

export const DiffContext = createContext<DiffState | null>(null);

export function useDiff(): DiffState {
  const diff = use(DiffContext);
  if (!diff) throw new Error("A part of the diff is drawn outside of it.");
  return diff;
}
