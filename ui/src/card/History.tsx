import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card } from "../backend";
import { Actor } from "../components/Actor";
import { Dialog } from "../components/Dialog";
import { Button, DialogActions } from "../components/Form";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { useLifecycle } from "../queries";

/** Lists every event of the card's change set, oldest first, and offers to end the change set. */
export function History({ card }: { card: Card }) {
  const lifecycle = useLifecycle(card.change_set_id);
  const [ending, setEnding] = useState(false);
  return (
    <>
      <ErrorNotice error={lifecycle.error} />
      <ol className="lifecycle" aria-label="History">
        {lifecycle.data?.map(({ event, failure }) => (
          <li key={event.seq} className={failure ? "bad" : undefined}>
            <time className="muted" dateTime={event.at}>
              {new Date(event.at).toLocaleString("en", {
                month: "short",
                day: "numeric",
                hour: "2-digit",
                minute: "2-digit",
                hourCycle: "h23",
              })}
            </time>
            <Actor actor={event.actor} />
            <span className="summary">
              <Text>{event.summary}</Text>
            </span>
          </li>
        ))}
      </ol>
      {card.change_set_state === "open" && (
        <p>
          <Button variant="link" onClick={() => setEnding(true)}>
            End change set…
          </Button>
        </p>
      )}
      {ending && <EndChangeSetDialog card={card} onClose={() => setEnding(false)} />}
    </>
  );
}

function EndChangeSetDialog({ card, onClose }: { card: Card; onClose: () => void }) {
  const abandon = useMutation({ mutationFn: () => backend.abandon(card.proposal_id), onSuccess: onClose });
  return (
    <Dialog title="End this change set?" onClose={onClose}>
      <p>
        A version that waits is rejected, and the agent's next proposal starts a new change set. The checkout,
        and any branch or pull request, stay as they are. This cannot be undone.
      </p>
      <ErrorNotice error={abandon.error} />
      <DialogActions
        onCancel={onClose}
        variant="danger"
        busy={abandon.isPending}
        onClick={() => abandon.mutate()}
      >
        End change set
      </DialogActions>
    </Dialog>
  );
}
