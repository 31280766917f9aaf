import { Ban, Info } from "lucide-react";
import { useState } from "react";
import type { Finding, ProposalId } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { formatCount } from "../format";
import { NotSecretDialog } from "./NotSecretDialog";
import { findingLocation } from "./wording";

const TONES = { block: "bad", confirm: "warn", info: "info" };
/** The most info findings to show unfolded. More would push those that need an answer out of view. */
const MAX_UNFOLDED_NOTES = 2;
/** Rules about files that a version leaves out. The diff cannot show those, so they get no "Show" link. */
const OMISSION_RULES: Finding["rule"][] = ["incomplete", "nested_repository", "not_looked_at"];

type Props = {
  proposal: ProposalId;
  findings: Finding[];
  confirmed: string[];
  /** Receives the ids of the confirmed findings. Null makes the checkboxes read-only. */
  onConfirm: ((confirmed: string[]) => void) | null;
  onShow: (path: string, line: number | null) => void;
};

/** Lists a card's findings: first those that block or need confirming, then the informational ones. */
export function Findings({ findings, ...rest }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  if (!findings.length) return null;
  const notes = findings.filter(({ level }) => level === "info");
  const foldable = notes.length > MAX_UNFOLDED_NOTES;
  const renderRow = (finding: Finding) => <FindingRow key={finding.id} finding={finding} {...rest} />;
  return (
    <ul className="findings" aria-label="Findings">
      {findings.filter(({ level }) => level !== "info").map(renderRow)}
      {foldable && (
        <li className="info">
          <div>
            <Info />
            <span>
              {formatCount(notes.length, "note")}: {[...new Set(notes.map(({ rule }) => rule))].join(", ")}
            </span>
          </div>
          <Button variant="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? "Hide notes" : "Read notes"}
          </Button>
        </li>
      )}
      {(unfolded || !foldable) && notes.map(renderRow)}
    </ul>
  );
}

function FindingRow({
  finding,
  proposal,
  confirmed,
  onConfirm,
  onShow,
}: Omit<Props, "findings"> & { finding: Finding }) {
  const { id, rule, level, path, line, message, fingerprint } = finding;
  const [marking, setMarking] = useState(false);
  const description = (
    <span>
      {path && (
        <code>
          <Text>{findingLocation(finding)}</Text>
        </code>
      )}{" "}
      <Text>{message}</Text>
    </span>
  );
  return (
    <li className={TONES[level]}>
      {level === "confirm" ? (
        <label>
          <input
            type="checkbox"
            checked={confirmed.includes(id)}
            disabled={!onConfirm}
            onChange={({ target }) =>
              onConfirm?.(target.checked ? [...confirmed, id] : confirmed.filter((other) => other !== id))
            }
          />
          {description}
        </label>
      ) : (
        <div>
          {level === "block" ? <Ban role="img" aria-label="Blocks the push" /> : <Info />}
          {description}
        </div>
      )}
      <span className="pill" title="The rule's name">
        {rule}
      </span>
      {fingerprint && rule !== "not_secret" && onConfirm && (
        <Button variant="link" onClick={() => setMarking(true)}>
          Not a secret…
        </Button>
      )}
      {path && !OMISSION_RULES.includes(rule) && (
        <Button
          variant="link"
          aria-label={`Show ${findingLocation(finding)}`}
          onClick={() => onShow(path, line)}
        >
          Show
        </Button>
      )}
      {marking && <NotSecretDialog proposal={proposal} finding={finding} onClose={() => setMarking(false)} />}
    </li>
  );
}
