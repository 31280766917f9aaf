import { useIsMutating } from "@tanstack/react-query";
import { useState } from "react";
import type { Card, Remedy } from "../backend";
import { Button } from "../components/Form";
import { accountOf, useRepository } from "../queries";
import { ReplaceToken } from "../repositories/ReplaceToken";
import type { Mend } from "./useMend";

type Props = { card: Card; remedy: Remedy; mend: Mend; look?: "plain" | "primary" | "link" };

/** Nothing, unless the card offers this remedy. */
export function RemedyButton({ card, remedy, mend, look = "plain" }: Props) {
  const repository = useRepository(card.repository_id);
  const [replacing, setReplacing] = useState(false);
  const working = useIsMutating() > 0;
  if (!card.remedies.includes(remedy) || !repository) return null;
  const account = accountOf(repository);
  const words: Record<Remedy, string> = {
    replace_token: "Replace token…",
    follow_rename: "Follow the rename",
    take_in_their_commits: "Take in their commits",
    update_to_target: "Update to the latest target",
    restyle: repository.commits.signed ? "Sign it" : "Apply my commit settings",
    open_as_ready: "Open as ready for review",
    keep_branch_only: "Keep the branch alone",
  };
  return (
    <>
      <Button
        look={look}
        busy={mend.running === remedy}
        disabled={working}
        onClick={() => (remedy === "replace_token" ? setReplacing(true) : mend.start(remedy))}
      >
        {words[remedy]}
      </Button>
      {replacing && account && (
        <ReplaceToken account={account} onReplaced={mend.forgetRefusal} onClose={() => setReplacing(false)} />
      )}
    </>
  );
}
