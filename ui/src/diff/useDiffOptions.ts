import { useState } from "react";
import type { Settings } from "../backend";
import { useSaveSettings, useSettings } from "../queries";

type SavedOptions = Pick<Settings, "split_diff" | "wrap_lines">;

export type DiffOptions = ReturnType<typeof useDiffOptions>;

/**
 * The diff's view options. Split view and wrapping are saved as settings. Ignoring whitespace can hide a
 * change, so it lasts for one card only.
 */
export function useDiffOptions() {
  const settings = useSettings().data;
  const [overrides, setOverrides] = useState<SavedOptions>({});
  const [ignoreWhitespace, setIgnoreWhitespace] = useState(false);
  const save = useSaveSettings();
  const { split_diff = false, wrap_lines = true } = { ...settings, ...overrides };
  function saveOption(change: SavedOptions) {
    setOverrides({ ...overrides, ...change });
    save.mutate(change);
  }
  return {
    split: split_diff,
    setSplit: (split_diff: boolean) => saveOption({ split_diff }),
    wrap: wrap_lines,
    setWrap: (wrap_lines: boolean) => saveOption({ wrap_lines }),
    ignoreWhitespace,
    setIgnoreWhitespace,
    error: save.error,
  };
}
