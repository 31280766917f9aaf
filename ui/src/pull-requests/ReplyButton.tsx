import { useState } from "react";
import { backend, type Card, type Post } from "../backend";
import { Button } from "../components/Form";
import { ReplyDialog } from "./ReplyDialog";

/** The button for the owner's own comment on the pull request, or for their answer to a post. */
export function ReplyButton({ card, to }: { card: Card; to: Post | null }) {
  const [open, setOpen] = useState(false);
  if (!card.pull_request) return null;
  const place = `#${card.pull_request.number}`;
  return (
    <>
      {card.change_set_state === "open" && (
        <Button variant={to ? "link" : "plain"} onClick={() => setOpen(true)}>
          {to ? "Reply…" : `Comment on ${place}…`}
        </Button>
      )}
      {open && (
        <ReplyDialog
          title={`${to ? "Reply" : "Comment"} on ${place}`}
          initial=""
          explanation="It is posted now from your account, as Markdown, and people you @mention are notified. If it cannot be posted, it waits in your inbox."
          submitLabel="Post it"
          save={(text) => backend.reply(card.proposal_id, text, to?.id ?? null)}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}
