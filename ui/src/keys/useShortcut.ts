import { createContext, use, useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { isPressed, type Chord } from "./chord";

/** The headings of the shortcuts dialog, in order. */
export const SHORTCUT_GROUPS = ["Inbox", "Review", "Window", "Diff"] as const;

export type Shortcut = {
  /** The chord that triggers it, or several alternatives. */
  keys: Chord | Chord[];
  label: string;
  group: (typeof SHORTCUT_GROUPS)[number];
  /** Whether holding the key triggers it repeatedly. */
  repeat?: boolean;
  /** Whether it also works in a text field. Each of its chords must then include Mod. */
  whileTyping?: boolean;
  /** If false, the keys do nothing, but the shortcuts dialog still lists them. */
  enabled?: boolean;
};

export type RegisteredShortcut = Pick<Shortcut, "label" | "group"> & { chords: Chord[] };

/** Whether the shortcuts of the components inside work. Those of a hidden tab do not. */
export const ShortcutsActive = createContext(true);

let registered: RegisteredShortcut[] = [];
const subscribers = new Set<() => void>();

function setRegistered(shortcuts: RegisteredShortcut[]) {
  registered = shortcuts;
  for (const subscriber of subscribers) subscriber();
}

function subscribe(subscriber: () => void) {
  subscribers.add(subscriber);
  return () => subscribers.delete(subscriber);
}

/** Returns the shortcuts of all mounted components. */
export const useRegisteredShortcuts = () => useSyncExternalStore(subscribe, () => registered);

/**
 * Registers a keyboard shortcut while the component is mounted. It does not fire while a dialog is open, or
 * if the focused element has handled the key with `preventDefault`.
 */
export function useShortcut(shortcut: Shortcut, handler: (event: KeyboardEvent) => void) {
  const { label, group, repeat = false, whileTyping = false, enabled = true } = shortcut;
  const active = use(ShortcutsActive);
  const keys = [shortcut.keys].flat().join(" ");

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!enabled || !active || event.defaultPrevented || event.isComposing) return;
    if (!keys.split(" ").some((chord) => isPressed(chord, event))) return;
    if (document.querySelector("dialog[open]")) return;
    if (!whileTyping && isTyping(event)) return;
    if (activatesControl(event)) return;
    event.preventDefault();
    if (repeat || !event.repeat) handler(event);
  });

  useEffect(() => {
    const entry = { label, group, chords: keys.split(" ") };
    const listener = (event: KeyboardEvent) => onKey(event);
    setRegistered([...registered, entry]);
    window.addEventListener("keydown", listener);
    return () => {
      setRegistered(registered.filter((other) => other !== entry));
      window.removeEventListener("keydown", listener);
    };
  }, [keys, label, group]);
}

const targetMatches = ({ target }: KeyboardEvent, selector: string) =>
  target instanceof Element && target.matches(selector);

const isTyping = (event: KeyboardEvent) =>
  targetMatches(event, "input:not([type=checkbox], [type=radio]), textarea, select");

/** Whether this is Enter or Space on a focused control, which takes priority over any shortcut. */
const activatesControl = (event: KeyboardEvent) =>
  (isPressed("Enter", event) || isPressed("Space", event)) &&
  targetMatches(event, "button, input, summary, a");
