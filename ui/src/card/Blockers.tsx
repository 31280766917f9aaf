import type { Card } from "../backend";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { GrantNotice } from "../grants/GrantNotice";
import { CommitList } from "./CommitList";
import { RemedyButton } from "./RemedyButton";
import type { RemedyAction } from "./useRemedy";
import { EFFECT_WORDING } from "./wording";

/**
 * Notices on a pending card about what would stop its push, so that the owner knows before approving. A
 * grant that applies is shown here too.
 */
export function Blockers({ card, remedyAction }: { card: Card; remedyAction: RemedyAction }) {
  if (card.state !== "pending") return null;
  if (card.change_set_state !== "open") {
    return (
      <Notice
        tone="warn"
        title={`This change set was ${card.change_set_state}, so this version cannot be ${EFFECT_WORDING[card.effect].past}.`}
      >
        <p>Reject it to clear the card. The agent can propose the work again, as a new change set.</p>
      </Notice>
    );
  }
  const branchMoved = card.remedies.includes("take_in_their_commits");
  return (
    <>
      {card.grant && <GrantNotice {...card.grant} />}
      {branchMoved && (
        <Notice
          tone="warn"
          title="Somebody else has changed this branch."
          actions={
            <RemedyButton
              card={card}
              remedy="take_in_their_commits"
              remedyAction={remedyAction}
              variant="primary"
            />
          }
        >
          <p>Their work is kept. Taking it in makes a new version on top, for you to read.</p>
          <CommitList label="Their commits" commits={card.their_commits} />
        </Notice>
      )}
      {card.remedies.includes("restyle") && (
        <Notice
          tone="info"
          title="The commit is not ready yet."
          actions={
            <RemedyButton
              card={card}
              remedy="restyle"
              remedyAction={remedyAction}
              variant={branchMoved ? "plain" : "primary"}
            />
          }
        >
          <p>
            It is not yet signed or authored as your commit settings say. Applying them makes a new version
            with the same files.
          </p>
        </Notice>
      )}
      {card.broken_rules.length > 0 && (
        <Notice
          tone="warn"
          title={`The push would break ${formatCount(card.broken_rules.length, "rule")} of this repository.`}
        >
          <ul aria-label="Broken rules">
            {card.broken_rules.map((rule) => (
              <li key={rule}>
                <Text>{rule}</Text>
              </li>
            ))}
          </ul>
        </Notice>
      )}
    </>
  );
}
