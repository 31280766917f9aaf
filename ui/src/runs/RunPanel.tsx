import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type AgentRun, type CheckState, type RunState } from "../backend";
import { CheckIcon } from "../checks/CheckIcon";
import { Age } from "../components/Age";
import { Button } from "../components/Form";
import { Log, LOG_POLL_MS } from "../components/Log";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatDuration } from "../format";

const RUN_STYLES: Record<RunState, { icon: CheckState; label: string }> = {
  queued: { icon: "queued", label: "is queued" },
  running: { icon: "running", label: "is working" },
  stopping: { icon: "running", label: "is being stopped" },
  succeeded: { icon: "passed", label: "has finished" },
  failed: { icon: "failed", label: "failed" },
  timed_out: { icon: "timed_out", label: "ran out of time" },
  stopped: { icon: "cancelled", label: "was stopped" },
  not_started: { icon: "failed", label: "did not start" },
  interrupted: { icon: "cancelled", label: "was interrupted" },
};

export const runStateLabel = ({ agent, state }: AgentRun) => `${agent} ${RUN_STYLES[state].label}`;

const RunIcon = ({ run }: { run: AgentRun }) => <CheckIcon state={RUN_STYLES[run.state].icon} />;

/**
 * Shows one agent run, with its log and a button to stop or retry it. Only the `newest` run of a change set
 * can be retried. A task is resumed instead.
 */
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
  const canRetry = newest && run.on === "change_set" && state !== "succeeded";
  const stopOrRetry = useMutation({
    mutationFn: () => (inProgress ? backend.stopRun(id) : backend.retryRun(id)),
  });
  return (
    <div className="check-panel run">
      <div className="panel-head">
        <p>
          <RunIcon run={run} />{" "}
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
          {(inProgress || canRetry) && (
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
        <p className="post-words note">
          <Text>{answer}</Text>
        </p>
      )}
      {logOpen && <Log label={`Log of ${run.agent}`}>{output.data || "It has printed nothing."}</Log>}
    </div>
  );
}
