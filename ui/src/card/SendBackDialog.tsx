import { useMutation } from "@tanstack/react-query";
import { Fragment, useState } from "react";
import { backend, type Card, type SessionView } from "../backend";
import { Dialog } from "../components/Dialog";
import { Checkbox, DialogActions, Field } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { CommentList } from "../feedback/CommentList";
import { describeReach } from "../feedback/reach";
import { hasUnsavedComment, noteKey, unsavedText } from "../feedback/unsavedText";
import { useDrafts } from "../feedback/useComments";
import { useSession } from "../feedback/useSession";
import { useWake } from "../feedback/useWake";
import { formatCount } from "../format";
import { isPressed } from "../keys/chord";
import { cardNoun, EFFECT_WORDING, hasSetback, hasSetbackForAgent, isPublication } from "./wording";

export type SendBackKind = "request_changes" | "reject";

type Props = { card: Card; kind: SendBackKind; onClose: () => void };

/** The dialog for rejecting a card or requesting changes. Both send a note and the draft comments. */
export function SendBackDialog({ card, kind, onClose }: Props) {
  // The note is kept after the dialog closes, so that the owner can reread the diff or open a newer
  // version.
  const textKey = noteKey(card.change_set_id);
  const [note, setNote] = useState(unsavedText.get(textKey) ?? "");
  const drafts = useDrafts(card);
  const session = useSession(card);
  const wake = useWake(card);
  const [resume, setResume] = useState(true);
  const rejecting = kind === "reject";
  const canResume = !rejecting && session.reach === "ended";
  // A rejection starts no turn, so only an agent that waits in a call hears of it.
  const startsNothing = rejecting ? session.reach !== "listening" : canResume && !resume;
  const recipient: SessionView = startsNothing ? { ...session, reach: "nobody" } : session;
  const send = useMutation({
    mutationFn: async ({ reach }: SessionView) => {
      await (rejecting ? backend.reject : backend.requestChanges)(card.proposal_id, note);
      if (reach === "wakes" || reach === "ended") wake.start(reach);
    },
    onSuccess: () => {
      unsavedText.delete(textKey);
      onClose();
    },
  });
  const superseded = card.state === "superseded";
  const canSend =
    !superseded &&
    !send.isPending &&
    (rejecting || hasSetbackForAgent(card) || drafts.total > 0 || note.trim() !== "");
  const subject = isPublication(card) ? `version ${card.version}` : `this ${card.effect}`;
  return (
    <Dialog title={rejecting ? `Reject ${subject}` : `Request changes to ${subject}`} onClose={onClose}>
      <Field label="Note for the agent">
        <textarea
          data-draft={textKey}
          rows={4}
          placeholder="What should it do differently?"
          value={note}
          onChange={({ target: { value } }) => {
            unsavedText.set(textKey, value);
            setNote(value);
          }}
          onKeyDown={(event) => {
            if (!isPressed("Mod+Enter", event)) return;
            event.preventDefault();
            if (canSend) send.mutate(recipient);
          }}
        />
      </Field>
      {drafts.groups.map(({ part, drafts }) => (
        <Fragment key={part.proposal_id}>
          <h3>
            With {formatCount(drafts.length, "comment")}
            {card.delivery && <Text>{` in ${part.repository}`}</Text>}
          </h3>
          <CommentList card={part} comments={drafts} />
        </Fragment>
      ))}
      {canResume && (
        <Checkbox label="Resume the session that proposed this" checked={resume} onChange={setResume}>
          it has ended
        </Checkbox>
      )}
      <p className="muted">
        {hasSetback(card, "ci_failed") &&
          (card.discussion?.ci?.results.some(({ log }) => log)
            ? "The end of the failed job's log goes with it. "
            : "No log could be read, so paste what matters above. ")}
        {hasSetback(card, "changes_requested") && "The reviewer's comments go with it. "}
        Nothing is {EFFECT_WORDING[card.effect].past}, and the agent's work stays where it is.{" "}
        {describeNextStep(card, rejecting, recipient)}
      </p>
      {(card.delivery?.parts ?? [card]).some((part) => hasUnsavedComment(part.proposal_id)) && (
        <p className="obstacle">
          A comment in the diff is still being written. Add it first, or it is not sent.
        </p>
      )}
      {superseded && (
        <p className="obstacle">A newer version has arrived. Your note and comments are kept for it.</p>
      )}
      <ErrorNotice error={send.error} />
      <DialogActions
        onCancel={onClose}
        onClick={() => send.mutate(recipient)}
        variant={rejecting ? "danger" : "primary"}
        busy={send.isPending}
        disabled={!canSend}
      >
        {rejecting ? `Reject this ${cardNoun(card)}` : describeReach(recipient).button}
      </DialogActions>
    </Dialog>
  );
}

function describeNextStep(card: Card, rejecting: boolean, recipient: SessionView): string {
  if (card.delivery) {
    return rejecting
      ? "The task waits for a follow-up."
      : "The agent starts on this, and its work is checked and reviewed again.";
  }
  return rejecting && recipient.reach === "nobody" && recipient.agent
    ? `${recipient.agent} is not woken, and reads this with its next call.`
    : describeReach(recipient).outcome;
}
