// Keeps typed text after its field is unmounted, so that the owner can look elsewhere and come back to it.

import type { UnsavedSource } from "../components/unsavedGuard";

/**
 * The text of each open editor, by key. It lives outside React because the diff unmounts editors that
 * scroll out of view.
 */
export const unsavedText = new Map<string, string>();

/** The heading and the initial text of each comment editor, by key. */
const editors = new Map<string, { heading: string; initial: string }>();

export function openEditor(textKey: string, heading: string, initial: string) {
  editors.set(textKey, { heading, initial });
  unsavedText.set(textKey, initial);
}

/** Wraps one entry of `unsavedText` for `confirmDiscard`. */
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

/**
 * Returns the new comments on a card that have been neither added nor cancelled. Their keys contain the
 * proposal's id.
 */
export const unsavedCommentsOn = (proposalId: string) =>
  [...unsavedText.keys()].filter((textKey) => textKey.includes(proposalId)).map(unsavedTextSource);

export const hasUnsavedComment = (proposalId: string) =>
  unsavedCommentsOn(proposalId).some((source) => source.read().length);

/** The key of the note for a change set's agent, which outlives its dialog and its version. */
export const noteKey = (changeSetId: string) => `note ${changeSetId}`;
