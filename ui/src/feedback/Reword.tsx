import { use, useState } from "react";
import type { Card } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Button, Field, Form } from "../components/Form";
import { Failed } from "../components/Notice";
import { Amend, takesAmendments } from "./useAmend";

export function Reword({ card }: { card: Card }) {
  const amend = use(Amend);
  const original = `${card.title}\n\n${card.body}`.trim();
  /** What is typed, while the dialog is open. */
  const [message, setMessage] = useState<string | null>(null);
  if (!amend) return null;
  const close = () => {
    amend.forget();
    setMessage(null);
  };
  return (
    <>
      {takesAmendments(card) && (
        <Button look="link" disabled={!amend.ready} onClick={() => setMessage(original)}>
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
              The first line is the title. This makes version {card.version + 1}, and the agent is told.
            </p>
            <Failed error={amend.error} />
            <Actions onCancel={close} busy={amend.running} disabled={message.trim() === original}>
              Save message
            </Actions>
          </Form>
        </Dialog>
      )}
    </>
  );
}
