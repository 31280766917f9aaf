// Drafts: text that outlasts its field, so that the owner can look elsewhere and come back to it.

import type { Holder } from "../components/unsaved";

/** What has been typed into each open editor. The virtual list unmounts those that are out of sight. */
export const unsaved = new Map<string, string>();

/** Of each comment's editor: its heading, and the text that it opened with. */
const editors = new Map<string, { heading: string; initial: string }>();

export function openEditor(name: string, heading: string, initial: string) {
  editors.set(name, { heading, initial });
  unsaved.set(name, initial);
}

export function draft(name: string): Holder {
  const { heading = "A message for the agent", initial = "" } = editors.get(name) ?? {};
  return {
    read() {
      const text = unsaved.get(name) ?? "";
      return text.trim() && text !== initial ? [{ what: heading, text }] : [];
    },
    discard: () => void unsaved.delete(name),
  };
}

export const allDrafts = () => [...unsaved.keys()].map(draft);

/** The new comments on this card that are neither added nor cancelled. */
export const draftsOn = (card: string) =>
  [...unsaved.keys()].filter((name) => name.includes(card)).map(draft);

export const hasUnsaved = (card: string) => draftsOn(card).some((it) => it.read().length);
