import { useMutation } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useEffect, useState } from "react";
import { backend, type Card } from "../backend";
import { DialogSubject } from "../components/Dialog";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { useDiffStatus } from "../diff/queries";
import { AmendContext, useAmend } from "../feedback/useAmend";
import { acceptsComments, useCommentsQuery } from "../feedback/useComments";
import { isUnfinished } from "../inbox/groups";
import { useCard } from "../queries";
import type { CardRoute, Navigate } from "../route";
import { DeliveryPage } from "../tasks/DeliveryPage";
import { PartOfTaskNotice } from "../tasks/PartOfTaskNotice";
import { ActionBar } from "./ActionBar";
import { confirmedFindingIds, countToDo, pushBlocker } from "./approval";
import { decisionToRead, firstTab } from "./attention";
import { Blockers } from "./Blockers";
import { CardLayout } from "./CardLayout";
import { CardOrigin } from "./CardOrigin";
import { CardStatus } from "./CardStatus";
import { takesTicks, withTick, type Ticks } from "./findingList";
import { isOutdated, NewerVersion } from "./NewerVersion";
import { Outcome } from "./Outcome";
import { Overview } from "./Overview";
import { PublishedBar } from "./PublishedBar";
import { PullRequestLink } from "./PullRequestLink";
import { initialTicks, useRecordReading } from "./readings";
import { StackRefusal } from "./StackRefusal";
import { cardStatuses, type Status } from "./status";
import { UndoRejectionButton } from "./UndoRejectionButton";
import { useCardView } from "./useCardView";
import { useFollowWhileUntouched } from "./useFollowWhileUntouched";
import { useFrozenCard } from "./useFrozenCard";
import { useJustReplaced } from "./useJustReplaced";
import { usePush } from "./usePush";
import { useRemedy } from "./useRemedy";
import { useReplacedStatus } from "./useReplacedStatus";
import { useStackPlan } from "./useStackPlan";
import { isPublication } from "./wording";

type Props = { route: CardRoute; navigate: Navigate };

/** Loads a card and shows it for review. A task's delivery card has its own page. */
export function CardPage({ route, navigate }: Props) {
  const card = useCard(route.id);
  if (card.error) {
    return (
      <Page>
        <ErrorNotice error={card.error} lead="The card did not load." />
      </Page>
    );
  }
  if (!card.data) return null;
  const { delivery, repository } = card.data;
  return (
    <DialogSubject value={repository}>
      {delivery ? (
        <DeliveryPage card={card.data} delivery={delivery} navigate={navigate} />
      ) : (
        <LoadedCard card={card.data} route={route} navigate={navigate} />
      )}
    </DialogSubject>
  );
}

function LoadedCard({ card: liveCard, route, navigate }: Props & { card: Card }) {
  const card = useFrozenCard(liveCard);
  useFollowWhileUntouched(liveCard, route, navigate);
  const amend = useAmend(liveCard, navigate);
  const comments = useCommentsQuery(card);
  const diffStatus = useDiffStatus(card);
  const [checkedIds, setCheckedIds] = useState(() => initialTicks(card));
  const confirmed = confirmedFindingIds(card, checkedIds);
  useRecordReading(card, checkedIds, diffStatus === "success");
  const stack = useStackPlan(liveCard);
  const push = usePush(card, confirmed, stack.steps);
  const remedyAction = useRemedy(card, navigate, push.clearError);
  const refresh = useMutation({ mutationFn: () => backend.refresh(card.proposal_id) });
  const justReplaced = useJustReplaced(route.replacing ?? false);
  const error = push.error ?? remedyAction.error;
  const view = useCardView({
    card,
    initialTab: firstTab(card),
    initialSince: route.since,
    news: error ?? decisionToRead(card),
  });
  const { showFile } = view;
  useEffect(() => {
    if (route.file) showFile.current?.(route.file, route.line);
  }, [route.file, route.line, showFile]);

  const replacedBlocker = justReplaced ? `This is now version ${card.version}` : null;
  const blocker = pushBlocker(liveCard, confirmed, diffStatus) ?? stack.blocker ?? replacedBlocker;
  const setTick: Ticks["set"] = (id, ticked) => setCheckedIds((ids) => withTick(ids, id, ticked));
  const ticks = { confirmed, set: takesTicks(card) && !push.stage ? setTick : null };

  // The dialog for rewording shows its own error.
  const sideErrors = [
    { lead: "No new version was made.", error: amend.last?.kind === "reword" ? null : amend.error },
    { lead: "The card was not refreshed.", error: refresh.error },
    { lead: "The comments did not load.", error: comments.error },
  ].flatMap(({ lead, error }) => (error ? [{ lead, error }] : []));
  const waitsFor = stack.obstacle ? `“${stack.obstacle.card.title}” goes first` : blocker;
  const statuses: Status[] = [
    ...sideErrors.map(({ lead, error }): Status => ({
      tone: "bad",
      text: `${lead} ${error.message}`,
      place: "top",
    })),
    ...cardStatuses(push.stage ? { ...card, state: "publishing" } : card, {
      confirmed,
      error,
      blocker: waitsFor,
    }),
    ...useReplacedStatus(card),
  ];

  return (
    <AmendContext value={card.part_of ? null : amend}>
      <CardLayout
        title={card.title}
        beside={
          <div className="facts">
            <span className="chip">{describeKind(card)}</span>
            {card.change_set_state === "open" && card.effect !== "import" && (
              <button
                className="refresh"
                aria-label="Refresh"
                title="Refresh from the remote"
                aria-busy={refresh.isPending}
                onClick={() => refresh.isPending || refresh.mutate()}
              >
                <RefreshCw className={refresh.isPending ? "spin" : undefined} />
              </button>
            )}
          </div>
        }
        origin={<CardOrigin card={card} navigate={navigate} />}
        status={
          isOutdated(liveCard) ? (
            <NewerVersion card={liveCard} navigate={navigate} />
          ) : (
            <CardStatus
              card={card}
              statuses={statuses}
              ticks={ticks}
              view={view}
              onShow={({ place }) => place && view.showPlace(place)}
            >
              <UndoRejectionButton card={card} />
              {card.state === "published" && <PullRequestLink card={card} />}
            </CardStatus>
          )
        }
        card={card}
        toDo={countToDo(card, confirmed)}
        view={view}
        remedyAction={remedyAction}
        overview={
          <Overview card={card} ticks={ticks} view={view} remedyAction={remedyAction}>
            {card.part_of && <PartOfTaskNotice task={card.part_of} navigate={navigate} />}
            {sideErrors.map(({ lead, error }) => (
              <ErrorNotice key={lead} error={error} lead={lead} />
            ))}
            <StackRefusal push={push} navigate={navigate} />
            <Outcome
              card={card}
              push={push.currentBelow ? { stage: push.stage, error: null } : push}
              remedyAction={remedyAction}
              navigate={navigate}
            />
            <Blockers card={card} remedyAction={remedyAction} />
          </Overview>
        }
        footer={
          liveCard.state === "published"
            ? acceptsComments(liveCard) && <PublishedBar card={liveCard} />
            : !card.part_of &&
              (isUnfinished(liveCard) || liveCard.state === "superseded") && (
                <ActionBar
                  card={liveCard}
                  push={push}
                  revising={remedyAction.running !== null || amend.running}
                  blocker={blocker}
                  obstacleBelow={stack.obstacle}
                  navigate={navigate}
                />
              )
        }
      />
    </AmendContext>
  );
}

function describeKind(card: Card): string {
  if (isPublication(card)) return `Version ${card.version}`;
  return card.effect === "reply" ? "Reply" : "Files to add";
}
