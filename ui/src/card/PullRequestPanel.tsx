import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card, type PullRequestText } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";

type Props = { card: Card; text: PullRequestText };

/** Shows the title and body that the pull request will get. They can be edited while the card is pending. */
export function PullRequestPanel({ card, text }: Props) {
  const [editing, setEditing] = useState(false);
  return (
    <section className="panel" aria-label="Pull request text">
      <div className="panel-head">
        <p className="muted">
          Sent exactly as written here.
          {text.body.includes("\\") && " Backslashes keep the agent's words from acting as Markdown."}
        </p>
        {card.state === "pending" && (
          <Button variant="link" onClick={() => setEditing(true)}>
            Edit…
          </Button>
        )}
      </div>
      <strong>
        <Text>{text.title}</Text>
      </strong>
      <pre>
        <Text>{text.body}</Text>
      </pre>
      {editing && <EditPullRequestDialog card={card} text={text} onClose={() => setEditing(false)} />}
    </section>
  );
}

function EditPullRequestDialog({ card, text, onClose }: Props & { onClose: () => void }) {
  const [title, setTitle] = useState(text.title);
  const [body, setBody] = useState(text.body);
  const save = useMutation({ mutationFn: () => backend.describe(card.proposal_id, { title, body }) });
  return (
    <Dialog title="Edit the pull request" onClose={onClose}>
      <Form spellCheck onSubmit={() => save.mutate(undefined, { onSuccess: onClose })}>
        <Field label="Title">
          <input required value={title} onChange={(event) => setTitle(event.target.value)} />
        </Field>
        <Field label="Body">
          <textarea
            className="mono"
            rows={10}
            value={body}
            onChange={(event) => setBody(event.target.value)}
          />
        </Field>
        <p className="muted">
          Markdown and mentions that you write take effect. The commit's message stays as it is.
        </p>
        <ErrorNotice error={save.error} />
        <DialogActions onCancel={onClose} busy={save.isPending}>
          Save text
        </DialogActions>
      </Form>
    </Dialog>
  );
}
