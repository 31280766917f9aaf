import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Card } from "../backend";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { RemedyButton } from "./RemedyButton";
import { SendBackDialog } from "./SendBackDialog";
import type { RemedyAction } from "./useRemedy";
import { hasSetback, hasSetbackForAgent } from "./wording";

/** Says what has brought a published card back to the owner, with the ways to go on. */
export function SetbackNotice({ card, remedyAction }: { card: Card; remedyAction: RemedyAction }) {
  const [sending, setSending] = useState(false);
  const dismiss = useMutation({ mutationFn: () => backend.dismissSetbacks(card.proposal_id) });
  const isForAgent = hasSetbackForAgent(card) && !card.part_of;
  const actions = (
    <>
      <Button busy={dismiss.isPending} onClick={() => dismiss.mutate()}>
        Dismiss
      </Button>
      {hasSetback(card, "conflict") && (
        <RemedyButton
          card={card}
          remedy="update_to_target"
          remedyAction={remedyAction}
          variant={isForAgent ? "plain" : "primary"}
        />
      )}
      {isForAgent && (
        <Button variant="primary" onClick={() => setSending(true)}>
          Send to the agent…
        </Button>
      )}
    </>
  );
  return (
    <>
      {card.setbacks.length > 0 && (
        <Notice
          tone={hasSetback(card, "ci_failed") ? "bad" : "warn"}
          title={<Text>{`${card.setbacks.map(({ text }) => text).join(". ")}.`}</Text>}
          actions={actions}
        >
          <p>A fix is a new version for you to read, and goes onto the same pull request.</p>
        </Notice>
      )}
      <ErrorNotice error={dismiss.error} />
      {sending && <SendBackDialog card={card} kind="request_changes" onClose={() => setSending(false)} />}
    </>
  );
}
