import { useEffect, useRef, useState } from "react";
import type { Card } from "../backend";
import { Failed } from "../components/Notice";
import { Page } from "../components/Page";
import { Changes, type ShowFile } from "../diff/Changes";
import { useDiffStatus } from "../diff/reading";
import { LeftOut } from "../feedback/LeftOut";
import { Amend, useAmend } from "../feedback/useAmend";
import { useCommentsQuery } from "../feedback/useComments";
import { waits } from "../inbox/groups";
import type { CardPlace, Go } from "../place";
import { FollowUp } from "../pull-requests/FollowUp";
import { ReplyPanel } from "../pull-requests/ReplyPanel";
import { useCard } from "../queries";
import { DeliveryPage } from "../tasks/DeliveryPage";
import { PartOfTask } from "../tasks/PartOfTask";
import { ActionBar } from "./ActionBar";
import { confirmedOf, obstacle } from "./decision";
import { Heading } from "./Heading";
import { Hindrances } from "./Hindrances";
import { Newer, Restyled } from "./Newer";
import { Outcome } from "./Outcome";
import { useFresh } from "./useFresh";
import { useHeld } from "./useHeld";
import { useMend } from "./useMend";
import { usePush } from "./usePush";
import { Verdicts } from "./Verdicts";

type Props = { place: CardPlace; go: Go };

export function CardPage({ place, go }: Props) {
  const card = useCard(place.id);
  if (card.error) {
    return (
      <Page>
        <Failed error={card.error} lead="The card did not load." />
      </Page>
    );
  }
  if (card.data?.delivery) return <DeliveryPage card={card.data} delivery={card.data.delivery} go={go} />;
  return card.data && <LoadedCard card={card.data} place={place} go={go} />;
}

function LoadedCard({ card: live, place, go }: Props & { card: Card }) {
  const card = useHeld(live);
  const amend = useAmend(live, go);
  const comments = useCommentsQuery(card);
  const diff = useDiffStatus(card);
  const [since, setSince] = useState<number | null>(place.since ?? null);
  const [ticked, setTicked] = useState<string[]>([]);
  const confirmed = confirmedOf(card, ticked);
  const push = usePush(card, confirmed);
  const mend = useMend(card, go, push.forget);
  const fresh = useFresh(place.replacing ?? false);
  const showFile = useRef<ShowFile>(null);
  useEffect(() => {
    if (place.file) showFile.current?.(place.file);
  }, [place.file]);

  return (
    <Amend value={card.part_of ? null : amend}>
      <article className="card" aria-label="Card">
        <header>
          <Heading card={card} />
          {card.part_of && <PartOfTask task={card.part_of} go={go} />}
          <LeftOut card={card} />
          <Failed error={comments.error} lead="The comments did not load." />
          <Restyled card={card} />
          <Outcome card={card} push={push} mend={mend} go={go} />
          <Hindrances card={card} mend={mend} />
          <ReplyPanel card={card} />
          <Verdicts
            card={card}
            mend={mend}
            ticked={ticked}
            onTick={push.stage ? null : setTicked}
            onShow={(path, line) => showFile.current?.(path, line)}
          />
          <FollowUp card={live} />
        </header>
        <Changes ref={showFile} card={card} since={since} onSince={setSince} />
        <Newer card={live} go={go} />
        {!card.part_of && (waits(live) || live.state === "superseded") && (
          <ActionBar
            card={live}
            push={push}
            mending={mend.running !== null || amend.running}
            obstacle={
              obstacle(live, confirmed, diff) ?? (fresh ? `This is now version ${card.version}` : null)
            }
          />
        )}
      </article>
    </Amend>
  );
}
