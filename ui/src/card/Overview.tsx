import type { ReactNode } from "react";
import type { Card } from "../backend";
import { CardChecks } from "../checks/CardChecks";
import { CommentList } from "../feedback/CommentList";
import { OwnersEdits } from "../editing/OwnersEdits";
import { LeftOutFiles } from "../feedback/LeftOutFiles";
import { useComments } from "../feedback/useComments";
import { ReplyPanel } from "../pull-requests/ReplyPanel";
import { RunPanel } from "../runs/RunPanel";
import { Destination } from "./Destination";
import { inOrder, type Ticks } from "./findingList";
import { Findings } from "./Findings";
import { Gates } from "./Gates";
import { History } from "./History";
import { Message } from "./Message";
import { Prompts } from "./Prompts";
import { PullRequestPreview } from "./PullRequestPreview";
import { Receipts } from "./Receipts";
import { FoldedSection, Section } from "./Section";
import { CommitList } from "./CommitList";
import type { CardView } from "./useCardView";
import type { RemedyAction } from "./useRemedy";

type Props = {
  card: Card;
  ticks: Ticks;
  view: CardView;
  remedyAction: RemedyAction;
  /** The notices at the top. */
  children: ReactNode;
};

/** All of a card but its diff. What needs the owner comes first, and the record of what was done comes last. */
export function Overview({ card, ticks, view, remedyAction, children }: Props) {
  const { checkout, runs, pull_request_text, pull_request_options } = card;
  const comments = useComments(card);
  const findings = inOrder(card.findings).filter(({ level }) => level !== "info");
  const notes = card.findings.filter(({ level }) => level === "info");
  const list = { card, ticks, remedyAction, onShow: view.showFinding };
  return (
    <div className="tab-page" data-place="top">
      <div className="notices">{children}</div>
      {findings.length > 0 && (
        <Section title="Findings" place="findings">
          <Findings label="Findings" findings={findings} {...list} />
        </Section>
      )}
      <ReplyPanel card={card} />
      <CardChecks card={card} />
      {runs.length > 0 && (
        <Section title="Agent runs" place="runs">
          {runs.map((run, index) => (
            <RunPanel key={run.id} run={run} newest={index === 0} />
          ))}
        </Section>
      )}
      <Message card={card} remedyAction={remedyAction} />
      <Prompts card={card} />
      {comments.length > 0 && (
        <Section title="Comments on lines">
          <CommentList card={card} comments={comments} />
        </Section>
      )}
      <OwnersEdits card={card} />
      <LeftOutFiles card={card} />
      {notes.length > 0 && (
        <Section title="Worth knowing">
          <Findings label="Notes" findings={notes} {...list} />
        </Section>
      )}
      <Gates card={card} confirmed={ticks.confirmed} remedyAction={remedyAction} />
      <Destination card={card} remedyAction={remedyAction} />
      {checkout && checkout.local_commit_count > 0 && (
        <FoldedSection title="Local commits">
          <p className="muted">Their changes are in this version. The commits themselves are not pushed.</p>
          <CommitList
            label="Local commits"
            commits={checkout.local_commits}
            unlisted={checkout.local_commit_count - checkout.local_commits.length}
          />
        </FoldedSection>
      )}
      {pull_request_text && pull_request_options && (
        <FoldedSection title="Preview pull request">
          <PullRequestPreview card={card} text={pull_request_text} options={pull_request_options} />
        </FoldedSection>
      )}
      <FoldedSection title="History">
        <History card={card} />
      </FoldedSection>
      <Receipts card={card} />
    </div>
  );
}
