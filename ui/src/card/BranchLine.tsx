import { GitBranch, Layers } from "lucide-react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import type { Navigate } from "../route";
import { RemedyButton } from "./RemedyButton";
import { RetargetButton } from "./RetargetButton";
import type { RemedyAction } from "./useRemedy";

type Props = { card: Card; remedyAction: RemedyAction; navigate: Navigate };

/**
 * Says which branch the work comes from, which it goes into, and what it builds on. It takes a row of its
 * own only if the card is stacked or its target is not the default.
 */
export function BranchLine({ card, remedyAction, navigate }: Props) {
  const { parent, target, default_target } = card;
  const source = card.checkout?.branch;
  const parentId = parent?.proposal_id;
  const unusual = target !== default_target;
  return (
    <div
      className={`branch-line ${unusual ? "warn" : parent ? "info" : ""}`}
      data-prominent={unusual || !!parent}
    >
      <GitBranch />
      <span>
        {source && (
          <span className="muted">from {source === "HEAD" ? "a detached HEAD" : <Text>{source}</Text>} </span>
        )}
        into{" "}
        <strong>
          <Text>{target}</Text>
        </strong>
        {unusual && <Text>{`, not the default ${default_target}`}</Text>}
      </span>
      <RetargetButton card={card} navigate={navigate} />
      {parent && (
        <>
          <Layers />
          <span>
            builds on{" "}
            {parentId ? (
              <Button variant="link" onClick={() => navigate({ page: "card", id: parentId })}>
                <span>
                  <Text>{parent.label}</Text>
                </span>
              </Button>
            ) : (
              <Text>{parent.label}</Text>
            )}
          </span>
          <span className="stack-remedies">
            <RemedyButton card={card} remedy="follow_parent" remedyAction={remedyAction} variant="link" />
            <RemedyButton card={card} remedy="unstack" remedyAction={remedyAction} variant="link" />
          </span>
        </>
      )}
    </div>
  );
}
