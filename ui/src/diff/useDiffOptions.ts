import { useState } from "react";
import type { Settings } from "../backend";
import { useSaveSettings, useSettings } from "../queries";

type SavedOptions = Pick<Settings, "split_diff" | "wrap_lines" | "order_by_folder">;

export type DiffOptions = ReturnType<typeof useDiffOptions>;

/**
 * The diff's view options. Split view, wrapping and the order are saved as settings. Ignoring whitespace
 * can hide a change, so it lasts for one card only, as does turning the folds off.
 */
export function useDiffOptions() {
  const settings = useSettings().data;
  const [overrides, setOverrides] = useState<SavedOptions>({});
  const [ignoreWhitespace, setIgnoreWhitespace] = useState(false);
  const [folding, setFolding] = useState(true);
  const save = useSaveSettings();
  const { split_diff = false, wrap_lines = true, order_by_folder = false } = { ...settings, ...overrides };
  function saveOption(change: SavedOptions) {
    setOverrides({ ...overrides, ...change });
    save.mutate(change);
  }
  return {
    split: split_diff,
    setSplit: (split_diff: boolean) => saveOption({ split_diff }),
    wrap: wrap_lines,
    setWrap: (wrap_lines: boolean) => saveOption({ wrap_lines }),
    byFolder: order_by_folder,
    setByFolder: (order_by_folder: boolean) => saveOption({ order_by_folder }),
    folding,
    setFolding,
    ignoreWhitespace,
    setIgnoreWhitespace,
    error: save.error,
  };
}
