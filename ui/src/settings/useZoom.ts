import { useShortcut } from "../keys/useShortcut";
import { useSaveSettings, useSettings } from "../queries";

/** In percent. */
export const ZOOMS = [80, 90, 100, 110, 125, 150, 175, 200];

export function useZoom() {
  const zoom = useSettings().data?.zoom ?? 100;
  const save = useSaveSettings();
  const set = (zoom?: number) => zoom && save.mutate({ zoom });
  const common = { group: "Window", whileTyping: true } as const;
  useShortcut({ keys: ["Mod++", "Mod+="], label: "Zoom in", ...common }, () =>
    set(ZOOMS.find((each) => each > zoom)),
  );
  useShortcut({ keys: "Mod+-", label: "Zoom out", ...common }, () =>
    set(ZOOMS.findLast((each) => each < zoom)),
  );
  useShortcut({ keys: "Mod+0", label: "Actual size", ...common }, () => set(100));
}
