import type { Card } from "../backend";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { GrantNotice } from "../grants/GrantNotice";
import { count } from "../words";
import { Commits } from "./Commits";
import { RemedyButton } from "./RemedyButton";
import type { Mend } from "./useMend";
import { WORDING } from "./wording";

/** What stands between a waiting card and the click, said before the click. */
export function Hindrances({ card, mend }: { card: Card; mend: Mend }) {
  if (card.state !== "pending") return null;
  if (card.change_set_state !== "open") {
    return (
      <Notice
        tone="warn"
        title={`This change set was ${card.change_set_state}, so this version cannot be ${WORDING[card.effect].done}.`}
      >
        <p>Reject it to clear the card. The agent can propose the work again, as a new change set.</p>
      </Notice>
    );
  }
  const moved = card.remedies.includes("take_in_their_commits");
  return (
    <>
      {card.grant && <GrantNotice {...card.grant} />}
      {moved && (
        <Notice
          tone="warn"
          title="Somebody else has changed this branch."
          actions={<RemedyButton card={card} remedy="take_in_their_commits" mend={mend} look="primary" />}
        >
          <p>Their work is kept. Taking it in makes a new version on top, for you to read.</p>
          <Commits label="Their commits" commits={card.their_commits} />
        </Notice>
      )}
      {card.remedies.includes("restyle") && (
        <Notice
          tone="info"
          title="The commit is not ready yet."
          actions={
            <RemedyButton card={card} remedy="restyle" mend={mend} look={moved ? "plain" : "primary"} />
          }
        >
          <p>Your commit settings change its id, so they make a new version, which takes this one's place.</p>
        </Notice>
      )}
      {card.broken_rules.length > 0 && (
        <Notice
          tone="warn"
          title={`The push would break ${count(card.broken_rules.length, "rule")} of this repository.`}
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
