import { use } from "react";
import type { Card, Lines } from "../backend";
import { Button, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { formatLineRange } from "../feedback/lines";
import { unsavedText } from "../feedback/unsavedText";
import { AmendContext } from "../feedback/useAmend";
import { useDraftField } from "../feedback/useDraftField";

/** The lines that are being edited, and their text on the card. */
export type OpenEdit = Lines & { initial: string };

type Props = { card: Card; edit: OpenEdit; onClose: () => void };

/** The form in which the owner rewrites lines of the new side. */
export function LineEditor({ card, edit, onClose }: Props) {
  const { path, start, end, initial } = edit;
  const amend = use(AmendContext);
  const textKey = JSON.stringify(["edit", card.proposal_id, path, start, end]);
  const heading = `Edit ${formatLineRange(edit)}`;
  const last = amend?.last;
  const isOwn = last?.kind === "edit_lines" && last.path === path && last.start === start;
  const canSave = (text: string) => text !== initial && amend?.ready === true;
  function save(text: string) {
    if (!canSave(text)) return;
    amend?.start({ kind: "edit_lines", path, start, end, text }, () => {
      unsavedText.delete(textKey);
      onClose();
    });
  }
  const label = `${heading} of ${path}`;
  const { text, cancel, fieldProps } = useDraftField({
    textKey,
    label,
    initial,
    onSubmit: save,
    onCancel: onClose,
  });
  return (
    <Form className="comment editing line-editor" onSubmit={() => save(text)}>
      <p className="muted">{heading}</p>
      <textarea className="mono" aria-label="New text" rows={text.split("\n").length + 1} {...fieldProps} />
      {isOwn && <ErrorNotice error={amend?.error} lead="No new version was made." />}
      <div className="buttons">
        <span className="muted">
          {text ? "Makes a new version, and tells the agent." : "With no text, these lines are deleted."}
        </span>
        <Button onClick={cancel}>Cancel</Button>
        <Button type="submit" busy={isOwn && amend?.running === true} disabled={!canSave(text)}>
          Save edit
        </Button>
      </div>
    </Form>
  );
}
