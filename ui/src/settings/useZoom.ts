import { useShortcut } from "../keys/useShortcut";
import { useSaveSettings, useSettings } from "../queries";

/** The zoom steps, in percent. */
export const ZOOM_LEVELS = [80, 90, 100, 110, 125, 150, 175, 200];

/** Registers the shortcuts that zoom the window. */
export function useZoom() {
  const zoom = useSettings().data?.zoom ?? 100;
  const save = useSaveSettings();
  const setZoom = (zoom?: number) => zoom && save.mutate({ zoom });
  const common = { group: "Window", whileTyping: true } as const;
  useShortcut({ keys: ["Mod++", "Mod+="], label: "Zoom in", ...common }, () =>
    setZoom(ZOOM_LEVELS.find((each) => each > zoom)),
  );
  useShortcut({ keys: "Mod+-", label: "Zoom out", ...common }, () =>
    setZoom(ZOOM_LEVELS.findLast((each) => each < zoom)),
  );
  useShortcut({ keys: "Mod+0", label: "Actual size", ...common }, () => setZoom(100));
}
