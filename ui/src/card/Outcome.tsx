import type { Card, Remedy } from "../backend";
import { Button } from "../components/Form";
import { errorCode, ErrorNotice, Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { SentBackNotice } from "../feedback/SentBackNotice";
import type { Navigate } from "../route";
import { CatchUpNotice } from "./CatchUpNotice";
import { RemedyButton } from "./RemedyButton";
import { RenameBranchButton } from "./RenameBranchButton";
import type { PushAction } from "./usePush";
import type { RemedyAction } from "./useRemedy";
import { baseName, cardNoun, EFFECT_WORDING, hasSetback } from "./wording";

/** Error codes that the owner can fix on the Repositories page. */
const SETUP_ERROR_CODES = ["auth_failed", "policy_blocked", "remote_mismatch", "destination_changed"];

/** The remedies offered in a refusal's notice. The others appear next to what they change. */
const REFUSAL_REMEDIES: Remedy[] = [
  "replace_token",
  "follow_rename",
  "open_as_ready",
  "keep_branch_only",
  "send_conflict_back",
];

const CONFLICT_SENT_BACK = "This went back to the agent.";

const isConflictSentBack = ({ last_refusal, note }: Card) =>
  last_refusal?.code === "conflict" && last_refusal.message === note;

type Props = {
  card: Card;
  push: Pick<PushAction, "stage" | "error"> & { pushedBelow?: number };
  remedyAction: RemedyAction;
  navigate: Navigate;
};

/** Shows the result of the owner's decision: a refusal, or the feedback that was sent. */
export function Outcome({ card, push, remedyAction, navigate }: Props) {
  const busy = push.stage || remedyAction.running;
  const refusal = busy ? null : (push.error ?? remedyAction.error ?? card.last_refusal);
  const { verb, past, counterpart } = EFFECT_WORDING[card.effect];
  // In a stack or a delivery, other cards may have gone out.
  const oneOfSeveral = card.part_of ? "repository" : push.pushedBelow && "card";
  const nothingHappened = oneOfSeveral ? `This ${oneOfSeveral} was not ${past}.` : `Nothing was ${past}.`;
  const remedyButtons = REFUSAL_REMEDIES.map((remedy) => (
    <RemedyButton key={remedy} card={card} remedy={remedy} remedyAction={remedyAction} />
  ));
  switch (card.state) {
    case "pending": {
      const code = errorCode(refusal);
      // `Blockers` already lists the other person's commits, with the remedy.
      if (code === "branch_moved" && card.remedies.includes("take_in_their_commits")) return null;
      const needsSetup = SETUP_ERROR_CODES.includes(code ?? "") && !card.remedies.includes("follow_rename");
      return (
        <ErrorNotice
          error={refusal}
          lead={nothingHappened}
          actions={
            <>
              {needsSetup && (
                <Button
                  onClick={() =>
                    navigate({
                      page: "repository",
                      id: card.repository_id,
                      section: code === "policy_blocked" ? "policy" : "general",
                    })
                  }
                >
                  Open repository settings
                </Button>
              )}
              {code === "branch_taken" && <RenameBranchButton card={card} variant="plain" />}
              {code === "agent_not_allowed" && (
                <Button
                  onClick={() => navigate({ page: "repository", id: card.repository_id, section: "access" })}
                >
                  Change its access
                </Button>
              )}
              {remedyButtons}
            </>
          }
        />
      );
    }
    case "uncertain":
      return (
        <Notice
          tone="warn"
          title={`It is not known whether the ${verb.toLowerCase()} arrived.`}
          actions={remedyButtons}
        >
          {refusal && (
            <p>
              <Text>{refusal.message}</Text>
            </p>
          )}
          <p>
            Countersign keeps asking {counterpart}, and finishes this with no second approval. Nothing is{" "}
            {past} twice.
          </p>
        </Notice>
      );
    case "pushed":
      return (
        <ErrorNotice
          error={refusal}
          tone="warn"
          lead="The branch is pushed. The pull request is not open yet."
          actions={remedyButtons}
        />
      );
    case "published":
      return (
        <>
          {card.change_set_state === "open" &&
            (refusal === card.last_refusal && isConflictSentBack(card) ? (
              <SentBackNotice card={card} title={CONFLICT_SENT_BACK} />
            ) : (
              <>
                <ErrorNotice error={refusal} tone="warn" actions={remedyButtons} />
                {card.with_agent && card.feedback.length > 0 && (
                  <SentBackNotice card={card} title="You sent this to the agent." />
                )}
              </>
            ))}
          {card.remedies.includes("update_to_target") && !hasSetback(card, "conflict") && (
            <Notice
              tone="info"
              title={<Text>{`${baseName(card)} has moved since this was published.`}</Text>}
              actions={<RemedyButton card={card} remedy="update_to_target" remedyAction={remedyAction} />}
            >
              <p>Updating makes a new version for you to read, and pushes nothing.</p>
            </Notice>
          )}
          <CatchUpNotice card={card} />
        </>
      );
    case "applied":
      return (
        <Notice tone="good" title="These files are in the change set.">
          <p>Nothing was pushed. You get another card when the agent proposes to publish it.</p>
        </Notice>
      );
    case "rejected":
      return (
        <SentBackNotice
          card={card}
          title={
            card.change_set_state === "abandoned"
              ? `You ended this change set. This ${cardNoun(card)} was not ${past}.`
              : `You rejected this ${cardNoun(card)}. ${nothingHappened}`
          }
        />
      );
    case "changes_requested":
      return (
        <SentBackNotice
          card={card}
          title={card.last_refusal ? CONFLICT_SENT_BACK : "You requested changes."}
        />
      );
    case "withdrawn":
      return <Notice tone="info" title={`This proposal was withdrawn. ${nothingHappened}`} />;
    case "superseded":
      return <ErrorNotice error={push.error} lead={nothingHappened} />;
    case "publishing":
      return null;
  }
}
