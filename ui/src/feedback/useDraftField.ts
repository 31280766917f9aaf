import { useEffect, useRef, useState, type ChangeEvent, type KeyboardEvent } from "react";
import { confirmDiscard } from "../components/unsavedGuard";
import { openEditor, unsavedText, unsavedTextSource } from "./unsavedText";

type Options = {
  /** The key under which `unsavedText` keeps what is typed. */
  textKey: string;
  /** What to call the text in a question about losing it. */
  label: string;
  initial: string;
  onSubmit: (text: string) => void;
  onCancel: () => void;
};

/** Runs the text area of a form in the diff. Its text survives scrolling out of view. */
export function useDraftField({ textKey, label, initial, onSubmit, onCancel }: Options) {
  const [text, setText] = useState(unsavedText.get(textKey) ?? initial);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // An editor that scrolls back into view is mounted again, and must not steal the focus.
    if (unsavedText.has(textKey)) return;
    openEditor(textKey, label, initial);
    field.current?.focus();
    field.current?.setSelectionRange(initial.length, initial.length);
  }, [textKey, label, initial]);

  const cancel = () => confirmDiscard([unsavedTextSource(textKey)], onCancel);
  function onChange({ target: { value } }: ChangeEvent<HTMLTextAreaElement>) {
    unsavedText.set(textKey, value);
    setText(value);
  }
  function onKeyDown(event: KeyboardEvent) {
    const submits = event.key === "Enter" && (event.ctrlKey || event.metaKey);
    // Escape cancels only if the text is unchanged, so that it never loses typing.
    const cancels = event.key === "Escape" && text === initial;
    if (!submits && !cancels) return;
    if (submits) onSubmit(text);
    else cancel();
    event.preventDefault();
    event.stopPropagation();
  }
  return {
    text,
    cancel,
    fieldProps: { ref: field, "data-draft": textKey, value: text, onChange, onKeyDown },
  };
}
