import { useEffect } from "react";
import type { Card, ProposalId } from "../backend";
import type { Tone } from "../components/Notice";
import { Text } from "../components/Text";
import { useDiffStatus } from "../diff/queries";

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

/** The button that selects one repository of a delivery. */
export function PartButton({ part, unconfirmed, current, setDiffStatuses, onClick }: PartButtonProps) {
  const status = useDiffStatus(part);
  const id = part.proposal_id;
  useEffect(() => setDiffStatuses((before) => ({ ...before, [id]: status })), [id, status, setDiffStatuses]);
  const pill = partStatus(part, unconfirmed);
  return (
    <button aria-current={current} title={part.upstream ?? part.destination} onClick={onClick}>
      <span className="cut">
        <Text>{part.repository}</Text>
      </span>

      {pill && <span className={`pill ${pill.tone}`}>{pill.label}</span>}
    </button>
  );
}
