import { useEffect } from "react";
import type { Card, ProposalId } from "../backend";
import { Disclosures } from "../card/Disclosures";
import { GatesAndFindings } from "../card/GatesAndFindings";
import { Outcome } from "../card/Outcome";
import type { PushAction } from "../card/usePush";
import { useRemedy } from "../card/useRemedy";
import { DiffStat } from "../components/DiffStat";
import type { Tone } from "../components/Notice";
import { Text } from "../components/Text";
import type { ShowFile } from "../diff/DiffViewer";
import { useDiffStatus } from "../diff/queries";
import { shortOid } from "../format";
import { isUnfinished } from "../inbox/groups";
import { FollowUpTabs } from "../pull-requests/FollowUpTabs";
import type { Navigate } from "../route";

export type DiffStatus = ReturnType<typeof useDiffStatus>;

function partStatus(part: Card, unconfirmed: number): { tone: Tone; label: string } | null {
  if (part.state === "published") {
    return { tone: "good", label: part.pull_request ? `#${part.pull_request.number}` : "pushed" };
  }
  if (part.state === "publishing") return { tone: "info", label: "pushing" };
  if (part.state === "uncertain") return { tone: "warn", label: "no answer" };
  if (part.state === "pushed") return { tone: "warn", label: "no pull request" };
  if (part.state !== "pending") return null;
  if (part.last_refusal) return { tone: "bad", label: "refused" };
  if (part.gates.some(({ state }) => state === "failed")) return { tone: "bad", label: "blocked" };
  return unconfirmed ? { tone: "warn", label: `${unconfirmed} to confirm` } : null;
}

type PartButtonProps = {
  part: Card;
  unconfirmed: number;
  current: boolean;
  /**
   * Records whether this part's diff has loaded. Every diff must load before the push, including those not
   * on screen.
   */
  setDiffStatuses: (
    change: (before: Record<ProposalId, DiffStatus>) => Record<ProposalId, DiffStatus>,
  ) => void;
  onClick: () => void;
};

/** The tab for one repository of a delivery. */
export function PartButton({ part, unconfirmed, current, setDiffStatuses, onClick }: PartButtonProps) {
  const status = useDiffStatus(part);
  const id = part.proposal_id;
  useEffect(() => setDiffStatuses((before) => ({ ...before, [id]: status })), [id, status, setDiffStatuses]);
  const pill = partStatus(part, unconfirmed);
  return (
    <button aria-current={current} onClick={onClick}>
      <span>
        <Text>{part.repository}</Text>
      </span>
      <DiffStat {...part.summary} />
      {pill && <span className={`pill ${pill.tone}`}>{pill.label}</span>}
    </button>
  );
}

type PartHeaderProps = {
  part: Card;
  push: PushAction;
  checkedIds: string[];
  onCheckedChange: ((checkedIds: string[]) => void) | null;
  onShow: ShowFile;
  navigate: Navigate;
};

/** The facts, outcome, gates and findings of the selected repository of a delivery. */
export function PartHeader({ part, push, checkedIds, onCheckedChange, onShow, navigate }: PartHeaderProps) {
  const remedyAction = useRemedy(part, navigate, push.clearError);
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
      {(isUnfinished(part) || part.state === "published") && (
        <Outcome
          card={part}
          push={{ stage: push.stage, error: null }}
          remedyAction={remedyAction}
          navigate={navigate}
        />
      )}
      <GatesAndFindings
        card={part}
        remedyAction={remedyAction}
        checkedIds={checkedIds}
        onCheckedChange={push.stage ? null : onCheckedChange}
        onShow={onShow}
      />
      <FollowUpTabs card={part} />
    </>
  );
}
