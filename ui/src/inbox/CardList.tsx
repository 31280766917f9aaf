import { Layers } from "lucide-react";
import { useEffect, useRef } from "react";
import type { InboxEntry, ProposalId } from "../backend";
import { isPublication } from "../card/wording";
import { Age } from "../components/Age";
import { Text } from "../components/Text";
import { cardStatus, groupCards, needsOwner } from "./groups";

type Props = {
  entries: InboxEntry[];
  /**
   * Whether older cards exist that are not loaded. Then only the group that waits for the owner has a known
   * count.
   */
  more: boolean;
  current: InboxEntry | undefined;
  onOpen: (id: ProposalId) => void;
};

/** The inbox's cards, under a heading for each group. */
export function CardList({ entries, more, current, onOpen }: Props) {
  const renderCard = (card: InboxEntry) => (
    <CardListItem
      key={isPublication(card) ? card.change_set_id : card.proposal_id}
      card={card}
      current={card === current}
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
  return groupCards(entries).map(({ name, stacks, count }) => (
    <section key={name} aria-label={name}>
      <h2>
        {name} {(!more || stacks.flat().some(needsOwner)) && <span>{count}</span>}
      </h2>
      {stacks.flatMap(renderStack)}
    </section>
  ));
}

function CardListItem({ card, current, onOpen }: { card: InboxEntry; current: boolean; onOpen: () => void }) {
  const { label, tone } = cardStatus(card);
  const button = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (current) button.current?.scrollIntoView({ block: "nearest" });
  }, [current]);
  return (
    <button ref={button} className="entry" aria-current={current} onClick={onOpen}>
      <span className="entry-title">
        <Text>{card.title}</Text>
      </span>
      <span className="entry-facts">
        <span className="cut">
          <Text>{`${card.repository} · ${card.agent} · `}</Text>
          {needsOwner(card) ? <Age time={card.created_at} /> : label}
        </span>
        {tone && <span className={`pill ${tone}`}>{label}</span>}
      </span>
    </button>
  );
}
