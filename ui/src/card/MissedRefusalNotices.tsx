import { Button } from "../components/Form";
import { Notice } from "../components/Notice";
import { Text } from "../components/Text";
import type { Navigate } from "../route";
import { forgetMissedRefusal, useMissedRefusals } from "./missedRefusals";

/** Says which pushes failed out of sight. It floats, so that nothing on the open card moves. */
export function MissedRefusalNotices({ navigate }: { navigate: Navigate }) {
  return (
    <div className="missed-refusals">
      {useMissedRefusals().map(({ proposal_id: id, title }) => (
        <Notice key={id} tone="bad" title={<Text oneLine>{`“${title}” was not published.`}</Text>}>
          <div className="buttons">
            <Button onClick={() => navigate({ page: "card", id })}>Show why</Button>
            <Button onClick={() => forgetMissedRefusal(id)}>Later</Button>
          </div>
        </Notice>
      ))}
    </div>
  );
}
