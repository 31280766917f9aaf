import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type CheckState, type AgentRun, type RunState } from "../backend";
import { CheckIcon } from "../checks/CheckIcon";
import { Age } from "../components/Age";
import { focusableWhenScrollable } from "../components/focusableWhenScrollable";
import { Button } from "../components/Form";
import { Log, LOG_POLL_MS } from "../components/Log";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatDuration } from "../format";

const RUN_STYLES: Record<RunState, [CheckState, string]> = {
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

export const runStateLabel = ({ agent, state }: AgentRun) => `${agent} ${RUN_STYLES[state][1]}`;

export const RunIcon = ({ run }: { run: AgentRun }) => <CheckIcon state={RUN_STYLES[run.state][0]} />;

/** Only the `newest` of a change set can be run again. A task is resumed instead. */
export function RunPanel({ run, newest }: { run: AgentRun; newest: boolean }) {
  const { id, state, answer, duration_ms } = run;
  const live = state === "running" || state === "stopping";
  const [logToggle, setLogToggle] = useState<boolean>();
  const logOpen = logToggle ?? live;
  const output = useQuery({
    queryKey: ["run output", id],
    queryFn: () => backend.runOutput(id),
    enabled: logOpen,
    refetchInterval: live && LOG_POLL_MS,
  });
  const inProgress = live || state === "queued";
  const stopOrRetry = useMutation({
    mutationFn: () => (inProgress ? backend.stopRun(id) : backend.retryRun(id)),
  });
  return (
    <div className="check-panel run">
      <div className="panel-head">
        <p>
          <strong>
            <Text>{runStateLabel(run)}</Text>
          </strong>{" "}
          <span className="muted">
            as {run.role}
            {duration_ms !== null && `, after ${formatDuration(duration_ms)}`} ·{" "}
            <Age time={run.created_at} suffix=" ago" />
          </span>
        </p>
        <div className="check-actions">
          {run.started_at && (
            <Button variant="link" onClick={() => setLogToggle(!logOpen)}>
              {logOpen ? "Hide the log" : "Show the log"}
            </Button>
          )}
          {(inProgress || (newest && run.on === "change_set" && state !== "succeeded")) && (
            <Button
              variant="link"
              busy={stopOrRetry.isPending}
              disabled={state === "stopping"}
              onClick={() => stopOrRetry.mutate()}
            >
              {inProgress ? "Stop" : "Retry"}
            </Button>
          )}
        </div>
      </div>
      <ErrorNotice error={stopOrRetry.error ?? output.error} />
      {newest && state !== "stopped" && <ErrorNotice error={run.failure} tone="warn" />}
      {answer && !logOpen && (
        <p ref={focusableWhenScrollable} className="post-words note">
          <Text>{answer}</Text>
        </p>
      )}
      {logOpen && <Log label={`Log of ${run.agent}`}>{output.data || "It has printed nothing."}</Log>}
    </div>
  );
}
