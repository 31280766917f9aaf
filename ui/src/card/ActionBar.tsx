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
import { SendBackDialog, type SendBackKind } from "./SendBackDialog";
import type { StackPlan } from "./stackPlan";
import { UnsentDialog, unsentText } from "./UnsentDialog";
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
  const [askingFirst, setAskingFirst] = useState(false);
  const draftCount = useDrafts(card).total;
  const unsent = useDrafts(card, push.below);
  // With no push running in this window, another process may be publishing the card.
  const stage = push.stage ?? (card.state === "publishing" ? "pushing" : null);
  const pushLabel = pushButtonLabel(card, push);
  const retryLabel = card.delivery && card.state === "pushed" ? "Retry" : RETRY_LABELS[card.state];
  const idle = stage === null && !revising;
  const canReject = idle && card.state === "pending";
  const canRequestChanges = canReject && card.change_set_state === "open" && card.effect !== "reply";
  const canPush = idle && blocker === null && obstacleBelow === null && !unsent.loading;
  function requestPush() {
    const hasUnsent = unsent.total > 0 || unsentText([...push.below, card]).length > 0;
    if (card.state === "pending" && hasUnsent) setAskingFirst(true);
    else push.start();
  }
  const group = "Review";
  useShortcut({ keys: "r", label: "Request changes", group, enabled: canRequestChanges }, () =>
    setSendBackKind("request_changes"),
  );
  useShortcut({ keys: "Shift+R", label: "Reject", group, enabled: canReject }, () =>
    setSendBackKind("reject"),
  );
  useShortcut({ keys: PUSH_CHORD, label: pushLabel, group, enabled: canPush }, (event) => {
    if (!isKeyRepeat(event)) requestPush();
  });

  function renderStatus() {
    if (stage && card.delivery) return <DeliveryProgress parts={card.delivery.parts} />;
    if (push.stage && push.below.length) return <StackProgress card={card} push={push} />;
    if (stage && isPublication(card)) return <PushProgress stage={stage} card={card} />;
    const reason = obstacleBelow ? `Card below: ${obstacleBelow.reason}` : blocker;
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
            if (event.detail < 2) requestPush();
          }}
          onKeyDown={(event) => {
            if (isKeyRepeat(event.nativeEvent) && ["Enter", " "].includes(event.key)) event.preventDefault();
          }}
        >
          {(!stage && retryLabel) || pushLabel}
        </Button>
      )}
      {askingFirst && (
        <UnsentDialog
          card={card}
          below={push.below}
          onPush={canPush ? push.start : null}
          onRequestChanges={canRequestChanges ? () => setSendBackKind("request_changes") : null}
          onClose={() => setAskingFirst(false)}
        />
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
  const sentence = describeAction(card, push);
  const start = sentence.indexOf(` to ${card.branch}`) + " to ".length;
  const namesBranch = isPublication(card) && start >= " to ".length && !push.below.length;
  const warnings = [blocker, draftCount > 0 && `${formatCount(draftCount, "comment")} not sent`];
  const warning = warnings.filter(Boolean).join(" · ");
  return (
    <div className="action">
      <p className="cut muted" title={sentence}>
        {namesBranch ? (
          <>
            {sentence.slice(0, start)}
            <code className="cut">{card.branch}</code>
            {sentence.slice(start + card.branch.length).replace(/^\.$/, "")}
          </>
        ) : (
          <Text>{sentence}</Text>
        )}
      </p>
      {warning && (
        <p className="cut obstacle" title={warning}>
          <Text>{warning}</Text>
        </p>
      )}
    </div>
  );
}

/** Says what approving does. For a stack, it names the cards that go out before this one. */
function describeAction(card: Card, { below, deferred }: PushAction): string {
  if (card.state === "pushed") {
    return card.delivery
      ? "Pushes the remaining repositories. Nothing is pushed twice."
      : "Opens the pull request. Nothing more is pushed.";
  }
  // The card's own sentence is too long for the bar.
  if (card.delivery && card.delivery.parts.length > 1) {
    return "Each repository gets a branch. If one fails, the others go on. Nothing is merged.";
  }
  if (!below.length) return card.action;
  const titles = below.map(({ title }) => `“${title}”`).join(", ");
  const last = deferred ? "this card when its checks pass" : "this card";
  const opens = card.pull_request_text ? " Each has its own pull request." : "";
  return `${card.effect === "native_publication" ? "Writes" : "Pushes"} ${titles}, then ${last}.${opens}`;
}
