import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import type { Repository } from "../backend";
import { confirmDiscard, useUnsavedItems } from "../components/unsavedGuard";
import { usePolicyForm } from "../queries";
import { DESCRIPTIONS, saveSteps, storedValues, type Key, type Values } from "./settingValues";

export type Draft = ReturnType<typeof useDraft>;

const keysOf = (edits: Partial<Values>) => Object.keys(edits) as Key[];

const keeping = (edits: Partial<Values>, keep: (key: Key) => boolean): Partial<Values> =>
  Object.fromEntries(
    keysOf(edits)
      .filter(keep)
      .map((key) => [key, edits[key]]),
  );

function describe<K extends Key>(key: K, value: Values[K]) {
  const { label, text } = DESCRIPTIONS[key];
  return { label, text: text?.(value) ?? "" };
}

/**
 * Holds the unsaved edits of all sections of a repository's page. A value that the owner has not edited
 * follows the journal.
 */
export function useDraft(repository: Repository) {
  const stored = storedValues(repository, usePolicyForm(repository.id).data);
  const [allEdits, setEdits] = useState<Partial<Values>>({});
  const changed = (edits: Partial<Values>) =>
    keeping(edits, (key) => JSON.stringify(edits[key]) !== JSON.stringify(stored[key]));
  const edits = changed(allEdits);
  const values = { ...stored, ...edits };
  const items = keysOf(edits).map((key) => describe(key, values[key]));
  useUnsavedItems(items);

  const saving = useMutation({
    mutationFn: async (savedKeys: Set<Key>) => {
      for (const { keys, run } of saveSteps(repository, edits)) {
        await run();
        for (const key of keys) savedKeys.add(key);
      }
    },
  });
  /** The stored policy when the owner began to edit its text. */
  const [tomlBase, setTomlBase] = useState(stored.toml);

  return {
    values,
    stored,
    /** The sections that have unsaved edits. */
    sections: [...new Set(keysOf(edits).map((key) => DESCRIPTIONS[key].section))],
    /** Whether saving the policy's text would undo a change that was made meanwhile. */
    isTomlStale: "toml" in edits && tomlBase !== stored.toml && !saving.isPending,
    saving,
    edit: (patch: Partial<Values>) => {
      if (!("toml" in edits)) setTomlBase(stored.toml);
      setEdits(changed({ ...edits, ...patch }));
    },
    // Only typed text is worth a question.
    discard: () =>
      confirmDiscard(
        [{ read: () => items.filter(({ text }) => text), discard: () => setEdits({}) }],
        saving.reset,
      ),
    // What a failure left unsaved stays in the draft, and so does what was typed meanwhile.
    save: () => {
      const savedKeys = new Set<Key>();
      const forgetSaved = () =>
        setEdits((now) => keeping(now, (key) => !savedKeys.has(key) || now[key] !== edits[key]));
      saving.mutate(savedKeys, { onSettled: forgetSaved });
    },
  };
}

/** Returns `changes` with one more, or without that key if `value` is the stored one. */
export function withChange<T>(
  changes: Record<string, T>,
  key: string,
  value: T,
  stored: T,
): Record<string, T> {
  const others = Object.entries(changes).filter(([other]) => other !== key);
  return Object.fromEntries(value === stored ? others : [...others, [key, value]]);
}
