import { useRef, useState } from "react";
import type { Card, DeliveryCard, ProposalId } from "../backend";
import { ActionBar } from "../card/ActionBar";
import { confirmedOf, obstacle } from "../card/decision";
import { usePush, type Push } from "../card/usePush";
import { Counts } from "../components/Counts";
import { Button } from "../components/Form";
import { Failed, Notice } from "../components/Notice";
import { scrolling } from "../components/scrolling";
import { Text } from "../components/Text";
import { Changes, type ShowFile } from "../diff/Changes";
import { waits } from "../inbox/groups";
import type { Go } from "../place";
import { count, shortOid } from "../words";
import { PartButton, PartHeader, type DiffStatus } from "./DeliveryPart";
import { ReviewNotice } from "./ReviewNotice";
import { TurnedDownNotice } from "./TurnedDownNotice";

/** One approval over a card for each repository, which are read one at a time. */
export function DeliveryPage({ card, delivery, go }: { card: Card; delivery: DeliveryCard; go: Go }) {
  const { parts, review, checkpoint, task_id } = delivery;
  const [chosen, choose] = useState<ProposalId>();
  const part = parts.find(({ proposal_id }) => proposal_id === chosen) ?? parts[0];
  const [since, setSince] = useState<number | null>(null);
  const [ticked, setTicked] = useState<string[]>([]);
  const confirmed = confirmedOf(card, ticked);
  const push = usePush(card, confirmed);
  const [diffs, setDiffs] = useState<Record<ProposalId, DiffStatus>>({});
  const showFile = useRef<ShowFile>(null);
  if (!part) return null;

  const obstacleOf = (each: Card) =>
    each.state === "pending"
      ? obstacle(each, confirmedOf(each, confirmed), diffs[each.proposal_id] ?? "pending")
      : null;
  const hindered = parts.find(obstacleOf);
  return (
    <article className="card" aria-label="Card">
      <header>
        <div className="message">
          <h1 ref={scrolling}>
            <Text>{card.title}</Text>
          </h1>
          <Button look="link" onClick={() => go({ page: "task", id: task_id })}>
            Open the task
          </Button>
        </div>
        <div className="facts">
          <span className="chip" title={checkpoint}>
            Checkpoint <code>{shortOid(checkpoint)}</code>
          </span>
          <span className="muted">
            <Text>{`${card.repository} · ${card.agent}`}</Text> · {count(card.summary.files, "file")} in{" "}
            {count(parts.length, "repository", "repositories")}
            {!review && " · no second agent has reviewed it"}
          </span>
          <Counts {...card.summary} />
        </div>
        <DeliveryOutcome card={card} parts={parts} push={push} />
        {review && card.state === "pending" && <ReviewNotice review={review} checkpoint={checkpoint} />}
        <nav className="parts" aria-label="Repositories of the delivery">
          {parts.map((each) => (
            <PartButton
              key={each.proposal_id}
              part={each}
              unconfirmed={
                each.findings.filter((it) => it.level === "confirm" && !confirmed.includes(it.id)).length
              }
              current={each === part}
              onDiffs={setDiffs}
              onClick={() => {
                choose(each.proposal_id);
                setSince(null);
              }}
            />
          ))}
        </nav>
        <PartHeader
          key={part.proposal_id}
          part={part}
          push={push}
          ticked={confirmed}
          onTick={card.state === "pending" || card.state === "pushed" ? setTicked : null}
          onShow={(path, line) => showFile.current?.(path, line)}
          go={go}
        />
      </header>
      <Changes key={part.proposal_id} ref={showFile} card={part} since={since} onSince={setSince} />
      {waits(card) && (
        <ActionBar
          card={card}
          push={push}
          mending={false}
          obstacle={hindered ? `${hindered.repository}: ${obstacleOf(hindered) ?? ""}` : null}
        />
      )}
    </article>
  );
}

function DeliveryOutcome({ card, parts, push }: { card: Card; parts: Card[]; push: Push }) {
  const refusal = push.stage ? null : (push.error ?? card.last_refusal);
  const done = parts.filter(({ state }) => state === "published").length;
  const all = count(parts.length, "repository", "repositories");
  switch (card.state) {
    case "pending":
      return <Failed error={refusal} lead="Nothing was pushed." />;
    case "pushed":
    case "uncertain":
      return <Failed error={refusal} tone="warn" lead={`Delivered to ${done} of ${all}.`} />;
    case "published":
      return <Notice tone="good" title={`Delivered to ${all}. Nothing is merged.`} />;
    case "changes_requested":
      return (
        <TurnedDownNotice title="You requested changes. The task will bring a new card." note={card.note} />
      );
    case "rejected":
      return <TurnedDownNotice title="You rejected this delivery. Nothing was pushed." note={card.note} />;
    case "withdrawn":
    case "superseded":
      return (
        <Notice tone="info" title="The task has moved on, so this card is withdrawn.">
          {done > 0 && <p>{`It was delivered to ${done} of ${all}.`}</p>}
        </Notice>
      );
    case "publishing":
    case "applied":
      return null;
  }
}
