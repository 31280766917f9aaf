import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type CheckState, type AgentRun, type RunState } from "../backend";
import { CheckMark } from "../checks/CheckMark";
import { Age } from "../components/Age";
import { Button } from "../components/Form";
import { Log, LOG_MS } from "../components/Log";
import { Failed } from "../components/Notice";
import { scrolling } from "../components/scrolling";
import { Text } from "../components/Text";
import { duration } from "../words";

const LOOKS: Record<RunState, [CheckState, string]> = {
  queued: ["queued", "is queued"],
  running: ["running", "is working"],
  stopping: ["running", "is being stopped"],
  succeeded: ["passed", "has finished"],
  failed: ["failed", "failed"],
  timed_out: ["timed_out", "ran out of time"],
  stopped: ["cancelled", "was stopped"],
  not_started: ["failed", "did not start"],
  interrupted: ["cancelled", "was interrupted"],
};

export const runInWords = ({ agent, state }: AgentRun) => `${agent} ${LOOKS[state][1]}`;

export const RunMark = ({ run }: { run: AgentRun }) => <CheckMark state={LOOKS[run.state][0]} />;

/** Only the `newest` of a change set can be run again. A task is resumed instead. */
export function RunPanel({ run, newest }: { run: AgentRun; newest: boolean }) {
  const { id, state, answer, duration_ms } = run;
  const live = state === "running" || state === "stopping";
  const [chosen, show] = useState<boolean>();
  const shown = chosen ?? live;
  const output = useQuery({
    queryKey: ["run output", id],
    queryFn: () => backend.runOutput(id),
    enabled: shown,
    refetchInterval: live && LOG_MS,
  });
  const underWay = live || state === "queued";
  const act = useMutation({ mutationFn: () => (underWay ? backend.stopRun(id) : backend.retryRun(id)) });
  return (
    <div className="check-panel run">
      <div className="panel-head">
        <p>
          <strong>
            <Text>{runInWords(run)}</Text>
          </strong>{" "}
          <span className="muted">
            as {run.role}
            {duration_ms !== null && `, after ${duration(duration_ms)}`} ·{" "}
            <Age time={run.created_at} suffix=" ago" />
          </span>
        </p>
        <div className="check-actions">
          {run.started_at && (
            <Button look="link" onClick={() => show(!shown)}>
              {shown ? "Hide the log" : "Show the log"}
            </Button>
          )}
          {(underWay || (newest && run.on === "change_set" && state !== "succeeded")) && (
            <Button
              look="link"
              busy={act.isPending}
              disabled={state === "stopping"}
              onClick={() => act.mutate()}
            >
              {underWay ? "Stop" : "Retry"}
            </Button>
          )}
        </div>
      </div>
      <Failed error={act.error ?? output.error} />
      {newest && state !== "stopped" && <Failed error={run.failure} tone="warn" />}
      {answer && !shown && (
        <p ref={scrolling} className="post-words note">
          <Text>{answer}</Text>
        </p>
      )}
      {shown && <Log label={`Log of ${run.agent}`}>{output.data || "It has printed nothing."}</Log>}
    </div>
  );
}
