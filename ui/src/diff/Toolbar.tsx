import {
  Columns2,
  FolderTree,
  FoldVertical,
  PanelLeft,
  Rows2,
  Pilcrow,
  SquareTerminal,
  TextWrap,
  type LucideIcon,
} from "lucide-react";
import type { ReactNode } from "react";
import { ariaShortcut, keyLabels, type Chord } from "../keys/chord";
import { useShortcut } from "../keys/useShortcut";
import type { DiffOptions } from "./useDiffOptions";

type ToggleState = { on: boolean; set: (on: boolean) => void };

type Props = {
  options: DiffOptions;
  tree: ToggleState;
  onTerminal: (() => void) | null;
  children: ReactNode;
};

/** The row of view options above the diff, each with its shortcut. */
export function Toolbar({ options, tree, onTerminal, children }: Props) {
  const { split, setSplit, wrap, setWrap, ignoreWhitespace, setIgnoreWhitespace } = options;
  useShortcut({ keys: "s", label: "Unified or split", group: "Diff" }, () => setSplit(!split));
  useShortcut(
    {
      keys: "Shift+T",
      label: "Open a terminal in the checkout",
      group: "Diff",
      enabled: onTerminal !== null,
    },
    () => onTerminal?.(),
  );
  return (
    <div className="diff-tools">
      <Toggle label="File tree" chord="b" icon={PanelLeft} state={tree} />
      <Toggle
        label="Order by folder"
        chord="Shift+B"
        icon={FolderTree}
        state={{ on: options.byFolder, set: options.setByFolder }}
      />
      {children}
      <Toggle
        label="Fold what is mechanical"
        chord="f"
        icon={FoldVertical}
        state={{ on: options.folding, set: options.setFolding }}
      />
      <Toggle
        label="Ignore whitespace"
        chord="w"
        icon={Pilcrow}
        state={{ on: ignoreWhitespace, set: setIgnoreWhitespace }}
      >
        {ignoreWhitespace && "Whitespace ignored"}
      </Toggle>
      <Toggle label="Wrap long lines" chord="z" icon={TextWrap} state={{ on: wrap, set: setWrap }} />
      <div className="segments" role="group" aria-label="Layout">
        <button
          aria-label="Unified"
          title="Unified (S)"
          aria-pressed={!split}
          onClick={() => setSplit(false)}
        >
          <Rows2 /> <span>Unified</span>
        </button>
        <button aria-label="Split" title="Split (S)" aria-pressed={split} onClick={() => setSplit(true)}>
          <Columns2 /> <span>Split</span>
        </button>
      </div>
      {onTerminal && (
        <button
          className="icon"
          aria-label="Open a terminal"
          title="Open a terminal in the checkout (Shift T)"
          onClick={onTerminal}
        >
          <SquareTerminal />
        </button>
      )}
    </div>
  );
}

type ToggleProps = {
  label: string;
  chord: Chord;
  icon: LucideIcon;
  state: ToggleState;
  children?: ReactNode;
};

function Toggle({ label, chord, icon: Icon, state: { on, set }, children }: ToggleProps) {
  useShortcut({ keys: chord, label, group: "Diff" }, () => set(!on));
  return (
    <button
      className="icon"
      aria-label={children ? undefined : label}
      aria-pressed={on}
      aria-keyshortcuts={ariaShortcut(chord)}
      title={`${label} (${keyLabels(chord).join(" ")})`}
      onClick={() => set(!on)}
    >
      <Icon />
      {children}
    </button>
  );
}
