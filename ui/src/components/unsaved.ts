// What the owner has typed and not saved. Whatever would lose it asks first, through `confirmDiscard`.

import { useEffectEvent, useLayoutEffect, useSyncExternalStore } from "react";

export type Unsaved = { what: string; text: string };

/** A form, a dialog or a draft that may hold unsaved input. */
export type Holder = {
  read: () => Unsaved[];
  /** Forgets the input. */
  discard: () => void;
};

export type Question = {
  id: number;
  items: Unsaved[];
  /** The items' form has gone, so they can only be copied. */
  orphaned: boolean;
  discard: () => void;
};

const mounted = new Set<Holder>();
const watchers = new Set<() => void>();
let questions: Question[] = [];
let asked = 0;

function show(next: Question[]) {
  questions = next;
  for (const watcher of watchers) watcher();
}

function watch(watcher: () => void) {
  watchers.add(watcher);
  return () => watchers.delete(watcher);
}

export const useQuestions = () => useSyncExternalStore(watch, () => questions);

export const dismiss = (question: Question) => show(questions.filter((other) => other !== question));

/** The forms and dialogs on screen. */
export const onScreen = () => [...mounted];

/** The text that is still shown after its form has gone. */
export const orphans: Holder = {
  read: () => questions.filter(({ orphaned }) => orphaned).flatMap(({ items }) => items),
  discard: () => show([]),
};

/** Discards what these hold and goes on: at once if that is nothing, and otherwise if the owner agrees. */
export function confirmDiscard(holders: Holder[], proceed: () => void) {
  const items = holders.flatMap((holder) => holder.read());
  const discard = () => {
    for (const holder of holders) holder.discard();
    proceed();
  };
  const others = questions.filter(({ orphaned }) => orphaned);
  if (items.length) show([...others, { id: ++asked, items, orphaned: false, discard }]);
  else discard();
}

/** Shows what a form held when a live update removed it. */
export function rescue(items: Unsaved[], discard: () => void = () => undefined) {
  const others = questions.filter(({ orphaned }) => orphaned);
  if (items.length) show([...others, { id: ++asked, items, orphaned: true, discard }]);
}

/** Counts a holder as on screen, until the function that it returns is called. */
export function mount(holder: Holder) {
  mounted.add(holder);
  return () => void mounted.delete(holder);
}

/** Guards a form on a page. `text` is what it holds, or null while that is saved. A dialog guards its own. */
export function useUnsaved(what: string, text: string | null) {
  const read = useEffectEvent(() => (text === null ? [] : [{ what, text }]));
  useLayoutEffect(() => {
    let discarded = false;
    const unmount = mount({ read: () => read(), discard: () => (discarded = true) });
    return () => {
      unmount();
      if (!discarded) rescue(read());
    };
  }, []);
}
