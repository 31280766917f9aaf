import { Ban, Check, Clock, LoaderCircle, ShieldOff, TimerOff, X } from "lucide-react";
import type { CheckState } from "../backend";

const CHECK_STYLES = {
  queued: [Clock, "", "Queued"],
  running: [LoaderCircle, "info spin", "Running"],
  passed: [Check, "good", "Passed"],
  failed: [X, "bad", "Failed"],
  timed_out: [TimerOff, "bad", "Out of time"],
  cancelled: [Ban, "warn", "Cancelled"],
  no_sandbox: [ShieldOff, "warn", "No sandbox"],
} as const;

export const checkStateLabel = (state: CheckState) => CHECK_STYLES[state][2];

export function CheckIcon({ state }: { state: CheckState }) {
  const [Icon, tone, label] = CHECK_STYLES[state];
  return (
    <Icon
      className={`check-mark ${tone}`}
      role="img"
      aria-hidden={false}
      aria-label={label}
      strokeWidth={2.5}
    />
  );
}
