import { use, useEffect, useRef, useState } from "react";
import type { Card, Lines } from "../backend";
import { Button, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { confirmDiscard } from "../components/unsavedGuard";
import { formatLineRange } from "../feedback/lines";
import { openEditor, unsavedText, unsavedTextSource } from "../feedback/unsavedText";
import { AmendContext } from "../feedback/useAmend";
import { isPressed } from "../keys/chord";

/** The lines that are being edited, and their text on the card. */
export type OpenEdit = Lines & { initial: string };

type Props = { card: Card; edit: OpenEdit; onClose: () => void };

/** The form in which the owner rewrites lines of the new side. Its text survives scrolling out of view. */
export function LineEditor({ card, edit, onClose }: Props) {
  const { path, start, end, initial } = edit;
  const amend = use(AmendContext);
  const textKey = JSON.stringify(["edit", card.proposal_id, path, start, end]);
  const heading = `Edit ${formatLineRange(edit)}`;
  const [text, setText] = useState(unsavedText.get(textKey) ?? initial);
  const field = useRef<HTMLTextAreaElement>(null);
  useEffect(() => {
    // An editor that scrolls back into view is mounted again, and must not steal the focus.
    if (unsavedText.has(textKey)) return;
    openEditor(textKey, `${heading} of ${path}`, initial);
    field.current?.focus();
  }, [textKey, heading, path, initial]);

  const last = amend?.last;
  const isOwn = last?.kind === "edit_lines" && last.path === path && last.start === start;
  const canSave = text !== initial && amend?.ready === true;
  function save() {
    if (!canSave) return;
    amend.start({ kind: "edit_lines", path, start, end, text }, () => {
      unsavedText.delete(textKey);
      onClose();
    });
  }
  const cancel = () => confirmDiscard([unsavedTextSource(textKey)], onClose);
  return (
    <Form className="comment editing line-editor" onSubmit={save}>
      <p className="muted">{heading}</p>
      <textarea
        ref={field}
        className="mono"
        aria-label="New text"
        data-draft={textKey}
        rows={text.split("\n").length + 1}
        value={text}
        onChange={({ target: { value } }) => {
          unsavedText.set(textKey, value);
          setText(value);
        }}
        onKeyDown={(event) => {
          const saves = isPressed("Mod+Enter", event);
          // Escape cancels only if the text is unchanged, so that it never loses typing.
          const cancels = event.key === "Escape" && text === initial;
          if (!saves && !cancels) return;
          if (saves) save();
          else cancel();
          event.preventDefault();
          event.stopPropagation();
        }}
      />
      {isOwn && <ErrorNotice error={amend?.error} lead="No new version was made." />}
      <div className="buttons">
        <span className="muted">
          {text ? "Makes a new version, and tells the agent." : "With no text, these lines are deleted."}
        </span>
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" busy={isOwn && amend?.running === true} disabled={!canSave}>
          Save edit
        </Button>
      </div>
    </Form>
  );
}
