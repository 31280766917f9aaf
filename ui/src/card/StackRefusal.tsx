import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { formatCount } from "../format";
import type { Navigate } from "../route";
import type { PushAction } from "./usePush";

/** Says where the push of a stack stopped. A refusal of the card on screen is explained by `Outcome`. */
export function StackRefusal({ push, navigate }: { push: PushAction; navigate: Navigate }) {
  const { error, currentBelow, pushedBelow } = push;
  if (!error) return null;
  const progress = pushedBelow ? `, after ${formatCount(pushedBelow, "card")} went out` : "";
  if (!currentBelow) {
    return pushedBelow > 0 && <Notice tone="info" title={`The push stopped at this card${progress}.`} />;
  }
  return (
    <ErrorNotice
      error={error}
      lead={`The push stopped at “${currentBelow.title}”${progress}.`}
      actions={
        <Button onClick={() => navigate({ page: "card", id: currentBelow.proposal_id })}>
          Open that card
        </Button>
      }
    />
  );
}
