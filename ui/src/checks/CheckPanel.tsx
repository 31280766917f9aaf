import { useMutation, useQuery } from "@tanstack/react-query";
import { backend, type Check, type CheckSubject } from "../backend";
import { Button } from "../components/Form";
import { Log, LOG_MS } from "../components/Log";
import { Failed } from "../components/Notice";
import { Text } from "../components/Text";
import { duration } from "../words";
import { stateInWords } from "./CheckMark";
import { isUnderWay } from "./standing";

type Props = { check: Check; subject: CheckSubject; runnable: boolean };

/** One run: how it stands, what it prints, and what can be done about it. */
export function CheckPanel({ check, subject, runnable }: Props) {
  const output = useQuery({
    queryKey: ["check output", subject],
    queryFn: () => backend.checkOutput(subject),
    refetchInterval: check.state === "running" && LOG_MS,
  });
  const bare = check.state === "no_sandbox";
  const act = useMutation({
    mutationFn: (how: "cancel" | "run" | "unconfined") =>
      how === "cancel" ? backend.cancelCheck(subject) : backend.runCheck(subject, how === "unconfined"),
  });
  const particulars = [
    stateInWords(check.state),
    check.duration_ms !== null && `after ${duration(check.duration_ms)}`,
    check.unconfined && "with no sandbox",
  ];
  return (
    <div className="check-panel">
      <div className="panel-head">
        <p>
          <strong>{particulars.filter(Boolean).join(" ")}.</strong> <Text>{check.detail ?? ""}</Text>
          {bare && " Without one, the code of this commit runs as you, and can do all that you can."}
        </p>
        {runnable && (
          <div className="check-actions">
            {bare && (
              <Button look="link" onClick={() => act.mutate("unconfined")}>
                Run without a sandbox
              </Button>
            )}
            <Button
              look="link"
              busy={act.isPending}
              onClick={() => act.mutate(isUnderWay(check) ? "cancel" : "run")}
            >
              {isUnderWay(check) ? "Cancel the run" : "Run again"}
            </Button>
          </div>
        )}
      </div>
      <Failed error={act.error ?? output.error} />
      <Log label={`Output of ${check.name}`}>{output.data || `$ ${check.run}`}</Log>
    </div>
  );
}
