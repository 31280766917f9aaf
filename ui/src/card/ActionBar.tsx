import { useState } from "react";
import type { Card, Effect, ProposalState } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { useDrafts } from "../feedback/useComments";
import { caps, spoken } from "../keys/chord";
import { isHeld } from "../keys/heldKey";
import { useShortcut } from "../keys/useShortcut";
import { count } from "../words";
import { DeliveryProgress, Progress } from "./Progress";
import { SendBackDialog, type Answer } from "./SendBackDialog";
import type { Push } from "./usePush";
import { publishes, WORDING } from "./wording";

/** What the click does to a card that has had one. */
const AGAIN: Partial<Record<ProposalState, string>> = {
  pushed: "Open the pull request",
  uncertain: "Check and finish",
};

/** What it does where no branch is written. */
const ALONE: Partial<Record<Effect, string>> = { import: "Add to change set", reply: "Post the reply" };

/** Mod+Enter saves a comment, and pressing that once too often must not push. */
const PUSH_CHORD = "Mod+Shift+Enter";

type Props = { card: Card; push: Push; obstacle: string | null; mending: boolean };

export function ActionBar({ card, push, obstacle, mending }: Props) {
  const [answer, setAnswer] = useState<Answer | null>(null);
  const drafts = useDrafts(card).total;
  // Another process may be the one that is pushing.
  const stage = push.stage ?? (card.state === "publishing" ? "pushing" : null);
  const words = card.delivery
    ? `Push ${count(card.delivery.parts.length, "branch", "branches")}`
    : (ALONE[card.effect] ??
      `${WORDING[card.effect].act} ${push.deferred ? "when the checks pass" : "change-set branch"}`);
  const again = card.delivery && card.state === "pushed" ? "Retry" : AGAIN[card.state];
  const idle = stage === null && !mending;
  const mayReject = idle && card.state === "pending";
  const mayRequest = mayReject && card.change_set_state === "open" && card.effect !== "reply";
  const mayPush = idle && obstacle === null;
  const group = "Review";
  useShortcut({ keys: "r", label: "Request changes", group, enabled: mayRequest }, () =>
    setAnswer("request_changes"),
  );
  useShortcut({ keys: "Shift+R", label: "Reject", group, enabled: mayReject }, () => setAnswer("reject"));
  useShortcut({ keys: PUSH_CHORD, label: words, group, enabled: mayPush }, (event) => {
    if (!isHeld(event)) push.start();
  });
  return (
    <footer className="action-bar">
      {stage && card.delivery ? (
        <DeliveryProgress parts={card.delivery.parts} />
      ) : stage && publishes(card) ? (
        <Progress stage={stage} card={card} />
      ) : (
        <Action card={card} obstacle={obstacle} drafts={drafts} />
      )}
      <Button disabled={!mayReject} onClick={() => setAnswer("reject")}>
        Reject
      </Button>
      <Button disabled={!mayRequest} onClick={() => setAnswer("request_changes")}>
        Request changes
      </Button>
      <Button
        look="primary"
        disabled={!mayPush}
        title={caps(PUSH_CHORD).join(" ")}
        aria-keyshortcuts={spoken(PUSH_CHORD)}
        // The second click of a pair, like a key that is still held, was meant for what stood here before.
        onClick={(event) => event.detail < 2 && push.start()}
        onKeyDown={(event) =>
          isHeld(event.nativeEvent) && ["Enter", " "].includes(event.key) && event.preventDefault()
        }
      >
        {(!stage && again) || words}
      </Button>
      {answer && <SendBackDialog card={card} answer={answer} onClose={() => setAnswer(null)} />}
    </footer>
  );
}

function Action({ card, obstacle, drafts }: Pick<Props, "card" | "obstacle"> & { drafts: number }) {
  const [before, after] = publishes(card) ? card.action.split(card.branch) : [];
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
        {obstacle && <span className="obstacle"> · {obstacle}</span>}
        {drafts > 0 && <span className="obstacle"> · {count(drafts, "comment")} not sent</span>}
      </p>
    </div>
  );
}
