import { useMutation, useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { backend, type Check, type CheckSubject } from "../backend";
import { Button } from "../components/Form";
import { Log, LOG_POLL_MS } from "../components/Log";
import { ErrorNotice } from "../components/Notice";
import { Text } from "../components/Text";
import { formatDuration } from "../format";
import { checkStateLabel } from "./CheckIcon";
import { isCheckInProgress } from "./status";
import { WaiveDialog } from "./WaiveDialog";

type Props = { check: Check; subject: CheckSubject; runnable: boolean };

/** Shows one run of a check: its state, its output, and buttons to cancel it or run it again. */
export function CheckPanel({ check, subject, runnable }: Props) {
  const output = useQuery({
    queryKey: ["check output", subject],
    queryFn: () => backend.checkOutput(subject),
    refetchInterval: check.state === "running" && LOG_POLL_MS,
  });
  const [waiving, setWaiving] = useState(false);
  const hasFailed = check.state === "failed" || check.state === "timed_out";
  const canWaive = subject.on === "card" && check.required && hasFailed && !check.waiver;
  const noSandbox = check.state === "no_sandbox";
  const control = useMutation({
    mutationFn: (command: "cancel" | "run" | "unconfined") =>
      command === "cancel"
        ? backend.cancelCheck(subject)
        : backend.runCheck(subject, command === "unconfined"),
  });
  const statusParts = [
    checkStateLabel(check.state),
    check.duration_ms !== null && `after ${formatDuration(check.duration_ms)}`,
    check.unconfined && "with no sandbox",
  ];
  return (
    <div className="check-panel">
      <div className="panel-head">
        <p>
          <strong>{statusParts.filter(Boolean).join(" ")}.</strong> <Text>{check.detail ?? ""}</Text>
          {check.waiver && <Text>{` You waived it: ${check.waiver}`}</Text>}
          {noSandbox && " Without a sandbox, this code runs as you and can reach all of your files."}
        </p>
        {runnable && (
          <div className="check-actions">
            {noSandbox && (
              <Button variant="link" onClick={() => control.mutate("unconfined")}>
                Run without a sandbox
              </Button>
            )}
            {canWaive && (
              <Button variant="link" onClick={() => setWaiving(true)}>
                Waive…
              </Button>
            )}
            <Button
              variant="link"
              busy={control.isPending}
              onClick={() => control.mutate(isCheckInProgress(check) ? "cancel" : "run")}
            >
              {isCheckInProgress(check) ? "Cancel the run" : "Run again"}
            </Button>
          </div>
        )}
      </div>
      <ErrorNotice error={control.error ?? output.error} />
      <Log label={`Output of ${check.name}`}>{output.data || `$ ${check.run}`}</Log>
      {check.evidence?.tests === "fail" && (
        <>
          <p>Run with the new tests but without the rest of the change, it failed like this:</p>
          <Log label={`Output of ${check.name} without the change`}>{check.evidence.output}</Log>
        </>
      )}
      {waiving && subject.on === "card" && (
        <WaiveDialog proposalId={subject.proposal_id} name={check.name} onClose={() => setWaiving(false)} />
      )}
    </div>
  );
}
