import { useState } from "react";
import type { Card, Effect, ProposalState } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { useDrafts } from "../feedback/useComments";
import { formatCount } from "../format";
import { keyLabels, ariaShortcut } from "../keys/chord";
import { isKeyRepeat } from "../keys/keyRepeat";
import { useShortcut } from "../keys/useShortcut";
import { DeliveryProgress, PushProgress } from "./PushProgress";
import { SendBackDialog, type SendBackKind } from "./SendBackDialog";
import type { PushAction } from "./usePush";
import { isPublication, EFFECT_WORDING } from "./wording";

/** What the click does to a card that has had one. */
const RETRY_LABELS: Partial<Record<ProposalState, string>> = {
  pushed: "Open the pull request",
  uncertain: "Check and finish",
};

/** What it does where no branch is written. */
const NO_BRANCH_LABELS: Partial<Record<Effect, string>> = {
  import: "Add to change set",
  reply: "Post the reply",
};

/** Mod+Enter saves a comment, and pressing that once too often must not push. */
const PUSH_CHORD = "Mod+Shift+Enter";

type Props = { card: Card; push: PushAction; blocker: string | null; revising: boolean };

export function ActionBar({ card, push, blocker, revising }: Props) {
  const [sendBackKind, setSendBackKind] = useState<SendBackKind | null>(null);
  const draftCount = useDrafts(card).total;
  // Another process may be the one that is pushing.
  const stage = push.stage ?? (card.state === "publishing" ? "pushing" : null);
  const pushLabel = card.delivery
    ? `Push ${formatCount(card.delivery.parts.length, "branch", "branches")}`
    : (NO_BRANCH_LABELS[card.effect] ??
      `${EFFECT_WORDING[card.effect].verb} ${push.deferred ? "when the checks pass" : "change-set branch"}`);
  const retryLabel = card.delivery && card.state === "pushed" ? "Retry" : RETRY_LABELS[card.state];
  const idle = stage === null && !revising;
  const canReject = idle && card.state === "pending";
  const canRequestChanges = canReject && card.change_set_state === "open" && card.effect !== "reply";
  const canPush = idle && blocker === null;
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
  return (
    <footer className="action-bar">
      {stage && card.delivery ? (
        <DeliveryProgress parts={card.delivery.parts} />
      ) : stage && isPublication(card) ? (
        <PushProgress stage={stage} card={card} />
      ) : (
        <ActionSummary card={card} blocker={blocker} draftCount={draftCount} />
      )}
      <Button disabled={!canReject} onClick={() => setSendBackKind("reject")}>
        Reject
      </Button>
      <Button disabled={!canRequestChanges} onClick={() => setSendBackKind("request_changes")}>
        Request changes
      </Button>
      <Button
        variant="primary"
        disabled={!canPush}
        title={keyLabels(PUSH_CHORD).join(" ")}
        aria-keyshortcuts={ariaShortcut(PUSH_CHORD)}
        // The second click of a pair, like a key that is still held, was meant for what stood here before.
        onClick={(event) => event.detail < 2 && push.start()}
        onKeyDown={(event) =>
          isKeyRepeat(event.nativeEvent) && ["Enter", " "].includes(event.key) && event.preventDefault()
        }
      >
        {(!stage && retryLabel) || pushLabel}
      </Button>
      {sendBackKind && (
        <SendBackDialog card={card} kind={sendBackKind} onClose={() => setSendBackKind(null)} />
      )}
    </footer>
  );
}

function ActionSummary({
  card,
  blocker,
  draftCount,
}: Pick<Props, "card" | "blocker"> & { draftCount: number }) {
  const [before, after] = isPublication(card) ? card.action.split(card.branch) : [];
  const visibility = card.private === null ? "" : card.private ? " (private)" : " (public)";
  const where =
    card.effect === "import"
      ? "Publishing the change set has a card of its own"
      : card.effect === "reply"
        ? `${card.upstream ?? card.destination}${visibility}. Nothing is pushed`
        : card.delivery
          ? card.destination
          : `${card.destination}${visibility}, into ${card.target}${card.upstream ? ` of ${card.upstream}` : ""}`;
  return (
    <div className="action">
      {card.state === "pushed" ? (
        <p>
          {card.delivery
            ? "Finishes the rest, under the approval that you gave. Nothing is pushed twice."
            : "Opens the draft pull request. Nothing more is pushed."}
        </p>
      ) : after === undefined ? (
        <p>{card.action}</p>
      ) : (
        <p>
          {before}
          <code>{card.branch}</code>
          {after}
        </p>
      )}
      <p className="muted">
        <Text>{where}</Text>
        {blocker && <span className="obstacle"> · {blocker}</span>}
        {draftCount > 0 && <span className="obstacle"> · {formatCount(draftCount, "comment")} not sent</span>}
      </p>
    </div>
  );
}
