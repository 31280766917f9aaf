import { useEffect, useEffectEvent, useSyncExternalStore } from "react";
import { isPressed, type Chord } from "./chord";

/** The headings of the help, in its order. */
export const SHORTCUT_GROUPS = ["Inbox", "Review", "Window", "Diff"] as const;

export type Shortcut = {
  /** Any of these does it. */
  keys: Chord | Chord[];
  label: string;
  group: (typeof SHORTCUT_GROUPS)[number];
  /** A held key does it again and again. */
  repeat?: boolean;
  /** It works in a text field too, so each of its chords has Mod. */
  whileTyping?: boolean;
  /** While this is false the keys do nothing, and the help still lists them. */
  enabled?: boolean;
};

export type RegisteredShortcut = Pick<Shortcut, "label" | "group"> & { chords: Chord[] };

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

/** The shortcuts of all that is on screen. */
export const useRegisteredShortcuts = () => useSyncExternalStore(subscribe, () => registered);

/**
 * Gives a component a shortcut for as long as it is on screen. Shortcuts are silent under a dialog,
 * and for a key that the focused element has handled with `preventDefault`.
 */
export function useShortcut(shortcut: Shortcut, handler: (event: KeyboardEvent) => void) {
  const { label, group, repeat = false, whileTyping = false, enabled = true } = shortcut;
  const keys = [shortcut.keys].flat().join(" ");

  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!enabled || event.defaultPrevented || event.isComposing) return;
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

/** Enter and Space belong to the control that has the focus. */
const activatesControl = (event: KeyboardEvent) =>
  (isPressed("Enter", event) || isPressed("Space", event)) &&
  targetMatches(event, "button, input, summary, a");
