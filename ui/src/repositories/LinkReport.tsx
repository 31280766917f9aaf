import type { LinkOutcome, LostWork } from "../backend";
import { Dialog } from "../components/Dialog";
import { Button } from "../components/Form";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatCount } from "../format";

/** Reports the side effects of linking: a policy inherited from another repository, or a rebuilt store. */
export function LinkReport({ outcome, onClose }: { outcome: LinkOutcome; onClose: () => void }) {
  const { policy_from, lost } = outcome;
  return (
    <Dialog title={`Linked ${outcome.repository.name}`} onClose={onClose}>
      {policy_from.length > 0 && (
        <Notice
          tone="info"
          title={<Text>{`Its policy is as strict as that of ${policy_from.join(", ")}.`}</Text>}
        >
          <p>Grants, and the agent that answers comments, are not copied.</p>
        </Notice>
      )}
      {lost?.length === 0 && (
        <Notice tone="good" title="Countersign's copy of it was damaged, and is rebuilt with nothing lost." />
      )}
      {lost && lost.length > 0 && (
        <Notice
          tone="warn"
          title={`Countersign's copy of it was damaged, and is rebuilt with the files of ${formatCount(lost.length, "version")} lost.`}
        >
          <ul className="work">
            {lost.map((work, index) => (
              <li key={index}>
                <Text>{describeLostWork(work)}</Text>
              </li>
            ))}
          </ul>
        </Notice>
      )}
      <div className="buttons">
        <Button variant="primary" onClick={onClose}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}

function describeLostWork({ title, version, was_waiting }: LostWork) {
  const advice = was_waiting ? ". Its card is withdrawn: have the agent propose again." : "";
  return `${title}, version ${version}${advice}`;
}
