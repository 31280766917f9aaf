import { useEffect } from "react";
import type { Card, ProposalId } from "../backend";
import { Disclosures } from "../card/Disclosures";
import { Outcome } from "../card/Outcome";
import { useMend } from "../card/useMend";
import type { Push } from "../card/usePush";
import { Verdicts } from "../card/Verdicts";
import { Counts } from "../components/Counts";
import type { Tone } from "../components/Notice";
import { Text } from "../components/Text";
import type { ShowFile } from "../diff/Changes";
import { useDiffStatus } from "../diff/reading";
import { waits } from "../inbox/groups";
import type { Go } from "../place";
import { FollowUp } from "../pull-requests/FollowUp";
import { shortOid } from "../words";

export type DiffStatus = ReturnType<typeof useDiffStatus>;

function standing(part: Card, unconfirmed: number): [Tone, string] | null {
  if (part.state === "published")
    return ["good", part.pull_request ? `#${part.pull_request.number}` : "pushed"];
  if (part.state === "publishing") return ["info", "pushing"];
  if (part.state === "uncertain") return ["warn", "no answer"];
  if (part.state === "pushed") return ["warn", "no pull request"];
  if (part.state !== "pending") return null;
  if (part.last_refusal) return ["bad", "refused"];
  if (part.gates.some(({ state }) => state === "failed")) return ["bad", "blocked"];
  return unconfirmed ? ["warn", `${unconfirmed} to confirm`] : null;
}

type PartButtonProps = {
  part: Card;
  unconfirmed: number;
  current: boolean;
  /** Every part's diff has to load before the push, also those that are not on screen. */
  onDiffs: (change: (before: Record<ProposalId, DiffStatus>) => Record<ProposalId, DiffStatus>) => void;
  onClick: () => void;
};

export function PartButton({ part, unconfirmed, current, onDiffs, onClick }: PartButtonProps) {
  const status = useDiffStatus(part);
  const id = part.proposal_id;
  useEffect(() => onDiffs((before) => ({ ...before, [id]: status })), [id, status, onDiffs]);
  const pill = standing(part, unconfirmed);
  return (
    <button aria-current={current} onClick={onClick}>
      <span>
        <Text>{part.repository}</Text>
      </span>
      <Counts {...part.summary} />
      {pill && <span className={`pill ${pill[0]}`}>{pill[1]}</span>}
    </button>
  );
}

type PartHeaderProps = {
  part: Card;
  push: Push;
  ticked: string[];
  onTick: ((ticked: string[]) => void) | null;
  onShow: ShowFile;
  go: Go;
};

export function PartHeader({ part, push, ticked, onTick, onShow, go }: PartHeaderProps) {
  const mend = useMend(part, go, push.forget);
  return (
    <>
      <Disclosures card={part}>
        <span className="chip">
          Version <strong>{part.version}</strong>
        </span>
        <code className="chip" title={part.composition_oid}>
          {shortOid(part.composition_oid)}
        </code>
        <span className="muted">
          <code>{part.branch}</code>{" "}
          <Text>{`into ${part.target} of ${part.upstream ?? part.destination}`}</Text>
        </span>
      </Disclosures>
      {(waits(part) || part.state === "published") && (
        <Outcome card={part} push={{ stage: push.stage, error: null }} mend={mend} go={go} />
      )}
      <Verdicts card={part} mend={mend} ticked={ticked} onTick={push.stage ? null : onTick} onShow={onShow} />
      <FollowUp card={part} />
    </>
  );
}
