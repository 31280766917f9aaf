import { Ban, Info } from "lucide-react";
import { useState } from "react";
import type { Finding, ProposalId } from "../backend";
import { Button } from "../components/Form";
import { Text } from "../components/Text";
import { count } from "../words";
import { NotSecretDialog } from "./NotSecretDialog";
import { placeOf } from "./wording";

const TONES = { block: "bad", confirm: "warn", info: "info" };
/** More notes than this are folded, so that they do not push what needs an answer out of sight. */
const OPEN_NOTES = 2;
/** These name what a version leaves out, which its diff cannot show. */
const OMISSIONS: Finding["rule"][] = ["incomplete", "nested_repository", "not_looked_at"];

type Props = {
  proposal: ProposalId;
  findings: Finding[];
  confirmed: string[];
  /** Null once the ticks can no longer change. */
  onConfirm: ((confirmed: string[]) => void) | null;
  onShow: (path: string, line: number | null) => void;
};

export function Findings({ findings, ...rest }: Props) {
  const [unfolded, setUnfolded] = useState(false);
  if (!findings.length) return null;
  const notes = findings.filter(({ level }) => level === "info");
  const folds = notes.length > OPEN_NOTES;
  const row = (finding: Finding) => <Row key={finding.id} finding={finding} {...rest} />;
  return (
    <ul className="findings" aria-label="Findings">
      {findings.filter(({ level }) => level !== "info").map(row)}
      {folds && (
        <li className="info">
          <div>
            <Info />
            <span>
              {count(notes.length, "note")}: {[...new Set(notes.map(({ rule }) => rule))].join(", ")}
            </span>
          </div>
          <Button look="link" aria-expanded={unfolded} onClick={() => setUnfolded(!unfolded)}>
            {unfolded ? "Hide notes" : "Read notes"}
          </Button>
        </li>
      )}
      {(unfolded || !folds) && notes.map(row)}
    </ul>
  );
}

function Row({
  finding,
  proposal,
  confirmed,
  onConfirm,
  onShow,
}: Omit<Props, "findings"> & { finding: Finding }) {
  const { id, rule, level, path, line, message, fingerprint } = finding;
  const [marking, setMarking] = useState(false);
  const words = (
    <span>
      {path && (
        <code>
          <Text>{placeOf(finding)}</Text>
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
          {words}
        </label>
      ) : (
        <div>
          {level === "block" ? <Ban role="img" aria-label="Blocks the push" /> : <Info />}
          {words}
        </div>
      )}
      <span className="pill" title="The rule's name">
        {rule}
      </span>
      {fingerprint && rule !== "not_secret" && onConfirm && (
        <Button look="link" onClick={() => setMarking(true)}>
          Not a secret…
        </Button>
      )}
      {path && !OMISSIONS.includes(rule) && (
        <Button look="link" aria-label={`Show ${placeOf(finding)}`} onClick={() => onShow(path, line)}>
          Show
        </Button>
      )}
      {marking && <NotSecretDialog proposal={proposal} finding={finding} onClose={() => setMarking(false)} />}
    </li>
  );
}
