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
    <section className="panel" aria-label="History">
      <div className="panel-head">
        <p className="muted">All that has happened to this change set, which is {card.change_set_state}.</p>
        {card.change_set_state === "open" && (
          <Button variant="link" onClick={() => setEnding(true)}>
            End change set…
          </Button>
        )}
      </div>
      <ErrorNotice error={lifecycle.error} />
      <ol className="lifecycle">
        {lifecycle.data?.map(({ event, failure }) => (
          <li key={event.seq}>
            <code className="muted seq">{event.seq}</code>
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
            <span>
              <span className="summary">
                <Text>{event.summary}</Text>
              </span>{" "}
              {failure && <code className="pill bad">{failure}</code>}
            </span>
          </li>
        ))}
      </ol>
      {ending && <EndChangeSetDialog card={card} onClose={() => setEnding(false)} />}
    </section>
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
