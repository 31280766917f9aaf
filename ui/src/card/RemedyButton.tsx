import { useIsMutating } from "@tanstack/react-query";
import { useState } from "react";
import type { Card, Remedy } from "../backend";
import { Button } from "../components/Form";
import { accountOf, useRepository } from "../queries";
import { ReplaceTokenDialog } from "../repositories/ReplaceTokenDialog";
import type { RemedyAction } from "./useRemedy";

type Props = {
  card: Card;
  remedy: Remedy;
  remedyAction: RemedyAction;
  variant?: "plain" | "primary" | "link";
};

/** A button that applies one remedy. Renders nothing unless the card offers that remedy. */
export function RemedyButton({ card, remedy, remedyAction, variant = "plain" }: Props) {
  const repository = useRepository(card.repository_id);
  const [replacingToken, setReplacingToken] = useState(false);
  const anyMutating = useIsMutating() > 0;
  if (!card.remedies.includes(remedy) || !repository) return null;
  const account = accountOf(repository);
  const { reach, agent } = remedyAction.session;
  const start = reach === "wakes" ? "wake" : reach === "ended" && "resume";
  const labels: Record<Remedy, string> = {
    replace_token: "Replace token…",
    follow_rename: "Follow the rename",
    take_in_their_commits: "Take in their commits",
    update_to_target: "Update to the latest target",
    restyle:
      (repository.commits.signed ?? repository.git_config.sign) ? "Sign it" : "Apply my commit settings",
    follow_parent: "Update to the card below",
    unstack: "Unstack",
    leave_out_earlier_edits: "Leave out earlier edits",
    adopt_note: "Use as the message",
    send_conflict_back: start && agent ? `Send back and ${start} ${agent}` : "Send back to the agent",
    open_as_ready: "Open as ready for review",
    keep_branch_only: "Skip the pull request",
  };
  return (
    <>
      <Button
        variant={variant}
        busy={remedyAction.running === remedy}
        disabled={anyMutating}
        onClick={() => (remedy === "replace_token" ? setReplacingToken(true) : remedyAction.start(remedy))}
      >
        {labels[remedy]}
      </Button>
      {replacingToken && account && (
        <ReplaceTokenDialog
          account={account}
          path={repository.destination.kind === "provider" ? repository.destination.repository.path : null}
          onReplaced={remedyAction.clearRefusal}
          onClose={() => setReplacingToken(false)}
        />
      )}
    </>
  );
}
