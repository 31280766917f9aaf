import { useEffect, useRef, useState } from "react";
import type { Card } from "../backend";
import { ErrorNotice } from "../components/Notice";
import { Page } from "../components/Page";
import { DiffViewer, type ShowFile } from "../diff/DiffViewer";
import { useDiffStatus } from "../diff/queries";
import { LeftOutFiles } from "../feedback/LeftOutFiles";
import { AmendContext, useAmend } from "../feedback/useAmend";
import { acceptsComments, useCommentsQuery } from "../feedback/useComments";
import { isUnfinished } from "../inbox/groups";
import { FollowUpTabs } from "../pull-requests/FollowUpTabs";
import { ReplyPanel } from "../pull-requests/ReplyPanel";
import { useCard } from "../queries";
import type { CardRoute, Navigate } from "../route";
import { DeliveryPage } from "../tasks/DeliveryPage";
import { PartOfTaskNotice } from "../tasks/PartOfTaskNotice";
import { ActionBar } from "./ActionBar";
import { confirmedFindingIds, pushBlocker } from "./approval";
import { Blockers } from "./Blockers";
import { CardHeading } from "./CardHeading";
import { GatesAndFindings } from "./GatesAndFindings";
import { Outcome } from "./Outcome";
import { PublishedBar } from "./PublishedBar";
import { readingOf, useRecordReading } from "./readings";
import { StackRefusal } from "./StackRefusal";
import { useFrozenCard } from "./useFrozenCard";
import { useJustReplaced } from "./useJustReplaced";
import { usePush } from "./usePush";
import { useRemedy } from "./useRemedy";
import { useStackPlan } from "./useStackPlan";
import { NewerVersionBanner, ReplacedNotice } from "./VersionNotices";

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
  if (card.data?.delivery) {
    return <DeliveryPage card={card.data} delivery={card.data.delivery} navigate={navigate} />;
  }
  return card.data && <LoadedCard card={card.data} route={route} navigate={navigate} />;
}

function LoadedCard({ card: liveCard, route, navigate }: Props & { card: Card }) {
  const card = useFrozenCard(liveCard);
  const amend = useAmend(liveCard, navigate);
  const comments = useCommentsQuery(card);
  const diffStatus = useDiffStatus(card);
  const [since, setSince] = useState<number | null>(route.since ?? null);
  const [checkedIds, setCheckedIds] = useState(() => readingOf(card)?.confirmed ?? []);
  const confirmed = confirmedFindingIds(card, checkedIds);
  useRecordReading(card, checkedIds, diffStatus === "success");
  const stack = useStackPlan(liveCard);
  const push = usePush(card, confirmed, stack.steps);
  const remedyAction = useRemedy(card, navigate, push.clearError);
  const justReplaced = useJustReplaced(route.replacing ?? false);
  const showFile = useRef<ShowFile>(null);
  useEffect(() => {
    if (route.file) showFile.current?.(route.file);
  }, [route.file]);

  const replacedBlocker = justReplaced ? `This is now version ${card.version}` : null;
  const blocker = pushBlocker(liveCard, confirmed, diffStatus) ?? stack.blocker ?? replacedBlocker;

  return (
    <AmendContext value={card.part_of ? null : amend}>
      <article className="card" aria-label="Card">
        <header>
          <CardHeading card={card} remedyAction={remedyAction} navigate={navigate} />
          {card.part_of && <PartOfTaskNotice task={card.part_of} navigate={navigate} />}
          <LeftOutFiles card={card} />
          <ErrorNotice error={comments.error} lead="The comments did not load." />
          <ReplacedNotice card={card} />
          <StackRefusal push={push} navigate={navigate} />
          <Outcome
            card={card}
            push={push.currentBelow ? { stage: push.stage, error: null } : push}
            remedyAction={remedyAction}
            navigate={navigate}
          />
          <Blockers card={card} remedyAction={remedyAction} />
          <ReplyPanel card={card} />
          <GatesAndFindings
            card={card}
            remedyAction={remedyAction}
            checkedIds={checkedIds}
            onCheckedChange={push.stage ? null : setCheckedIds}
            onShow={(path, line) => showFile.current?.(path, line)}
          />
          <FollowUpTabs card={liveCard} />
        </header>
        <DiffViewer ref={showFile} card={card} since={since} onSince={setSince} />
        <NewerVersionBanner card={liveCard} navigate={navigate} />
        {!card.part_of && (isUnfinished(liveCard) || liveCard.state === "superseded") && (
          <ActionBar
            card={liveCard}
            push={push}
            revising={remedyAction.running !== null || amend.running}
            blocker={blocker}
            obstacleBelow={stack.obstacle}
            navigate={navigate}
          />
        )}
        {liveCard.state === "published" && acceptsComments(liveCard) && <PublishedBar card={liveCard} />}
      </article>
    </AmendContext>
  );
}
