import { GitBranch, Layers } from "lucide-react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { ListeningIndicator } from "../feedback/ListeningIndicator";
import type { Navigate } from "../route";
import { RetargetButton } from "./RetargetButton";
import { isOwners, isPublication } from "./wording";

type Props = { card: Card; navigate: Navigate };

/** The line under a card's title: its repository, its branch and target, the card below it, and its agent. */
export function CardOrigin({ card, navigate }: Props) {
  const { parent } = card;
  const parentId = parent?.proposal_id;
  return (
    <div className="origin">
      <span className="cut" title={card.destination}>
        <Text>{card.repository}</Text>
      </span>
      {card.private === false && <span className="pill info">public</span>}
      {isPublication(card) && <BranchLine card={card} navigate={navigate} />}
      {parent && (
        <span className="branch-line builds-on">
          <Layers /> builds on{" "}
          <Button
            variant="link"
            disabled={!parentId}
            onClick={() => parentId && navigate({ page: "card", id: parentId })}
          >
            <span className="cut">
              <Text>{parent.label}</Text>
            </span>
          </Button>
        </span>
      )}
      <span className="cut">
        by {isOwners(card) ? <span className="ours">you</span> : <Text>{card.agent}</Text>}
      </span>
      {card.state === "pending" && card.effect !== "reply" && !isOwners(card) && (
        <ListeningIndicator card={card} />
      )}
    </div>
  );
}

/** The checkout's branch and the target, which stands out if it is not the default. */
function BranchLine({ card, navigate }: Props) {
  const { target, default_target, checkout } = card;
  const source = checkout?.branch;
  const unusual = target !== default_target;
  return (
    <span className={unusual ? "branch-line warn" : "branch-line"}>
      <GitBranch />
      {source && source !== "HEAD" && source !== target && (
        <span className="cut source" title={source}>
          <Text>{source}</Text>
        </span>
      )}
      <span className="cut">
        into{" "}
        <strong>
          <Text>{target}</Text>
        </strong>
        {unusual && <Text>{`, not the default ${default_target}`}</Text>}
      </span>
      <RetargetButton card={card} navigate={navigate} />
    </span>
  );
}
