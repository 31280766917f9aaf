import type { ReactNode } from "react";
import type { Card, ReceiptKind, Remedy } from "../backend";
import { Button } from "../components/Form";
import { codeOf, Failed, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { WebLink } from "../components/WebLink";
import { SentBack } from "../feedback/SentBack";
import type { Go } from "../place";
import { duration } from "../words";
import { CatchUpNotice } from "./CatchUpNotice";
import { RemedyButton } from "./RemedyButton";
import type { Mend } from "./useMend";
import type { Push } from "./usePush";
import { subjectOf, WORDING } from "./wording";

/** Refusals that the owner mends on the Repositories page. */
const SET_UP = ["auth_failed", "policy_blocked", "remote_mismatch", "destination_changed"];

/** The remedies that answer a refusal. The others stand beside what they change. */
const ANSWERS: Remedy[] = ["replace_token", "follow_rename", "open_as_ready", "keep_branch_only"];

type Props = { card: Card; push: Pick<Push, "stage" | "error">; mend: Mend; go: Go };

/** What came of the owner's decision. */
export function Outcome({ card, push, mend, go }: Props) {
  const refusal = push.stage || mend.running ? null : (push.error ?? mend.error ?? card.last_refusal);
  const { act, done, asked } = WORDING[card.effect];
  const nothing = `Nothing was ${done}.`;
  const answers = ANSWERS.map((remedy) => (
    <RemedyButton key={remedy} card={card} remedy={remedy} mend={mend} />
  ));
  switch (card.state) {
    case "pending": {
      const code = codeOf(refusal);
      // Their commits are listed below, with what to do about them.
      if (code === "branch_moved" && card.remedies.includes("take_in_their_commits")) return null;
      const setUp = SET_UP.includes(code ?? "") && !card.remedies.includes("follow_rename") && (
        <Button onClick={() => go({ page: "repositories" })}>Open Repositories</Button>
      );
      return (
        <Failed
          error={refusal}
          lead={nothing}
          actions={
            <>
              {setUp}
              {code === "agent_not_allowed" && (
                <Button onClick={() => go({ page: "agents" })}>Open Agents</Button>
              )}
              {answers}
            </>
          }
        />
      );
    }
    case "uncertain":
      return (
        <Notice
          tone="warn"
          title={`It is not known whether the ${act.toLowerCase()} arrived.`}
          actions={answers}
        >
          {refusal && (
            <p>
              <Text>{refusal.message}</Text>
            </p>
          )}
          <p>
            Countersign keeps asking {asked}, and finishes this with no second approval. Nothing is {done}{" "}
            twice.
          </p>
        </Notice>
      );
    case "pushed":
      return (
        <>
          <Receipts card={card} title="The branch is pushed." />
          <Failed error={refusal} tone="warn" lead="The pull request is not open yet." actions={answers} />
        </>
      );
    case "published":
      return (
        <>
          <Receipts
            card={card}
            title={`${card.effect === "reply" ? "Posted" : "Published"} to ${card.destination}${card.change_set_state === "open" ? "" : `, and since ${card.change_set_state}`}.`}
          >
            {card.remedies.includes("update_to_target") && (
              <p>
                <Text>{`${card.target} has moved since. `}</Text>
                <RemedyButton card={card} remedy="update_to_target" mend={mend} look="link" />
              </p>
            )}
          </Receipts>
          {card.change_set_state === "open" && <Failed error={refusal} tone="warn" />}
          {card.catch_up && <CatchUpNotice {...card.catch_up} />}
        </>
      );
    case "applied":
      return (
        <Notice tone="good" title="These files are in the change set.">
          <p>Nothing was pushed. When the agent proposes to publish it, that has a card of its own.</p>
        </Notice>
      );
    case "rejected":
      return (
        <SentBack
          card={card}
          title={
            card.change_set_state === "abandoned"
              ? `This change set is ended. This ${subjectOf(card)} was not ${done}.`
              : `You rejected this ${subjectOf(card)}. ${nothing}`
          }
        />
      );
    case "changes_requested":
      return (
        <SentBack
          card={card}
          title={card.last_refusal ? "This went back to the agent." : "You requested changes."}
        />
      );
    case "withdrawn":
      return <Notice tone="info" title={`This proposal was withdrawn. ${nothing}`} />;
    case "superseded":
      return <Failed error={push.error} lead={nothing} />;
    case "publishing":
      return null;
  }
}

function Receipts({ card, title, children }: { card: Card; title: string; children?: ReactNode }) {
  const { receipts, compare_url, pull_request, duration_ms } = card;
  const names: Record<ReceiptKind, string> = {
    grant: "Grant",
    commit: "Commit",
    branch: "Branch",
    push: WORDING[card.effect].act,
    pull_request: "Pull request",
    reply: "Reply",
  };
  const links = (
    <>
      {compare_url && (
        <WebLink look="button" url={compare_url}>
          Compare
        </WebLink>
      )}
      {pull_request && (
        <WebLink look="button" url={pull_request.url}>
          {pull_request.draft ? "Draft pull request" : "Pull request"} #{pull_request.number}
        </WebLink>
      )}
    </>
  );
  return (
    <Notice tone="good" title={<Text>{title}</Text>} actions={links}>
      <dl className="receipts" aria-label="Receipts">
        {receipts.map(({ kind, seq, detail }) => (
          <div key={`${kind} ${seq}`} title={`Event ${seq} in the journal`}>
            <dt>{names[kind]}</dt>
            <dd className="mono">
              <Text>{detail}</Text>
            </dd>
          </div>
        ))}
        {duration_ms !== null && (
          <div>
            <dt>Took</dt>
            <dd>{duration(duration_ms)}</dd>
          </div>
        )}
      </dl>
      {children}
    </Notice>
  );
}
