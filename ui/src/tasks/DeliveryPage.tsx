import { GitBranch } from "lucide-react";
import { useState } from "react";
import type { Card, DeliveryCard, ProposalId } from "../backend";
import { ActionBar } from "../card/ActionBar";
import { confirmedFindingIds, countToDo, countUnconfirmed, pushBlocker } from "../card/approval";
import { decisionToRead, firstTab } from "../card/attention";
import { CardLayout } from "../card/CardLayout";
import { CardStatus } from "../card/CardStatus";
import { takesTicks, withTick, type Ticks } from "../card/findingList";
import { Outcome } from "../card/Outcome";
import { Overview } from "../card/Overview";
import { PullRequestLink } from "../card/PullRequestLink";
import { byUrgency, concerns, decisionStatus, failure, readiness, type Status } from "../card/status";
import { UndoRejectionButton } from "../card/UndoRejectionButton";
import { useCardView } from "../card/useCardView";
import { usePush, type PushAction } from "../card/usePush";
import { useRemedy } from "../card/useRemedy";
import { Button } from "../components/Form";
import { ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { isUnfinished } from "../inbox/groups";
import type { Navigate } from "../route";
import { PartButton, type DiffStatus } from "./DeliveryPart";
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
  const part = parts.find(({ proposal_id }) => proposal_id === selectedId) ?? parts[0] ?? card;
  const [checkedIds, setCheckedIds] = useState<string[]>([]);
  const confirmed = confirmedFindingIds(card, checkedIds);
  const push = usePush(card, confirmed);
  const remedyAction = useRemedy(part, navigate, push.clearError);
  const [diffStatuses, setDiffStatuses] = useState<Record<ProposalId, DiffStatus>>({});
  const news = push.error ?? remedyAction.error ?? decisionToRead(card);
  const view = useCardView({ card: part, initialTab: firstTab(card), news });

  const blockerOf = (each: Card) =>
    each.state === "pending"
      ? pushBlocker(each, confirmedFindingIds(each, confirmed), diffStatuses[each.proposal_id] ?? "pending")
      : null;
  const blockedPart = parts.find(blockerOf);
  const blocker = blockedPart ? `${blockedPart.repository}: ${blockerOf(blockedPart) ?? ""}` : null;
  const setTick: Ticks["set"] = (id, ticked) => setCheckedIds((ids) => withTick(ids, id, ticked));
  const canTick = (card.state === "pending" || card.state === "pushed") && takesTicks(part) && !push.stage;
  const ticks = { confirmed: confirmedFindingIds(part, confirmed), set: canTick ? setTick : null };

  function statuses(): Status[] {
    if (push.stage) return [{ tone: "info", text: "Delivering…" }];
    if (card.state === "published")
      return [{ tone: "good", text: `${describeProgress(parts)} Nothing is merged.` }];
    if (card.state === "pushed") return [{ tone: "warn", text: describeProgress(parts), place: "top" }];
    const decided = decisionStatus(card);
    if (decided) return [decided];
    const ofParts = parts.flatMap((each) =>
      concerns(each, confirmed).map((it) => ({
        ...it,
        text: `${each.repository}: ${it.text}`,
        part: each.proposal_id,
      })),
    );
    const refused = failure(card, push.error);
    const urgent = byUrgency(refused ? [refused, ...ofParts] : ofParts);
    const reviewed = review ? `Reviewed by ${review.agent}` : "No second agent has reviewed it";
    return [
      ...(urgent.length ? urgent : [readiness(card, blocker)]),
      review ? { tone: "info", text: reviewed, place: "top" } : { tone: "info", text: reviewed },
    ];
  }
  function show({ part: id, place }: Status) {
    if (id) setSelectedId(id);
    if (place) view.showPlace(place);
  }

  return (
    <CardLayout
      title={card.title}
      beside={
        <div className="facts">
          <span className="cut muted">
            <Text>{`${card.repository} · by ${card.agent}`}</Text>
          </span>
          <Button variant="link" onClick={() => navigate({ page: "task", id: task_id })}>
            Open the task
          </Button>
        </div>
      }
      origin={
        <nav className="delivery-parts" aria-label="Repositories of the delivery">
          {parts.map((each) => (
            <PartButton
              key={each.proposal_id}
              part={each}
              unconfirmed={countUnconfirmed(each, confirmed)}
              current={each === part}
              setDiffStatuses={setDiffStatuses}
              onClick={() => setSelectedId(each.proposal_id)}
            />
          ))}
          <span className="branch-line">
            <GitBranch />
            <span className="cut">
              into{" "}
              <strong>
                <Text>{part.target}</Text>
              </strong>
            </span>
          </span>
        </nav>
      }
      status={
        <CardStatus card={part} statuses={statuses()} ticks={ticks} view={view} onShow={show}>
          <UndoRejectionButton card={card} />
          {part.state === "published" && <PullRequestLink card={part} />}
        </CardStatus>
      }
      card={part}
      toDo={countToDo(part, confirmed)}
      view={view}
      remedyAction={remedyAction}
      overview={
        <Overview key={part.proposal_id} card={part} ticks={ticks} view={view} remedyAction={remedyAction}>
          <DeliveryOutcome card={card} parts={parts} push={push} />
          {(isUnfinished(part) || part.state === "published") && (
            <Outcome
              card={part}
              push={{ stage: push.stage, error: null }}
              remedyAction={remedyAction}
              navigate={navigate}
            />
          )}
          {review && card.state === "pending" && <ReviewNotice review={review} checkpoint={checkpoint} />}
        </Overview>
      }
      footer={
        isUnfinished(card) && (
          <ActionBar
            card={card}
            push={push}
            revising={false}
            obstacleBelow={null}
            navigate={navigate}
            blocker={blocker}
          />
        )
      }
    />
  );
}

function describeProgress(parts: Card[]): string {
  const done = parts.filter(({ state }) => state === "published").length;
  const total = formatCount(parts.length, "repository", "repositories");
  return `Delivered to ${done === parts.length ? total : `${done} of ${total}`}.`;
}

function DeliveryOutcome({ card, parts, push }: { card: Card; parts: Card[]; push: PushAction }) {
  const refusal = push.stage ? null : (push.error ?? card.last_refusal);
  switch (card.state) {
    case "pending":
      return <ErrorNotice error={refusal} lead="Nothing was pushed." />;
    case "pushed":
    case "uncertain":
      return <ErrorNotice error={refusal} tone="warn" lead={describeProgress(parts)} />;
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
          {parts.some(({ state }) => state === "published") && <p>{describeProgress(parts)}</p>}
        </Notice>
      );
    case "publishing":
    case "published":
    case "applied":
      return null;
  }
}
