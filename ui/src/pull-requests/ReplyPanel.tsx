import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card } from "../backend";
import { Section } from "../card/Section";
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
    <Section
      title={`Reply on #${pull_request?.number ?? ""}, from your account`}
      place="reply"
      actions={
        state === "pending" && (
          <>
            <Button variant="link" onClick={() => setEditing(true)}>
              Edit the reply…
            </Button>
            <Button variant="link" busy={drop.isPending} onClick={() => drop.mutate()}>
              Drop the reply
            </Button>
          </>
        )
      }
    >
      <div className="message" role="group" aria-label="Reply">
        <Markdown>{reply_as_posted ?? reply}</Markdown>
      </div>
      <ErrorNotice error={drop.error} />
      {editing && (
        <ReplyDialog
          title="Edit the reply"
          initial={reply}
          explanation="It is posted when you approve the card. As the agent wrote it first, its @mentions notify nobody."
          submitLabel="Save reply"
          save={(text) => backend.editReply(id, text)}
          onClose={() => setEditing(false)}
        />
      )}
    </Section>
  );
}
