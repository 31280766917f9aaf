import { use, useState } from "react";
import type { Card } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { AmendContext, canAmend } from "./useAmend";

/** The button and dialog for editing the commit message, which makes a new version. */
export function RewordButton({ card }: { card: Card }) {
  const amend = use(AmendContext);
  // After the first push the title stays, and the note is this commit's message. A note that is still to be
  // adopted is in no commit.
  const commitNote = card.remedies.includes("adopt_note") ? null : card.version_note;
  const original = (commitNote ?? `${card.title}\n\n${card.body}`).trim();
  /** The message being edited, or null while the dialog is closed. */
  const [message, setMessage] = useState<string | null>(null);
  if (!amend) return null;
  const close = () => {
    amend.clearError();
    setMessage(null);
  };
  return (
    <>
      {canAmend(card) && (
        <Button variant="link" disabled={!amend.ready} onClick={() => setMessage(original)}>
          Reword…
        </Button>
      )}
      {message !== null && (
        <Dialog title="Reword the message" onClose={close}>
          <Form spellCheck onSubmit={() => amend.start({ kind: "reword", message })}>
            <Field label="Commit message">
              <textarea
                required
                rows={8}
                value={message}
                onChange={(event) => setMessage(event.target.value)}
              />
            </Field>
            <p className="muted">
              {commitNote !== null || card.pull_request
                ? "This is the message of this version's commit. The card keeps its title."
                : "The first line is the title."}{" "}
              This makes version {card.version + 1}, and the agent is told.
            </p>
            <ErrorNotice error={amend.error} />
            <DialogActions onCancel={close} busy={amend.running} disabled={message.trim() === original}>
              Save message
            </DialogActions>
          </Form>
        </Dialog>
      )}
    </>
  );
}
