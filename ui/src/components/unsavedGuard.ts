// Guards input that the owner has typed and not saved. Any action that would lose it goes through
// `confirmDiscard`, which asks first.

import { useEffectEvent, useLayoutEffect, useSyncExternalStore } from "react";

export type UnsavedItem = { label: string; text: string };

/** Anything that may hold unsaved input: a form, a dialog, or an entry of `unsavedText`. */
export type UnsavedSource = {
  read: () => UnsavedItem[];
  /** Forgets the input. */
  discard: () => void;
};

/** An open request to confirm that unsaved input may be discarded. */
export type DiscardPrompt = {
  id: number;
  items: UnsavedItem[];
  /** Whether the form is already gone, so that its text can only be copied. */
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

/** Returns the forms and dialogs that are on screen. */
export const mountedSources = () => [...mounted];

/** The text in orphaned prompts, as a source, so that quitting asks about it too. */
export const orphanedSource: UnsavedSource = {
  read: () => prompts.filter(({ orphaned }) => orphaned).flatMap(({ items }) => items),
  discard: () => setPrompts([]),
};

/** Discards the sources' input and calls `proceed`. If any input is unsaved, it asks the owner first. */
export function confirmDiscard(sources: UnsavedSource[], proceed: () => void) {
  const items = sources.flatMap((source) => source.read());
  const discard = () => {
    for (const source of sources) source.discard();
    proceed();
  };
  if (items.length) openPrompt({ items, orphaned: false, discard });
  else discard();
}

/** Shows the text of a form that a live update has removed, so that the owner can copy it. */
export function recoverUnsaved(items: UnsavedItem[], discard: () => void = () => undefined) {
  if (items.length) openPrompt({ items, orphaned: true, discard });
}

/** Adds a source to those on screen. Returns a function that removes it. */
export function registerSource(source: UnsavedSource) {
  mounted.add(source);
  return () => void mounted.delete(source);
}

/**
 * Guards the unsaved input of a page against being lost. `Dialog` guards its own fields.
 */
export function useUnsavedItems(items: UnsavedItem[]) {
  const read = useEffectEvent(() => items);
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
