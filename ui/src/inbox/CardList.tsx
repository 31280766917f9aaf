import { Layers } from "lucide-react";
import type { ReactElement } from "react";
import type { InboxEntry, ProposalId } from "../backend";
import { isOwners, isPublication } from "../card/wording";
import { Entry } from "./Entry";
import { canDismiss, cardStatus, groupCards, needsOwner, WAITING } from "./groups";

type Props = {
  entries: InboxEntry[];
  /** The items that wait and are not cards. */
  alerts: ReactElement[];
  /**
   * Whether older cards exist that are not loaded. Then only the group that waits for the owner has a known
   * count.
   */
  more: boolean;
  current: InboxEntry | undefined;
  onOpen: (id: ProposalId) => void;
};

/** The inbox's items, under a heading for each group. */
export function CardList({ entries, alerts, more, current, onOpen }: Props) {
  const renderCard = (card: InboxEntry) => (
    <Entry
      key={isPublication(card) ? card.change_set_id : card.proposal_id}
      title={card.title}
      facts={[card.repository, isOwners(card) ? "you" : card.agent]}
      since={needsOwner(card) ? card.created_at : undefined}
      status={cardStatus(card)}
      current={card === current}
      dismisses={canDismiss(card) ? card.change_set_id : undefined}
      onOpen={() => onOpen(card.proposal_id)}
    />
  );
  const renderStack = (stack: InboxEntry[]) =>
    stack.length === 1 ? (
      stack.map(renderCard)
    ) : (
      <div
        key={`stack ${stack[0]?.change_set_id ?? ""}`}
        className="stack"
        role="group"
        aria-label={`Stack of ${stack.length}, bottom first`}
      >
        <p aria-hidden>
          <Layers /> Stack of {stack.length}
        </p>
        {stack.map(renderCard)}
      </div>
    );
  const groups = groupCards(entries);
  if (alerts.length && groups[0]?.name !== WAITING) groups.unshift({ name: WAITING, stacks: [], count: 0 });
  return groups.map(({ name, stacks, count }) => (
    <section key={name} aria-label={name}>
      <h2>
        {name} {name === WAITING ? <span>{count + alerts.length}</span> : !more && <span>{count}</span>}
      </h2>
      {name === WAITING && alerts}
      {stacks.flatMap(renderStack)}
    </section>
  ));
}
