import type { Card, Remedy } from "../backend";
import { CardChecks } from "../checks/CardChecks";
import { HooksButton } from "../checks/HooksButton";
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
  /** Receives the ids of all checked findings. Null makes the checkboxes read-only. */
  onCheckedChange: ((checkedIds: string[]) => void) | null;
  onShow: ShowFile;
};

/** The box in a card's header that holds its gates, checks and findings. */
export function GatesAndFindings({ card, remedyAction, checkedIds, onCheckedChange, onShow }: Props) {
  const confirmed = confirmedFindingIds(card, checkedIds);
  const remedyLink = (remedy: Remedy) => (
    <RemedyButton card={card} remedy={remedy} remedyAction={remedyAction} variant="link" />
  );
  // After a refusal, its error notice already has these buttons.
  const permissionRemedies = !card.last_refusal && (
    <>
      {remedyLink("replace_token")}
      {remedyLink("follow_rename")}
    </>
  );
  const undecided = card.state === "pending" || card.state === "uncertain";
  // In a delivery, `checkedIds` also has findings of the other repositories. Those must stay checked.
  const otherIds = checkedIds.filter((id) => !confirmed.includes(id));
  return (
    <div className="verdicts">
      {card.gates.length > 0 && (undecided || card.state === "publishing") && (
        <Gates
          gates={gatesWithConfirmations(card, confirmed)}
          remedies={{
            permission: permissionRemedies,
            target: remedyLink("update_to_target"),
            checks: <HooksButton card={card} />,
          }}
        />
      )}
      <CardChecks card={card} />
      <Findings
        proposal={card.proposal_id}
        findings={card.findings}
        files={card.files}
        confirmed={confirmed}
        onConfirm={
          undecided && onCheckedChange ? (ownIds) => onCheckedChange([...otherIds, ...ownIds]) : null
        }
        onShow={onShow}
        remedies={{
          earlier_edit: !card.part_of && remedyLink("leave_out_earlier_edits"),
          former_parent: !card.parent && remedyLink("unstack"),
        }}
      />
    </div>
  );
}
