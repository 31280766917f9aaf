import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card } from "../backend";
import { Button } from "../components/Form";
import { Markdown } from "../components/Markdown";
import { ErrorNotice } from "../components/Notice";
import { ReplyDialog } from "./ReplyDialog";

/**
 * Shows the reply that approving will post on the pull request. It is hidden once the version that it came
 * with is published.
 */
export function ReplyPanel({ card }: { card: Card }) {
  const { proposal_id: id, reply, reply_as_posted, state, effect, pull_request } = card;
  const [editing, setEditing] = useState(false);
  const drop = useMutation({ mutationFn: () => backend.editReply(id, null) });
  if (reply === null || (state === "published" && effect !== "reply")) return null;
  return (
    <section className="panel" aria-label="Reply">
      <div className="panel-head">
        <p className="muted">The reply on #{pull_request?.number}, posted from your account</p>
        {state === "pending" && (
          <span className="comment-actions">
            <Button variant="link" onClick={() => setEditing(true)}>
              Edit the reply…
            </Button>
            <Button variant="link" busy={drop.isPending} onClick={() => drop.mutate()}>
              Drop the reply
            </Button>
          </span>
        )}
      </div>
      <Markdown>{reply_as_posted ?? reply}</Markdown>
      <ErrorNotice error={drop.error} />
      {editing && (
        <ReplyDialog
          title="Edit the reply"
          initial={reply}
          explanation="It is posted when you approve the card. A reply that the agent began mentions nobody."
          submitLabel="Save reply"
          save={(text) => backend.editReply(id, text)}
          onClose={() => setEditing(false)}
        />
      )}
    </section>
  );
}
