// What the owner has typed and not saved. Whatever would lose it asks first, through `confirmDiscard`.

import { useEffectEvent, useLayoutEffect, useSyncExternalStore } from "react";

export type UnsavedItem = { label: string; text: string };

/** A form, a dialog or a draft that may hold unsaved input. */
export type UnsavedSource = {
  read: () => UnsavedItem[];
  /** Forgets the input. */
  discard: () => void;
};

export type DiscardPrompt = {
  id: number;
  items: UnsavedItem[];
  /** The items' form has gone, so they can only be copied. */
  orphaned: boolean;
  discard: () => void;
};

const mounted = new Set<UnsavedSource>();
const listeners = new Set<() => void>();
let prompts: DiscardPrompt[] = [];
let lastPromptId = 0;

function setPrompts(next: DiscardPrompt[]) {
  prompts = next;
  for (const listener of listeners) listener();
}

/**
 * Opens a prompt. It replaces an ordinary open prompt, but not an orphaned one, which has the only copy of
 * its text.
 */
function openPrompt(prompt: Omit<DiscardPrompt, "id">) {
  lastPromptId += 1;
  const orphans = prompts.filter(({ orphaned }) => orphaned);
  setPrompts([...orphans, { id: lastPromptId, ...prompt }]);
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useDiscardPrompts = () => useSyncExternalStore(subscribe, () => prompts);

export const dismissPrompt = (prompt: DiscardPrompt) =>
  setPrompts(prompts.filter((other) => other !== prompt));

/** The forms and dialogs on screen. */
export const mountedSources = () => [...mounted];

/** The text that is still shown after its form has gone. */
export const orphanedSource: UnsavedSource = {
  read: () => prompts.filter(({ orphaned }) => orphaned).flatMap(({ items }) => items),
  discard: () => setPrompts([]),
};

/** Discards what these hold and goes on: at once if that is nothing, and otherwise if the owner agrees. */
export function confirmDiscard(sources: UnsavedSource[], proceed: () => void) {
  const items = sources.flatMap((source) => source.read());
  const discard = () => {
    for (const source of sources) source.discard();
    proceed();
  };
  if (items.length) openPrompt({ items, orphaned: false, discard });
  else discard();
}

/** Shows what a form held when a live update removed it. */
export function recoverUnsaved(items: UnsavedItem[], discard: () => void = () => undefined) {
  if (items.length) openPrompt({ items, orphaned: true, discard });
}

/** Counts a holder as on screen, until the function that it returns is called. */
export function registerSource(source: UnsavedSource) {
  mounted.add(source);
  return () => void mounted.delete(source);
}

/** Guards a form on a page. `text` is what it holds, or null while that is saved. A dialog guards its own. */
export function useUnsavedGuard(label: string, text: string | null) {
  const read = useEffectEvent(() => (text === null ? [] : [{ label, text }]));
  useLayoutEffect(() => {
    let discarded = false;
    const unregister = registerSource({
      read: () => read(),
      discard: () => {
        discarded = true;
      },
    });
    return () => {
      unregister();
      if (!discarded) recoverUnsaved(read());
    };
  }, []);
}
