import { useState } from "react";
import type { Card, Effect, ProposalState } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { useDrafts } from "../feedback/useComments";
import { formatCount } from "../format";
import { ariaShortcut, keyLabels } from "../keys/chord";
import { isKeyRepeat } from "../keys/keyRepeat";
import { useShortcut } from "../keys/useShortcut";
import type { Navigate } from "../route";
import { OpenBelowButton } from "./OpenBelowButton";
import { DeliveryProgress, PushProgress, StackProgress } from "./PushProgress";
import { RenameBranchButton } from "./RenameBranchButton";
import { SendBackDialog, type SendBackKind } from "./SendBackDialog";
import type { StackPlan } from "./stackPlan";
import type { PushAction } from "./usePush";
import { EFFECT_WORDING, isPublication } from "./wording";

/** Labels of the push button for a card that was approved but did not finish. */
const RETRY_LABELS: Partial<Record<ProposalState, string>> = {
  pushed: "Open the pull request",
  uncertain: "Check and finish",
};

/** Labels of the push button for cards that write no branch. */
const NO_BRANCH_LABELS: Partial<Record<Effect, string>> = {
  import: "Add to change set",
  reply: "Post the reply",
};

/**
 * The shortcut for pushing. It needs Shift because Mod+Enter saves a comment, and one press too many must
 * not push.
 */
const PUSH_CHORD = "Mod+Shift+Enter";

type Props = {
  card: Card;
  push: PushAction;
  /** Why the push button is disabled, or null if nothing blocks it. */
  blocker: string | null;
  /** Whether a remedy or an amendment is running, which disables every button. */
  revising: boolean;
  /** The card below this one that needs the owner before either can be pushed. */
  obstacleBelow: StackPlan["obstacle"];
  navigate: Navigate;
};

/** The card's footer: what approving does, and the buttons to reject, request changes and push. */
export function ActionBar({ card, push, blocker, revising, obstacleBelow, navigate }: Props) {
  const [sendBackKind, setSendBackKind] = useState<SendBackKind | null>(null);
  const draftCount = useDrafts(card).total;
  // With no push running in this window, another process may be publishing the card.
  const stage = push.stage ?? (card.state === "publishing" ? "pushing" : null);
  const pushLabel = pushButtonLabel(card, push);
  const retryLabel = card.delivery && card.state === "pushed" ? "Retry" : RETRY_LABELS[card.state];
  const idle = stage === null && !revising;
  const canReject = idle && card.state === "pending";
  const canRequestChanges = canReject && card.change_set_state === "open" && card.effect !== "reply";
  const canPush = idle && blocker === null && obstacleBelow === null;
  const group = "Review";
  useShortcut({ keys: "r", label: "Request changes", group, enabled: canRequestChanges }, () =>
    setSendBackKind("request_changes"),
  );
  useShortcut({ keys: "Shift+R", label: "Reject", group, enabled: canReject }, () =>
    setSendBackKind("reject"),
  );
  useShortcut({ keys: PUSH_CHORD, label: pushLabel, group, enabled: canPush }, (event) => {
    if (!isKeyRepeat(event)) push.start();
  });

  function renderStatus() {
    if (stage && card.delivery) return <DeliveryProgress parts={card.delivery.parts} />;
    if (push.stage && push.below.length) return <StackProgress card={card} push={push} />;
    if (stage && isPublication(card)) return <PushProgress stage={stage} card={card} />;
    const reason = obstacleBelow ? `Below: ${obstacleBelow.reason}` : blocker;
    return <ActionSummary card={card} push={push} blocker={reason} draftCount={draftCount} />;
  }

  return (
    <footer className="action-bar">
      {renderStatus()}
      <Button disabled={!canReject} onClick={() => setSendBackKind("reject")}>
        Reject
      </Button>
      <Button disabled={!canRequestChanges} onClick={() => setSendBackKind("request_changes")}>
        Request changes
      </Button>
      {obstacleBelow && !stage ? (
        <OpenBelowButton
          {...obstacleBelow}
          disabled={!idle}
          onClick={() => navigate({ page: "card", id: obstacleBelow.card.proposal_id })}
        />
      ) : (
        <Button
          variant="primary"
          disabled={!canPush}
          title={keyLabels(PUSH_CHORD).join(" ")}
          aria-keyshortcuts={ariaShortcut(PUSH_CHORD)}
          // Ignore the second click of a double click, and a held key. Both were meant for the previous
          // button.
          onClick={(event) => {
            if (event.detail < 2) push.start();
          }}
          onKeyDown={(event) => {
            if (isKeyRepeat(event.nativeEvent) && ["Enter", " "].includes(event.key)) event.preventDefault();
          }}
        >
          {(!stage && retryLabel) || pushLabel}
        </Button>
      )}
      {sendBackKind && (
        <SendBackDialog card={card} kind={sendBackKind} onClose={() => setSendBackKind(null)} />
      )}
    </footer>
  );
}

function pushButtonLabel(card: Card, { below, deferred }: PushAction): string {
  if (card.delivery) return `Push ${formatCount(card.delivery.parts.length, "branch", "branches")}`;
  const { verb } = EFFECT_WORDING[card.effect];
  if (below.length) return `${verb} ${below.length + 1} cards`;
  return (
    NO_BRANCH_LABELS[card.effect] ?? `${verb} ${deferred ? "when the checks pass" : "change-set branch"}`
  );
}

type ActionSummaryProps = Pick<Props, "card" | "push" | "blocker"> & { draftCount: number };

function ActionSummary({ card, push, blocker, draftCount }: ActionSummaryProps) {
  return (
    <div className="action">
      {push.below.length ? <StackSentence card={card} push={push} /> : <ActionSentence card={card} />}
      <p className="muted">
        <Text>{describeDestination(card)}</Text>
        {blocker && <span className="obstacle"> · {blocker}</span>}
        {draftCount > 0 && <span className="obstacle"> · {formatCount(draftCount, "comment")} not sent</span>}
      </p>
    </div>
  );
}

/** Names the cards that go out before this one. */
function StackSentence({ card, push }: Pick<Props, "card" | "push">) {
  const titles = push.below.map(({ title }) => `“${title}”`).join(", ");
  const last = push.deferred ? "this card when its checks pass" : "this card";
  const opens = card.pull_request_text ? " Each has its own pull request." : "";
  const verb = card.effect === "native_publication" ? "Writes" : "Pushes";
  return (
    <p>
      <Text>{`${verb} ${titles}, then ${last}.${opens}`}</Text>
    </p>
  );
}

/** Says what approving does, with the branch name set as code. */
function ActionSentence({ card }: { card: Card }) {
  if (card.state === "pushed") {
    return (
      <p>
        {card.delivery
          ? "Finishes the rest, under the approval that you gave. Nothing is pushed twice."
          : "Opens the pull request. Nothing more is pushed."}
      </p>
    );
  }
  const start = card.action.indexOf(` to ${card.branch}`) + " to ".length;
  if (!isPublication(card) || start < " to ".length) return <p>{card.action}</p>;
  return (
    <div>
      {card.action.slice(0, start)}
      <code>{card.branch}</code>
      {card.action.slice(start + card.branch.length)} <RenameBranchButton card={card} />
    </div>
  );
}

function describeDestination(card: Card): string {
  const visibility = visibilitySuffix(card);
  if (card.effect === "import") return "Publishing the change set has a card of its own";
  if (card.effect === "reply") return `${card.upstream ?? card.destination}${visibility}. Nothing is pushed`;
  if (card.delivery) return card.destination;
  const upstream = card.upstream ? ` of ${card.upstream}` : "";
  const way = card.parent ? "in a stack into" : "into";
  return `${card.destination}${visibility}, ${way} ${card.target}${upstream}`;
}

function visibilitySuffix(card: Card): string {
  if (card.private === null) return "";
  return card.private ? " (private)" : " (public)";
}
