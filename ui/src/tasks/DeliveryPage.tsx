import { useRef, useState } from "react";
import type { Card, DeliveryCard, ProposalId } from "../backend";
import { ActionBar } from "../card/ActionBar";
import { confirmedFindingIds, countUnconfirmed, pushBlocker } from "../card/approval";
import { usePush, type PushAction } from "../card/usePush";
import { DiffStat } from "../components/DiffStat";
import { focusableWhenScrollable } from "../components/focusableWhenScrollable";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { DiffViewer, type ShowFile } from "../diff/DiffViewer";
import { formatCount, shortOid } from "../format";
import { isUnfinished } from "../inbox/groups";
import type { Navigate } from "../route";
import { PartButton, PartHeader, type DiffStatus } from "./DeliveryPart";
import { ReviewNotice } from "./ReviewNotice";
import { TurnedDownNotice } from "./TurnedDownNotice";

type Props = { card: Card; delivery: DeliveryCard; navigate: Navigate };

/**
 * The page for a task's delivery card. It shows one repository's card at a time, and a single approval
 * pushes them all.
 */
export function DeliveryPage({ card, delivery, navigate }: Props) {
  const { parts, review, checkpoint, task_id } = delivery;
  const [selectedId, setSelectedId] = useState<ProposalId>();
  const part = parts.find(({ proposal_id }) => proposal_id === selectedId) ?? parts[0];
  const [since, setSince] = useState<number | null>(null);
  const [checkedIds, setCheckedIds] = useState<string[]>([]);
  const confirmed = confirmedFindingIds(card, checkedIds);
  const push = usePush(card, confirmed);
  const [diffStatuses, setDiffStatuses] = useState<Record<ProposalId, DiffStatus>>({});
  const showFile = useRef<ShowFile>(null);
  if (!part) return null;

  const blockerOf = (each: Card) =>
    each.state === "pending"
      ? pushBlocker(each, confirmedFindingIds(each, confirmed), diffStatuses[each.proposal_id] ?? "pending")
      : null;
  const blockedPart = parts.find(blockerOf);
  return (
    <article className="card" aria-label="Card">
      <header>
        <div className="message">
          <h1 ref={focusableWhenScrollable}>
            <Text>{card.title}</Text>
          </h1>
          <Button variant="link" onClick={() => navigate({ page: "task", id: task_id })}>
            Open the task
          </Button>
        </div>
        <div className="facts">
          <span className="chip" title={checkpoint}>
            Checkpoint <code>{shortOid(checkpoint)}</code>
          </span>
          <span className="muted">
            <Text>{`${card.repository} · ${card.agent}`}</Text> · {formatCount(card.summary.files, "file")} in{" "}
            {formatCount(parts.length, "repository", "repositories")}
            {!review && " · no second agent has reviewed it"}
          </span>
          <DiffStat {...card.summary} />
        </div>
        <DeliveryOutcome card={card} parts={parts} push={push} />
        {review && card.state === "pending" && <ReviewNotice review={review} checkpoint={checkpoint} />}
        <nav className="parts" aria-label="Repositories of the delivery">
          {parts.map((each) => (
            <PartButton
              key={each.proposal_id}
              part={each}
              unconfirmed={countUnconfirmed(each, confirmed)}
              current={each === part}
              setDiffStatuses={setDiffStatuses}
              onClick={() => {
                setSelectedId(each.proposal_id);
                setSince(null);
              }}
            />
          ))}
        </nav>
        <PartHeader
          key={part.proposal_id}
          part={part}
          push={push}
          checkedIds={confirmed}
          onCheckedChange={card.state === "pending" || card.state === "pushed" ? setCheckedIds : null}
          onShow={(path, line) => showFile.current?.(path, line)}
          navigate={navigate}
        />
      </header>
      <DiffViewer key={part.proposal_id} ref={showFile} card={part} since={since} onSince={setSince} />
      {isUnfinished(card) && (
        <ActionBar
          card={card}
          push={push}
          revising={false}
          obstacleBelow={null}
          navigate={navigate}
          blocker={blockedPart ? `${blockedPart.repository}: ${blockerOf(blockedPart) ?? ""}` : null}
        />
      )}
    </article>
  );
}

function DeliveryOutcome({ card, parts, push }: { card: Card; parts: Card[]; push: PushAction }) {
  const refusal = push.stage ? null : (push.error ?? card.last_refusal);
  const done = parts.filter(({ state }) => state === "published").length;
  const total = formatCount(parts.length, "repository", "repositories");
  switch (card.state) {
    case "pending":
      return <ErrorNotice error={refusal} lead="Nothing was pushed." />;
    case "pushed":
    case "uncertain":
      return <ErrorNotice error={refusal} tone="warn" lead={`Delivered to ${done} of ${total}.`} />;
    case "published":
      return <Notice tone="good" title={`Delivered to ${total}. Nothing is merged.`} />;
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
          {done > 0 && <p>{`It was delivered to ${done} of ${total}.`}</p>}
        </Notice>
      );
    case "publishing":
    case "applied":
      return null;
  }
}
