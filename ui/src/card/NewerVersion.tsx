import { useEffect } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import type { Navigate } from "../route";
import { StatusLine } from "./StatusLine";
import { useHasSameBase } from "./useHasSameBase";
import { useChangeSetEvents } from "./useReplacedStatus";
import { versionAuthors } from "./versionAuthors";

export const isOutdated = (card: Card) => card.newer_proposal_id !== null || card.state === "superseded";

/**
 * The status line of a card that has a newer version. The open card stays until the owner switches, unless the
 * newer version only adds their signature or commit settings.
 */
export function NewerVersion({ card, navigate }: { card: Card; navigate: Navigate }) {
  const id = card.newer_proposal_id;
  const events = useChangeSetEvents(card);
  const { onlyAutomatic, byAgent } = versionAuthors(events, card.proposal_id);
  const onlyRestyled = useHasSameBase(card, onlyAutomatic ? id : null) === true;
  // The card and the events are fetched separately, so wait until the events include the newer proposal.
  const autoFollow = onlyRestyled && id !== null && events.some((event) => event.proposal_id === id);
  useEffect(() => {
    // Stay here while a dialog or a comment editor is open, because it may hold typed text.
    if (autoFollow && !document.querySelector("dialog[open], .comment.editing")) {
      navigate({ page: "card", id, replacing: true });
    }
  }, [autoFollow, id, navigate]);

  const wasDecided = card.state === "changes_requested" || card.state === "rejected";
  return (
    <StatusLine statuses={[{ tone: "warn", text: describe(id !== null, byAgent) }]}>
      {id && (
        <>
          {/* After a decision on this version, the new one opens on what changed anyway. */}
          {!wasDecided && (
            <Button
              variant="link"
              onClick={() => navigate({ page: "card", id, replacing: true, since: card.version })}
            >
              What changed since version {card.version}
            </Button>
          )}
          <Button variant="link" onClick={() => navigate({ page: "card", id, replacing: true })}>
            Show the new version
          </Button>
        </>
      )}
    </StatusLine>
  );
}

function describe(proposed: boolean, byAgent: boolean): string {
  if (!proposed) return "The agent has changed this since, and has not proposed it yet.";
  return byAgent ? "The agent has proposed a newer version." : "There is a newer version of this.";
}
