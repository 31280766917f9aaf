import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card, type PullRequestOptions, type PullRequestText } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions, Field, Form } from "../components/Form";
import { Markdown } from "../components/Markdown";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { fromTyped, OptionFields, toTyped } from "../pull-requests/OptionFields";

type Props = { card: Card; text: PullRequestText; options: PullRequestOptions };

/** Shows the pull request as colleagues will see it. It can be edited while the card is pending. */
export function PullRequestPreview({ card, text, options }: Props) {
  const [editing, setEditing] = useState(false);
  const facts = {
    "Opens as": options.draft ? "a draft" : "ready for review",
    Reviewers: options.reviewers.join(", ") || "none",
    Labels: options.labels.join(", ") || "none",
  };
  return (
    <>
      <div className="panel-head">
        <p className="options">
          {Object.entries(facts).map(([name, value]) => (
            <span key={name}>
              <span className="muted">{name}</span> <Text>{value}</Text>
            </span>
          ))}
        </p>
        {card.state === "pending" && (
          <Button variant="link" aria-label="Edit the pull request" onClick={() => setEditing(true)}>
            Edit…
          </Button>
        )}
      </div>
      {card.unfilled_template && (
        <p className="obstacle">
          <Text>{`The agent has not filled in ${card.unfilled_template}.`}</Text>
        </p>
      )}
      <div className="preview">
        <h3 className="preview-title">
          <Text>{text.title}</Text>
        </h3>
        <Markdown asPosted>{text.body}</Markdown>
      </div>
      {editing && <EditDialog card={card} text={text} options={options} onClose={() => setEditing(false)} />}
    </>
  );
}

function EditDialog({ card, text, options, onClose }: Props & { onClose: () => void }) {
  const [title, setTitle] = useState(text.title);
  const [body, setBody] = useState(text.body);
  const [typed, setTyped] = useState(toTyped(options));
  const save = useMutation({
    // Text that the owner has not touched stays the agent's, and follows its next version.
    mutationFn: async () => {
      if (JSON.stringify(typed) !== JSON.stringify(toTyped(options))) {
        await backend.setPullRequestOptions(card.proposal_id, fromTyped(typed));
      }
      if (title !== text.title || body !== text.body)
        await backend.describe(card.proposal_id, { title, body });
    },
  });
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
        <p className="muted">People you @mention are notified. The commit message stays as it is.</p>
        <OptionFields values={typed} onChange={setTyped} />
        <ErrorNotice error={save.error} />
        <DialogActions onCancel={onClose} busy={save.isPending}>
          Save pull request
        </DialogActions>
      </Form>
    </Dialog>
  );
}
