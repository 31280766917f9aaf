import type { KeyboardEvent, ReactNode } from "react";
import { ariaShortcut, keyLabels, type Chord } from "../keys/chord";
import { ShortcutsActive, useShortcut } from "../keys/useShortcut";

export type Tab<Id> = { id: Id; name: string; chord: Chord; badge?: ReactNode };

type TabListProps<Id> = { label: string; tabs: Tab<Id>[]; selected: Id; onSelect: (id: Id) => void };

const ARROW_STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

/** A row of tabs, each with its shortcut. The arrow keys move between them. */
export function TabList<Id extends string>({ label, tabs, selected, onSelect }: TabListProps<Id>) {
  function onKeyDown(event: KeyboardEvent) {
    const step = ARROW_STEPS[event.key];
    const next = step && tabs.at((tabs.findIndex(({ id }) => id === selected) + step) % tabs.length);
    if (!next) return;
    event.preventDefault();
    onSelect(next.id);
    document.getElementById(`tab-${next.id}`)?.focus();
  }
  return (
    <div className="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map((tab) => (
        <TabButton key={tab.id} tab={tab} selected={tab.id === selected} onSelect={() => onSelect(tab.id)} />
      ))}
    </div>
  );
}

type TabButtonProps = { tab: Tab<string>; selected: boolean; onSelect: () => void };

function TabButton({ tab: { id, name, chord, badge }, selected, onSelect }: TabButtonProps) {
  useShortcut({ keys: chord, label: `${name} tab`, group: "Review" }, onSelect);
  return (
    <button
      id={`tab-${id}`}
      role="tab"
      aria-selected={selected}
      aria-controls={`panel-${id}`}
      aria-keyshortcuts={ariaShortcut(chord)}
      title={`${name}. Key: ${keyLabels(chord).join(" ")}`}
      tabIndex={selected ? 0 : -1}
      onClick={onSelect}
    >
      {name} {badge}
    </button>
  );
}

type TabPanelProps = { id: string; selected: boolean; scrolls?: boolean; children: ReactNode };

/** A tab's content. It stays laid out while another tab is shown, so it keeps its place and its state. */
export function TabPanel({ id, selected, scrolls = false, children }: TabPanelProps) {
  return (
    <div
      id={`panel-${id}`}
      className={scrolls ? "tab-panel scrolls" : "tab-panel"}
      role="tabpanel"
      aria-labelledby={`tab-${id}`}
      tabIndex={scrolls ? 0 : undefined}
      inert={!selected}
    >
      <ShortcutsActive value={selected}>{children}</ShortcutsActive>
    </div>
  );
}
