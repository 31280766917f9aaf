import { useMutation } from "@tanstack/react-query";
import { Fragment, useState } from "react";
import { backend, type Card } from "../backend";
import { Dialog } from "../components/Dialog";
import { Actions, Field } from "../components/Form";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { CommentList } from "../feedback/CommentList";
import { useListening } from "../feedback/Listening";
import { hasUnsaved, unsaved } from "../feedback/unsaved";
import { useDrafts } from "../feedback/useComments";
import { isPressed } from "../keys/chord";
import { count } from "../words";
import { publishes, subjectOf, WORDING } from "./wording";

export type Answer = "request_changes" | "reject";

type Props = { card: Card; answer: Answer; onClose: () => void };

/** Both answers send a note and the drafted comments. */
export function SendBackDialog({ card, answer, onClose }: Props) {
  // The note outlasts the dialog, so that the owner can take another look, or follow a new version.
  const name = `note ${card.change_set_id}`;
  const [note, setNote] = useState(unsaved.get(name) ?? "");
  const drafts = useDrafts(card);
  const listening = useListening(card);
  const rejecting = answer === "reject";
  const send = useMutation({
    mutationFn: () => (rejecting ? backend.reject : backend.requestChanges)(card.proposal_id, note),
    onSuccess: () => {
      unsaved.delete(name);
      onClose();
    },
  });
  const replaced = card.state === "superseded";
  const ready = !replaced && !send.isPending && (rejecting || drafts.total > 0 || note.trim() !== "");
  const subject = publishes(card) ? `version ${card.version}` : `this ${card.effect}`;
  return (
    <Dialog title={rejecting ? `Reject ${subject}` : `Request changes to ${subject}`} onClose={onClose}>
      <Field label="Note for the agent">
        <textarea
          data-draft={name}
          rows={4}
          placeholder="What should it do differently?"
          value={note}
          onChange={({ target: { value } }) => {
            unsaved.set(name, value);
            setNote(value);
          }}
          onKeyDown={(event) => {
            if (!isPressed("Mod+Enter", event)) return;
            event.preventDefault();
            if (ready) send.mutate();
          }}
        />
      </Field>
      {drafts.groups.map(({ on, drafts }) => (
        <Fragment key={on.proposal_id}>
          <h3>
            With {count(drafts.length, "comment")}
            {card.delivery && <Text>{` in ${on.repository}`}</Text>}
          </h3>
          <CommentList card={on} comments={drafts} />
        </Fragment>
      ))}
      <p className="muted">
        Nothing is {WORDING[card.effect].done}, and the agent's work stays where it is.{" "}
        {card.delivery
          ? rejecting
            ? "The task waits for a follow-up."
            : "The implementer starts on this, and its work is checked and reviewed again."
          : listening
            ? "The agent is listening, and gets this at once."
            : "No agent is listening, so you can copy this as a prompt next."}
      </p>
      {(card.delivery?.parts ?? [card]).some((it) => hasUnsaved(it.proposal_id)) && (
        <p className="obstacle">
          A comment in the diff is still being written. Add it first, or it is not sent.
        </p>
      )}
      {replaced && (
        <p className="obstacle">A newer version has arrived. Your note and comments are kept for it.</p>
      )}
      <Failed error={send.error} />
      <Actions
        onCancel={onClose}
        onClick={() => send.mutate()}
        look={rejecting ? "danger" : "primary"}
        busy={send.isPending}
        disabled={!ready}
      >
        {rejecting ? `Reject this ${subjectOf(card)}` : "Send to the agent"}
      </Actions>
    </Dialog>
  );
}
