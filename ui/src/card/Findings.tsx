import { Ban, Info } from "lucide-react";
import { useState, type ReactNode } from "react";
import type { FileChange, Finding, ProposalId, Rule } from "../backend";
import { Excerpt } from "../components/Excerpt";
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
  files: FileChange[];
  confirmed: string[];
  /** Receives the ids of the confirmed findings. Null makes the checkboxes read-only. */
  onConfirm: ((confirmed: string[]) => void) | null;
  onShow: (path: string, line: number | null) => void;
  /** Buttons that resolve all findings of a rule. Each is shown beside the first of them. */
  remedies: Partial<Record<Rule, ReactNode>>;
};

/** Lists a card's findings: first those that block or need confirming, then the informational ones. */
export function Findings({ findings, remedies, ...rest }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  if (!findings.length) return null;
  const notes = findings.filter(({ level }) => level === "info");
  const foldable = notes.length > MAX_UNFOLDED_NOTES;
  const remedyFor = (finding: Finding) =>
    finding.rule in remedies &&
    finding === findings.find(({ rule }) => rule === finding.rule) &&
    remedies[finding.rule];
  const renderRow = (finding: Finding) => (
    <FindingRow key={finding.id} finding={finding} remedy={remedyFor(finding)} {...rest} />
  );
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
  files,
  confirmed,
  onConfirm,
  onShow,
  remedy,
}: Omit<Props, "findings" | "remedies"> & { finding: Finding; remedy: ReactNode }) {
  const { id, rule, level, path, line, message, fingerprint } = finding;
  const [marking, setMarking] = useState(false);
  // Dropping all of a file's edits takes the file out of the diff.
  const inDiff =
    rule === "dropped" ? files.some((file) => file.path === path) : !OMISSION_RULES.includes(rule);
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
      {remedy}
      <span className="pill" title="The rule's name">
        {rule}
      </span>
      {fingerprint && rule !== "not_secret" && onConfirm && (
        <Button variant="link" onClick={() => setMarking(true)}>
          Not a secret…
        </Button>
      )}
      {path && inDiff && (
        <Button
          variant="link"
          aria-label={`Show ${findingLocation(finding)}`}
          onClick={() => onShow(path, line)}
        >
          Show
        </Button>
      )}
      <Excerpt lines={finding.excerpt} />
      {marking && <NotSecretDialog proposal={proposal} finding={finding} onClose={() => setMarking(false)} />}
    </li>
  );
}
