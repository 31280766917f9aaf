import type { ReactNode } from "react";
import type { Card } from "../backend";
import { Button } from "../components/Form";
import { isKeyRepeat } from "../keys/keyRepeat";
import { useShortcut } from "../keys/useShortcut";
import { FindingLabel } from "./FindingLabel";
import { inOrder, LEVEL_TONES, takesTicks, type Ticks } from "./findingList";
import type { Status } from "./status";
import { StatusLine } from "./StatusLine";
import type { CardView } from "./useCardView";

type Props = {
  card: Card;
  statuses: Status[];
  ticks: Ticks;
  view: CardView;
  onShow: (status: Status) => void;
  children?: ReactNode;
};

/** The status line, which holds one finding at a time while the owner goes through them beside their lines. */
export function CardStatus({ card, statuses, ticks, view, onShow, children }: Props) {
  const { finding } = view;
  const findings = inOrder(card.findings).filter((each) => each.level !== "info" || each === finding);
  const index = finding ? findings.indexOf(finding) : -1;
  const needsOwner = findings.filter(({ id, level }) => level !== "info" && !ticks.confirmed.includes(id));

  function step(direction: 1 | -1) {
    const next = finding
      ? findings.at((index + direction) % findings.length)
      : (needsOwner[0] ?? findings[0]);
    if (next) view.stepToFinding(next);
  }
  function confirmAndGoOn() {
    if (!finding) return;
    if (!ticks.confirmed.includes(finding.id)) ticks.set?.(finding.id, true);
    const others = needsOwner.filter((each) => each !== finding);
    const next = others.find((each) => findings.indexOf(each) > index) ?? others[0];
    if (next) view.stepToFinding(next);
    else view.closeFinding();
  }
  const canConfirm = finding?.level === "confirm" && ticks.set !== null;
  const group = "Review";
  useShortcut({ keys: "g", label: "Go to the next finding", group }, () => step(1));
  useShortcut({ keys: "Shift+G", label: "Go to the previous finding", group }, () => step(-1));
  useShortcut(
    { keys: "y", label: "Confirm this finding, and go on", group, enabled: canConfirm },
    (event) => {
      if (!isKeyRepeat(event)) confirmAndGoOn();
    },
  );

  if (!finding) {
    return (
      <StatusLine statuses={statuses} onShow={onShow}>
        {takesTicks(card) && needsOwner.length > 0 && (
          <Button variant="link" aria-keyshortcuts="g" onClick={() => step(1)}>
            Go through the findings <kbd aria-hidden>G</kbd>
          </Button>
        )}
        {children}
      </StatusLine>
    );
  }
  return (
    <div className={`status-line ${LEVEL_TONES[finding.level]}`} role="group" aria-label="This finding">
      <FindingLabel finding={finding} ticks={ticks} />
      <span className="muted position" role="status">
        {index + 1} of {findings.length}
      </span>
      {canConfirm && (
        // The second click of a double click would confirm a finding that has not been read.
        <Button
          variant="link"
          aria-keyshortcuts="y"
          onClick={(event) => event.detail < 2 && confirmAndGoOn()}
        >
          Confirm <kbd aria-hidden>Y</kbd>
        </Button>
      )}
      {findings.length > 1 && (
        <Button variant="link" aria-keyshortcuts="g" onClick={() => step(1)}>
          Next <kbd aria-hidden>G</kbd>
        </Button>
      )}
      <Button variant="link" aria-keyshortcuts="2" onClick={() => view.selectTab("overview")}>
        All findings <kbd aria-hidden>2</kbd>
      </Button>
    </div>
  );
}
