import type { Card, Remedy } from "../backend";
import { CardChecks } from "../checks/CardChecks";
import type { ShowFile } from "../diff/DiffViewer";
import { confirmedFindingIds, gatesWithConfirmations } from "./approval";
import { Findings } from "./Findings";
import { Gates } from "./Gates";
import { RemedyButton } from "./RemedyButton";
import type { RemedyAction } from "./useRemedy";

type Props = {
  card: Card;
  remedyAction: RemedyAction;
  checkedIds: string[];
  /** Null while the ticks cannot change. */
  onCheckedChange: ((checkedIds: string[]) => void) | null;
  onShow: ShowFile;
};

/** The gates, the checks and the findings. */
export function GatesAndFindings({ card, remedyAction, checkedIds, onCheckedChange, onShow }: Props) {
  const confirmed = confirmedFindingIds(card, checkedIds);
  const remedyLink = (remedy: Remedy) => (
    <RemedyButton card={card} remedy={remedy} remedyAction={remedyAction} variant="link" />
  );
  // A refusal's own notice has these.
  const permissionRemedies = !card.last_refusal && (
    <>
      {remedyLink("replace_token")}
      {remedyLink("follow_rename")}
    </>
  );
  const undecided = card.state === "pending" || card.state === "uncertain";
  // The ticks of a delivery's other parts stay.
  const otherIds = checkedIds.filter((id) => !confirmed.includes(id));
  return (
    <div className="verdicts">
      {card.gates.length > 0 && (undecided || card.state === "publishing") && (
        <Gates
          gates={gatesWithConfirmations(card, confirmed)}
          remedies={{ permission: permissionRemedies, target: remedyLink("update_to_target") }}
        />
      )}
      <CardChecks card={card} />
      <Findings
        proposal={card.proposal_id}
        findings={card.findings}
        confirmed={confirmed}
        onConfirm={
          undecided && onCheckedChange ? (ownIds) => onCheckedChange([...otherIds, ...ownIds]) : null
        }
        onShow={onShow}
      />
    </div>
  );
}
