import { useState, type ReactNode } from "react";
import type { Card, Finding, Rule } from "../backend";
import { Excerpt } from "../components/Excerpt";
import { Button } from "../components/Form";
import { FindingLabel } from "./FindingLabel";
import { isInDiff, LEVEL_TONES, type Ticks } from "./findingList";
import { NotSecretDialog } from "./NotSecretDialog";
import { RemedyButton } from "./RemedyButton";
import type { RemedyAction } from "./useRemedy";
import { findingLocation } from "./wording";

type Props = {
  label: string;
  card: Card;
  findings: Finding[];
  ticks: Ticks;
  remedyAction: RemedyAction;
  onShow: (finding: Finding) => void;
};

/** Lists some of a card's findings. A remedy for all findings of a rule stands beside the first of them. */
export function Findings({ label, findings, remedyAction, ...rest }: Props) {
  const { card } = rest;
  const link = { card, remedyAction, variant: "link" } as const;
  const remedies: Partial<Record<Rule, ReactNode>> = {
    earlier_edit: !card.part_of && <RemedyButton {...link} remedy="leave_out_earlier_edits" />,
    former_parent: !card.parent && <RemedyButton {...link} remedy="unstack" />,
  };
  const remedyFor = (finding: Finding) =>
    finding === findings.find(({ rule }) => rule === finding.rule) && remedies[finding.rule];
  return (
    <ul className="findings" aria-label={label}>
      {findings.map((finding) => (
        <FindingRow key={finding.id} finding={finding} remedy={remedyFor(finding)} {...rest} />
      ))}
    </ul>
  );
}

type RowProps = Pick<Props, "card" | "ticks" | "onShow"> & { finding: Finding; remedy: ReactNode };

function FindingRow({ finding, card, ticks, onShow, remedy }: RowProps) {
  const { id, rule, level, fingerprint } = finding;
  const [marking, setMarking] = useState(false);
  const settled = level === "info" || ticks.confirmed.includes(id);
  return (
    <li className={settled ? undefined : LEVEL_TONES[level]} data-finding={id}>
      <FindingLabel finding={finding} ticks={ticks} />
      {remedy}
      {fingerprint && rule !== "not_secret" && ticks.set && (
        <Button variant="link" onClick={() => setMarking(true)}>
          Not a secret…
        </Button>
      )}
      {isInDiff(finding, card.files) && (
        <Button
          variant="link"
          aria-label={`Show ${findingLocation(finding)}`}
          onClick={() => onShow(finding)}
        >
          Show
        </Button>
      )}
      <Excerpt lines={finding.excerpt} />
      {marking && (
        <NotSecretDialog proposal={card.proposal_id} finding={finding} onClose={() => setMarking(false)} />
      )}
    </li>
  );
}
