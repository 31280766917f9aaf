// Drafts: text that outlasts its field, so that the owner can look elsewhere and come back to it.

import type { UnsavedSource } from "../components/unsavedGuard";

/** What has been typed into each open editor. The virtual list unmounts those that are out of sight. */
export const unsavedText = new Map<string, string>();

/** Of each comment's editor: its heading, and the text that it opened with. */
const editors = new Map<string, { heading: string; initial: string }>();

export function openEditor(textKey: string, heading: string, initial: string) {
  editors.set(textKey, { heading, initial });
  unsavedText.set(textKey, initial);
}

export function unsavedTextSource(textKey: string): UnsavedSource {
  const { heading = "A message for the agent", initial = "" } = editors.get(textKey) ?? {};
  return {
    read() {
      const text = unsavedText.get(textKey) ?? "";
      return text.trim() && text !== initial ? [{ label: heading, text }] : [];
    },
    discard: () => void unsavedText.delete(textKey),
  };
}

export const allUnsavedTextSources = () => [...unsavedText.keys()].map(unsavedTextSource);

/** The new comments on this card that are neither added nor cancelled. */
export const unsavedCommentsOn = (proposalId: string) =>
  [...unsavedText.keys()].filter((textKey) => textKey.includes(proposalId)).map(unsavedTextSource);

export const hasUnsavedComment = (proposalId: string) =>
  unsavedCommentsOn(proposalId).some((source) => source.read().length);
