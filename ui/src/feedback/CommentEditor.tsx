import { useEffect, useRef, useState } from "react";
import { Button, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { confirmDiscard } from "../components/unsavedGuard";
import { openEditor, unsavedText, unsavedTextSource } from "./unsavedText";

type Props = {
  /** The key under which `unsavedText` keeps what is typed. */
  textKey: string;
  heading: string;
  initial: string;
  submitLabel: string;
  save: { isPending: boolean; error: unknown; mutate: (text: string) => void };
  onCancel: () => void;
};

/** The form for writing or editing a comment. Its text survives scrolling out of view. */
export function CommentEditor({ textKey, heading, initial, submitLabel, save, onCancel }: Props) {
  const [text, setText] = useState(unsavedText.get(textKey) ?? initial);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // An editor that scrolls back into view is mounted again, and must not steal the focus.
    if (unsavedText.has(textKey)) return;
    openEditor(textKey, heading, initial);
    field.current?.focus();
    field.current?.setSelectionRange(initial.length, initial.length);
  }, [textKey, heading, initial]);

  const canSubmit = text.trim() !== "" && !save.isPending;
  const submit = () => {
    if (canSubmit) save.mutate(text);
  };
  const cancel = () => confirmDiscard([unsavedTextSource(textKey)], onCancel);
  return (
    <Form spellCheck className="comment editing" onSubmit={submit}>
      <p className="muted">{heading}</p>
      <textarea
        ref={field}
        aria-label="Comment"
        data-draft={textKey}
        rows={3}
        placeholder="What should the agent change here?"
        value={text}
        onChange={({ target: { value } }) => {
          unsavedText.set(textKey, value);
          setText(value);
        }}
        onKeyDown={(event) => {
          const submits = event.key === "Enter" && (event.ctrlKey || event.metaKey);
          // Escape cancels only if the text is unchanged, so that it never loses typing.
          const cancels = event.key === "Escape" && text === initial;
          if (!submits && !cancels) return;
          if (submits) submit();
          else cancel();
          event.preventDefault();
          event.stopPropagation();
        }}
      />
      <ErrorNotice error={save.error} />
      <div className="buttons">
        <span className="muted">The agent gets it when you request changes.</span>
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" busy={save.isPending} disabled={!canSubmit}>
          {submitLabel}
        </Button>
      </div>
    </Form>
  );
}
